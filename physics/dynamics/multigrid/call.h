/* One pass of the pressure's multigrid over a rank's box of one grid, for several vertical modes.
 * A mode's equation is area (eigenvalue - horizontal Laplacian) x = right side. */
#ifndef MULTIGRID_CALL_H
#define MULTIGRID_CALL_H

#include <stdbool.h>
#include <stddef.h>

#include "base/common.h"

enum {
    SWEEPS = 4,                   /* of the smoother, on the way down and again on the way up */
    MULTIGRID_REACH = 2 * SWEEPS, /* the halo of the arrays that a pass reads */
    MULTIGRID_SLACK = 32          /* floats that a lane may read beyond an array or a table */
};

/* Along x or y, by cells of the box. Coarse cells count from the first that starts in the box. */
typedef enum multigrid_table {
    CELL_PER_WIDTH,
    CELL_JOINT,        /* 1 / the distance from the cell before, or 0 at a side */
    CELL_RELIEF,       /* what an open side adds to the gravest mode's eigenvalue */
    CELL_FIRST_COARSE, /* the first coarse cell that starts here or later */

    /* A cell's centre lies between those of the coarse cells BELOW and BELOW + 1. The offset is
     * from the one that it is part of, as a share of their distance. */
    CELL_BELOW,
    CELL_OFFSET,
    CELL_WIDTH_BELOW, /* its width, shared between the two */
    CELL_WIDTH_ABOVE,

    /* By coarse cell: the first of the four cells that it gathers, and its shares of their widths.
     */
    COARSE_FIRST_CELL,
    COARSE_WIDTHS,
    MULTIGRID_TABLES = COARSE_WIDTHS + 4
} multigrid_table;

/* Along x each table is contiguous, for the lanes. Along y a cell's entries are, so that a GPU's
 * thread finds them all from one address. */
typedef struct multigrid_axis {
    const float *tables; /* at the box's first cell, in the first table */
    ptrdiff_t table_stride;
    int low, high; /* the cells to work on, which may include a ring around the box */
} multigrid_axis;

typedef struct mode_planes {
    float *at; /* the box's first cell */
    ptrdiff_t stride_y, stride_mode;
} mode_planes;

typedef enum multigrid_pass {
    PASS_DOWN, /* smooths from zero, and writes the residual to `coarse` */
    PASS_UP    /* smooths from zero again, adds `coarse`, smooths, and writes `solution` */
} multigrid_pass;

typedef struct multigrid_call {
    multigrid_axis x, y;
    mode_planes right_side, coarse, solution;
    const float *eigenvalue;
    int modes, coarse_modes; /* the smoother alone solves those that the coarse grid lacks */
    multigrid_pass pass;
    int strips, bands; /* along x and y; the device chooses them */
    int unused;        /* a graph is known by the bytes of its calls, so they have no gaps */
} multigrid_call;

/* A tile is one mode of a strip and a band. Each sweep spoils a column at either end of a strip. */
enum { STRIP_COLUMNS = 128, TILE_MARGIN = 2 * SWEEPS - 1 };
enum { LEAST_BAND_ROWS = 16, MOST_BAND_ROWS = 256 };

/* Cuts the work into that many tiles if it can, and returns how many there are. */
static inline int multigrid_cut(multigrid_call *call, int wanted) {
    const int rows = call->y.high - call->y.low;
    call->strips = CEIL_DIV(call->x.high - call->x.low, STRIP_COLUMNS - 2 * TILE_MARGIN);
    const int bands = LESSER(CEIL_DIV(wanted, call->strips * call->modes), rows / LEAST_BAND_ROWS);
    call->bands = GREATER(bands, CEIL_DIV(rows, MOST_BAND_ROWS));
    return call->strips * call->bands * call->modes;
}

#endif
