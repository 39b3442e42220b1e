/* Real factors, saved and loaded through the public interface on up to three ranks. */
#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "pileus/lu_mpi.h"
#include "src/matrix/matrix.h"
#include "tests/support/program.h"

static pileus_context *context;
static MPI_Comm first[4]; /* by size; null where this rank is left out */

static pileus_lu *solver_on(int ranks, pileus_lu_options options) {
    pileus_lu *lu = NULL;
    options.least_shared_flops = 1.0;
    MUST(pileus_lu_create(context, &options, &lu, &test_error));
    if (ranks > 1)
        MUST(pileus_lu_share(lu, first[ranks], &test_error));
    return lu;
}

/* Values with no dominant diagonal, so that pivots are delayed. All are exact in binary. */
static pileus_sparse rough_grid(int dimensions, int side) {
    pileus_sparse matrix;
    uint64_t seed = 5;
    MUST(matrix_of_grid((grid_size){dimensions, {side, side, dimensions == 3 ? side : 1}}, &matrix,
                        &test_error));
    for (int64_t e = 0; e < matrix_entries(&matrix); e++)
        matrix_writable(&matrix).value[e] = floor(1024.0 * random_uniform(&seed)) - 511.5;
    return matrix;
}

static pileus_lu_report factor_and_save(const pileus_sparse *matrix, int ranks,
                                        pileus_lu_options options) {
    pileus_lu *lu = solver_on(ranks, options);
    MUST(pileus_lu_analyse(lu, matrix, &test_error));
    MUST(pileus_lu_factor(lu, matrix, &test_error));
    MUST(pileus_lu_save(lu, "f.h5", &test_error));
    const pileus_lu_report report = *pileus_lu_get_report(lu);
    pileus_lu_destroy(lu);
    return report;
}

/* Unchecked, since a checked solve would mend wrong factors by making its own. */
static void check_solves(pileus_lu *lu, const pileus_sparse *matrix) {
    for (int transposed = 0; transposed < 2; transposed++) {
        dense_columns b;
        MUST(matrix_times_ones(matrix, transposed, &b, &test_error));
        MUST(pileus_lu_solve(lu, matrix, &(pileus_lu_system){1, b.value, b.value, transposed, true},
                             &test_error));
        int wrong = 0;
        for (int i = 0; i < matrix->n; i++)
            wrong += !(fabs(b.value[i] - 1.0) < 1e-8);
        CHECK(wrong == 0, "%d of %d unknowns are wrong", wrong, matrix->n);
        free(b.value);
    }
}

static void check_loads_everywhere(const pileus_sparse *matrix, const char *path,
                                   const pileus_lu_report *saved) {
    for (int ranks = 1; ranks <= 3; ranks++) {
        if (first[ranks] == MPI_COMM_NULL)
            continue;
        pileus_lu *lu = solver_on(ranks, (pileus_lu_options){0});
        MUST(pileus_lu_load(lu, matrix, path, &test_error));
        const pileus_lu_report *report = pileus_lu_get_report(lu);
        CHECK(report->entries == saved->entries && report->ordering == saved->ordering &&
                  report->delayed_pivots == saved->delayed_pivots && report->ranks_used == ranks,
              "on %d ranks", ranks);
        CHECK_NEAR(report->condition, saved->condition, 1e-6);
        check_solves(lu, matrix);
        pileus_lu_destroy(lu);
    }
}

static void factors_from_any_ranks_solve_on_any_others(void) {
    for (int trial = 0; trial < 6; trial++) {
        pileus_sparse matrix = trial % 2 ? rough_grid(3, 17) : rough_grid(2, 120);
        pileus_lu_report report = {0};
        if (first[1 + trial / 2] != MPI_COMM_NULL)
            report = factor_and_save(&matrix, 1 + trial / 2,
                                     (pileus_lu_options){.pivot_threshold = 0.3});
        MPI_Bcast(&report, sizeof report, MPI_BYTE, 0, MPI_COMM_WORLD);
        CHECK(report.delayed_pivots > 0 && report.ranks_used == 1 + trial / 2, "trial %d", trial);
        check_loads_everywhere(&matrix, "f.h5", &report);
        matrix_free(&matrix);
    }
}

