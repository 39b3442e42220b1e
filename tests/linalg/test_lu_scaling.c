/* No scaling of rows or columns changes the solution or the verdict, alone or under mpirun. */
#include <math.h>
#include <stdlib.h>

#include "tests/linalg/scaled.h"
#include "tests/support/mutate.h"

enum { GRID = SAMPLE_KINDS, PENALTY, GROWTH, ONE_WAY, CHAIN, KINDS };

/* A grid with no coupling from later unknowns, so that the matrix is triangular. */
static pileus_sparse one_way_grid(int side) {
    pileus_sparse matrix = sample_grid(side, side, 1);
    for (int j = 0; j < matrix.n; j++)
        for (int64_t k = matrix.column_start[j]; k < matrix.column_start[j + 1]; k++)
            matrix_writable(&matrix).value[k] *= matrix.row[k] >= j;
    return matrix;
}

static pileus_sparse plain_matrix(int kind, int seed) {
    const int n = 5 + seed * 37 % 160, side = 4 + seed * 7 % 23;
    switch (kind) {
    case GRID:
        return sample_grid(side, side, 1 + seed % 2);
    case PENALTY:
        return sample_penalty(side, 1e30);
    case GROWTH:
        return sample_growth(n, 1e30);
    case ONE_WAY:
        return one_way_grid(side);
    case CHAIN:
        return sample_grid(4 * n, 1, 1);
    default:
        return sample_matrix(kind == BADLY_SCALED ? SCATTERED : (sample_kind)kind, n,
                             (uint64_t)seed);
    }
}

static double condition_of(const pileus_sparse *matrix) {
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    MUST(trial_factor(&solver, matrix));
    const double condition = solver.report->condition;
    trial_close(&solver);
    return condition;
}

static scaling_request scaling_number(int number) {
    const double decades[][2] = {{30, 30}, {30, 0}, {0, 30}, {8, 8}, {30, 30}};
    const double *chosen = decades[number % COUNT_OF(decades)];
    return (scaling_request){chosen[0], chosen[1], (uint64_t)number};
}

/* The analysis sees the scaled values, or the plain ones, or none. */
static void check_scaled(const pileus_sparse *plain, int seed) {
    const int variant = seed / KINDS;
    const double condition = condition_of(plain);
    scaled_matrix scaled = scaled_create(plain, scaling_number(variant));
    pileus_sparse analysed = variant % 7 < 5 ? scaled.matrix : *plain;
    analysed.value = variant % 7 == 6 ? NULL : analysed.value;
    trial solver = trial_open(1, PILEUS_ISA_BEST,
                              (pileus_lu_options){.ordering = (pileus_ordering)(variant % 4)});
    MUST(pileus_lu_analyse(solver.lu, &analysed, &test_error));
    if (CHECK(pileus_lu_factor(solver.lu, &scaled.matrix, &test_error) == PILEUS_OK, "seed %d: %s",
              seed, test_error.message)) {
        CHECK(solver.report->condition < 1e4 * condition, "seed %d: a condition of %g for %g", seed,
              solver.report->condition, condition);
        for (int k = 0; k < 4; k++) {
            const pileus_lu_system how = {.count = k == variant % 4 ? 9 : 1, .transposed = k % 2};
            const double error = scaled_error(solver.lu, &scaled, how, k < 2 ? 0.0 : 0.7);
            CHECK(error < 2e-14 * condition, "seed %d, solve %d: %g at a condition of %g; %s", seed,
                  k, error, condition, isinf(error) ? test_error.message : "");
        }
    }
    trial_close(&solver);
    scaled_free(&scaled);
}

static void scaled_systems_have_the_known_solution(void) {
    for (int seed = 0; seed < mutate_rounds(14 * KINDS); seed++) {
        pileus_sparse plain = plain_matrix(seed % KINDS, seed);
        check_scaled(&plain, seed);
        matrix_free(&plain);
    }
}

static void a_huge_entry_hides_no_error(void) {
    pileus_sparse matrices[] = {sample_penalty(6, 1e30), sample_penalty(8, 1e30),
                                sample_penalty(8, 1e300), sample_growth(150, 1e30),
                                sample_growth(150, 1e-30)};
    for (int m = 0; m < COUNT_OF(matrices); m++) {
        scaled_matrix same = scaled_create(&matrices[m], (scaling_request){0});
        trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
        MUST(trial_factor(&solver, &same.matrix));
        for (int transposed = 0; transposed < 2; transposed++) {
            const pileus_lu_system how = {.count = 2, .transposed = transposed};
            const double error = scaled_error(solver.lu, &same, how, 0.0);
            CHECK(error < 1e-12 && solver.report->componentwise_error <= 1e-14, "matrix %d: %g", m,
                  error);
            CHECK(fmax(solver.report->condition, solver.report->solution_condition) < 1e3,
                  "matrix %d: %g", m, solver.report->condition);
        }
        trial_close(&solver);
        scaled_free(&same);
        matrix_free(&matrices[m]);
    }
}

