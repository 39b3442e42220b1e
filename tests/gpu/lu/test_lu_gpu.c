/* The whole solver on a real or a simulated GPU, against the host. */
#include "tests/gpu/lu/solver_run.h"

static const pileus_options ON_GPU = {.device = PILEUS_DEVICE_GPU},
                            ON_HOST = {.device = PILEUS_DEVICE_CPU};
static bool is_simulated;

static void the_gpu_does_the_hosts_work_and_repeats_its_bits(void) {
    pileus_sparse matrix = cube_matrix(is_simulated ? 9 : 48);
    const solver_outcome host = run_solver(&matrix, ON_HOST, (pileus_lu_options){0});
    check_solved(&host, "the host");
    for (int uses_cublas = 0; uses_cublas < 2; uses_cublas++) {
        const pileus_lu_options options = {.rates = rates_with_cublas(uses_cublas)};
        const solver_outcome first = run_solver(&matrix, ON_GPU, options),
                             again = run_solver(&matrix, ON_GPU, options);
        check_solved(&first, "the GPU");
        CHECK(first.hash == again.hash, "a repeat gave other bits");
        CHECK(first.report.entries == host.report.entries, "the fill differs");
        CHECK_NEAR(first.report.flops, host.report.flops, 1e-12);
        CHECK_NEAR(first.report.factor.gpu_share, 1.0, 1e-12);
        CHECK_NEAR(first.report.solve.gpu_share, 1.0, 1e-12);
        CHECK(first.report.peak_gpu_bytes > 8.0 * (double)host.report.entries, "its memory");
    }
    matrix_free(&matrix);
}

static void each_class_is_timed_on_request(void) {
    pileus_sparse matrix = cube_matrix(is_simulated ? 8 : 24);
    const solver_outcome timed =
        run_solver(&matrix, ON_GPU, (pileus_lu_options){.time_fronts = true});
    check_solved(&timed, "timed");
    int64_t fronts = 0;
    for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++) {
        const pileus_lu_size_class *size = &timed.report.by_size[c];
        fronts += size->gpu_fronts;
        CHECK((size->gpu_fronts > 0) == (size->gpu_seconds > 0.0), "class %d", c);
    }
    CHECK(fronts == timed.report.fronts, "%ld fronts were counted", (long)fronts);
    matrix_free(&matrix);
}

static void the_host_delays_pivots_and_the_gpu_does_the_rest(void) {
    pileus_sparse matrix = delaying_matrix(is_simulated ? 300 : 1500);
    const solver_outcome mixed =
        run_solver(&matrix, ON_GPU, (pileus_lu_options){.rates = rates_with_cublas(true)});
    check_solved(&mixed, "with delays");
    CHECK(mixed.report.delayed_pivots > 0, "no pivot was delayed");
    CHECK(mixed.report.factor.gpu_share > 0.0 && mixed.report.solve.gpu_share > 0.0, "no GPU");
    matrix_free(&matrix);
}

static void what_does_not_fit_goes_in_turns_or_to_the_host(void) {
    pileus_sparse matrix = cube_matrix(is_simulated ? 9 : 40);
    pileus_options limited = ON_GPU;
    limited.gpu_memory_limit =
        (size_t)run_solver(&matrix, ON_GPU, (pileus_lu_options){0}).report.peak_gpu_bytes;
    for (int cut = 0; cut < 4; cut++) {
        limited.gpu_memory_limit /= 3;
        const solver_outcome outcome = run_solver(&matrix, limited, (pileus_lu_options){0});
        check_solved(&outcome, "in little memory");
        CHECK(outcome.report.peak_gpu_bytes <= (double)limited.gpu_memory_limit, "over the limit");
        CHECK(outcome.report.factor.gpu_share > 0.0, "none in %zu bytes", limited.gpu_memory_limit);
    }
    matrix_free(&matrix);
}

/* A GPU that is slow on fronts up to order 32 must leave them, and so all their ancestors'
 * subtrees, to the host. */
static void the_rates_decide_between_host_and_gpu(void) {
    const int orders[] = {20, 100, 20, 120};
    pileus_sparse matrix = bordered_matrix(orders, COUNT_OF(orders), 0);
    pileus_lu_options options = {.rates = rates_with_cublas(false)};
    options.rates.gpu_flops_per_second[1] = 0.5;
    options.rates.gpu_sweep_bytes_per_second = 0.5;
    const solver_outcome split = run_solver(&matrix, (pileus_options){0}, options);
    check_solved(&split, "by the rates");
    const pileus_lu_size_class *by_size = split.report.by_size;
    CHECK(by_size[1].host_fronts == 2 && by_size[3].gpu_fronts == 2, "the fronts were misplaced");
    CHECK(split.report.solve.gpu_share == 0.0, "the slower device swept");
    const solver_outcome usual = run_solver(&matrix, (pileus_options){0}, (pileus_lu_options){0});
    CHECK(usual.report.peak_gpu_bytes == 0.0, "a tiny problem went to the GPU");
    matrix_free(&matrix);
}

static void new_values_replace_the_resident_factors(void) {
    pileus_sparse matrix = cube_matrix(6);
    pileus_context *context = open_context(ON_GPU);
    pileus_lu *lu = NULL;
    double b[6 * 6 * 6] = {1.0}, x[2][6 * 6 * 6];
    MUST(pileus_lu_create(context, NULL, &lu, &test_error));
    MUST(pileus_lu_analyse(lu, &matrix, &test_error));
    for (int round = 0; round < 2; round++) {
        MUST(pileus_lu_factor(lu, &matrix, &test_error));
        MUST(pileus_lu_solve(lu, &matrix, &(pileus_lu_system){1, b, x[round], false, true},
                             &test_error));
        for (int64_t k = 0; k < matrix_entries(&matrix); k++)
            matrix_writable(&matrix).value[k] *= 1.25;
    }
    CHECK_NEAR(x[0][0], 1.25 * x[1][0], 1e-13);
    pileus_lu_destroy(lu);
    pileus_context_destroy(context);
    matrix_free(&matrix);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_gpu_does_the_hosts_work_and_repeats_its_bits),
                               TEST(each_class_is_timed_on_request),
                               TEST(the_host_delays_pivots_and_the_gpu_does_the_rest),
                               TEST(what_does_not_fit_goes_in_turns_or_to_the_host),
                               TEST(the_rates_decide_between_host_and_gpu),
                               TEST(new_values_replace_the_resident_factors)};
    return find_gpu(&is_simulated) ? suite_run(tests, COUNT_OF(tests), argc, argv) : SKIPPED;
}