/* Never write this file anew: it stands for those that users have. */
static void a_file_of_version_1_still_loads(void) {
    pileus_sparse matrix = rough_grid(2, 9);
    check_loads_everywhere(&matrix, VERSION_1_FILE,
                           &(pileus_lu_report){.ordering = PILEUS_ORDERING_AMD,
                                               .entries = 2147,
                                               .delayed_pivots = 6,
                                               .condition = 441.658134});
    matrix_free(&matrix);
}

static void a_refused_file_leaves_the_solver_as_it_was(void) {
    pileus_sparse matrix = rough_grid(2, 9), changed = rough_grid(2, 9);
    matrix_writable(&changed).value[7] = nextafter(changed.value[7], 0.0);
    pileus_lu *lu = solver_on(3, (pileus_lu_options){0});
    CHECK(pileus_lu_save(lu, "f.h5", &test_error) == PILEUS_ERROR_INPUT, "with no factors");
    factor_and_save(&matrix, 3, (pileus_lu_options){0});
    MUST(pileus_lu_load(lu, &matrix, "f.h5", NULL));
    CHECK(pileus_lu_load(lu, &changed, "f.h5", &test_error) == PILEUS_ERROR_INPUT, "one bit");
    CHECK_HAS(test_error.message, "other values");
    CHECK(pileus_lu_load(lu, &matrix, "absent.h5", NULL) == PILEUS_ERROR_INPUT &&
              pileus_lu_load(lu, &matrix, NULL, NULL) == PILEUS_ERROR_INPUT &&
              pileus_lu_load(lu, NULL, "f.h5", NULL) == PILEUS_ERROR_INPUT &&
              pileus_lu_save(lu, NULL, NULL) == PILEUS_ERROR_INPUT,
          "bad arguments");
    check_solves(lu, &matrix);
    pileus_lu_destroy(lu);
    matrix_free(&matrix);
    matrix_free(&changed);
}

static void the_smallest_and_the_ill_conditioned_keep_their_verdicts(void) {
    const int64_t start[] = {0, 2, 4};
    const int32_t row[] = {0, 1, 0, 1};
    const double value[] = {1.0, 1.0, 1.0, 1.0 + 0x1p-52};
    const pileus_sparse empty = {0, start, row, value}, nearly_singular = {2, start, row, value};
    const pileus_lu_options lenient = {.accept_ill_conditioned = true};
    pileus_lu *strict = solver_on(3, (pileus_lu_options){0}), *willing = solver_on(3, lenient);
    factor_and_save(&empty, 3, lenient);
    MUST(pileus_lu_load(strict, &empty, "f.h5", &test_error));
    factor_and_save(&nearly_singular, 3, lenient);
    CHECK(pileus_lu_load(strict, &nearly_singular, "f.h5", &test_error) == PILEUS_ERROR_SINGULAR,
          "it loads");
    MUST(pileus_lu_load(willing, &nearly_singular, "f.h5", &test_error));
    pileus_lu_destroy(strict);
    pileus_lu_destroy(willing);
}

int main(int argc, char **argv) {
    int rank = 0, level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    enter_scratch_folder();
    for (int size = 1; size <= 3; size++)
        MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &first[size]);
    MUST(pileus_context_create(
        &(pileus_options){.device = PILEUS_DEVICE_CPU, .threads = rank == 0 ? 3 : 1}, &context,
        &test_error));
    const test_case tests[] = {TEST(factors_from_any_ranks_solve_on_any_others),
                               TEST(a_file_of_version_1_still_loads),
                               TEST(a_refused_file_leaves_the_solver_as_it_was),
                               TEST(the_smallest_and_the_ill_conditioned_keep_their_verdicts)};
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    pileus_context_destroy(context);
    MPI_Finalize();
    return status;
}
