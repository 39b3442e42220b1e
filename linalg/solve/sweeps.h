/* Applies the inverse of the factors, over threads, the device and the ranks. */
#ifndef SOLVE_SWEEPS_H
#define SOLVE_SWEEPS_H

#include "linalg/dense/kernels.h"
#include "linalg/ranks/group.h"

/* Right-hand sides go through the factors this many at a time. */
enum { SWEEP_VECTORS = 8 };

typedef struct lu_sweeper {
    const lu_factors *factors;
    const lu_numbering *numbering;
    const lu_ranks *ranks;
    const lu_device *device; /* NULL for none */
    lu_host host;
    bool avoids_device; /* for the time being */

    /* Each thread takes a lane: the segments of whole subtrees from one start to the next. What
     * they owe to later ids is kept apart for each lane, and summed in order. */
    int lanes, *lane_start;
    int *slot_of, *spilled_ids, spill_count;
    int largest_block, largest_shared;
    bool *owns[SIDES]; /* on several ranks: the id is a pivot of a block here */

    double *room;
    int room_vectors;
    double local_share, gpu_share; /* of the values here: not shared, and last swept by the GPU */
} lu_sweeper;

/* Given the first five members. Not collective. Free it even after a failure. */
pileus_status sweeper_prepare(lu_sweeper *sweeper, pileus_error *error);
void sweeper_free(lu_sweeper *sweeper);

/* Collective. to[v] = A^-1 from[v], or A^-T, for at most SWEEP_VECTORS; they may be the same. */
typedef struct vector_set {
    int count;
    const double *from[SWEEP_VECTORS];
    double *to[SWEEP_VECTORS];
} vector_set;

pileus_status sweeper_apply(lu_sweeper *sweeper, const vector_set *set, bool transposed,
                            pileus_error *error);

#endif
