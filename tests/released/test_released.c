/* Every file that a release stored is opened as README.md says, and gives the values it held. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/device/rates/store.h"
#include "src/matrix/matrix_file.h"
#include "tests/support/program.h"

#define HISTORY "v1/run/wrfout_d01_2000-01-01_00:30:00"
#define RATES "v1/cache/rates-v1/cpu-c8471f71d7f57bb9.json"

static void take_fresh_copy(void) {
    REQUIRE(shell("rm -rf v1 && cp -r \"$RELEASED/v1\" . && chmod -R u+w v1 && "
                  "mv v1/run/wrfout_d01_2000-01-01_00_30_00 " HISTORY)
                ->status == 0);
}

static bool check_no_complaint(const outcome *result) {
    return check_success(result) &&
           CHECK(!strstr(result->err, "warning") && !strstr(result->err, "damaged"), "%s",
                 result->err);
}

/* That column of stats.csv, in the row of that minute. */
static double value_at(const char *key, int minute) {
    return strtod(shell("awk -F, 'NR == 1 { while ($++c != \"%s\" && c <= NF); } "
                        "NR > 1 && $1 == %d { print $c }' v1/run/stats.csv",
                        key, minute)
                      ->out,
                  NULL);
}

/* Every cell of the release's table must be in the same row and under the same name. */
static void check_rows_are_kept(void) {
    const outcome *compared =
        shell("awk -F, 'FNR == 1 { split($0, key); next } "
              "NR == FNR { for (c = 1; c <= NF; c++) old[FNR, key[c]] = $c; before++; next } "
              "{ for (c = 1; c <= NF; c++) new[FNR, key[c]] = $c; after++ } "
              "END { for (i in old) lost += !(i in new) || new[i] != old[i]; "
              "print before \" rows, then \" after \", and \" lost \" lost\" }' "
              "\"$RELEASED\"/v1/run/stats.csv v1/run/stats.csv");
    CHECK_HAS(compared->out, "31 rows, then 41, and 0 lost");
}

static void a_run_resumes(void) {
    take_fresh_copy();
    const outcome *resumed = pileus(1, "run v1/case --resume --minutes 40 -o v1/run --json r.json");
    check_success(resumed);
    CHECK_HAS(resumed->err, "first 30 minutes are not where they were on the ground");
    CHECK(json_number_at("r.json", "first_step") == 150, "it did not go on from the checkpoint");
    check_rows_are_kept();
    CHECK_NEAR(value_at("w_max_ms", 40), 36.1, 0.05 / 36.1);
    CHECK_NEAR(value_at("rain_total_kg", 40), 1.104e9, 0.01);
    CHECK_NEAR(value_at("water_change", 40), 0.1657, 0.01);
    check_success(shell("cmp " HISTORY " \"$RELEASED\"/v1/run/wrfout_d01_*"));
}

static void moved_rain_stays_marked(void) {
    take_fresh_copy();
    check_failure(pileus(1, "run --resume --minutes 31 -o v1/run"), 2, "holds no case");
    check_success(pileus(2, "run v1/case --resume --minutes 31 -o v1/run"));
    check_no_complaint(pileus(1, "run --resume --minutes 60 -o v1/run"));
    const char *const inputs[] = {"v1/run", "v1/run/wrfout*"};
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        const outcome *drawn = pileus(1, "plot %s --kind rain -o rain.png", inputs[i]);
        check_success(drawn);
        CHECK_HAS(drawn->err, "of the first 30 minutes");
    }
    check_success(pileus(1, "run v1/case --overwrite --minutes 0 -o v1/run"));
    check_no_complaint(pileus(1, "plot v1/run --kind rain -o rain.png"));
}

/* tests/python/test_series.py and test_bench.py check the values that are drawn. */
static void check_drawn(const char *inputs) {
    check_success(pileus(1, "plot %s --dpi 100 -o out.png", inputs));
    CHECK(strtol(shell("wc -c <out.png")->out, NULL, 10) > 8000, "%s gave no picture", inputs);
    MUST(remove("out.png"));
}

static void plot_reads_the_history(void) {
    take_fresh_copy();
    check_drawn(HISTORY);
    check_drawn("v1/run --kind rain");
}

