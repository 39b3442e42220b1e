/* What `pileus run` leaves when one of its GPUs goes wrong or hangs. */
#include <stdio.h>
#include <string.h>

#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=2 PILEUS_GPU_TIMEOUT=2 "
#define RUN                                                                                        \
    "run --set e_we=9 --set e_sn=7 --set e_vert=8 --set bubble_x=4000 --set bubble_y=3000 "        \
    "--set noise_amplitude=1 --set time_step=15 --set history_interval=2 --set "                   \
    "restart_interval=2 "                                                                          \
    "--set frame_u=20 --minutes 4 --threads 1 --balance off "
#define SAME_AS_CPU "diff -r -x checkpoint.previous cpu out"

/* The rates are known by then, so the 22nd step of WSM5 on GPU 1 is in the third minute. The rows
 * of stats.csv after it are wrong until the fault is found. */
static const char *const FAULTS[] = {"wrong:1:dynamics", "idle:22:microphysics_launch",
                                     "wrong:1900:dynamics", "nan:1900:dynamics",
                                     "hang:1900:dynamics"};

static const outcome *run_with(const char *fault, const char *arguments) {
    char environment[160];
    snprintf(environment, sizeof environment, SIM "PILEUS_SIM_FAULT=1:%s", fault);
    shell("rm -rf out");
    return pileus_with(environment, 2, arguments);
}

static const char *cause_of(const char *fault) {
    return fault[0] == 'h' ? "did not end within" : "wrong numbers";
}

static void sound_gpus_pass_every_check(void) {
    check_success(pileus(1, RUN "--device cpu -o cpu"));
    const outcome *result = pileus_with(SIM, 2, RUN "--device gpu -o out");
    CHECK(check_success(result) && !strstr(result->err, "wrong"), "%s", result->err);
    check_success(shell(SAME_AS_CPU));
}

static void the_run_ends_with_the_cpus_files(void) {
    for (int f = 0; f < COUNT_OF(FAULTS); f++) {
        const outcome *result = run_with(FAULTS[f], RUN "-o out --json out.json");
        CHECK(check_success(result) && count_of_text(result->err, cause_of(FAULTS[f])) == 1,
              "%s:\n%s", FAULTS[f], result->err);
        CHECK_HAS(json_text_at("out.json", "ranks.0.device"), "cuda");
        CHECK_HAS(json_text_at("out.json", "ranks.1.device"), "cpu");
        CHECK(check_success(shell(SAME_AS_CPU)), "%s", FAULTS[f]);
    }
}

static void a_run_that_requires_gpus_stops_and_resumes(void) {
    for (int f = 0; f < COUNT_OF(FAULTS); f++) {
        const outcome *result = run_with(FAULTS[f], RUN "--device gpu -o out");
        CHECK(check_failure(result, 1, cause_of(FAULTS[f])) && !strstr(result->err, "smaller step"),
              "%s:\n%s", FAULTS[f], result->err);
        CHECK(f == 0 || check_success(
                            shell("test -f out/checkpoint && cmp -n \"$(wc -c <out/stats.csv)\" "
                                  "out/stats.csv cpu/stats.csv")),
              "%s left no checkpoint, or wrong rows", FAULTS[f]);
        check_success(pileus(1, RUN "--device cpu --resume -o out"));
        CHECK(check_success(shell(SAME_AS_CPU)), "%s", FAULTS[f]);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(sound_gpus_pass_every_check),
                               TEST(the_run_ends_with_the_cpus_files),
                               TEST(a_run_that_requires_gpus_stops_and_resumes)};
    enter_scratch_folder();
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
