/* The solver's answers, alone and under mpirun. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "tests/linalg/samples.h"

static const pileus_lu_system ONE = {.count = 1};

static pileus_isa isa_number(int number) {
    const pileus_isa isa = (pileus_isa)(PILEUS_ISA_PORTABLE + number % 3);
    return isa_supported(isa) ? isa : PILEUS_ISA_BEST;
}

/* Refinement and the second attempt could hide bad factors, so those are tried bare as well. */
static void random_matrices_are_solved(void) {
    int64_t delayed = 0;
    for (int seed = 0; seed < 180; seed++) {
        const sample_kind kind = (sample_kind)(seed % SAMPLE_KINDS);
        const int variant = seed / SAMPLE_KINDS,
                  n = variant < 5 ? 1 + variant * 2 : 13 + seed * 37 % 140;
        pileus_sparse matrix = sample_matrix(kind, n, (uint64_t)seed);
        trial solver = trial_open(1 + variant % 2, isa_number(variant),
                                  (pileus_lu_options){.ordering = (pileus_ordering)(variant % 4)});
        if (CHECK(trial_factor(&solver, &matrix) == PILEUS_OK, "seed %d: %s", seed,
                  test_error.message)) {
            pileus_lu_system how = {.count = 1 + variant % 11, .transposed = variant % 5 > 2};
            const double refined = trial_error(&solver, &matrix, how);
            CHECK(refined <= 1e-15 && solver.report->backward_error <= 1e-15, "seed %d: %g", seed,
                  refined);
            how.unchecked = true;
            const double bare = trial_error(&solver, &matrix, how);
            CHECK(bare <= 1e-11 && !solver.report->refactored_carefully, "seed %d: %g", seed, bare);
            CHECK(solver.report->delayed_pivots > 0 ||
                      solver.report->entries == solver.report->predicted_entries,
                  "seed %d: the fill", seed);
            delayed += solver.report->delayed_pivots;
        }
        trial_close(&solver);
        matrix_free(&matrix);
    }
    CHECK(delayed > 0, "no pivot was delayed");
}

/* Analysis sees no values, so the tiny diagonal stays, and most pivots must be delayed. */
static void delayed_pivots_grow_the_fronts(void) {
    pileus_sparse matrix = sample_matrix(WEAK_GRID, 1600, 5);
    pileus_sparse pattern = matrix;
    pattern.value = NULL;
    for (int threads = 1; threads <= 3; threads += 2) {
        trial solver =
            trial_open(threads, PILEUS_ISA_BEST, (pileus_lu_options){.pivot_threshold = 1.0});
        MUST(pileus_lu_analyse(solver.lu, &pattern, &test_error));
        MUST(pileus_lu_factor(solver.lu, &matrix, &test_error));
        CHECK(solver.report->delayed_pivots > matrix.n &&
                  solver.report->entries > 2 * solver.report->predicted_entries,
              "%ld delays", (long)solver.report->delayed_pivots);
        for (int transposed = 0; transposed < 2; transposed++)
            CHECK(trial_error(&solver, &matrix,
                              (pileus_lu_system){
                                  .count = 1, .transposed = transposed, .unchecked = true}) < 1e-14,
                  "unrefined");
        trial_close(&solver);
    }
    matrix_free(&matrix);
}

static void large_fronts_go_in_panels_on_any_threads(void) {
    pileus_sparse matrices[] = {sample_matrix(FULL, 450, 1), sample_grid(18, 17, 19)};
    for (int m = 0; m < COUNT_OF(matrices); m++) {
        for (int threads = 1; threads <= 5; threads += 2) {
            trial solver = trial_open(threads, isa_number(2 - threads / 2),
                                      (pileus_lu_options){.skip_condition = true});
            MUST(trial_factor(&solver, &matrices[m]));
            for (int k = 0; k < 4; k++) {
                const pileus_lu_system how = {
                    .count = k < 2 ? 1 : 3, .transposed = k % 2, .unchecked = true};
                CHECK(trial_error(&solver, &matrices[m], how) < 1e-14, "matrix %d, %d threads", m,
                      threads);
            }
            trial_close(&solver);
        }
        matrix_free(&matrices[m]);
    }
}

