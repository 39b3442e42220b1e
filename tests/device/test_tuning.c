/* The rate store, tune, plan and bench compare, from the command line. */
#include <math.h>

#include "tests/support/program.h"

#define SIM "PILEUS_CUDA_MODULE=\"$SIM\" PILEUS_SIM_DEVICES=2 PILEUS_SIM_SPEEDS=1,3 "
#define RUN "microphysics \"$DATA/sweep7.nc\" --dt 6 --steps 1 --threads 1 "

/* Simulated rates are the same every time, so none is dropped as an outlier. */
static double stored_count(const char *kernel) {
    check_success(pileus_with(SIM, 1, "devices --json d.json"));
    return json_number_at("d.json", "devices.1.rates.%s.0.count", kernel);
}

static void a_first_run_calibrates_and_every_run_refines(void) {
    shell("rm -rf cache");
    CHECK(isnan(stored_count("wsm5_cloudy")), "rates from nowhere");
    for (int run = 1; run <= 2; run++) {
        check_success(pileus_with(SIM, 1, RUN "-o out.nc"));
        CHECK(stored_count("wsm5_cloudy") == 3.0 && stored_count("wsm5_run") == run, "after run %d",
              run);
    }
}

/* As when the first job ran on a node that was busy with something else. */
static void a_calibration_that_runs_contradict_is_repeated(void) {
    shell("rm -rf cache");
    check_success(pileus_with(SIM "PILEUS_SIM_SLOW=0:0:50", 1, RUN "-o out.nc"));
    stored_count("wsm5_clear");
    const double disturbed = json_number_at("d.json", "devices.1.rates.wsm5_clear.0.mean_s");
    for (int run = 0; run < 4; run++)
        check_success(pileus_with(SIM, 1, RUN "-o out.nc"));
    stored_count("wsm5_clear");
    CHECK_NEAR(json_number_at("d.json", "devices.1.rates.wsm5_clear.0.mean_s"), disturbed / 50.0,
               0.01);
}

static void many_jobs_may_write_at_once(void) {
    check_success(pileus_with(SIM, 1, RUN "-o out.nc"));
    const double before = stored_count("wsm5_run");
    const outcome *result =
        shell("for i in 1 2 3 4 5 6 7 8; do mkdir -p t$i; env -u CUDA_VISIBLE_DEVICES "
              "TMPDIR=$PWD/t$i " SIM "\"$PILEUS\" " RUN "-o out$i.nc & done; wait");
    CHECK(!strstr(result->err, "pileus:"), "%s", result->err);
    CHECK_NEAR(stored_count("wsm5_run"), before + 8.0, 0.0);
}

static void a_bad_store_costs_one_notice_and_never_the_run(void) {
    check_success(pileus(1, RUN "-o out.nc --device cpu"));
    shell("for f in cache/*/*.json; do truncate -s 100 \"$f\"; done");
    for (int run = 0; run < 2; run++) {
        const outcome *result = pileus(2, RUN "-o out.nc --device cpu");
        CHECK(check_success(result) && count_of_text(result->err, "damaged") == 1 - run,
              "run %d:\n%s", run, result->err);
    }
    const char *const places[] = {"PILEUS_CACHE_DIR=/proc/pileus", "PILEUS_CACHE_DIR=out.nc",
                                  "PILEUS_CACHE_DIR= XDG_CACHE_HOME= HOME="};
    for (int p = 0; p < COUNT_OF(places); p++) {
        const outcome *result = pileus_with(places[p], 1, RUN "-o other.nc --device cpu");
        CHECK(check_success(result) && count_of_text(result->err, "pileus: notice") == 1 &&
                  strstr(result->err, "not stored"),
              "%s", result->err);
    }
}

