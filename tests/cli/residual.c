#include "tests/cli/residual.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/matrix/matrix_file.h"

typedef struct row_sums {
    long double product, ones, size;
} row_sums;

/* |b - A x| / (|A| |x| + |b|), in the infinity norm. The reader has refused any NaN. */
static double backward_error(const pileus_sparse *a, const double *b, const double *x,
                             bool transposed) {
    row_sums *rows = calloc((size_t)a->n + 1, sizeof *rows);
    REQUIRE(rows);
    for (int32_t j = 0; j < a->n; j++)
        for (int64_t k = a->column_start[j]; k < a->column_start[j + 1]; k++) {
            row_sums *row = &rows[transposed ? j : a->row[k]];
            row->product += (long double)a->value[k] * x[transposed ? a->row[k] : j];
            row->ones += a->value[k];
            row->size += fabs(a->value[k]);
        }
    long double residual = 0.0L, of_a = 0.0L, of_x = 0.0L, of_b = 0.0L;
    for (int32_t i = 0; i < a->n; i++) {
        const long double wanted = b ? b[i] : rows[i].ones;
        residual = fmaxl(residual, fabsl(wanted - rows[i].product));
        of_a = fmaxl(of_a, rows[i].size);
        of_x = fmaxl(of_x, fabs(x[i]));
        of_b = fmaxl(of_b, fabsl(wanted));
    }
    free(rows);
    return residual == 0.0L ? 0.0 : (double)(residual / (of_a * of_x + of_b));
}

bool check_solved(const outcome *result, const char *a_path, const char *b_path, bool transposed) {
    if (!check_success(result))
        return false;
    pileus_sparse a;
    dense_columns x, b = {.count = 1};
    MUST(matrix_read(a_path, &a, NULL, NULL, &test_error));
    MUST(matrix_read_columns("x.mtx", a.n, &x, NULL, &test_error));
    if (b_path)
        MUST(matrix_read_columns(b_path, a.n, &b, NULL, &test_error));
    REQUIRE(x.count == b.count && remove("x.mtx") == 0);
    double worst = 0.0;
    for (int64_t c = 0; c < x.count; c++)
        worst = fmax(worst, backward_error(&a, b_path ? b.value + c * a.n : NULL, x.value + c * a.n,
                                           transposed));
    matrix_free(&a);
    free(x.value);
    free(b.value);
    return CHECK(worst <= 1e-14, "a backward error of %.2e from %s", worst, getenv("COMMAND"));
}

bool check_unsolved(const outcome *result, int status, const char *cause) {
    return check_failure(result, status, cause) &&
           CHECK(access("x.mtx", F_OK) != 0, "%s left a solution", getenv("COMMAND"));
}
