/* The rates of the schemes' processes in the history, and the schemes' keys in a run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/io/netcdf_file.h"
#include "tests/run/here.h"
#include "tests/support/dataset.h"

enum { CELLS = 8 * 6 * 8 };

static void add_to(double *sums, const char *path, const char *name, double weight) {
    const field read = field_read(path, name);
    REQUIRE(read.values && read.count == CELLS);
    for (int at = 0; at < CELLS; at++)
        sums[at] += weight * read.values[at];
    free(read.values);
}

static double largest(const double *values) {
    double most = 0.0;
    for (int at = 0; at < CELLS; at++)
        most = fmax(most, fabs(values[at]));
    return most;
}

static void the_heating_of_the_processes_adds_up_to_that_of_the_step(void) {
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_scheme *scheme = scheme_at(s);
        RUNS("case mp_physics=%d history_interval=0 history_interval_s=15 bubble_z=6000 "
             "bubble_amplitude=-15 "
             "history_fields=HEAT_*,H_DIABATIC --minutes 2 --overwrite -o heat",
             scheme->mp_physics);
        double gap[CELLS] = {0};
        add_to(gap, "heat" HERE_FRAME("02"), "H_DIABATIC", -1.0);
        const double heating = largest(gap);
        for (int r = 0; r < scheme->rate_count; r++)
            if (scheme->rates[r].to == MP_THETA)
                add_to(gap, "heat" HERE_FRAME("02"), scheme->rates[r].field.wrf_name, 1.0);
        /* Theta is rounded to 3e-5 K, a few times in a step. */
        CHECK(heating > 3e-4 && largest(gap) < 2e-4 / 15.0, "%s: %g of %g K/s is missing",
              scheme->title, largest(gap), heating);
    }
}

static void check_attribute(const char *path, const char *variable, const char *name,
                            const char *wanted) {
    int nc = 0, id = 0;
    REQUIRE(nc_open(path, NC_NOWRITE, &nc) == NC_NOERR &&
            nc_inq_varid(nc, variable, &id) == NC_NOERR);
    AUTO_FREE char *text = netcdf_text(nc, id, name);
    CHECK(text && strcmp(text, wanted) == 0, "%s:%s is not %s", variable, name, wanted);
    nc_close(nc);
}

static void a_frame_has_the_mean_since_the_last(void) {
    RUNS("case history_fields=RATE_COND --minutes 12 -o long");
    RUNS("case history_fields=rate_cond history_interval=2 --minutes 12 -o short");
    double first[CELLS] = {0}, gap[CELLS] = {0};
    add_to(first, "long" HERE_FRAME("00"), "RATE_COND", 1.0);
    add_to(gap, "long" HERE_FRAME("12"), "RATE_COND", -1.0);
    const double most = largest(gap);
    add_to(gap, "short" HERE_FRAME("10"), "RATE_COND", 0.5);
    add_to(gap, "short" HERE_FRAME("12"), "RATE_COND", 0.5);
    CHECK(largest(first) == 0.0 && most > 1e-7 && largest(gap) < 1e-6 * most, "%g of %g",
          largest(gap), most);
    check_attribute("long" HERE_FRAME("12"), "RATE_COND", "from", "QVAPOR");
    check_attribute("long" HERE_FRAME("12"), "RATE_COND", "to", "QCLOUD");

    RUNS("case history_fields=RATE_COND --minutes 11 -o finer");
    RUNS("case history_fields=RATE_COND --minutes 12 time_step=5 --resume -o finer");
    memset(gap, 0, sizeof gap);
    add_to(gap, "finer" HERE_FRAME("12"), "RATE_COND", 1.0);
    CHECK_NEAR(largest(gap), most, 0.03);
}

static void rates_change_nothing_else_and_must_be_the_schemes(void) {
    RUNS("case mp_physics=10 history_interval=16 --minutes 16 -o plain");
    RUNS("case mp_physics=10 history_interval=16 history_fields=DEFAULT,RATES --minutes 16 -o all");
    check_success(shell("cmp plain/stats.csv all/stats.csv"));
    CHECK(field_value("all" HERE_FRAME("16"), "QNRAIN", 0) >= 0.0 &&
              isfinite(field_value("all" HERE_FRAME("16"), "NRATE_SAUT", 0)),
          "some are lacking");
    REFUSES("RATES of WSM5", "case history_fields=RATE_GMLT -o none");
    REFUSES("names RATES", "case history_fields=RATES mp_physics=0 -o none");
}

static void a_parameter_is_part_of_the_run_unless_it_is_the_usual_one(void) {
    RUNS("case mp_physics=6 hail_opt=1 --minutes 16 -o usual");
    RUNS("case mp_physics=6 hail_opt=1 rho_graupel=700 rain_speed_a=841.9 --minutes 16 -o spelt");
    RUNS("case mp_physics=6 hail_opt=1 rain_speed_a=500 --minutes 16 -o slow");
    check_success(shell("cmp usual" HERE_FRAME("16") " spelt" HERE_FRAME(
        "16") " && ! cmp -s usual/stats.csv slow/stats.csv"));
    CHECK(attribute_number("usual" HERE_FRAME("16"), "HAIL_OPT") == 1.0 &&
              attribute_number("usual" HERE_FRAME("16"), "MP_PHYSICS") == 6.0,
          "the attributes");
    REFUSES("rain_speed_a is 500 there and default here",
            "case mp_physics=6 hail_opt=1 --resume -o slow");
    REFUSES("rain_speed_a is default there and 500 here",
            "case mp_physics=6 hail_opt=1 rain_speed_a=500 --resume -o usual");
    REFUSES("hail_opt is 1 there and 0 here", "case mp_physics=6 hail_opt=0 --resume -o usual");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_heating_of_the_processes_adds_up_to_that_of_the_step),
                               TEST(a_frame_has_the_mean_since_the_last),
                               TEST(rates_change_nothing_else_and_must_be_the_schemes),
                               TEST(a_parameter_is_part_of_the_run_unless_it_is_the_usual_one)};
    return here_run_suite(tests, COUNT_OF(tests), argc, argv);
}
