/* Copies a field from one set of boxes to another: each rank sends what its old box shares with
 * every new one. */
#ifndef PARALLEL_OVERLAPS_H
#define PARALLEL_OVERLAPS_H

#include "base/grid.h"
#include "src/parallel/team.h"

/* A rank's array, which covers boxes[rank] of the domain. Its stride along x is 1. */
typedef struct spread_field {
    const column_box *boxes;
    const pileus_grid *grid;
    float *values;
} spread_field;

/* Collective. `requests` has room for twice the number of ranks. The two arrays may be one, if the
 * columns that the rank keeps lie at the same place in both. */
void overlaps_copy(const rank_team *team, spread_field to, spread_field from, bool surface,
                   MPI_Request *requests);

#endif
