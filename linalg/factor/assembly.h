/* A front's life on the host: it is made, summed from A and its children, and left as an update. */
#ifndef FACTOR_ASSEMBLY_H
#define FACTOR_ASSEMBLY_H

#include "linalg/factor/job.h"

/* The summed rows are the node's own and then those that its children delayed. */
typedef struct open_front {
    lu_worker *worker;
    int node;
    lu_front front;
    lu_update *memory; /* holds all of the arrays */

    int panel_width;
    double *panel_values[2]; /* one is applied while the next is factored */
    int *border_column;      /* see lu_update; for a shared front to fill */
    int *row_place, *column_place;
    row_run *runs; /* these three are scratch, for a piece */

    /* The columns are those that gave pivots, those that failed to, the untried, and the border. */
    int done_rows, done_columns, tried_columns;
    bool is_held, was_held; /* by the device */
} open_front;

static inline const lu_node *open_node(const open_front *open) {
    return &open->worker->job->progress.analysis->tree.nodes[open->node];
}

static inline const int *open_border(const open_front *open) {
    return open->worker->job->progress.analysis->tree.border + open_node(open)->border_at;
}

/* A place as the analysis knew it, before any pivots were delayed into the front. */
static inline int open_place(const open_front *open, int planned) {
    const int own = open_node(open)->own;
    return planned < own ? planned : planned + open->front.summed - own;
}

/* Columns lie an odd number of cache lines apart, or a row would fill one set of the cache. */
static inline ptrdiff_t padded_stride(int rows) {
    return rows <= 64 ? (rows + 3) / 4 * 4 : (ptrdiff_t)((rows + 7) / 8 | 1) * 8;
}

/* What a front of those four counts takes. */
size_t front_bytes(const lu_front *shape, int panel_width);

/* Given the worker, node, panel width and the front's counts, makes the rest. Values are unset. */
pileus_status front_open(open_front *open);

/* Frees a front that will leave no update. */
void front_abandon(const open_front *open);

/* Adds a piece whose runs are not yet found. With `is_first`, the front's values were unset, and
 * the piece is not needed afterwards. */
void front_add_piece(const open_front *open, front_piece piece, bool is_first);
void front_clear(const open_front *open);

/* Adds the node's entries of A. `local_column` gives each column's place on this rank, or a
 * negative one; it is NULL if the rank has them all. */
void front_add_entries(const open_front *open, const int *local_column);

/* Opens and sums a front of this rank alone, and frees its children's updates. */
pileus_status front_assemble(open_front *open, lu_worker *worker, int node, int panel_width);

/* Passes what was not eliminated on to the parent. At a root, any such row means singularity. */
pileus_status front_close(const open_front *open);

#endif
