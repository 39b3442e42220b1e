/* Systems with a known solution, whose rows and columns are then scaled at random. */
#ifndef SOLVER_CORE_SCALED_H
#define SOLVER_CORE_SCALED_H

#include "tests/linalg/samples.h"

/* Each scale is 10 to a random power, from minus to plus so many decades. */
typedef struct scaling_request {
    double row_decades, column_decades;
    uint64_t seed;
} scaling_request;

typedef struct scaled_matrix {
    pileus_sparse matrix;
    double *row, *column;
} scaled_matrix;

scaled_matrix scaled_create(const pileus_sparse *plain, scaling_request request);
void scaled_free(scaled_matrix *scaled);

/* Solves for `how.count` solutions that are known, and of size 1 in the unscaled unknowns, apart
 * from a share of zeros. Gives the largest error in those unknowns, or infinity for a refusal. */
double scaled_error(pileus_lu *lu, const scaled_matrix *scaled, pileus_lu_system how,
                    double zero_share);

/* An indefinite operator on a square, whose boundary values are fixed by a huge diagonal entry. */
pileus_sparse sample_penalty(int side, double penalty);

/* Wilkinson's, on which partial pivoting doubles the last column at each step. One more unknown
 * has only a diagonal entry. */
pileus_sparse sample_growth(int n, double lone_entry);

#endif
