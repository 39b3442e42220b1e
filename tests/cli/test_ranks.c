/* Ranks, threads and simulated devices: the same bits from all, and who takes which GPU. */
#include <math.h>

#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" "
#define RUN "microphysics \"$DATA/sweep40.nc\" --dt 20 --steps 12 --diagnostics "

static bool ran_to_the_same_result(const outcome *result) {
    return check_success(result) && check_same_results("expected.nc", "out.nc") &&
           CHECK(json_number_at("out.json", "water.made_mm") ==
                     json_number_at("expected.json", "water.made_mm"),
                 "the budget differs");
}

static void any_ranks_threads_and_instruction_set_give_the_same_bits(void) {
    const int ranks[] = {2, 3, 4, 7};
    for (int r = 0; r < COUNT_OF(ranks); r++) {
        ran_to_the_same_result(pileus(ranks[r],
                                      RUN "-o out.nc --json out.json --device cpu --balance %s",
                                      r % 2 ? "on" : "off"));
        double shares = 0.0;
        for (int rank = 0; rank < ranks[r]; rank++)
            shares += json_number_at("out.json", "ranks.%d.share", rank);
        CHECK_NEAR(shares, 1.0, 1e-12);
    }
    ran_to_the_same_result(pileus(1, RUN "-o out.nc --json out.json --threads 3 --isa portable"));
    CHECK(json_number_at("out.json", "steps") == 12.0 &&
              json_number_at("out.json", "compute_s") > 0.0 &&
              json_text_at("out.json", "version")[0],
          "keys are missing");
}

static void more_ranks_than_columns(void) {
    dataset_make("two.nc", NC_NETCDF4, 2, 1, false);
    check_success(pileus(1, "microphysics two.nc --dt 20 --steps 3 -o alone.nc"));
    check_success(pileus(5, "microphysics two.nc --dt 20 --steps 3 -o out.nc"));
    check_same_results("alone.nc", "out.nc");
    check_success(pileus(5, "bench wsm5 two.nc --steps 2"));
}

static const outcome *run_with_second_rank(const char *options) {
    char second[256];
    snprintf(second, sizeof second, "\"$PILEUS\" " RUN "-o out.nc %s", options);
    return launch_unlike_ranks(
        "", (const char *[]){"\"$PILEUS\" " RUN "-o out.nc --json out.json", second, NULL});
}

static void ranks_may_differ_in_devices_but_not_in_work(void) {
    ran_to_the_same_result(run_with_second_rank("--slowdown 8 --device cpu"));
    CHECK_HAS(json_text_at("out.json", "ranks.1.name"), "slowed 8 times");
    check_failure(run_with_second_rank("--no-conserve"), 2, "differ in their --conserve");
    check_failure(run_with_second_rank("--threads many"), 2, "--threads");
}

static void one_to_eight_simulated_gpus_give_the_same_bits(void) {
    for (int gpus = 1; gpus <= 8; gpus++) {
        char environment[128], expected[16];
        snprintf(environment, sizeof environment, SIM "PILEUS_SIM_DEVICES=%d", gpus);
        const outcome *result = pileus_with(environment, gpus, RUN "-o out.nc --json out.json");
        CHECK(!strstr(result->err, "pileus:") && strstr(result->out, "simulated"), "%s",
              result->err);
        ran_to_the_same_result(result);
        for (int rank = 0; rank < gpus; rank++) {
            snprintf(expected, sizeof expected, "cuda:%d", rank);
            CHECK_HAS(json_text_at("out.json", "ranks.%d.device", rank), expected);
        }
    }
}

static void ranks_left_over_use_their_cores_or_share(void) {
    ran_to_the_same_result(
        pileus_with(SIM "PILEUS_SIM_DEVICES=2", 3, RUN "-o out.nc --json out.json"));
    CHECK_HAS(json_text_at("out.json", "ranks.2.device"), "cpu");
    ran_to_the_same_result(pileus_with(SIM "PILEUS_SIM_DEVICES=2", 3,
                                       RUN "-o out.nc --json out.json --device gpu --slowdown 2"));
    CHECK_HAS(json_text_at("out.json", "ranks.2.name"), "shared by 2 ranks");
}

#define SEEING(gpus) "env CUDA_VISIBLE_DEVICES=" gpus " \"$PILEUS\" devices --json d.json"

/* As under Slurm with control groups, where each rank's own GPU is its device 0. */
static void gpus_are_told_apart_by_uuid(void) {
    const outcome *result = launch_unlike_ranks(
        SIM "PILEUS_SIM_DEVICES=4",
        (const char *[]){SEEING("2"), SEEING("0,2"), SEEING(""), SEEING("2"), NULL});
    CHECK(check_success(result) && count_of_text(result->out, "takes cuda:0") == 2 &&
              count_of_text(result->out, "takes cpu") == 2 &&
              count_of_text(result->out, "sees cuda:") == 4,
          "%s", result->out);
    CHECK_HAS(json_text_at("d.json", "ranks.0.uuid"), "000002");
    CHECK_HAS(json_text_at("d.json", "ranks.1.uuid"), "000000000000");
}

