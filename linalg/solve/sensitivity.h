/* How far the rounding of A's entries can move a solution: |A^-1| |A| |x| (Skeel 1979), whose
 * entries scale just as those of x do. It is sampled, by solving for |A| |x| with several signs. */
#ifndef SOLVE_SENSITIVITY_H
#define SOLVE_SENSITIVITY_H

#include "linalg/solve/refine.h"

enum { SAMPLE_VECTORS = 4 };

/* Collective. Replaces `weights` by columns' weights under which the matrix has about the least
 * condition that any scaling gives it. They stay as they are if the solves overflow. */
pileus_status sensitivity_balance(lu_sweeper *sweeper, const pileus_sparse *matrix, double *weights,
                                  pileus_error *error);

/* From the matrix's condition under the factors' scales: about the most that the condition of this
 * solution can be. */
double sensitivity_bound(const lu_numbering *numbering, double condition, const double *x,
                         bool transposed);

/* Raises `sizes` to |A| |x| over the largest entry of x. */
void sensitivity_add(const residual_meter *meter, const double *x, double *sizes, double *scratch);

/* Collective. The largest entry of |A^-1| sizes: the condition of those solutions. The refiner must
 * take SAMPLE_VECTORS. */
pileus_status sensitivity_estimate(refinement *refiner, lu_sweeper *sweeper, const double *sizes,
                                   double *condition, pileus_error *error);

#endif
