/* Eight ranks on eight unlike simulated devices, with the built-in storm in one corner. All times
 * are the devices' own, and the rates are stored beforehand, so every run is the same. */
#include <math.h>
#include <stdlib.h>

#include "src/device/rates/store.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define EIGHT                                                                                      \
    "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=8 PILEUS_SIM_SPEEDS=1,4,2,3,1.5,2.5,3.5,1.2 "
#define RUN "microphysics --dt 6 --steps 26 -o out.nc --json out.json "
#define SWEEP                                                                                      \
    "\"$PILEUS\" microphysics \"$DATA/sweep40.nc\" --dt 6 --steps 6 -o slow.nc --json slow.json"

/* Eleven of a device's kernels are checks and trials by then, so its 24th is that of step 13. */
enum { STEPS = 26, CHANGE = 13 };

static const outcome *run_from_stored_rates(const char *environment, const char *arguments) {
    shell("rm -rf cache && cp -r calibrated cache");
    const outcome *result = pileus_with(environment, 8, arguments);
    REQUIRE(check_success(result));
    check_same_results("expected.nc", "out.nc");
    return result;
}

/* The most that any of those steps lost. */
static double worst_imbalance(int first, int last) {
    double worst = 0.0;
    REQUIRE(json_number_at("out.json", "rounds") == STEPS);
    for (int step = first; step <= last; step++)
        worst = fmax(worst, json_number_at("out.json", "rounds.%d.imbalance", step - 1));
    return worst;
}

static void an_even_split_loses_most_of_the_time(void) {
    run_from_stored_rates(EIGHT, RUN "--balance off");
    CHECK(json_number_at("out.json", "imbalance") > 0.5 &&
              json_number_at("out.json", "moves") == 0.0,
          "%g", json_number_at("out.json", "imbalance"));
    CHECK_NEAR(json_number_at("out.json", "ranks.5.share"), 0.125, 1e-12);
    CHECK_NEAR(json_number_at("out.json", "ranks.5.busy_s") +
                   json_number_at("out.json", "ranks.5.waiting_s"),
               json_number_at("out.json", "ranks.0.busy_s"), 1e-6);
}

static void it_settles_within_ten_steps_and_again_after_a_device_halves_its_speed(void) {
    const outcome *result = run_from_stored_rates(EIGHT "PILEUS_SIM_SLOW=1:24:2", RUN);
    CHECK(strstr(result->out, "waiting s") && strstr(result->out, "Lost to imbalance"), "%s",
          result->out);
    CHECK(worst_imbalance(1, 1) < 0.25, "the first split loses %g", worst_imbalance(1, 1));
    CHECK(worst_imbalance(10, CHANGE - 1) < 0.05, "%g before the change",
          worst_imbalance(10, CHANGE - 1));
    CHECK(worst_imbalance(CHANGE, CHANGE) > 0.3, "the device did not slow down");
    CHECK(worst_imbalance(CHANGE + 9, STEPS) < 0.05, "%g after the change",
          worst_imbalance(CHANGE + 9, STEPS));
    printf("imbalance: %.1f%% before, %.1f%% at the change, %.1f%% after ... ",
           100.0 * worst_imbalance(1, CHANGE - 1), 100.0 * worst_imbalance(CHANGE, CHANGE),
           100.0 * worst_imbalance(CHANGE + 3, STEPS));
    CHECK(json_number_at("out.json", "moves") <= 4.0, "%g moves",
          json_number_at("out.json", "moves"));
}

/* These devices are so slow that any host is many times faster, and so must take most of the work.
 */
static void a_failed_gpu_hands_over_and_the_work_is_split_again(void) {
    const char *slow =
        "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=3 PILEUS_SIM_SPEEDS=0.0001,0.0001,0.0001";
    char faulty[256];
    snprintf(faulty, sizeof faulty, "%s PILEUS_SIM_FAULT=0:kernel:20", slow);
    check_success(pileus_with(slow, 3, "plan"));
    const outcome *result = pileus_with(faulty, 3, RUN);
    CHECK(check_success(result) && count_of_text(result->err, "pileus: notice") == 1, "%s",
          result->err);
    check_same_results("expected.nc", "out.nc");
    CHECK_HAS(json_text_at("out.json", "ranks.0.device"), "cpu");
    CHECK(json_number_at("out.json", "moves") > 0.0 &&
              json_number_at("out.json", "ranks.0.work_share") > 0.8,
          "the host has %g of the work", json_number_at("out.json", "ranks.0.work_share"));
}

static void a_slowed_rank_gets_less(void) {
    check_success(launch_unlike_ranks(
        "-u CUDA_VISIBLE_DEVICES PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=2",
        (const char *[]){SWEEP, SWEEP " --slowdown 3", NULL}));
    CHECK_NEAR(json_number_at("slow.json", "ranks.1.work_share"), 0.25, 0.1);
}

/* How many sizes a calibration reaches depends on the host's speed, so only the first is kept. */
static void store_fixed_rates(void) {
    const rate_store measured = {"measured/rates-v1"}, fixed = {"calibrated/rates-v1"};
    device_record *records = NULL;
    REQUIRE(pileus_with(EIGHT "PILEUS_CACHE_DIR=measured", 8, "plan")->status == 0);
    REQUIRE(store_load_all(&measured, &records) == 8);
    for (device_record *record = records; record < records + 8; record++) {
        for (int kernel = 0; kernel < KERNELS; kernel++)
            record->curve[kernel].sizes = LESSER(record->curve[kernel].sizes, 1);
        MUST(store_add(&fixed, record, &test_error));
    }
    free(records);
}

static void a_device_too_slow_to_help_gets_nothing(void) {
    check_success(pileus_with(
        "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=2 PILEUS_SIM_SPEEDS=0.001,1", 2,
        "microphysics \"$DATA/sweep40.nc\" --dt 6 --steps 3 -o slow.nc --json slow.json"));
    CHECK(json_number_at("slow.json", "ranks.0.share") == 0.0 &&
              json_number_at("slow.json", "ranks.0.busy_s") == 0.0,
          "it has %g", json_number_at("slow.json", "ranks.0.share"));
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    REQUIRE(pileus(1, "microphysics --dt 6 --steps 26 -o expected.nc --device cpu")->status == 0);
    store_fixed_rates();
    const test_case tests[] = {
        TEST(an_even_split_loses_most_of_the_time),
        TEST(it_settles_within_ten_steps_and_again_after_a_device_halves_its_speed),
        TEST(a_failed_gpu_hands_over_and_the_work_is_split_again), TEST(a_slowed_rank_gets_less),
        TEST(a_device_too_slow_to_help_gets_nothing)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