/* Of a simulated GPU, whose largest size is the last in each list. */
static double seconds_per_cell(const char *kernel) {
    const int last = (int)json_number_at("t.json", "devices.1.rates.%s", kernel) - 1;
    return json_number_at("t.json", "devices.1.rates.%s.%d.mean_s", kernel, last) /
           json_number_at("t.json", "devices.1.rates.%s.%d.size", kernel, last);
}

static void devices_and_tune_end_with_a_conclusion(void) {
    shell("rm -rf cache");
    const char *out = pileus_with(SIM, 1, "devices --threads 1")->out;
    CHECK(count_of_text(out, "not been timed") == 3 && !strstr(out, "setting"), "%s", out);
    CHECK_HAS(out, "on 1 GPU and 0 CPU threads.\nThat leaves 1 of the 2 GPUs idle");
    CHECK_HAS(out, "first run pileus tune");
    CHECK_HAS(pileus_with(SIM, 3, "devices --threads 2")->out,
              "2 GPUs and 2 CPU threads.\nYou can");
    CHECK_HAS(pileus_with(SIM, 3, "devices --device gpu")->out, "2 GPUs and 0 CPU threads.\nYou");

    out = pileus_with(SIM, 2, "tune --seconds 0.1 --threads 1 --json t.json")->out;
    char speed[128];
    snprintf(speed, sizeof speed, "%.1f million cell-steps a second in clear air, by an invented",
             1e-6 / (seconds_per_cell("storm_clear") + seconds_per_cell("storm_modes")));
    CHECK_HAS(out, speed);
    CHECK(count_of_text(out, "invented") == 2 && !strstr(out, "wsm5_clear"), "%s", out);
    CHECK_HAS(out, "2 GPUs and 0 CPU threads.\nThe devices are tuned.");
    out = pileus_with(SIM, 2, "devices --threads 1 --kernels")->out;
    CHECK(strstr(out, "wsm5_clear") && strstr(out, "The devices are tuned."), "%s", out);
}

static void tune_measures_every_device_and_others_inherit_its_settings(void) {
    shell("rm -rf cache");
    CHECK_HAS(pileus_with(SIM, 1, "devices --kernels")->out, "unmeasured");
    const outcome *result = pileus_with(
        SIM, 1, "tune --seconds 0.1 --threads 1 --kernels --json t.json --export exported");
    CHECK(check_success(result) && count_of_text(result->err, "Tuning") == 3 &&
              count_of_text(result->out, "crossover") == 2,
          "%s%s", result->out, result->err);
    CHECK_NEAR(json_number_at("t.json", "devices.1.rates.wsm5_cloudy.0.mean_s") /
                   json_number_at("t.json", "devices.2.rates.wsm5_cloudy.0.mean_s"),
               3.0, 0.01);
    CHECK(json_number_at("t.json", "devices.2.rates.download") > 0.0 &&
              json_number_at("t.json", "devices.0.rates.copy") > 0.0,
          "copies were not measured");
    check_success(pileus_with(SIM "PILEUS_SIM_SPEEDS=1,5", 1, "devices --json d.json"));
    CHECK_HAS(json_text_at("d.json", "devices.1.settings.streams.level"), "device");
    CHECK_HAS(json_text_at("d.json", "devices.2.settings.streams.level"), "architecture");
    CHECK_HAS(pileus(1, "bench compare t.json t.json --backends cuda0,cuda1")->out,
              "wsm5_streamed");

    check_success(pileus(1, "plan --rates exported --nodes 2 --json p.json"));
    CHECK(json_number_at("p.json", "devices") == 6.0 &&
              json_number_at("p.json", "makespan_s") < json_number_at("p.json", "even_makespan_s"),
          "the plan from exported rates");

    result = pileus_with(SIM "PILEUS_SIM_DEVICES=1 PILEUS_SIM_SLOW=0:0:2", 1,
                         "tune --seconds 0.1 --threads 1 --json slow.json");
    CHECK_HAS(result->err, "speed 1 has changed speed");
    CHECK_NEAR(json_number_at("slow.json", "devices.1.rates.wsm5_cloudy.0.mean_s") /
                   json_number_at("t.json", "devices.1.rates.wsm5_cloudy.0.mean_s"),
               2.0, 0.01);
}

