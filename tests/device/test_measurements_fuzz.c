/* Damaged rates and StarPU models are refused, or give numbers that can be used. */
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/cli/process/console.h"
#include "src/device/rates/starpu.h"
#include "src/device/rates/store.h"
#include "tests/support/mutate.h"
#include "tests/support/program.h"

/* A reader's status. Where that is good, it has checked what it read. */
typedef pileus_status (*reader)(const char *path);

static long round_now;

static void fuzz(const char *good, const char *damaged, reader read_file, long usual_rounds) {
    const long rounds = mutate_rounds(usual_rounds);
    long taken = 0;
    REQUIRE(shell("cp %s '%s'", good, damaged)->status == 0 && read_file(damaged) == PILEUS_OK);
    for (round_now = 0; round_now < rounds; round_now++) {
        mutate_text_file(good, damaged);
        test_error.message[0] = '\0';
        const pileus_status status = read_file(damaged);
        CHECK(status == PILEUS_OK ||
                  (status == PILEUS_ERROR_INPUT && strstr(test_error.message, damaged)),
              "%s, round %ld: %s", good, round_now, test_error.message);
        taken += status == PILEUS_OK;
    }
    CHECK(taken > 0 && taken < rounds, "%ld of %ld from %s were taken", taken, rounds, good);
}

static void check_curve(const rate_curve *curve) {
    for (int power = 0; power < 12 && curve->sizes > 0; power += 3) {
        const double seconds = curve_seconds(curve, pow(10.0, power));
        CHECK(seconds > 0.0 && isfinite(seconds), "round %ld: %g s", round_now, seconds);
    }
}

static pileus_status read_model(const char *path) {
    starpu_model model, again;
    const pileus_status status = starpu_read(path, &model, &test_error);
    for (int c = 0; c < model.combinations && status == PILEUS_OK; c++) {
        const rate_curve curve = starpu_best_curve(&model.combination[c], 1e6);
        check_curve(&curve);
    }
    if (status == PILEUS_OK) {
        MUST(starpu_write("again", &model, &test_error));
        CHECK(starpu_read("again", &again, &test_error) == PILEUS_OK &&
                  again.combinations == model.combinations,
              "round %ld: %s", round_now, test_error.message);
        starpu_free(&again);
    }
    starpu_free(&model);
    return status;
}

/* A CPU with a history, and a GPU with a law of each kind. */
static void starpu_models(void) {
    write_text("model", "45\n2\n1\n0\n0\n1\n1\n"
                        "2\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n2 0.5 1.5\n"
                        "0a1b2c3d 4096 0 25.5 1.5 255 6525 10\n1a1b2c3d 65536 400 9 4e3 1.6e6 10\n"
                        "1\n1\n0\n1\n2\n"
                        "0\n90 900 30 300 0.01 0.9 10 1024 1048576\nnan nan nan\n0\n"
                        "0\n0 0 0 0 nan nan 10 1024 1048576\n0.002 1.0 12\n0\n");
    REQUIRE(shell("(printf '#%%5000s\\n' 7; cat model) | tr '\\n' '\\r' >other")->status == 0);
    CHECK(read_model("other") == PILEUS_OK, "with a long comment and CR: %s", test_error.message);
    REQUIRE(shell("sed 's/ 25.5 / 1e-300 /; s/ 0.01 / 1e-300 /' model >other")->status == 0);
    CHECK(read_model("other") == PILEUS_OK, "with absurd times: %s", test_error.message);
    fuzz("model", "damaged", read_model, 500);
}

static device_identity stored_device;

static pileus_status read_rates(const char *path) {
    (void)path;
    const rate_store store = store_locate();
    device_record record = {.identity = stored_device};
    const pileus_status status = store_load(&store, &record, &test_error);
    for (int kernel = 0; kernel < KERNELS; kernel++) {
        check_curve(&record.curve[kernel]);
        CHECK(status == PILEUS_OK || record.curve[kernel].sizes == 0, "round %ld", round_now);
    }
    const device_record fresh = {.identity = stored_device};
    MUST(store_add(&store, &fresh, NULL));
    CHECK(store_load(&store, &record, NULL) == PILEUS_OK, "round %ld was not mended", round_now);
    return status;
}

static void stored_rates(void) {
    const rate_store store = store_locate();
    device_record record = {.identity = stored_device = (device_identity){true, "GPU", "1", "", ""},
                            .trials[KNOB_STREAMS] = {{0.02, 0.01}},
                            .has_crossover = true,
                            .crossover_cells = 5000.0};
    for (int i = 1; i <= 3; i++) {
        curve_add(&record.curve[KERNEL_CLOUDY],
                  (measured_rate){4096.0 * i, 5.0, 0.25 * i, 0.0, 0.0});
        curve_add(&record.curve[KERNEL_STORM_RUN], (measured_rate){512.0 * i, 2.0, i, 0.5, 1.0});
    }
    MUST(store_add(&store, &record, &test_error));
    glob_t files;
    MUST(glob("cache/*/*.json", 0, NULL, &files));
    MUST(rename(files.gl_pathv[0], "rates"));
    fuzz("rates", files.gl_pathv[0], read_rates, 200);
    globfree(&files);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(starpu_models), TEST(stored_rates)};
    enter_scratch_folder();
    console_configure(false, true);
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
