#include "tests/gpu/lu/problems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/statistics.h"

double next_random(uint64_t *seed) {
    return 2.0 * random_uniform(seed) - 1.0;
}

pileus_sparse cube_matrix(int side) {
    pileus_sparse matrix;
    MUST(matrix_of_grid((grid_size){3, {side, side, side}}, &matrix, &test_error));
    return matrix;
}

pileus_sparse bordered_matrix(const int *orders, int blocks, int border) {
    int inner = 0;
    int64_t entries = (int64_t)border * border, k = 0;
    for (int b = 0; b < blocks; b++) {
        inner += orders[b];
        entries += (int64_t)orders[b] * (orders[b] + 2 * border);
    }
    pileus_sparse matrix;
    MUST(matrix_allocate(&matrix, inner + border, entries, &test_error));
    const matrix_arrays arrays = matrix_writable(&matrix);
    uint64_t seed = 1;
    for (int j = 0, b = 0, first = 0; j < matrix.n; j++) {
        if (b < blocks && j == first + orders[b])
            first += orders[b++];
        for (int i = 0; i < matrix.n; i++)
            if (j >= inner || i >= inner || (i >= first && i < first + orders[b])) {
                arrays.row[k] = i;
                arrays.value[k++] = next_random(&seed) * ((i < inner) == (j < inner) ? 1.0 : 0.01);
            }
        arrays.column_start[j + 1] = k;
    }
    return matrix;
}

pileus_lu_rates rates_with_cublas(bool wanted) {
    pileus_lu_rates rates = {0};
    for (int c = 0; c < PILEUS_LU_RATE_CLASSES; c++) {
        rates.host_flops_per_second[c] = 1.0;
        rates.cublas_flops_per_second[c] = wanted ? 1e18 : 1.0;
    }
    rates.host_sweep_bytes_per_second = 1.0;
    return rates;
}

pileus_context *open_context(pileus_options options) {
    pileus_context *context = NULL;
    options.threads = GREATER(options.threads, 1);
    const size_t limit = options.gpu_memory_limit;
    options.gpu_memory_limit = 0; /* the check of a new context needs more than these tests give */
    MUST(pileus_context_create(&options, &context, &test_error));
    context->options.gpu_memory_limit = limit;
    if (context->info.simulated)
        context->staging.piece_bytes = 50000;
    return context;
}

double backward_error_of(const pileus_sparse *matrix, bool transposed, const double *b,
                         const double *x, int stride) {
    double *product = calloc(2 * (size_t)matrix->n, sizeof *product);
    REQUIRE(product);
    double *row_sum = product + matrix->n;
    for (int j = 0; j < matrix->n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
            const ptrdiff_t row = transposed ? j : matrix->row[k];
            const ptrdiff_t column = transposed ? matrix->row[k] : j;
            product[row] += matrix->value[k] * x[column * stride];
            row_sum[row] += fabs(matrix->value[k]);
        }
    double residual = 0.0, of_a = 0.0, of_x = 0.0, of_b = 0.0;
    for (ptrdiff_t i = 0; i < matrix->n; i++) {
        const double left = fabs(b[i * stride] - product[i]);
        residual = left > residual || isnan(left) ? left : residual;
        of_a = fmax(of_a, row_sum[i]);
        of_x = fmax(of_x, fabs(x[i * stride]));
        of_b = fmax(of_b, fabs(b[i * stride]));
    }
    free(product);
    return residual / (of_a * of_x + of_b);
}

bool find_gpu(bool *is_simulated) {
    pileus_context *gpu = NULL;
    const bool found = pileus_context_create(&(pileus_options){.device = PILEUS_DEVICE_GPU}, &gpu,
                                             &test_error) == PILEUS_OK;
    printf(found ? "On %s\n" : "skipped: %s\n", found ? gpu->info.name : test_error.message);
    *is_simulated = found && gpu->info.simulated;
    pileus_context_destroy(gpu);
    return found;
}

pileus_sparse delaying_matrix(int large_order) {
    const int orders[] = {10, 70, 12, large_order, 5}, border = 6;
    pileus_sparse matrix = bordered_matrix(orders, COUNT_OF(orders), border);
    const matrix_arrays arrays = matrix_writable(&matrix);
    for (int b = 0, first = 0; b < COUNT_OF(orders); first += orders[b++]) {
        if (b != 0 && b != 3)
            continue;
        double *column = &arrays.value[matrix.column_start[first + orders[b] / 2]];
        const double *before = &arrays.value[matrix.column_start[first + orders[b] / 2 - 1]];
        for (int i = 0; i < orders[b]; i++)
            column[i] = before[i] + 1e-9 * column[i];
    }
    return matrix;
}
