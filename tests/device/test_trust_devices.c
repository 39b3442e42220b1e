/* Which GPUs the program finds, and what `pileus microphysics` makes of one that is wrong or hangs.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/device/hardware.h"
#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" "
#define STEP "microphysics \"$DATA/sweep7.nc\" --dt 30 --steps 3 --diagnostics --balance off "

static const outcome *step_with(const char *environment, int ranks, const char *more) {
    char arguments[256];
    snprintf(arguments, sizeof arguments, STEP "-o out.nc %s", more);
    unlink("out.nc");
    return pileus_with(environment, ranks, arguments);
}

static void the_lack_of_a_gpu_is_noticed_only_where_one_is_expected(void) {
    const struct {
        const char *environment;
        bool is_expected;
    } trials[] = {
        {"-u PILEUS_CUDA_MODULE", false},
        {SIM "CUDA_VISIBLE_DEVICES=", false},
        {SIM "CUDA_VISIBLE_DEVICES=-1", false},
        {SIM "CUDA_VISIBLE_DEVICES= SLURM_JOB_GPUS=0,1", true},
        {SIM "CUDA_VISIBLE_DEVICES=0 PILEUS_SIM_DEVICES=-1", true},
        {SIM "PILEUS_SIM_DEVICES=0", true},
    };
    for (int t = topology_has_nvidia_gpu("/sys"); t < COUNT_OF(trials); t++) {
        const outcome *result = step_with(trials[t].environment, 1, "");
        CHECK(check_success(result) &&
                  count_of_text(result->err, "no GPU can be used") == trials[t].is_expected,
              "%s:\n%s", trials[t].environment, result->err);
    }
}

static void a_booked_gpu_that_no_rank_sees_is_named(void) {
    const char *const seen[] = {SIM "SLURM_GPUS_ON_NODE=2 PILEUS_SIM_DEVICES=2",
                                SIM "SLURM_GPUS_ON_NODE=2"};
    for (int missing = 0; missing < 2; missing++) {
        const outcome *result = step_with(seen[missing], 2, "--device gpu");
        CHECK(check_success(result) && count_of_text(result->err, "see only 1") == missing, "%s",
              result->err);
    }
}

static void slices_of_one_card_go_to_different_ranks(void) {
    check_success(
        pileus_with(SIM "PILEUS_SIM_DEVICES=2 PILEUS_SIM_MIG=1", 2, "devices --json d.json"));
    CHECK_HAS(json_text_at("d.json", "ranks.0.uuid"), "MIG-00000000-0000-0000-0000-000000000000");
    CHECK_HAS(json_text_at("d.json", "ranks.1.uuid"), "MIG-00000000-0000-0000-0000-000000000001");
}

/* Before any work, and in the steps of a device whose rates are known. */
static void a_bad_gpu_costs_a_notice_or_is_an_error(void) {
    const char *const faults[] = {"idle:1",  "wrong:1", "hang:1", "idle:9",
                                  "wrong:9", "nan:9",   "hang:9", "nan:9:once"};
    check_success(pileus(2, STEP "--device cpu -o cpu.nc"));
    check_success(step_with(SIM "PILEUS_SIM_DEVICES=2", 2, ""));
    for (int f = 0; f < COUNT_OF(faults); f++) {
        char environment[160];
        snprintf(environment, sizeof environment,
                 SIM "PILEUS_SIM_DEVICES=2 PILEUS_GPU_TIMEOUT=1 PILEUS_SIM_FAULT=1:%s", faults[f]);
        const char *cause = faults[f][0] == 'h' ? "did not end within" : "wrong numbers";
        const outcome *result = step_with(environment, 2, "");
        CHECK(check_success(result) && count_of_text(result->err, cause) == 1, "%s:\n%s", faults[f],
              result->err);
        check_success(shell("cmp cpu.nc out.nc"));
        check_failure(step_with(environment, 2, "--device gpu"), 1, cause);
        CHECK(access("out.nc", F_OK) != 0, "%s left a result", faults[f]);
    }
}

static void a_driver_that_never_returns_ends_the_job(void) {
    const outcome *result = step_with(
        SIM "PILEUS_SIM_DEVICES=2 PILEUS_GPU_TIMEOUT=0.2 PILEUS_SIM_FAULT=1:stuck:5", 2, "");
    CHECK(result->status == 1, "status %d", result->status);
    CHECK_HAS(result->err, "driver has not returned from cuda");
    check_failure(step_with(SIM "PILEUS_GPU_TIMEOUT=soon", 1, ""), 2,
                  "PILEUS_GPU_TIMEOUT is 'soon'");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_lack_of_a_gpu_is_noticed_only_where_one_is_expected),
                               TEST(a_booked_gpu_that_no_rank_sees_is_named),
                               TEST(slices_of_one_card_go_to_different_ranks),
                               TEST(a_bad_gpu_costs_a_notice_or_is_an_error),
                               TEST(a_driver_that_never_returns_ends_the_job)};
    enter_scratch_folder();
    unsetenv("SLURM_JOB_GPUS");
    unsetenv("SLURM_STEP_GPUS");
    unsetenv("SLURM_GPUS_ON_NODE");
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
