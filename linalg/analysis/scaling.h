/* Equilibration, by powers of two. */
#ifndef ANALYSIS_SCALING_H
#define ANALYSIS_SCALING_H

#include <stdbool.h>

#include "base/status.h"
#include "pileus/sparse.h"

/* No scale's exponent is further from 0, so that its reciprocal is a normal number too. */
enum { MOST_SCALE_EXPONENT = 1020 };

/* Both spans are in bits. Weights that span far more than the entries do undo no choice of units.
 * They have piled up along a chain, and would hide that the unknowns are ill determined. */
static inline bool scales_are_credible(double weights_span, double entries_span) {
    return weights_span <= 2.0 * entries_span + 64.0 && weights_span <= 2 * MOST_SCALE_EXPONENT;
}

/* By the matrix's own rows and columns. */
typedef struct matrix_scales {
    double *row, *column;
} matrix_scales;

/* Weighs the columns, unless `column_weight` is NULL. Then brings the largest entry of each row,
 * and after that of each column, to between 1 and 2. Nothing needs freeing after a failure. */
pileus_status scales_find(const pileus_sparse *matrix, const double *column_weight,
                          matrix_scales *scales, pileus_error *error);
void scales_free(matrix_scales *scales);

#endif
