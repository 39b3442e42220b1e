#include "tests/linalg/samples.h"

#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "pileus/lu_mpi.h"

int test_rank = 0, test_ranks = 1;

static double signed_random(uint64_t *seed) {
    return 2.0 * random_uniform(seed) - 1.0;
}

static int random_below(int count, uint64_t *seed) {
    return (int)(random_uniform(seed) * count);
}

double *sample_values(int64_t count, uint64_t seed) {
    double *values = calloc((size_t)count + 1, sizeof *values);
    REQUIRE(values);
    for (int64_t k = 0; k < count; k++)
        values[k] = signed_random(&seed);
    return values;
}

pileus_sparse sample_of_array(int n, const double *array) {
    int64_t count = 0;
    for (int k = 0; k < n * n; k++)
        count += array[k] != 0.0;
    pileus_sparse matrix;
    MUST(matrix_allocate(&matrix, n, count, &test_error));
    const matrix_arrays to = matrix_writable(&matrix);
    count = 0;
    for (int j = 0; j < n; to.column_start[++j] = count)
        for (int i = n - 1; i >= 0; i--) /* the rows need be in no order */
            if (array[i * n + j] != 0.0) {
                to.row[count] = i;
                to.value[count++] = array[i * n + j];
            }
    return matrix;
}

static void fill_scattered(double *a, int n, uint64_t *seed) {
    const int shift = random_below(n, seed);
    for (int j = 0; j < n; j++) {
        for (int k = 0; k < 3; k++)
            a[random_below(n, seed) * n + j] = signed_random(seed);
        a[(n - 1 - j + shift) % n * n + j] = 1.0 + random_uniform(seed);
    }
}

static void scale_badly(double *a, int n, uint64_t *seed) {
    for (int i = 0; i < n; i++) {
        const double row = pow(1e40, signed_random(seed)), column = pow(1e40, signed_random(seed));
        for (int k = 0; k < n; k++) {
            a[i * n + k] *= row;
            a[k * n + i] *= column;
        }
    }
}

static void fill_saddle(double *a, int n, uint64_t *seed) {
    const int constraints = n / 3, free = n - constraints;
    for (int i = 0; i < n; i++) {
        const int other = random_below(free, seed), own = i < free ? i : i - free;
        a[i * n + other] = a[other * n + i] = 0.3 * signed_random(seed);
        a[i * n + own] = a[own * n + i] = 1.0 + random_uniform(seed);
    }
}

static bool has_entry(sample_kind kind, int n, int i, int j) {
    const int side = (int)sqrt(n), apart = abs(i - j);
    if (kind == BORDERED)
        return apart <= 2 || i % (n / 3 + 1) == 0 || j % (n / 3 + 1) == 0;
    return kind == FULL || apart <= 1 || apart == side;
}

pileus_sparse sample_matrix(sample_kind kind, int n, uint64_t seed) {
    double *a = calloc((size_t)n * (size_t)n + 1, sizeof *a);
    REQUIRE(a);
    if (kind == SCATTERED || kind == BADLY_SCALED)
        fill_scattered(a, n, &seed);
    if (kind == BADLY_SCALED)
        scale_badly(a, n, &seed);
    if (kind == SADDLE)
        fill_saddle(a, n, &seed);
    for (int k = 0; k < n * n && kind >= BORDERED; k++)
        if (has_entry(kind, n, k / n, k % n))
            a[k] =
                signed_random(&seed) * (kind == WEAK_GRID && k / n == k % n && k % 7 ? 1e-9 : 1.0);
    const pileus_sparse matrix = sample_of_array(n, a);
    free(a);
    return matrix;
}

pileus_sparse sample_grid(int nx, int ny, int nz) {
    pileus_sparse matrix;
    MUST(matrix_of_grid((grid_size){nz > 1 ? 3 : 2, {nx, ny, nz}}, &matrix, &test_error));
    return matrix;
}

double true_backward_error(const pileus_sparse *matrix, const double *b, const double *x,
                           bool transposed) {
    const int n = matrix->n;
    long double *product = calloc(2 * (size_t)n + 1, sizeof *product), *size = product + n;
    long double residual = 0, norm = 0, largest_x = 0, largest_b = 0;
    REQUIRE(product);
    for (int j = 0; j < n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
            const int to = transposed ? j : matrix->row[k], from = transposed ? matrix->row[k] : j;
            product[to] += (long double)matrix->value[k] * x[from];
            size[to] += fabs(matrix->value[k]);
        }
    for (int i = 0; i < n; i++) {
        residual = isfinite(x[i]) ? fmaxl(residual, fabsl(b[i] - product[i])) : INFINITY;
        norm = fmaxl(norm, size[i]);
        largest_x = fmaxl(largest_x, isfinite(x[i]) ? fabs(x[i]) : 0);
        largest_b = fmaxl(largest_b, fabs(b[i]));
    }
    free(product);
    return residual > 0 ? (double)(residual / (norm * largest_x + largest_b)) : 0.0;
}

trial trial_open(int threads, pileus_isa isa, pileus_lu_options options) {
    trial solver = {0};
    const pileus_options host = {.device = PILEUS_DEVICE_CPU, .threads = threads, .isa = isa};
    options.least_shared_flops =
        options.least_shared_flops > 0.0 ? options.least_shared_flops : 1.0;
    MUST(pileus_context_create(&host, &solver.context, &test_error));
    MUST(pileus_lu_create(solver.context, &options, &solver.lu, &test_error));
    if (test_ranks > 1)
        MUST(pileus_lu_share(solver.lu, MPI_COMM_WORLD, &test_error));
    solver.report = pileus_lu_get_report(solver.lu);
    return solver;
}

void trial_close(trial *solver) {
    pileus_lu_destroy(solver->lu);
    pileus_context_destroy(solver->context);
}

pileus_status trial_factor(const trial *solver, const pileus_sparse *matrix) {
    TRY(pileus_lu_analyse(solver->lu, matrix, &test_error));
    return pileus_lu_factor(solver->lu, matrix, &test_error);
}

double trial_error(const trial *solver, const pileus_sparse *matrix, pileus_lu_system how) {
    const int64_t n = matrix->n;
    double *b = sample_values(how.count * n, 7), *x = sample_values(how.count * n, 7);
    how.b = how.count % 2 ? b : x; /* an even count is solved in place */
    how.x = x;
    double worst =
        pileus_lu_solve(solver->lu, matrix, &how, &test_error) == PILEUS_OK ? 0.0 : INFINITY;
    for (int64_t v = 0; v < how.count; v++)
        worst = fmax(worst, true_backward_error(matrix, b + v * n, x + v * n, how.transposed));
    free(b);
    free(x);
    return worst;
}

int suite_run_on_ranks(const test_case *tests, int count, int argc, char **argv) {
    int provided = 0;
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        return suite_run(tests, count, argc, argv);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &test_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &test_ranks);
    const int failed = suite_run(tests, count, argc, argv);
    MPI_Finalize();
    return failed;
}