static void plan_predicts_what_a_run_then_takes(void) {
    shell("rm -rf cache");
    CHECK_HAS(pileus_with(SIM "PILEUS_SIM_FAULT=0:kernel:2", 1, "plan")->err, "without that GPU");
    check_success(pileus_with(SIM, 1, "plan --dt 6 --steps 4 --json p.json"));
    check_success(pileus_with(SIM, 2, "microphysics --dt 6 --steps 4 -o out.nc --json out.json"));
    CHECK_NEAR(json_number_at("p.json", "makespan_s"),
               json_number_at("out.json", "ranks.0.busy_s") +
                   json_number_at("out.json", "ranks.0.waiting_s"),
               0.25);
    CHECK_NEAR(json_number_at("p.json", "devices.0.tasks") +
                   json_number_at("p.json", "devices.1.tasks"),
               96 * 96, 0.0);
    check_success(pileus_with(SIM, 1, "plan --nodes 2048 --tile 30x30 --json p.json"));
    CHECK(json_number_at("p.json", "devices") == 4096.0 &&
              json_number_at("p.json", "balanced.imbalance") < 0.1 &&
              json_number_at("p.json", "even.imbalance") > 0.5,
          "4096 ranks");
}

#define ROW(kernel, size, times)                                                                   \
    "{\"backend\":\"cpu\",\"kernel\":\"" kernel "\",\"size\":" size ",\"step_us\":[" times "]}"

static void compare_reports_ratios_and_gates_regressions(void) {
    write_text("a.json", "{\"results\":[" ROW("k", "1", "99,100,101") "," ROW(
                             "k", "2", "10,10,10") "," ROW("old", "1", "5") "]}");
    write_text("b.json", "\xef\xbb\xbf{\"results\":[" ROW("new", "1", "5") "," ROW(
                             "k", "2", "5,5,5") "," ROW("k", "1", "119,120,121") "]}\r\n");
    const outcome *result = pileus(1, "bench compare a.json b.json --json c.json --fail-slower 25");
    CHECK(check_success(result) && strstr(result->out, "only in A") &&
              strstr(result->out, "only in B"),
          "%s", result->out);
    CHECK_NEAR(json_number_at("c.json", "rows.0.ratio"), 1.2, 1e-12);
    CHECK_NEAR(json_number_at("c.json", "geometric_mean"), sqrt(0.6), 1e-12);
    check_failure(pileus(2, "bench compare a.json b.json --fail-slower 15"), 1, "slower");
    write_text("b.json", "{\"results\":[" ROW("k", "1", "60,130,200") "]}");
    check_success(
        pileus(1, "bench compare a.json b.json --fail-slower 15")); /* noise explains it */
    write_text("b.json", "{\"results\":[" ROW("other", "1", "5") "]}");
    check_failure(pileus(1, "bench compare a.json b.json --fail-slower 15"), 2, "nothing to check");
    write_text("b.json", "{\"results\":[" ROW("k", "1", "5,0") "]}");
    check_failure(pileus(1, "bench compare a.json b.json"), 2, "positive times");
    write_text("b.json", "{\n\"results\": [,\n");
    check_failure(pileus(1, "bench compare a.json b.json"), 2, "b.json, line 2");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(a_first_run_calibrates_and_every_run_refines),
                               TEST(a_calibration_that_runs_contradict_is_repeated),
                               TEST(many_jobs_may_write_at_once),
                               TEST(a_bad_store_costs_one_notice_and_never_the_run),
                               TEST(devices_and_tune_end_with_a_conclusion),
                               TEST(tune_measures_every_device_and_others_inherit_its_settings),
                               TEST(plan_predicts_what_a_run_then_takes),
                               TEST(compare_reports_ratios_and_gates_regressions)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