static void microphysics_reads_the_history(void) {
    take_fresh_copy();
    check_no_complaint(
        pileus(1, "microphysics " HISTORY " --dt 12 --steps 1 -o m.nc --json m.json"));
    CHECK_NEAR(json_number_at("m.json", "water.before.vapour_mm"), 45.01094, 1e-5);
    CHECK_NEAR(json_number_at("m.json", "water.before.condensate_mm"), 4.028743, 1e-5);
    CHECK_NEAR(json_number_at("m.json", "water.before.ground_mm"), 0.1769344, 1e-5);
    CHECK_NEAR(json_number_at("m.json", "water.after.ground_mm"), 0.1847, 1e-3);
}

static void saved_factors_solve(void) {
    enum { ORDER = 144 };
    take_fresh_copy();
    check_no_complaint(
        pileus(1, "solve v1/grid.mtx --factors v1/grid.factors.h5 -o x.mtx --json x.json"));
    CHECK(json_number_at("x.json", "factor_s") == 0.0 &&
              json_number_at("x.json", "factor_entries") == 3240,
          "the factors were not those of the file");
    dense_columns x = {0};
    MUST(matrix_read_columns("x.mtx", ORDER, &x, NULL, &test_error));
    for (int i = 0; i < ORDER; i++)
        CHECK_NEAR(x.value[i], 1.0, 1e-13);
    free(x.value);
}

static void a_benchmark_is_compared_and_drawn(void) {
    take_fresh_copy();
    check_no_complaint(
        pileus(1, "bench compare v1/bench-wsm5.json v1/bench-wsm5.json --json c.json"));
    CHECK(json_number_at("c.json", "rows") == 1 &&
              json_number_at("c.json", "rows.0.size") == 368640,
          "its one row is missing");
    CHECK_NEAR(json_number_at("c.json", "rows.0.median_a_us"), 18718.349, 1e-8);
    check_drawn("v1/bench-wsm5.json");
}

/* Rates of slower kernels are passed over by design, so the file is also read as if its kernels
 * were today's. */
static void stored_rates_are_read(void) {
    take_fresh_copy();
    const outcome *listed =
        pileus_with("PILEUS_CACHE_DIR=v1/cache", 1, "devices --device cpu --threads 1");
    CHECK(listed->status == 0 && listed->err[0] == '\0', "%s", listed->err);
    device_record record = {0};
    json_t *stored = json_load_file(RATES, 0, NULL), *today = record_to_json(&record);
    json_object_set(stored, "kernel_version", json_object_get(today, "kernel_version"));
    json_object_set(stored, "dynamics_version", json_object_get(today, "dynamics_version"));
    json_decref(today);
    REQUIRE(record_from_json(stored, &record));
    CHECK_HAS(record.identity.name, "AMD EPYC family 25 model 1, 1 thread, avx2");
    json_t *again = record_to_json(&record);
    CHECK(json_equal(json_object_get(again, "rates"), json_object_get(stored, "rates")),
          "the rates changed");
    json_decref(again);
    json_decref(stored);
}

/* With nothing on the path, no real Slurm is asked. */
static void submit_reads_the_settings(void) {
    take_fresh_copy();
    const char *const ARGUMENTS = "submit --dry-run --gpus-per-node 1 -- devices";
    const outcome *script = pileus_with("PATH=/absent PILEUS_SITE=v1/site.conf", 1, ARGUMENTS);
    check_no_complaint(script);
    CHECK_HAS(script->out, " --mpi=pmix");
    check_success(shell("sed -E 's/^# ([a-z-]+ = )/\\1/' v1/site.conf >every-key.conf"));
    script = pileus_with("PATH=/absent PILEUS_SITE=every-key.conf", 1, ARGUMENTS);
    const char *const PARTS[] = {"source /opt/site/profile.sh",
                                 "module load gcc/12 openmpi/4.1",
                                 "--partition=gpu\n",
                                 "--account=storms\n",
                                 "--time=1:00:00\n",
                                 "--mem-per-cpu=2G\n",
                                 "--constraint=a100\n"};
    for (int p = 0; p < COUNT_OF(PARTS); p++)
        CHECK_HAS(script->out, PARTS[p]);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(a_run_resumes),          TEST(moved_rain_stays_marked),
        TEST(plot_reads_the_history), TEST(microphysics_reads_the_history),
        TEST(saved_factors_solve),    TEST(a_benchmark_is_compared_and_drawn),
        TEST(stored_rates_are_read),  TEST(submit_reads_the_settings)};
    enter_scratch_folder();
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