/* Each column sums to zero before the scaling rounds it. */
static void scaled_singular_matrices_are_refused(void) {
    for (int seed = 0; seed < mutate_rounds(60); seed++) {
        const int kinds[] = {WEAK_GRID, BORDERED, GRID, FULL};
        pileus_sparse plain = plain_matrix(kinds[seed % COUNT_OF(kinds)], seed);
        double *value = matrix_writable(&plain).value;
        for (int j = 0; j < plain.n; j++) {
            double sum = 0.0;
            int64_t diagonal = 0;
            for (int64_t k = plain.column_start[j]; k < plain.column_start[j + 1]; k++) {
                sum += value[k] = round(value[k] * 1000.0) + 0.5;
                diagonal = plain.row[k] == j ? k : diagonal;
            }
            value[diagonal] -= sum;
        }
        scaled_matrix scaled = scaled_create(&plain, scaling_number(seed));
        trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
        CHECK(trial_factor(&solver, &scaled.matrix) == PILEUS_ERROR_SINGULAR,
              "seed %d: a condition of %g", seed, solver.report->condition);
        trial_close(&solver);
        scaled_free(&scaled);
        matrix_free(&plain);
    }
}

static pileus_sparse tridiagonal(int n, double below, double diagonal, double above) {
    pileus_sparse matrix = sample_grid(n, 1, 1);
    for (int j = 0; j < n; j++)
        for (int64_t k = matrix.column_start[j]; k < matrix.column_start[j + 1]; k++)
            matrix_writable(&matrix).value[k] = matrix.row[k] == j  ? diagonal
                                                : matrix.row[k] > j ? below
                                                                    : above;
    return matrix;
}

/* A point source's solution falls by 0.27 at each unknown, down through underflow to zero. */
static void a_decaying_solution_is_right_in_every_entry(void) {
    enum { N = 800 };
    pileus_sparse plain = tridiagonal(N, -1.0, 4.0, -1.0);
    for (int seed = 0; seed < 5; seed++) {
        scaled_matrix scaled = scaled_create(&plain, scaling_number(seed));
        trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
        double x[N] = {scaled.row[0]};
        MUST(trial_factor(&solver, &scaled.matrix));
        CHECK(pileus_lu_solve(solver.lu, &scaled.matrix,
                              &(pileus_lu_system){.count = 1, .b = x, .x = x},
                              &test_error) == PILEUS_OK,
              "seed %d: %s", seed, test_error.message);
        for (int i = 0; i < 400; i++)
            CHECK_NEAR(x[i] * scaled.column[i], pow(2.0 - sqrt(3.0), i + 1), 1e-11);
        trial_close(&solver);
        scaled_free(&scaled);
    }
    matrix_free(&plain);
}

/* Each unknown is twice the one before, plus b. Scaling makes the matrix harmless, but in a
 * solution of even size the first unknown's rounding still doubles at each step. */
static void scaling_hides_no_loss_of_digits(void) {
    enum { N = 48 };
    pileus_sparse brief = tridiagonal(N, -2.0, 1.0, 0.0),
                  long_one = tridiagonal(200, -2.0, 1.0, 0.0);
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    double x[N];
    for (int i = 0; i < N; i++)
        x[i] = i == 0 ? 0.1 : -0.1;
    MUST(trial_factor(&solver, &brief));
    MUST(pileus_lu_solve(solver.lu, &brief, &(pileus_lu_system){.count = 1, .b = x, .x = x},
                         &test_error));
    CHECK_NEAR(solver.report->solution_condition, ldexp(1.0, N + 1), 0.5);
    CHECK(trial_factor(&solver, &long_one) == PILEUS_ERROR_SINGULAR, "a condition of %g",
          solver.report->condition);
    trial_close(&solver);
    matrix_free(&brief);
    matrix_free(&long_one);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(scaled_systems_have_the_known_solution), TEST(a_huge_entry_hides_no_error),
        TEST(scaled_singular_matrices_are_refused),
        TEST(a_decaying_solution_is_right_in_every_entry), TEST(scaling_hides_no_loss_of_digits)};
    return suite_run_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
