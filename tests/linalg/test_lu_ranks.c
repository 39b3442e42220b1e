/* How the solver spreads over ranks. It needs mpirun. */
#include "tests/linalg/samples.h"

static const pileus_lu_system BARE = {.count = 1, .unchecked = true};

static void work_and_factors_follow_the_rates(void) {
    pileus_sparse matrix = sample_grid(22, 22, 22);
    double total_rate = 0.0;
    for (int rank = 0; rank < test_ranks; rank++)
        total_rate += 1 + rank % 3;
    const double rate = 1 + test_rank % 3;
    trial solver = trial_open(1, PILEUS_ISA_BEST,
                              (pileus_lu_options){.rank_rate = rate, .skip_condition = true});
    MUST(trial_factor(&solver, &matrix));
    const pileus_lu_report *report = solver.report;
    CHECK_NEAR(report->rank_flops / report->flops, rate / total_rate, 0.3);
    CHECK_NEAR((double)report->rank_entries / (double)report->entries, rate / total_rate, 0.5);
    CHECK(report->ranks_used == test_ranks && report->entries == report->predicted_entries,
          "%d ranks", report->ranks_used);
    CHECK(trial_error(&solver, &matrix, BARE) < 1e-14, "unrefined");
    trial_close(&solver);
    matrix_free(&matrix);
}

static void a_small_problem_stays_on_one_rank(void) {
    pileus_sparse matrix = sample_grid(40, 40, 1);
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){.least_shared_flops = 1e9});
    MUST(trial_factor(&solver, &matrix));
    CHECK(solver.report->rank_entries == (test_rank == 0 ? solver.report->entries : 0), "rank %d",
          test_rank);
    CHECK(trial_error(&solver, &matrix, BARE) < 1e-14, "unrefined");
    trial_close(&solver);
    matrix_free(&matrix);
}

/* With fewer rows than ranks too, and with pivots delayed from one group's front to another's. */
static void twenty_matrices_are_solved(void) {
    trial solver = trial_open(1, PILEUS_ISA_BEST,
                              (pileus_lu_options){.pivot_threshold = 0.8, .skip_condition = true});
    for (int seed = 0; seed < 20; seed++) {
        pileus_sparse matrix =
            sample_matrix(seed % 2 ? WEAK_GRID : (sample_kind)(seed / 2 % SAMPLE_KINDS),
                          seed < 4 ? 1 + seed : 20 * seed, (uint64_t)seed);
        MUST(trial_factor(&solver, &matrix));
        const pileus_lu_system how = {
            .count = 1 + seed % 3, .transposed = seed % 4 > 1, .unchecked = true};
        CHECK(trial_error(&solver, &matrix, how) < 1e-14, "seed %d", seed);
        matrix_free(&matrix);
    }
    CHECK(solver.report->delayed_pivots > 0 && solver.report->ranks_used > 2,
          "the last was too easy");
    trial_close(&solver);
}

static void ranks_with_different_matrices_are_refused(void) {
    pileus_sparse matrix = sample_grid(5, 5, 1);
    matrix_writable(&matrix).value[3] += test_rank == 1;
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
    CHECK(trial_factor(&solver, &matrix) == PILEUS_ERROR_INPUT, "it was factored");
    CHECK_HAS(test_error.message, "ranks 0 and 1");
    trial_close(&solver);
    matrix_free(&matrix);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(work_and_factors_follow_the_rates), TEST(a_small_problem_stays_on_one_rank),
        TEST(twenty_matrices_are_solved), TEST(ranks_with_different_matrices_are_refused)};
    return suite_run_on_ranks(tests, COUNT_OF(tests), argc, argv);
}
