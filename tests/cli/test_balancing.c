/* Eight ranks on eight unlike simulated devices, with the built-in storm in one corner. All times
 * are the devices' own, and the rates are stored beforehand, so every run is the same. */
#include <math.h>

#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define EIGHT                                                                                      \
    "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=8 PILEUS_SIM_SPEEDS=1,4,2,3,1.5,2.5,3.5,1.2 "
#define RUN "microphysics --dt 6 --steps 26 -o out.nc --json out.json "

/* A device's first kernel is a trial, so its 14th is that of step 13. */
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
    const outcome *result = run_from_stored_rates(EIGHT "PILEUS_SIM_SLOW=1:14:2", RUN);
    CHECK(strstr(result->out, "waiting s") && strstr(result->out, "Lost to imbalance"), "%s",
          result->out);
    CHECK(worst_imbalance(1, 1) < 0.25, "the first split loses %g", worst_imbalance(1, 1));
    CHECK(worst_imbalance(10, CHANGE - 1) < 0.05, "%g before the change",
          worst_imbalance(10, CHANGE - 1));
    CHECK(worst_imbalance(CHANGE, CHANGE) > 0.3, "the device did not slow down");
    CHECK(worst_imbalance(CHANGE + 9, STEPS) < 0.05, "%g after the change",
          worst_imbalance(CHANGE + 9, STEPS));
    CHECK(json_number_at("out.json", "moves") <= 4.0, "%g moves",
          json_number_at("out.json", "moves"));
}

static void a_failed_gpu_hands_over_and_the_work_is_split_again(void) {
    const outcome *result = run_from_stored_rates(EIGHT "PILEUS_SIM_FAULT=0:kernel:14", RUN);
    CHECK(count_of_text(result->err, "pileus: notice") == 1, "%s", result->err);
    CHECK_HAS(json_text_at("out.json", "ranks.0.device"), "cpu");
    int moves_after = 0;
    for (int round = CHANGE - 1; round < json_number_at("out.json", "rounds"); round++)
        moves_after += json_number_at("out.json", "rounds.%d.moved", round) == 1.0;
    CHECK(moves_after > 0, "nothing moved after the failure");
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
    REQUIRE(pileus_with(EIGHT "PILEUS_CACHE_DIR=calibrated", 8, "plan")->status == 0);
    const test_case tests[] = {
        TEST(an_even_split_loses_most_of_the_time),
        TEST(it_settles_within_ten_steps_and_again_after_a_device_halves_its_speed),
        TEST(a_failed_gpu_hands_over_and_the_work_is_split_again),
        TEST(a_device_too_slow_to_help_gets_nothing)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
