/* Rates, their curves, the look-up of settings, and comparisons of timings. */
#include <math.h>

#include "base/statistics.h"
#include "gpu/context.h"
#include "src/device/rates/rate.h"
#include "src/device/rates/settings.h"
#include "src/device/rates/store.h"
#include "src/device/rates/tuner.h"
#include "tests/support/suite.h"

static measured_rate rate(double size, double count, double mean) {
    return (measured_rate){.size = size, .count = count, .mean = mean};
}

static rate_curve curve_of_law(double fixed, double scale, double exponent) {
    rate_curve curve = {0};
    for (int i = 4; i >= 0; i--)
        curve_add(&curve,
                  rate(1e3 * pow(4.0, i), 5, fixed + scale * pow(1e3 * pow(4.0, i), exponent)));
    return curve;
}

static void warm_up_and_outliers_are_dropped(void) {
    double seconds[] = {1.3, 1.0, 1.1, 7.0, 0.9, 0.2, 1.0};
    const measured_rate r = rate_of_samples(5.0, seconds, COUNT_OF(seconds));
    CHECK_NEAR(r.count, 4.0, 0.0);
    CHECK_NEAR(r.mean, 1.0, 1e-12);
    CHECK_NEAR(r.deviation, sqrt(0.02 / 4.0), 1e-12);
}

static void rates_pool_and_are_relearned_after_a_change(void) {
    rate_curve curve = {0};
    double first[] = {9.0, 1.0, 1.2}, second[] = {9.0, 1.4, 1.2};
    curve_add(&curve, rate_of_samples(8.0, first, 3));
    curve_add(&curve, rate_of_samples(8.0, second, 3));
    CHECK(curve.sizes == 1 && curve.at[0].count == 4.0, "%g samples", curve.at[0].count);
    CHECK_NEAR(curve.at[0].deviation, sqrt(0.08 / 4.0), 1e-12);
    for (int i = 0; i < 10; i++) { /* outliers that are not in a row never add up */
        CHECK(!curve_add(&curve, rate(8.0, 1, 5.0)), "one outlier replaced the rate");
        curve_add(&curve, rate(8.0, 1, 1.2));
    }
    CHECK_NEAR(curve.at[0].mean, 1.2, 1e-12);
    CHECK(!curve_add(&curve, rate(8.0, 2, 3.0)) && curve_add(&curve, rate(8.0, 1, 3.0)),
          "three in a row did not");
    CHECK_NEAR(curve.at[0].mean, 3.0, 0.0);
}

static void a_changed_device_forgets_its_other_sizes_and_its_runs(void) {
    device_record stored = {0}, fresh = {0};
    stored.curve[KERNEL_CLEAR] = stored.curve[KERNEL_RUN] = curve_of_law(0.0, 1e-9, 1.0);
    curve_add(&fresh.curve[KERNEL_CLEAR], rate(4e3, 5, 4.1e-6));
    CHECK(!record_merge(&stored, &fresh) && stored.curve[KERNEL_CLEAR].sizes == 5 &&
              stored.curve[KERNEL_RUN].sizes == 5,
          "an unchanged device lost rates");
    fresh.curve[KERNEL_CLEAR].at[0].mean = 12e-6;
    CHECK(record_merge(&stored, &fresh) && stored.curve[KERNEL_RUN].sizes == 0,
          "the change was missed");
    CHECK_NEAR(curve_seconds(&stored.curve[KERNEL_CLEAR], 16e3), 48e-6, 1e-9);
}

static void curves_predict_sizes_that_were_not_measured(void) {
    const rate_curve line = curve_of_law(2e-5, 3e-9, 1.0), power = curve_of_law(1e-5, 2e-10, 1.5);
    CHECK_NEAR(curve_seconds(&line, 1e8), 2e-5 + 0.3, 1e-6);
    CHECK_NEAR(curve_seconds(&line, 10.0), 2e-5 + 3e-8, 1e-6);
    CHECK_NEAR(curve_seconds(&power, 3e6), 1e-5 + 2e-10 * pow(3e6, 1.5), 1e-6);
    const rate_curve flat = curve_of_law(1e-4, -1e-11, 1.0);
    CHECK(curve_seconds(&flat, 1e9) > 1e-4, "time falls with size");
}

static void crossovers_may_be_never_or_always(void) {
    const rate_curve host = curve_of_law(1e-6, 1e-8, 1.0), fast = curve_of_law(1e-3, 1e-9, 1.0);
    const rate_curve slow = curve_of_law(1e-3, 2e-8, 1.0), instant = curve_of_law(0.0, 1e-9, 1.0);
    CHECK_NEAR(curve_crossover(&host, &fast), (1e-3 - 1e-6) / 9e-9, 0.025);
    CHECK(isinf(curve_crossover(&host, &slow)) && curve_crossover(&host, &instant) == 0.0,
          "the extremes");
}

static device_record gpu_record(const char *vendor, const char *architecture,
                                knob_trials block_threads) {
    device_record record = {.identity.is_gpu = true, .trials[KNOB_BLOCK_THREADS] = block_threads};
    snprintf(record.identity.vendor, sizeof record.identity.vendor, "%s", vendor);
    snprintf(record.identity.architecture, sizeof record.identity.architecture, "%s", architecture);
    return record;
}

