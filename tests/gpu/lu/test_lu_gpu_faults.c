/* What only a simulated device can show of the solver: faults on demand, and what was copied. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/gpu/lu/solver_run.h"
#include "tests/sim/sim.h"

static int notices;

static void count_notice(const char *message, void *data) {
    (void)message;
    ++*(int *)data;
}

/* `variable` may be NULL. */
static solver_outcome run_with(const char *variable, const char *value, const pileus_sparse *matrix,
                               pileus_device device) {
    if (variable)
        setenv(variable, value, 1);
    sim_reset();
    notices = 0;
    const pileus_options on = {.device = device, .notice = count_notice, .notice_data = &notices};
    const solver_outcome outcome =
        run_solver(matrix, on, (pileus_lu_options){.rates = rates_with_cublas(true)});
    if (variable)
        unsetenv(variable);
    return outcome;
}

/* What the check of a new context takes. */
static sim_counts opening_counts(void) {
    sim_reset();
    pileus_context_destroy(open_context((pileus_options){.device = PILEUS_DEVICE_GPU}));
    return sim_counts_of(0);
}

/* The delays bring in held fronts, so this passes through every phase. */
static void a_fault_anywhere_costs_a_notice_or_is_an_error(void) {
    pileus_sparse matrix = delaying_matrix(80);
    const sim_counts opening = opening_counts();
    run_with(NULL, NULL, &matrix, PILEUS_DEVICE_AUTO);
    const sim_counts sound = sim_counts_of(0);
    const char *const kinds[] = {"upload", "download", "kernel"};
    const long totals[] = {sound.uploads, sound.downloads, sound.kernels};
    const long before[] = {opening.uploads, opening.downloads, opening.kernels};
    for (int kind = 0, trial = 0; kind < COUNT_OF(kinds); kind++)
        for (long at = totals[kind]; at > before[kind]; at -= 1 + totals[kind] / 8) {
            char fault[48];
            snprintf(fault, sizeof fault, "0:%s:%ld", kinds[kind], at);
            const solver_outcome saved =
                run_with("PILEUS_SIM_FAULT", fault, &matrix, PILEUS_DEVICE_AUTO);
            check_solved(&saved, fault);
            CHECK(notices == 1, "%s: %d notices", fault, notices);
            if (trial++ % 3 == 0)
                CHECK(run_with("PILEUS_SIM_FAULT", fault, &matrix, PILEUS_DEVICE_GPU).status ==
                          PILEUS_ERROR_DEVICE,
                      "%s was not reported", fault);
        }
    matrix_free(&matrix);
}

static void a_gpu_that_holds_no_front_counts_as_failed(void) {
    pileus_sparse matrix = cube_matrix(5);
    notices = 0;
    pileus_options on = {.gpu_memory_limit = 256, .notice = count_notice, .notice_data = &notices};
    const pileus_lu_options eager = {.rates = rates_with_cublas(true)};
    sim_reset();
    const solver_outcome saved = run_solver(&matrix, on, eager);
    check_solved(&saved, "with no memory");
    CHECK(notices == 1, "%d notices", notices);
    on.device = PILEUS_DEVICE_GPU;
    CHECK(run_solver(&matrix, on, eager).status == PILEUS_ERROR_DEVICE, "it was not reported");
    CHECK_HAS(test_error.message, "memory is too small");
    matrix_free(&matrix);
}

static void cublas_is_loaded_on_need_and_can_be_missed(void) {
    pileus_sparse small = cube_matrix(4), large = bordered_matrix((const int[]){80, 80}, 2, 4);
    run_with(NULL, NULL, &small, PILEUS_DEVICE_GPU);
    CHECK(sim_counts_of(0).blas_opens == 0, "small fronts loaded cuBLAS");
    run_with(NULL, NULL, &large, PILEUS_DEVICE_GPU);
    CHECK(sim_counts_of(0).blas_opens == 1 && sim_counts_of(0).blas_calls > 0, "it was not used");
    const solver_outcome without = run_with("PILEUS_SIM_CUBLAS", "0", &large, PILEUS_DEVICE_GPU);
    check_solved(&without, "without cuBLAS");
    CHECK_NEAR(without.report.factor.gpu_share, 1.0, 1e-12);
    matrix_free(&small);
    matrix_free(&large);
}

static void the_factors_come_down_once_and_never_go_up(void) {
    pileus_sparse matrix = cube_matrix(10);
    const sim_counts opening = opening_counts();
    const solver_outcome outcome = run_with(NULL, NULL, &matrix, PILEUS_DEVICE_GPU);
    const double factor_bytes = 8.0 * (double)outcome.report.entries;
    sim_counts counts = sim_counts_of(0);
    counts.downloaded_bytes -= opening.downloaded_bytes;
    counts.uploaded_bytes -= opening.uploaded_bytes;
    CHECK_NEAR((double)counts.downloaded_bytes, factor_bytes, 0.15);
    CHECK((double)counts.uploaded_bytes < 0.8 * factor_bytes, "%zu bytes", counts.uploaded_bytes);
    CHECK(counts.uploads + counts.downloads < outcome.report.fronts / 2,
          "%ld copies for %ld fronts", counts.uploads + counts.downloads,
          (long)outcome.report.fronts);
    matrix_free(&matrix);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_fault_anywhere_costs_a_notice_or_is_an_error),
                               TEST(a_gpu_that_holds_no_front_counts_as_failed),
                               TEST(cublas_is_loaded_on_need_and_can_be_missed),
                               TEST(the_factors_come_down_once_and_never_go_up)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