static void a_repeated_run_has_the_same_bits(void) {
    pileus_sparse matrix = sample_grid(14, 15, 16);
    double *b = sample_values(matrix.n, 1), *first = sample_values(matrix.n, 2),
           *x = sample_values(matrix.n, 3);
    for (int run = 0; run < 4; run++) {
        trial solver = trial_open(3, PILEUS_ISA_BEST, (pileus_lu_options){.skip_condition = true});
        MUST(trial_factor(&solver, &matrix));
        MUST(pileus_lu_solve(solver.lu, NULL,
                             &(pileus_lu_system){1, b, run ? x : first, false, true}, &test_error));
        CHECK(run == 0 || memcmp(x, first, (size_t)matrix.n * sizeof *x) == 0, "run %d", run);
        trial_close(&solver);
    }
    free(b);
    free(first);
    free(x);
    matrix_free(&matrix);
}

static void refactoring_chooses_new_pivots(void) {
    pileus_sparse matrix = sample_of_array(2, (double[]){1, 1, 1, 2}),
                  changed = sample_of_array(2, (double[]){1e-20, 1, 1, 2});
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    double x[] = {1, 3};
    MUST(trial_factor(&solver, &matrix));
    MUST(pileus_lu_factor(solver.lu, &changed, &test_error));
    MUST(pileus_lu_solve(solver.lu, NULL, &(pileus_lu_system){1, x, x, false, true}, &test_error));
    CHECK(x[0] == 1.0 && x[1] == 1.0, "%g %g", x[0], x[1]);

    /* Even a caller who forgets to refactor gets the solution of the matrix that was passed. */
    CHECK(trial_error(&solver, &matrix, ONE) < 1e-15, "%s", test_error.message);
    trial_close(&solver);
    matrix_free(&matrix);
    matrix_free(&changed);
}

/* Partial pivoting doubles its last column at each step, past 1e308 for the larger. */
static void wilkinsons_matrix_is_solved(void) {
    for (int n = 150; n <= 1100; n += 950) {
        double *array = sample_values(n * n, 1);
        int32_t *order = calloc((size_t)n, sizeof *order);
        for (int k = 0; k < n * n; k++) {
            array[k] = k % n == k / n || k % n == n - 1 ? 1.0 : k % n < k / n ? -1.0 : 0.0;
            order[k % n] = k % n;
        }
        pileus_sparse matrix = sample_of_array(n, array);
        trial solver = trial_open(
            1, PILEUS_ISA_BEST,
            (pileus_lu_options){.ordering = PILEUS_ORDERING_GIVEN, .given_order = order});
        MUST(pileus_lu_analyse(solver.lu, &matrix, &test_error));
        free(order);
        CHECK(pileus_lu_factor(solver.lu, &matrix, &test_error) == PILEUS_OK, "%s",
              test_error.message);
        CHECK(trial_error(&solver, &matrix, ONE) < 1e-15, "n = %d: %s", n, test_error.message);
        CHECK(solver.report->refactored_carefully, "n = %d", n);
        CHECK_NEAR(solver.report->condition, n, 0.5);
        trial_close(&solver);
        matrix_free(&matrix);
        free(array);
    }
}

