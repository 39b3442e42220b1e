/* A GPU that gives wrong numbers without an error, or that hangs, in each phase and kernel. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/gpu/lu/checked_run.h"
#include "tests/sim/sim.h"

/* By the types of the kernels' arguments. */
static const char *const FAMILIES[] = {"job_batch",          "tiled_batch", "step_launch",
                                       "elimination_launch", "cublas",      "sweep_launch"};

static pileus_sparse matrix;

static checked_outcome run_with(const char *fault, pileus_device device) {
    setenv("PILEUS_SIM_FAULT", fault, 1);
    sim_reset();
    return run_checked(&matrix, (pileus_options){.device = device}, MPI_COMM_NULL);
}

static long launches_of(const char *family) {
    char fault[64];
    snprintf(fault, sizeof fault, "0:wrong:1000000:%s", family);
    const checked_outcome sound = run_with(fault, PILEUS_DEVICE_AUTO);
    check_right(&sound, fault);
    CHECK(sound.notices == 0, "a sound GPU was blamed: %s", sound.notice.message);
    return sim_counts_of(0).targets;
}

/* Tells whether the GPU was blamed. A fault that spoils nothing need not be. */
static bool check_fault(const char *fault, bool also_required) {
    const checked_outcome saved = run_with(fault, PILEUS_DEVICE_AUTO);
    check_right(&saved, fault);
    CHECK(saved.notices <= 1, "%s: %d notices", fault, saved.notices);
    if (saved.notices > 0)
        CHECK_HAS(saved.notice.message, "GPU 0");
    if (also_required)
        CHECK(run_with(fault, PILEUS_DEVICE_GPU).status ==
                  (saved.notices > 0 ? PILEUS_ERROR_DEVICE : PILEUS_OK),
              "%s: %s", fault, test_error.message);
    return saved.notices > 0;
}

static void each_family_may_go_wrong_or_hang(void) {
    const char *const harms[] = {"wrong", "hang", "nan", "idle"};
    for (int f = 0; f < COUNT_OF(FAMILIES); f++) {
        CHECK(launches_of(FAMILIES[f]) > 0, "no kernel takes a %s", FAMILIES[f]);
        for (int h = 0; h < 3; h++) {
            char fault[64];
            snprintf(fault, sizeof fault, "0:%s:1:%s", harms[h < 2 ? h : 2 + f % 2], FAMILIES[f]);
            CHECK(check_fault(fault, h == f % 2) || h >= 2, "%s was not laid on the GPU", fault);
        }
    }
}

/* A small block delays a pivot, so the host factors the root's two panels while it lies on the GPU.
 */
static void a_held_front_may_go_wrong_or_hang(void) {
    const pileus_sparse usual = matrix;
    matrix = bordered_matrix((const int[]){40, 40}, 2, 200);
    double *first = matrix_writable(&matrix).value, *second = first + matrix.column_start[1];
    for (int i = 0; i < 40; i++)
        second[i] = first[i] + 1e-9 * second[i];
    const char *const faults[] = {"0:wrong:1:lu_transposition", "0:nan:1:elimination",
                                  "0:hang:1:lu_transposition"};
    for (int f = 0; f < COUNT_OF(faults); f++)
        CHECK(check_fault(faults[f], f == 0), "%s was not laid on the GPU", faults[f]);
    matrix_free(&matrix);
    matrix = usual;
}

/* The sweeps are those of the estimate, the trial, and each solve with its refinement. */
static void a_fault_may_begin_in_any_sweep(void) {
    const char *const harms[] = {"wrong:%ld:sweep", "hang:%ld:sweep", "nan:%ld:sweep:once",
                                 "idle:%ld:sweep"};
    const long launches = launches_of("sweep");
    for (int k = 0; k < 10; k++) {
        char fault[64] = "0:";
        snprintf(fault + 2, sizeof fault - 2, harms[k % 4], 1 + launches * k / 11);
        CHECK(check_fault(fault, k % 5 == 0) || k % 4 == 2, "%s was not laid on the GPU", fault);
    }
}

static void a_singular_matrix_is_not_laid_on_the_gpu_nor_passed_by_it(void) {
    const pileus_sparse sound = matrix;
    matrix = cube_matrix(5);
    double *value = matrix_writable(&matrix).value;
    for (int j = 0; j < matrix.n; j++)
        for (int64_t k = matrix.column_start[j]; k < matrix.column_start[j + 1]; k++)
            value[k] = matrix.row[k] == j
                           ? (double)(matrix.column_start[j + 1] - matrix.column_start[j] - 1)
                           : -1.0;
    const checked_outcome refused = run_with("0:wrong:1000000", PILEUS_DEVICE_AUTO);
    CHECK(refused.status == PILEUS_ERROR_SINGULAR && refused.notices == 0, "%s",
          test_error.message);
    CHECK(run_with("0:wrong:1:job_batch", PILEUS_DEVICE_AUTO).status == PILEUS_ERROR_SINGULAR, "%s",
          test_error.message);
    matrix_free(&matrix);
    matrix = sound;
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_family_may_go_wrong_or_hang),
                               TEST(a_held_front_may_go_wrong_or_hang),
                               TEST(a_fault_may_begin_in_any_sweep),
                               TEST(a_singular_matrix_is_not_laid_on_the_gpu_nor_passed_by_it)};
    setenv("PILEUS_GPU_TIMEOUT", "0.05", 1);
    matrix = delaying_matrix(80);
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    matrix_free(&matrix);
    return status;
}