static void check_choice(device_record own, const device_record *known, int count, int threads,
                         settings_level level) {
    const chosen_settings chosen = settings_choose(&own, known, count);
    CHECK(chosen.tuning.block_threads == threads && chosen.level[KNOB_BLOCK_THREADS] == level,
          "%s %s got %d from level %d", own.identity.vendor, own.identity.architecture,
          chosen.tuning.block_threads, chosen.level[KNOB_BLOCK_THREADS]);
}

/* For sm_90, 64 is neither device's best, and 256 would win a sum of plain times. */
static void settings_fall_back_level_by_level(void) {
    const knob_trials none = {{0.0}};
    const device_record known[] = {
        gpu_record("NVIDIA", "sm_90", (knob_trials){{1.0, 1.1, 1.5, 2.0}}),
        gpu_record("NVIDIA", "sm_90", (knob_trials){{200.0, 110.0, 150.0, 100.0}}),
        gpu_record("NVIDIA", "sm_80", (knob_trials){{3.0, 0.0, 2.0, 1.0}}),
        gpu_record("NVIDIA", "sm_80", none)};
    check_choice(known[0], known, 4, 32, LEVEL_DEVICE);
    check_choice(gpu_record("NVIDIA", "sm_90", none), known, 4, 64, LEVEL_ARCHITECTURE);
    check_choice(gpu_record("NVIDIA", "sm_100", none), known, 4, 256,
                 LEVEL_VENDOR); /* 64 was wrong on one */
    check_choice(gpu_record("simulated", "sm_90", none), known, 4, DEFAULT_TUNING.block_threads,
                 LEVEL_BUILT_IN);
}

static const gpu_backend *true_backend;

static void wsm5_that_skips_work_in_small_blocks(gpu_device *device, const microphysics_call *call,
                                                 const gpu_launch *launch) {
    if (launch->block_threads != 32)
        true_backend->microphysics(device, call, launch);
}

static void a_fast_but_wrong_candidate_is_ruled_out(void) {
    pileus_context *context = NULL;
    MUST(pileus_context_create(&(pileus_options){.device = PILEUS_DEVICE_GPU, .threads = 1},
                               &context, &test_error));
    gpu_backend faulty = *(true_backend = context->backend);
    faulty.microphysics = wsm5_that_skips_work_in_small_blocks;
    context->backend = &faulty;
    device_record fresh = {.identity.is_gpu = true};
    static timing_row rows[MOST_TIMING_ROWS];
    MUST(tuner_tune(context, &fresh, 0.01, &(timing_log){0, rows}, NULL, &test_error));
    const double *seconds = fresh.trials[KNOB_BLOCK_THREADS].seconds;
    CHECK(seconds[0] == 0.0 && seconds[1] > 0.0 && context->options.tuning.block_threads != 32,
          "it chose %d", context->options.tuning.block_threads);
    pileus_context_destroy(context);
}

static void records_survive_json(void) {
    device_record record = gpu_record("NVIDIA", "sm_90", (knob_trials){{1.0, 0.0, 1.5, 2.0}}), back;
    record.curve[KERNEL_STREAMED] = curve_of_law(2e-5, 3e-9, 1.0);
    record.has_crossover = true;
    record.crossover_cells = HUGE_VAL;
    json_t *json = record_to_json(&record);
    REQUIRE(record_from_json(json, &back));
    json_t *again = record_to_json(&back);
    CHECK(json_equal(json, again) && isinf(back.crossover_cells) &&
              back.curve[KERNEL_STREAMED].sizes == 5,
          "it changed");
    json_object_set_new(
        json_array_get(json_object_get(json_object_get(json, "rates"), "wsm5_streamed"), 0),
        "mean_s", json_real(-1.0));
    json_object_set_new(again, "kernel_version", json_integer(MICROPHYSICS_KERNEL_VERSION + 1));
    CHECK(!record_from_json(json, &back) && !record_from_json(again, &back),
          "a negative time, or other kernels, passed");
    json_decref(json);
    json_decref(again);
}

static void intervals_cover_the_true_ratio(void) {
    uint64_t seed = 1;
    int covered = 0, decisive = 0;
    for (int trial = 0; trial < 100; trial++) {
        double a[21], b[30];
        for (int i = 0; i < 30; i++) {
            a[i % 21] = 100.0 * (1.0 + 0.2 * random_uniform(&seed));
            b[i] = 130.0 * (1.0 + 0.2 * random_uniform(&seed));
        }
        const timing_ratio r = compare_timings((timing_set){a, 21}, (timing_set){b, 30});
        covered += r.low <= 1.3 && r.high >= 1.3;
        decisive += r.low > 1.15 && r.high < 1.47 && r.low <= r.ratio && r.ratio <= r.high;
    }
    CHECK(covered >= 88 && decisive == 100, "%d covered, %d narrow", covered, decisive);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(warm_up_and_outliers_are_dropped),
                               TEST(rates_pool_and_are_relearned_after_a_change),
                               TEST(a_changed_device_forgets_its_other_sizes_and_its_runs),
                               TEST(curves_predict_sizes_that_were_not_measured),
                               TEST(crossovers_may_be_never_or_always),
                               TEST(settings_fall_back_level_by_level),
                               TEST(a_fast_but_wrong_candidate_is_ruled_out),
                               TEST(records_survive_json),
                               TEST(intervals_cover_the_true_ratio)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
