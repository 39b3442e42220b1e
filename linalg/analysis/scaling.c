#include "linalg/analysis/scaling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* 2^-floor(log2(largest)), from the bits. */
static double scale_for(double largest) {
    enum { BIAS = 1023, FRACTION_BITS = 52 };
    uint64_t bits = 0;
    memcpy(&bits, &largest, sizeof bits);
    const int exponent = largest > 0.0 ? BIAS - (int)(bits >> FRACTION_BITS) : 0;
    bits = (uint64_t)(BIAS + LESSER(GREATER(exponent, -MOST_SCALE_EXPONENT), MOST_SCALE_EXPONENT))
           << FRACTION_BITS;
    memcpy(&largest, &bits, sizeof bits);
    return largest;
}

pileus_status scales_find(const pileus_sparse *matrix, const double *column_weight,
                          matrix_scales *scales, pileus_error *error) {
    const int n = matrix->n;
    TRY(ALLOCATE(scales->row, 2 * (int64_t)n, error));
    double *row = scales->row;
    scales->column = row + n;
    for (int j = 0; j < n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
            const double size = fabs(matrix->value[k]) * (column_weight ? column_weight[j] : 1.0);
            row[matrix->row[k]] = GREATER(row[matrix->row[k]], size);
        }
    for (int i = 0; i < n; i++)
        row[i] = scale_for(row[i]);
    for (int j = 0; j < n; j++) {
        double largest = 0.0;
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
            const double size = fabs(matrix->value[k]) * row[matrix->row[k]];
            largest = GREATER(largest, size);
        }
        scales->column[j] = scale_for(largest);
    }
    return PILEUS_OK;
}

void scales_free(matrix_scales *scales) {
    free(scales->row);
}
