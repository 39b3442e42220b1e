/* Solves with iterative refinement, as long as it helps. */
#ifndef SOLVE_REFINE_H
#define SOLVE_REFINE_H

#include "linalg/solve/residual.h"
#include "linalg/solve/sweeps.h"

typedef struct refinement {
    residual_meter meter;
    double *room;
    /* Of the latest set: */
    backward_error worst;
    double first_seconds;
    int steps;
} refinement;

/* For sets of up to `vectors`. Not collective. Free it even after a failure. */
pileus_status refinement_begin(refinement *refiner, const pileus_sparse *matrix, bool transposed,
                               int vectors, pileus_error *error);
void refinement_free(refinement *refiner);

/* Collective. The set's solutions must not be its right-hand sides. */
pileus_status refinement_solve(refinement *refiner, lu_sweeper *sweeper, const vector_set *set,
                               pileus_error *error);

#endif
