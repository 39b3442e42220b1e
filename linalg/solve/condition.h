/* Estimates the condition number, in the 1-norm, of the matrix after scaling. */
#ifndef SOLVE_CONDITION_H
#define SOLVE_CONDITION_H

#include "linalg/solve/sweeps.h"

/* Above this, the factors' own rounding may be all that keeps an estimate finite. */
static const double DOUBTFUL_CONDITION = 1e11;

/* Collective. `column_weight` is as for scales_find(). Infinite if the solves overflow. */
pileus_status condition_estimate(lu_sweeper *sweeper, const pileus_sparse *matrix,
                                 const double *column_weight, double *condition,
                                 pileus_error *error);

#endif
