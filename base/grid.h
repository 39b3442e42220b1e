/* Rectangles of columns, and views of them in a grid. */
#ifndef BASE_GRID_H
#define BASE_GRID_H

#include <stdbool.h>

#include "pileus/grid.h"

typedef struct column_box {
    int x, y, nx, ny;
} column_box;

static inline size_t box_columns(column_box box) {
    return (size_t)box.nx * (size_t)box.ny;
}

static inline size_t grid_columns(const pileus_grid *grid) {
    return (size_t)grid->nx * (size_t)grid->ny;
}

static inline size_t grid_cells(const pileus_grid *grid) {
    return grid_columns(grid) * (size_t)grid->nz;
}

static inline ptrdiff_t grid_cell(const pileus_grid *grid, int x, int y, int z) {
    return grid->offset + x * grid->stride_x + y * grid->stride_y + z * grid->stride_z;
}

static inline ptrdiff_t grid_column(const pileus_grid *grid, int x, int y) {
    return grid->surface_offset + x * grid->surface_stride_x + y * grid->surface_stride_y;
}

/* The columns in both; all zeros if there are none. */
column_box box_overlap(column_box a, column_box b);

/* The same arrays, seen only within `box`. */
pileus_grid grid_part(const pileus_grid *grid, column_box box);

/* A layout with no gaps for the same cells, with y and z nested as they are in `grid`. */
pileus_grid grid_compact(const pileus_grid *grid);

/* Refuses negative sizes, and strides under which two cells share an element. */
pileus_status grid_check(const pileus_grid *grid, bool has_surface, pileus_error *error);

#endif
