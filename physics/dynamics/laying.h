/* Lays the fields by column of a moving grid on the ground, one cell of the ground at a time. */
#ifndef DYNAMICS_LAYING_H
#define DYNAMICS_LAYING_H

#include <math.h>
#include <stddef.h>

#ifdef __CUDACC__
#define LAYING_FN static __device__ __forceinline__
#else
#define LAYING_FN static inline
#endif

enum { NO_CELL = -1 };

/* The window of the ground follows the grid in two moves, one on each side of the laying. */
typedef enum window_move { MOVE_BEFORE, MOVE_AFTER, WINDOW_MOVES } window_move;

/* Along one axis, the grid's cells over one of the ground's, which are two at most. */
typedef struct ground_link {
    int cell[2];
    float share[2]; /* of the ground cell's width */
    int middle;     /* the one over its middle */
    unsigned left;  /* a bit for each move that leaves the cell behind */
} ground_link;

/* Both the band and the rows have x fastest, then the plane, then y. A zero lies before each of the
 * grid's rows, so the index NO_CELL reads as no rain. There are no gaps between the members. */
typedef struct laying_call {
    float *band;       /* of the ground */
    const float *rows; /* of the grid, over the band */

    /* In the host's memory, and laid out like the band. Each has the cells that its move brings in,
     * and gets in their place those that it leaves. */
    float *shown[WINDOW_MOVES];

    const ground_link *links; /* of each slot of x and then of each row, in the host's memory */
    ground_link *own_links;   /* room for a GPU's copy of them */

    int nx, ny, planes; /* of the band */
    int row_length;     /* of the grid, with its zero */
    int totals, fields; /* the first planes are totals, and the grid's others are swaths */

    int planes_laid; /* the first so many */
    int only_looks;  /* the band stays as it is, and the whole result goes to shown[0] */
} laying_call;

LAYING_FN const float *grid_row(const laying_call *call, int row, int plane) {
    return call->rows + ((ptrdiff_t)row * call->fields + plane) * call->row_length;
}

/* A total grows by the overlaps, which keeps the water. A swath takes the value over its middle,
 * and keeps a NaN for the host to find. */
LAYING_FN float with_grid(const laying_call *call, float value, int plane, const ground_link *x,
                          const ground_link *y) {
    if (plane < call->totals) {
        for (int end = 0; end < 2; end++)
            if (y->cell[end] != NO_CELL) {
                const float *row = grid_row(call, y->cell[end], plane);
                value +=
                    y->share[end] * (x->share[0] * row[x->cell[0]] + x->share[1] * row[x->cell[1]]);
            }
        return value;
    }
    if (plane >= call->fields || y->middle == NO_CELL)
        return value;
    const float reached = grid_row(call, y->middle, plane)[x->middle];
    return value > reached || isnan(value) ? value : reached;
}

/* A slot that the window leaves goes to the cell that takes its place. */
LAYING_FN float after_move(const laying_call *call, float value, ptrdiff_t at, unsigned left,
                           window_move move) {
    if (!(left >> move & 1U))
        return value;
    const float entering = call->shown[move][at];
    call->shown[move][at] = value;
    return entering;
}

LAYING_FN void lay_cell(const laying_call *call, const ground_link *links, int i, int j,
                        int plane) {
    const ground_link *x = &links[i], *y = &links[call->nx + j];
    const ptrdiff_t at = ((ptrdiff_t)j * call->planes + plane) * call->nx + i;
    if (call->only_looks) {
        call->shown[0][at] = with_grid(call, call->band[at], plane, x, y);
        return;
    }
    const unsigned left = x->left | y->left;
    const float before = after_move(call, call->band[at], at, left, MOVE_BEFORE);
    call->band[at] = after_move(call, with_grid(call, before, plane, x, y), at, left, MOVE_AFTER);
}

#endif
