/* Bad arguments and too little memory, alone and under mpirun. */
#include <errno.h>
#include <math.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/linalg/samples.h"

static atomic_long allocations_left = -1; /* the one that brings it to 0 fails */

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's names. */
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
    return --allocations_left == 0 ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static pileus_status all_steps(const trial *solver, const pileus_sparse *matrix, double *x) {
    pileus_sparse pattern = *matrix;
    pattern.value = matrix->n % 2 ? matrix->value : NULL;
    TRY(pileus_lu_analyse(solver->lu, &pattern, &test_error));
    TRY(pileus_lu_factor(solver->lu, matrix, &test_error));
    return pileus_lu_solve(solver->lu, matrix, &(pileus_lu_system){.count = 2, .b = x, .x = x},
                           &test_error);
}

/* One solver goes through all the failures, and must then work. */
static void fail_each_allocation(const pileus_sparse *matrix, int failing_rank) {
    trial solver = trial_open(test_ranks == 1 ? 2 : 1, PILEUS_ISA_BEST,
                              (pileus_lu_options){.pivot_threshold = 0.9});
    long turn = 0;
    for (int has_failed = 1; has_failed;) {
        double *x = sample_values(2 * matrix->n, 1);
        turn++;
        allocations_left = test_rank == failing_rank ? turn : -1;
        const pileus_status status = all_steps(&solver, matrix, x);
        has_failed = atomic_exchange(&allocations_left, -1) <= 0;
        if (test_ranks > 1)
            MPI_Bcast(&has_failed, 1, MPI_INT, failing_rank, MPI_COMM_WORLD);
        CHECK(status == (has_failed ? PILEUS_ERROR_MEMORY : PILEUS_OK), "allocation %ld: status %d",
              turn, status);
        if (has_failed)
            CHECK_HAS(test_error.message, "out of memory");
        free(x);
    }
    CHECK(turn > 25 && trial_error(&solver, matrix, (pileus_lu_system){.count = 1}) < 1e-15,
          "after %ld", turn);
    trial_close(&solver);
}

static void each_allocation_may_fail(void) {
    pileus_sparse matrices[] = {sample_matrix(WEAK_GRID, 120, 1), sample_matrix(BORDERED, 111, 2)};
    for (int m = 0; m < COUNT_OF(matrices); m++) {
        fail_each_allocation(&matrices[m], m == 0 ? test_ranks - 1 : 0);
        matrix_free(&matrices[m]);
    }
}

static void memory_is_predicted_and_refused_up_front(void) {
    pileus_sparse matrix = sample_grid(20, 20, 20);
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){.skip_condition = true});
    MUST(trial_factor(&solver, &matrix));
    const double predicted = solver.report->predicted_bytes;
    CHECK_NEAR(solver.report->peak_bytes, predicted, 0.25);
    trial_close(&solver);
    const size_t limit = test_rank == test_ranks - 1 ? (size_t)(0.9 * predicted) : 0;
    solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){.memory_limit = limit});
    CHECK(trial_factor(&solver, &matrix) == PILEUS_ERROR_MEMORY && solver.report->peak_bytes == 0.0,
          "it was factored");
    CHECK_HAS(test_error.message, "factoring needs");
    trial_close(&solver);
    matrix_free(&matrix);
}

static void check_refused(pileus_status status, const char *cause) {
    if (CHECK(status == PILEUS_ERROR_INPUT, "status %d, where '%s' was due", status, cause))
        CHECK_HAS(test_error.message, cause);
}

static void bad_matrices_are_refused(void) {
    const int64_t starts[] = {0, 2, 3};
    const int32_t rows[] = {0, 1, 1};
    const double values[] = {1, 2, 3};
    const struct {
        pileus_sparse matrix;
        const char *cause;
    } cases[] = {{{-1, starts, rows, values}, "order is -1"},
                 {{2, NULL, rows, values}, "NULL"},
                 {{2, starts, NULL, values}, "rows are NULL"},
                 {{2, (int64_t[]){1, 3, 4}, rows, values}, "counted from 0"},
                 {{2, (int64_t[]){0, 2, 1}, rows, values}, "from 2 to 1"},
                 {{2, starts, (int32_t[]){0, 2, 1}, values}, "row[1] is 2"},
                 {{2, starts, (int32_t[]){1, 1, 1}, values}, "repeats row 1"},
                 {{2, starts, rows, (double[]){1, NAN, 3}}, "value[1] is nan"}};
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    for (int c = 0; c < COUNT_OF(cases); c++)
        check_refused(pileus_lu_analyse(solver.lu, &cases[c].matrix, &test_error), cases[c].cause);
    trial_close(&solver);
}

static void steps_out_of_turn_are_refused(void) {
    pileus_sparse matrix = sample_of_array(2, (double[]){1, 0, 2, 3}),
                  other = sample_of_array(2, (double[]){1, 2, 0, 3});
    double b[] = {1, INFINITY};
    const pileus_lu_system system = {.count = 1, .b = b, .x = b};
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    check_refused(pileus_lu_factor(solver.lu, &matrix, &test_error), "analysed no matrix");
    MUST(pileus_lu_analyse(solver.lu, &matrix, &test_error));
    check_refused(pileus_lu_solve(solver.lu, &matrix, &system, &test_error), "no factors");
    check_refused(pileus_lu_factor(solver.lu, &other, &test_error), "pattern is not the one");
    MUST(pileus_lu_factor(solver.lu, &matrix, NULL));
    check_refused(pileus_lu_solve(solver.lu, &matrix, &system, &test_error), "b[1] is inf");
    check_refused(
        pileus_lu_solve(solver.lu, &matrix, &(pileus_lu_system){.count = -1}, &test_error),
        "-1 right-hand");
    CHECK(pileus_lu_analyse(solver.lu, NULL, NULL) == PILEUS_ERROR_INPUT, "no matrix");
    CHECK(trial_error(&solver, &matrix, system) < 1e-15, "a refusal lost the factors");
    pileus_lu *refused = NULL;
    check_refused(pileus_lu_create(solver.context, &(pileus_lu_options){.pivot_threshold = 2},
                                   &refused, &test_error),
                  "pivot_threshold is 2");
    trial_close(&solver);
    solver = trial_open(
        1, PILEUS_ISA_BEST,
        (pileus_lu_options){.ordering = PILEUS_ORDERING_GIVEN, .given_order = (int32_t[]){1, 1}});
    check_refused(pileus_lu_analyse(solver.lu, &matrix, &test_error), "has 1 at place 1");
    trial_close(&solver);
    matrix_free(&matrix);
    matrix_free(&other);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_allocation_may_fail),
                               TEST(memory_is_predicted_and_refused_up_front),
                               TEST(bad_matrices_are_refused), TEST(steps_out_of_turn_are_refused)};
    return suite_run_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