/* Each column sums to zero exactly, but rounding leaves the last pivot short of it. */
static void singular_matrices_are_refused(void) {
    for (int seed = 0; seed < 24; seed++) {
        const int n = 30 + 11 * seed;
        pileus_sparse matrix = sample_matrix(seed % 3 ? WEAK_GRID : BORDERED, n, (uint64_t)seed);
        double *value = matrix_writable(&matrix).value;
        for (int j = 0; j < n; j++) {
            double sum = 0.0;
            for (int64_t k = matrix.column_start[j]; k < matrix.column_start[j + 1]; k++) {
                value[k] = round(value[k] * 1000.0) + 0.5;
                sum += value[k];
            }
            value[matrix.column_start[j] + j % 2] -= sum;
        }
        trial solver = trial_open(1, PILEUS_ISA_BEST,
                                  (pileus_lu_options){.ordering = (pileus_ordering)(seed % 4)});
        if (CHECK(trial_factor(&solver, &matrix) == PILEUS_ERROR_SINGULAR, "seed %d: condition %g",
                  seed, solver.report->condition))
            CHECK_HAS(test_error.message, "singular");
        CHECK(isinf(trial_error(&solver, &matrix, ONE)), "there are factors");
        trial_close(&solver);
        matrix_free(&matrix);
    }
}

static void hilbert_matrices_have_their_condition(void) {
    const double exact[] = {[4] = 28375.0, [8] = 3.387e10};
    for (int n = 4; n <= 16; n *= 2) {
        double array[16 * 16];
        for (int k = 0; k < n * n; k++)
            array[k] = 1.0 / (1 + k % n + k / n); /* NOLINT(bugprone-integer-division) */
        pileus_sparse matrix = sample_of_array(n, array);
        trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
        const pileus_status status = trial_factor(&solver, &matrix);
        if (n < 16) { /* scaling gains a little */
            CHECK(solver.report->condition < 1.5 * exact[n] &&
                      solver.report->condition > exact[n] / 8,
                  "%g", solver.report->condition);
        } else if (CHECK(status == PILEUS_ERROR_SINGULAR, "status %d", status)) {
            CHECK_HAS(test_error.message, "singular to working precision");
            trial_close(&solver);
            solver =
                trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){.accept_ill_conditioned = true});
            MUST(trial_factor(&solver, &matrix));
            CHECK(trial_error(&solver, &matrix, ONE) < 1e-14 && solver.report->condition > 1e16,
                  "accepted");
        }
        trial_close(&solver);
        matrix_free(&matrix);
    }
}

static void extreme_values_are_solved_or_refused(void) {
    pileus_sparse matrix = sample_of_array(2, (double[]){1e-300, 2e-300, 3e300, -1e300});
    pileus_sparse empty = sample_of_array(0, NULL);
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    double b[] = {3e-300, 2e300}, x[2];
    MUST(trial_factor(&solver, &matrix));
    MUST(pileus_lu_solve(solver.lu, &matrix, &(pileus_lu_system){.count = 1, .b = b, .x = x},
                         &test_error));
    CHECK_NEAR(x[0], 1.0, 1e-15);
    CHECK_NEAR(x[1], 1.0, 1e-15);
    b[0] = 1e300;
    CHECK(pileus_lu_solve(solver.lu, &matrix, &(pileus_lu_system){.count = 1, .b = b, .x = x},
                          &test_error) == PILEUS_ERROR_RESULT,
          "%g", x[0]);
    CHECK_HAS(test_error.message, "too large");
    CHECK(trial_factor(&solver, &empty) == PILEUS_OK && trial_error(&solver, &empty, ONE) == 0.0,
          "0 by 0");
    trial_close(&solver);
    matrix_free(&matrix);
    matrix_free(&empty);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(random_matrices_are_solved),
                               TEST(delayed_pivots_grow_the_fronts),
                               TEST(large_fronts_go_in_panels_on_any_threads),
                               TEST(a_repeated_run_has_the_same_bits),
                               TEST(refactoring_chooses_new_pivots),
                               TEST(wilkinsons_matrix_is_solved),
                               TEST(singular_matrices_are_refused),
                               TEST(hilbert_matrices_have_their_condition),
                               TEST(extreme_values_are_solved_or_refused)};
    return suite_run_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
