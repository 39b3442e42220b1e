/* Files whose species are not those of the scheme. */
#include <math.h>
#include <string.h>

#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define READ "microphysics --dt 30 --steps 0 --device cpu "

enum { CELL = 9 };

static void make_input(void) {
    dataset_make("in.nc", NC_64BIT_OFFSET, 19, 5, false);
    dataset_poke("in.nc", "QRAIN", 0, 0, CELL, 1e-3f);
    dataset_poke("in.nc", "QRAIN", 0, 0, CELL + 1, 0.0f);
}

static double result(const char *name) {
    return field_value("out.nc", name, CELL);
}

/* An exponential distribution with the intercept N0 has N0 (rho q / (pi rho_x N0))^(1/4) particles
 * in a cubic metre. The air's density is within a factor of 1.3 of 1 kg/m3. */
static void check_number(double number, double q, double density, double intercept) {
    CHECK_NEAR(number, intercept * pow(q / (M_PI * density * intercept), 0.25), 0.25);
}

static void missing_numbers_are_made_from_the_masses(void) {
    make_input();
    CHECK_HAS(pileus(1, READ "in.nc --scheme morrison -o out.nc")->err,
              "has no QNRAIN, QNICE, QNSNOW, QNGRAUPEL; these numbers");
    check_number(result("QNRAIN"), 1e-3, 997.0, 8e6);
    CHECK(field_value("out.nc", "QNRAIN", CELL + 1) == 0.0 && result("QNGRAUPEL") == 0.0,
          "a number has no mass");
}

static void hail_joins_the_graupel_with_its_particles(void) {
    make_input();
    dataset_add("in.nc", "QGRAUP", false, 1e-3f);
    dataset_add("in.nc", "QNGRAUPEL", false, 500.0f);
    dataset_add("in.nc", "QHAIL", false, 2e-3f);
    dataset_add("in.nc", "HAILNC", true, 3.0f);
    dataset_add("in.nc", "GRAUPELNC", true, 2.0f);
    const outcome *run = pileus(1, READ "in.nc --scheme morrison -o out.nc");
    CHECK_HAS(run->err, "QHAIL; it is added to the graupel, QGRAUP");
    CHECK_HAS(run->err, "QNGRAUPEL gains");
    CHECK_NEAR(result("QGRAUP"), 3e-3, 1e-6);
    check_number(result("QNGRAUPEL") - 500.0, 2e-3, 900.0, 4e4);
    CHECK(result("QSNOW") == field_value("in.nc", "QSNOW", CELL) && isnan(result("QHAIL")) &&
              result("HAILNC") == 3.0 && result("GRAUPELNC") == 2.0,
          "the snow or the totals changed");
    check_failure(pileus(1, READ "in.nc --scheme wsm6 -o in.nc"), 2, "lose QHAIL");
}

static void numbers_are_read_in_their_units_and_range(void) {
    const char *const units[][2] = {
        {"QNRAIN", "  kg(-1)"}, {"QNICE", "  kg-1"}, {"QNSNOW", "# kg-1"}, {"QNGRAUPEL", "1/g"}};
    make_input();
    for (int u = 0; u < COUNT_OF(units); u++) {
        dataset_add("in.nc", units[u][0], false, 7.0f);
        dataset_set_text("in.nc", units[u][0], "units", units[u][1]);
    }
    check_success(pileus(1, READ "in.nc --scheme morrison -o out.nc"));
    for (int u = 0; u < COUNT_OF(units); u++)
        CHECK_NEAR(result(units[u][0]), u == 3 ? 7000.0 : 7.0, 1e-7);
    dataset_poke("in.nc", "QNICE", 1, 2, 3, 1e20f);
    check_failure(pileus(1, READ "in.nc --scheme morrison -o out.nc"), 2, "QNICE is 1e+20");
    dataset_set_text("in.nc", "QNRAIN", "units", "m-3");
    check_failure(pileus(1, READ "in.nc --scheme morrison -o out.nc"), 2, "the units 'm-3'");
}

static void no_stale_number_is_stepped(void) {
    make_input();
    dataset_add("in.nc", "QNRAIN", false, 7.0f);
    dataset_set_attribute("in.nc", NULL, "MP_PHYSICS", 8.0f);
    check_success(pileus(1, READ "in.nc -o copied.nc"));
    CHECK(field_value("copied.nc", "QNRAIN", CELL) == 7.0, "another model's number is lost");
    CHECK_HAS(pileus(1, READ "copied.nc --scheme morrison -o out.nc")->err, "no up-to-date QNRAIN");
    check_number(result("QNRAIN"), 1e-3, 997.0, 8e6);
    CHECK_HAS(pileus(1, READ "out.nc --scheme wsm6 -o single.nc")->err, "leaves out QNRAIN");
    CHECK(isnan(field_value("single.nc", "QNRAIN", CELL)), "the number was copied");
}

static void the_built_in_storm_has_graupel_and_numbers(void) {
    check_success(pileus(1, READ "--scheme morrison --hail off -o out.nc"));
    const size_t in_tower = (12 * 96 + 21) * 96 + 21;
    const double q = field_value("out.nc", "QGRAUP", in_tower);
    CHECK(q > 3e-3 && q < 1e-2, "%g of graupel", q);
    check_number(0.65 * field_value("out.nc", "QNGRAUPEL", in_tower), 0.65 * q, 400.0, 4e6);
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(missing_numbers_are_made_from_the_masses),
                               TEST(hail_joins_the_graupel_with_its_particles),
                               TEST(numbers_are_read_in_their_units_and_range),
                               TEST(no_stale_number_is_stepped),
                               TEST(the_built_in_storm_has_graupel_and_numbers)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
