#include "tests/linalg/scaled.h"

#include <math.h>
#include <stdlib.h>

scaled_matrix scaled_create(const pileus_sparse *plain, scaling_request request) {
    const int n = plain->n;
    scaled_matrix scaled = {.row = sample_values(n, 2 * request.seed + 1000),
                            .column = sample_values(n, 2 * request.seed + 1001)};
    for (int i = 0; i < n; i++) {
        scaled.row[i] = pow(10.0, request.row_decades * scaled.row[i]);
        scaled.column[i] = pow(10.0, request.column_decades * scaled.column[i]);
    }
    MUST(matrix_allocate(&scaled.matrix, n, matrix_entries(plain), &test_error));
    const matrix_arrays to = matrix_writable(&scaled.matrix);
    for (int j = 0; j < n; j++) {
        to.column_start[j + 1] = plain->column_start[j + 1];
        for (int64_t k = plain->column_start[j]; k < plain->column_start[j + 1]; k++) {
            to.row[k] = plain->row[k];
            to.value[k] = scaled.row[plain->row[k]] * plain->value[k] * scaled.column[j];
        }
    }
    return scaled;
}

void scaled_free(scaled_matrix *scaled) {
    matrix_free(&scaled->matrix);
    free(scaled->row);
    free(scaled->column);
}

static void add_product(const pileus_sparse *matrix, bool transposed, const double *x, double *b) {
    for (int j = 0; j < matrix->n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++)
            b[transposed ? j : matrix->row[k]] +=
                matrix->value[k] * x[transposed ? matrix->row[k] : j];
}

double scaled_error(pileus_lu *lu, const scaled_matrix *scaled, pileus_lu_system how,
                    double zero_share) {
    const int64_t n = scaled->matrix.n, values = how.count * n;
    const double *scale = how.transposed ? scaled->row : scaled->column;
    double *known = sample_values(values, 11), *x = calloc((size_t)values, sizeof *x);
    REQUIRE(x);
    for (int64_t k = 0; k < values; k++)
        known[k] = fabs(known[k]) < zero_share ? 0.0 : known[k] / scale[k % n];
    for (int64_t v = 0; v < how.count; v++)
        add_product(&scaled->matrix, how.transposed, known + v * n, x + v * n);
    how.b = how.x = x;
    const bool is_solved = pileus_lu_solve(lu, &scaled->matrix, &how, &test_error) == PILEUS_OK;
    double worst = is_solved ? 0.0 : INFINITY;
    for (int64_t k = 0; k < values; k++)
        worst = isfinite(x[k]) ? fmax(worst, fabs(x[k] - known[k]) * scale[k % n]) : INFINITY;
    free(known);
    free(x);
    return worst;
}

pileus_sparse sample_penalty(int side, double penalty) {
    pileus_sparse matrix = sample_grid(side, side, 1);
    double *value = matrix_writable(&matrix).value;
    for (int j = 0; j < matrix.n; j++) {
        const int x = j % side, y = j / side;
        const bool is_fixed = x == 0 || y == 0 || x == side - 1 || y == side - 1;
        for (int64_t k = matrix.column_start[j]; k < matrix.column_start[j + 1]; k++)
            value[k] = matrix.row[k] != j ? -1.0 : is_fixed ? penalty : 0.5;
    }
    return matrix;
}

pileus_sparse sample_growth(int n, double lone_entry) {
    const int order = n + 1;
    double *array = calloc((size_t)order * (size_t)order, sizeof *array);
    REQUIRE(array);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            array[i * order + j] = j == i || j == n - 1 ? 1.0 : j < i ? -1.0 : 0.0;
    array[order * order - 1] = lone_entry;
    const pileus_sparse matrix = sample_of_array(order, array);
    free(array);
    return matrix;
}