/* The devices have been calibrated by the earlier tests, so the faults come in mid-run. */
static void auto_falls_back_with_one_notice_and_gpu_refuses(void) {
    const struct {
        const char *setting, *cause;
        int status;
    } lacks[] = {{"PILEUS_SIM_DEVICES=-1", "no NVIDIA driver", 2},
                 {"PILEUS_SIM_DEVICES=0", "no CUDA-capable device", 2},
                 {"PILEUS_CUDA_MODULE=/no/such.so", "did not load", 2},
                 {"PILEUS_SIM_FAULT=1:open:1", "unavailable", 2},
                 {"PILEUS_SIM_MEMORY=5000", "too little free memory", 1},
                 {"PILEUS_SIM_FAULT=1:kernel:11", "launch failure", 1},
                 {"PILEUS_SIM_FAULT=2:download:14", "launch failure", 1}};
    for (int l = 0; l < COUNT_OF(lacks); l++) {
        char environment[128];
        snprintf(environment, sizeof environment, SIM "PILEUS_SIM_DEVICES=3 %s", lacks[l].setting);
        const outcome *result = pileus_with(environment, 3, RUN "-o out.nc --json out.json");
        CHECK(count_of_text(result->err, "pileus: notice") == 1 &&
                  strstr(result->err, lacks[l].cause),
              "%s:\n%s", lacks[l].setting, result->err);
        ran_to_the_same_result(result);
        check_failure(pileus_with(environment, 3, RUN "-o out.nc --device gpu"), lacks[l].status,
                      lacks[l].cause);
        check_same_results("expected.nc", "out.nc");
    }
}

static void a_domain_larger_than_the_gpu_stays_on_it(void) {
    ran_to_the_same_result(pileus_with(SIM "PILEUS_CACHE_DIR=fresh PILEUS_SIM_MEMORY=600000", 1,
                                       RUN "-o out.nc --json out.json --device gpu"));
}

static void the_benchmark_times_every_path(void) {
    const char *const backends[] = {"cpu", "cuda", "cuda_transfers", "cuda_call", "cuda_copies"};
    const outcome *result =
        pileus_with(SIM, 2, "bench wsm5 \"$DATA/sweep7.nc\" --steps 3 --tile 2x3 --json b.json");
    CHECK(check_success(result) && count_of_text(result->out, " yes") == 4 &&
              strstr(result->out, "not measurements"),
          "%s", result->out);
    for (int b = 0; b < COUNT_OF(backends); b++) {
        CHECK(strcmp(json_text_at("b.json", "results.%d.backend", b), backends[b]) == 0 &&
                  json_number_at("b.json", "results.%d.step_us", b) == 3.0,
              "result %d", b);
        CHECK_NEAR(json_number_at("b.json", "results.%d.ns_per_cell", b),
                   1e3 * json_number_at("b.json", "results.%d.median_us", b) / (6 * 19 * 29 * 7),
                   1e-9);
    }
    /* The simulated clock follows the work, which is the same only if the state was restored. */
    CHECK_NEAR(json_number_at("b.json", "results.1.step_us.2"),
               json_number_at("b.json", "results.1.step_us.0"), 1e-6);
    result = pileus(1, "bench wsm5 \"$DATA/sweep7.nc\" --steps 2 --json b.json");
    CHECK(check_success(result) && strstr(result->out, "No GPU") &&
              json_number_at("b.json", "results") == 1.0,
          "%s", result->out);
    CHECK(json_text_at("b.json", "build.compiler")[0] &&
              json_number_at("b.json", "input.nz") == 7.0,
          "the build or the input is not recorded");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    REQUIRE(pileus(1, RUN "-o expected.nc --json expected.json --device cpu --threads 1")->status ==
            0);
    const test_case tests[] = {TEST(any_ranks_threads_and_instruction_set_give_the_same_bits),
                               TEST(more_ranks_than_columns),
                               TEST(ranks_may_differ_in_devices_but_not_in_work),
                               TEST(one_to_eight_simulated_gpus_give_the_same_bits),
                               TEST(ranks_left_over_use_their_cores_or_share),
                               TEST(gpus_are_told_apart_by_uuid),
                               TEST(auto_falls_back_with_one_notice_and_gpu_refuses),
                               TEST(a_domain_larger_than_the_gpu_stays_on_it),
                               TEST(the_benchmark_times_every_path)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
