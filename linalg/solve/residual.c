#include "linalg/solve/residual.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"

pileus_status residual_begin(residual_meter *meter, const pileus_sparse *matrix, bool transposed,
                             pileus_error *error) {
    *meter = (residual_meter){.matrix = matrix, .transposed = transposed};
    TRY(ALLOCATE(meter->size, 3 * (int64_t)matrix->n, error));
    meter->lost = meter->size + matrix->n;
    meter->least_size = meter->lost + matrix->n;
    for (int j = 0; j < matrix->n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++)
            meter->size[transposed ? j : matrix->row[k]] += fabs(matrix->value[k]);
    for (int i = 0; i < matrix->n; i++) {
        const double sum = LESSER(meter->size[i], DBL_MAX);
        meter->norm = GREATER(meter->norm, sum);
        meter->least_size[i] = DBL_MIN * (1.0 + sum);
    }
    return PILEUS_OK;
}

void residual_free(residual_meter *meter) {
    free(meter->size);
}

static void subtract_products(const residual_meter *meter, const double *x, double *restrict r) {
    const pileus_sparse matrix = *meter->matrix;
    double *restrict lost = meter->lost, *restrict size = meter->size;
    const bool transposed = meter->transposed;
    for (int j = 0; j < matrix.n; j++)
        for (int64_t k = matrix.column_start[j]; k < matrix.column_start[j + 1]; k++) {
            const int i = transposed ? j : matrix.row[k];
            const double term = -matrix.value[k] * x[transposed ? matrix.row[k] : j];
            const double sum = r[i] + term, taken = sum - r[i]; /* Knuth's two-sum */
            lost[i] += (r[i] - (sum - taken)) + (term - taken);
            size[i] += fabs(term);
            r[i] = sum;
        }
}

backward_error residual_find(const residual_meter *meter, const double *b, const double *x,
                             double *r) {
    const int n = meter->matrix->n;
    double largest_b = 0.0, largest_x = 0.0, largest_r = 0.0, componentwise = 0.0;
    bool is_finite = true;
    for (int i = 0; i < n; i++) {
        r[i] = b ? b[i] : 0.0;
        meter->lost[i] = 0.0;
        meter->size[i] = fabs(r[i]) + meter->least_size[i];
        largest_b = GREATER(largest_b, fabs(r[i]));
        largest_x = GREATER(largest_x, fabs(x[i]));
    }
    subtract_products(meter, x, r);
    for (int i = 0; i < n; i++) {
        r[i] += meter->lost[i];
        is_finite &= isfinite(r[i]) && isfinite(x[i]);
        largest_r = GREATER(largest_r, fabs(r[i]));
        const double ratio = fabs(r[i]) / LESSER(meter->size[i], DBL_MAX);
        componentwise = GREATER(componentwise, ratio);
    }
    if (!is_finite)
        return (backward_error){INFINITY, INFINITY};
    const long double size = (long double)meter->norm * largest_x + largest_b;
    return (backward_error){largest_r > 0.0 ? (double)(largest_r / size) : 0.0, componentwise};
}
