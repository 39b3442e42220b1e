/* The formats of soundings, their faults, and the parcel. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/case/ascents.h"
#include "tests/case/loading.h"

static void every_format_gives_the_same_air(void) {
    for (int a = 0; a < COUNT_OF(ASCENTS); a++) {
        if (!LOADS(load_texts(NULL, ASCENTS[a], "")))
            continue;
        const base_level *air = storm.interface;
        CHECK_NEAR(air[0].pressure, 97500.0, 1e-13);
        CHECK_NEAR(air[0].theta, 300.15 / pow(0.975, 2.0 / 7.0), 1e-13);
        CHECK_NEAR(air[0].qv, 0.622 * 23.39 / (975.0 - 23.39), 2e-3); /* 23.39 hPa at 20 C */
        CHECK(air[0].u == 0.0 && air[2].v == 0.0, "winds from the south and the west");
        CHECK_NEAR(air[0].v, 9.26, 1e-13);
        CHECK_NEAR(air[1].u, 9.26, 1e-13);
        CHECK_NEAR(air[1].v, 4.63, 1e-13);
        CHECK_NEAR(air[2].qv, 0.8 * air[1].qv + 0.2 * air[6].qv, 1e-13);
        CHECK_NEAR(air[9].v, -0.5 * 37.04 * M_SQRT1_2, 1e-13);
        CHECK_NEAR(air[6].pressure, 46750.0, 1e-3); /* by the hypsometric equation */
        CHECK_NEAR(storm.indices.wind.shear_6km, hypot(27.78, 9.26), 1e-13);
    }
    LOADS(load_texts(NULL, WYOMING_HEADER WYOMING_ROWS "Station\n" WYOMING_HEADER, ""));
    CHECK_HAS(said, "another ascent from line 13");
}

static void faults_are_named_with_their_line(void) {
    static const char *const FAULTS[][2] = {
        {"", "has no level above the ground"},
        {"0 3 -9 288 0.0025 97200\n", "line 1: six columns are the layout of WRF's single-column"},
        {"100000 300 14\n", "line 1: the surface pressure is 100000, which is not within"},
        {"1000 300 14\n\n100 27 14 0 0\n", "line 3: the potential temperature is 27"},
        {"1000 300 14\n100 300 -9999 0 0\n", "line 2: the vapour is -9999"},
        {"1000 300 14\n100 300 -1 0 0\n", "line 2: the vapour is -1"},
        {"1000 300 14\n100 300 14 0\n", "line 2: there are 4 columns"},
        {"1000 300 14\n100 300 14 0 NaN\n", "line 2: the wind v 'NaN' is not finite"},
        {"1000 300 14\n200 300 14 0 0\n100 300 14 0 0\n", "line 3: the height of 100 m is not"},
        {"1000,0 300,0 14,0\n", "write decimals with a point"},
        {"p theta qv\n1000 300 14\n", "begins no input_sounding"},
        {"<html>Can't get 72357 OUN</html>", "begins no input_sounding"},
        {WYOMING_HEADER " 975.0 300 27.0 180 18 302.3\n", "line 5: \"975.0\" is under no heading"},
        {WYOMING_HEADER WYOMING_ROWS WYOMING_ROWS, "line 12: the pressure rises from 198 to 975"},
        {WYOMING_HEADER " 1000.0    100\n", "has no row with a pressure, a height and a temp"},
        {"PRES HGHT TEMP DWPT DRCT SKNT\nhPa m C C deg m/s\n", "line 2: the speed must be"},
        {"%RAW%\n975,300,300.1,20,180,18\n", "line 2: the temperature is 300.1"},
        {"%RAW%\n975,300,27,20,180,18\n870,1300,18", "line 3: the row has 3 columns"},
        {"%RAW%\n975,300,27,20,,\n870,1300,18,14,,", "has no row with a wind"},
        {"pressure_hPa|temperature_C\n", "must separate the columns"},
        {"Pressure,Height,Temperature,Dew point\n", "begins no input_sounding"},
        {CSV_HEADER(";") "0;975,0;300;27;20;180;9\n", "line 2: the pressure '975,0'"},
        {"pressure_Pa,temperature_C\n", "the column \"pressure_Pa\" must be in hPa"}};
    for (int f = 0; f < COUNT_OF(FAULTS); f++)
        REFUSED(load_texts(NULL, FAULTS[f][0], ""), FAULTS[f][1]);
}

static void a_models_profile_is_read_with_its_blemishes(void) {
    REQUIRE(load_texts(NULL, "1000 300 0\n500 301 1 1 2\n9000 330 0 5 0\n20000 400 0 5 0\n", ""));
    char *clean = strdup(storm.identity);
    if (LOADS(load_texts(NULL,
                         "1000 300 -1e-9\n-50 299 3 9 9\n500 301 1 1 2\n500 301 1 1 2\n"
                         "9000 330 -0.00001 5 0\n20000 400 -0.01 5 0\n",
                         "")))
        CHECK(strcmp(storm.identity, clean) == 0, "another sounding");
    free(clean);
}

static void a_short_sounding_names_both_heights_and_the_remedy(void) {
    static const char SHORT[] = "1000 300 10\n5000 320 1 5 0\n10000 340 0.1 10 0\n";
    REFUSED(load_texts(NULL, SHORT, "ztop=20000"),
            "ztop = 20000 m is above the sounding, which ends 10000 m");
    CHECK_HAS(said, "--set ztop=10000");
    CHECK_HAS(said, "--set extend_sounding=.true.");
    REQUIRE(load_texts(NULL, SHORT, "ztop=20000 extend_sounding=.true."));
    const base_level *end = &storm.interface[5], *lid = &storm.interface[10];
    CHECK_NEAR(lid->theta * lid->exner, end->theta * end->exner, 1e-4);
    CHECK(lid->u == 10.0 && lid->qv < 1e-5, "u is %g and qv %g", lid->u, lid->qv);
    REQUIRE(load_texts(NULL, SHORT, "ztop=10400"));
    CHECK_NEAR(storm.interface[10].theta, 341.6, 1e-13);
}

/* The values are MetPy's, by the method in docs/soundings.md. */
static void the_parcel_agrees_with_metpy(void) {
    REQUIRE(load_folder(NULL, "", -1.0));
    CHECK_NEAR(storm.indices.surface.cape, 1883.0, 0.02);
    CHECK_NEAR(storm.indices.surface.cin, -47.8, 0.05);
    CHECK_NEAR(storm.indices.wind.shear_6km, hypot(31.0, 7.0), 1e-9);
    REQUIRE(load_texts(NULL, NULL, ""));
    CHECK(storm.indices.surface.cape == 0.0 && storm.indices.surface.cin == 0.0,
          "dry air has %g and %g", storm.indices.surface.cape, storm.indices.surface.cin);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(every_format_gives_the_same_air),
                               TEST(faults_are_named_with_their_line),
                               TEST(a_models_profile_is_read_with_its_blemishes),
                               TEST(a_short_sounding_names_both_heights_and_the_remedy),
                               TEST(the_parcel_agrees_with_metpy)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
