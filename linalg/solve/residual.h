/* How far a solution is from solving the caller's own matrix. */
#ifndef SOLVE_RESIDUAL_H
#define SOLVE_RESIDUAL_H

#include <stdbool.h>

#include "base/status.h"
#include "pileus/sparse.h"

typedef struct residual_meter {
    const pileus_sparse *matrix;
    bool transposed;
    double norm;         /* the infinity norm */
    double *lost, *size; /* scratch for each row: what rounding dropped, and |A| |x| + |b| */
    double *least_size;  /* is added to that, for the digits that underflow takes */
} residual_meter;

/* Both are infinite for a solution that is not finite. */
typedef struct backward_error {
    double normwise;      /* |r| / (|A| |x| + |b|), in the infinity norm */
    double componentwise; /* the largest of the same ratio, row by row */
} backward_error;

/* Free it even after a failure. */
pileus_status residual_begin(residual_meter *meter, const pileus_sparse *matrix, bool transposed,
                             pileus_error *error);
void residual_free(residual_meter *meter);

/* r = b - A x, with compensated sums, so that a long row is as exact as a short one. `b` is NULL
 * for zeros. */
backward_error residual_find(const residual_meter *meter, const double *b, const double *x,
                             double *r);

#endif
