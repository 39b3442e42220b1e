/* What the settings become: the clock, the grid, the base state and the start. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/case/loading.h"

static double width(const case_axis *axis, int cell) {
    return axis->face[cell + 1] - axis->face[cell];
}

static void the_clock_is_exact(void) {
    REQUIRE(SET("time_step=0 time_step_fract_num=1 time_step_fract_den=3 start_year=1970 "
                "start_minute=16777216 history_interval=1 history_interval_s=1"));
    const case_clock *clock = &storm.clock;
    CHECK(clock->ticks_per_second == 3 && clock->step == 1 && clock->end == 1800, "a third");
    CHECK(clock->history == 183 && clock->stats == 180 && clock->restart == 0, "the intervals");
    CHECK(clock->start == 60LL << 24, "the start is %lld", (long long)clock->start);

    REQUIRE(SET("time_step=0.7 history_interval=1"));
    CHECK(clock->ticks_per_second == 10 && clock->step == 7, "decimals");
    CHECK_HAS(said, "history_interval of 60 s is no multiple of the step of 0.7 s");

    REQUIRE(SET("run_minutes=0 start_year=2024 start_month=2 start_day=28 end_month=3 end_day=1"));
    CHECK(clock->start == 1709078400 && clock->end == 2 * 86400, "a leap day");
    REQUIRE(load_folder(".", "", 2.5));
    CHECK(clock->end == 150 && clock->start == -62135596800, "--minutes, and the year 1");

    REFUSED(SET("time_step=0"), "are 0");
    REFUSED(SET("time_step_fract_num=1 time_step_fract_den=0"), "time_step_fract_den is 0");
    REFUSED(SET("time_step=0.3333333333"), "six decimals");
    REFUSED(SET("run_minutes=0"), "the run has no length");
    REFUSED(SET("start_month=2 start_day=29"), "start_day = 29 is not in month 2");
    REFUSED(load_folder(".", "", 1e300), "36500 days");
}

static void axes_stretch_as_asked(void) {
    REQUIRE(SET("stretch_x=1.1 even_cells_x=4 dx_greatest=1500 e_sn=12 stretch_y=1.2 e_vert=31 "
                "dz_lowest=50 dz_greatest=500"));
    CHECK(width(&storm.x, 8) == 1000.0 && width(&storm.x, 0) == 1500.0, "the middle and the end");
    CHECK_NEAR(width(&storm.x, 6), 1210.0, 1e-9);
    CHECK_NEAR(width(&storm.y, 0), 1000.0 * pow(1.2, 5), 1e-9);
    for (int i = 0; i < storm.y.cells; i++)
        CHECK(width(&storm.y, i) == width(&storm.y, storm.y.cells - 1 - i), "no mirror image");
    CHECK(storm.z.face[1] == 50.0 && storm.z.step == 50.0 && storm.z.face[30] == 1e4, "the ends");
    CHECK_NEAR(width(&storm.z, 29), 500.0, 1e-9);
    CHECK_NEAR(width(&storm.z, 5) / width(&storm.z, 4), width(&storm.z, 1) / 50.0, 1e-9);

    REQUIRE(SET("e_vert=5 z_faces=0,300,500,4000,10000 e_sn=3"));
    CHECK(storm.z.face[3] == 4000.0 && storm.z.step == 200.0, "given faces");
    CHECK(case_is_two_dimensional(&storm) && storm.y.face[1] == 2000.0 &&
              storm.y.low == SIDE_PERIODIC,
          "2-D");

    REFUSED(SET("dz_lowest=10"), "reach only");
    REFUSED(SET("dz_lowest=1001"), "more than the mean layer");
    REFUSED(SET("z_faces=0,10000"), "z_faces has 2 heights");
    REFUSED(SET("e_vert=5 z_faces=0,300,200,4000,10000"), "z_faces(3)");
    REFUSED(SET("e_we=4"), "an axis needs 5 faces");
    REFUSED(SET("open_xs=f"), "one of periodic_x, open_xs and symmetric_xs");
    REFUSED(load_with("&bdy_control periodic_y = t /"), "only one of periodic_y");
}

/* At constant theta_v the exner function is linear in height. */
static void the_base_state_is_hydrostatic(void) {
    REQUIRE(load_texts(NULL, "950 300 10\n5000 300 10 5 -5\n20000 300 10 20 -5\n",
                       "damp_opt=2 zdamp=4000 dampcoef=0.01"));
    const double theta_v = 300.0 * (1.0 + 0.01 * 461.6 / 287.0) / 1.01;
    for (int k = 0; k < 10; k++) {
        const base_level *air = &storm.level[k];
        const double z = 1000.0 * k + 500.0;
        CHECK_NEAR(air->exner, pow(0.95, 2.0 / 7.0) - 9.81 * z / (1004.5 * theta_v), 1e-13);
        CHECK_NEAR(air->pressure, 1e5 * pow(air->exner, 3.5), 1e-13);
        CHECK_NEAR(air->u, fmax(5.0, z / 1000.0), 1e-13);
        CHECK_NEAR(air->damping, 0.01 * pow(sin(M_PI_2 * fmax(z - 6e3, 0.0) / 4e3), 2.0), 1e-13);
    }
    CHECK_HAS(said, "supersaturated");

    REQUIRE(load_folder(NULL, "e_vert=901 time_step=1", -1.0));
    double weight = 0.0;
    for (int k = 0; k < storm.z.cells; k++)
        weight += 9.81 * storm.level[k].density * (1.0 + storm.level[k].qv) * width(&storm.z, k);
    CHECK_NEAR(weight, storm.interface[0].pressure - storm.interface[900].pressure, 1e-6);
    REFUSED(load_texts(NULL, "1000 300 0\n40000 300 0 0 0", "ztop=35000"), "lower ztop");
}

static void bubbles_follow_wrf_or_the_user(void) {
    REQUIRE(SET("ideal_case=2"));
    const case_bubble *first = storm.bubbles;
    CHECK(storm.bubble_count == 1 && first->centre[0] == 9500.0 && first->centre[1] == 4500.0 &&
              first->radius[1] == 1e4 && first->amplitude == 3.0 && !first->is_temperature,
          "the supercell's");
    REQUIRE(SET("ideal_case=6 bubble_x(2)=3000 bubble_amplitude=-5,-7,-9"));
    const case_bubble *third = &storm.bubbles[2];
    CHECK(storm.bubble_count == 3 && storm.bubbles[0].centre[0] == 9500.0 &&
              third->centre[0] == 3000.0 && third->centre[2] == 3000.0 && third->is_temperature &&
              third->radius[1] == 0.0 && third->amplitude == -9.0,
          "each takes from the last");
    REQUIRE(SET("bubble_amplitude=10000*1"));
    CHECK(storm.bubble_count == 10000 && storm.bubbles[9999].centre[0] == 1e4, "many");
    REQUIRE(SET(""));
    CHECK(storm.bubble_count == 0, "a bubble that nobody asked for");
    REFUSED(SET("bubble_radius_x=10 bubble_z=1.5"), "bubble 1, at (10000, 5000, 1.5) m");
    REFUSED(SET("bubble_x=5e3,5e5"), "bubble 2");
}

static void an_experiment_is_set_up(void) {
    REQUIRE(load_with("&pileus cold_pool_amplitude = -5, cold_pool_east = 8e3, noise_seed = 7\n"
                      "noise_amplitude = .1, tracer_top = 1e3, , tracer_west(2) = 4e3, conserve=f\n"
                      "surface_vapour_flux = 1e-4, frame_v = 2, coriolis = 1e-4, latitude = 40\n"
                      "history_fields = 'u, v w', 'T' /\n"
                      "&dynamics isfflx = 0, tke_heat_flux = .24, tke_drag_coefficient = .01 /"));
    const case_region *pool = &storm.cold_pool.region, *tracers = storm.tracers;
    const dynamics_settings *dynamics = &storm.dynamics;
    CHECK(pool->high[0] == 8e3 && pool->low[0] == -INFINITY && pool->high[2] == 2500.0, "pool");
    CHECK(storm.noise.seed == 7 && storm.noise.amplitude == 0.1 && storm.noise.top == 1e4, "noise");
    CHECK(storm.tracer_count == 2 && tracers[0].high[2] == 1e3 && tracers[1].low[0] == 4e3 &&
              tracers[1].high[2] == INFINITY,
          "tracers");
    CHECK(dynamics->surface.drag == 0.01f && dynamics->surface.heat_flux == 0.24f &&
              dynamics->surface.vapour_flux == 1e-4f && storm.first_velocity[1] == 2.0f &&
              dynamics->coriolis == 1e-4f && dynamics->mixing.prandtl == 1.0f / 3.0f,
          "dynamics");
    CHECK(storm.history_field_count == 4 && !storm.scheme_settings.conserve &&
              storm.latitude == 40.0,
          "the rest");
    REFUSED(SET("tracer_top=17*1000"), "the limit is 16");
    REFUSED(SET("tracer_top=1.5"), "tracer 1 starts in no cell");
    REFUSED(SET("cold_pool_east=5000"), "needs cold_pool_amplitude");
}

/* The wind is 9.5 m/s on the top level. */
static void an_unstable_step_is_refused(void) {
    LOADS(SET("time_step=150"));
    REFUSED(SET("time_step=151"), "the sounding's wind at 9500 m allows 151 s");
    CHECK_HAS(said, "try --set time_step=60");
    LOADS(SET("time_step=151 frame_u=5"));
    REFUSED(SET("km_opt=1 khdif=20000"), "khdif and kvdif");
    REFUSED(SET("damp_opt=2 dampcoef=0.5"), "dampcoef");
    REFUSED(load_folder(NULL, "time_step=120 dx=1e4 dy=1e4", -1.0), "buoyancy");
    LOADS(SET("symmetric_xs=t"));
    CHECK_HAS(said, "blows into a wall");
}

static void identity_tells_cases_apart(void) {
    REQUIRE(SET(""));
    char *plain = strdup(storm.identity);
    REQUIRE(load_texts(NULL, "1e3, 300., 0\r\n0 300 0 0 -0.0\r\n2e4 300 0 20 0 ! top",
                       "run_hours=5 restart=t restart_interval=3 c_s=0.25"));
    CHECK(strcmp(plain, storm.identity) == 0, "%s", storm.identity);
    REQUIRE(load_texts(NULL, "1000 300 0\n0 300 0 0 0\n20000 300 0 20.001 0\n", ""));
    CHECK(strcmp(plain, storm.identity) != 0, "another sounding");
    REQUIRE(SET("bubble_z(2)=900 c_s=0.18"));
    CHECK_HAS(storm.identity, "\nbubble_z = default, 900\n");
    CHECK_HAS(storm.identity, "\nc_s = 0.18\n");
    free(plain);
}

static void a_case_keeps_what_repeats_it(void) {
    static const char SOUNDING[] = "\xef\xbb\xbf"
                                   "1000 301 0\r\n20000 310 0 5 0\r\n";
    REQUIRE(load_texts(NULL, SOUNDING, ""));
    CHECK(storm.sounding.size == strlen(SOUNDING) && strcmp(storm.sounding.bytes, SOUNDING) == 0 &&
              strcmp(storm.namelist.bytes, PLAIN_NAMELIST) == 0,
          "the bytes have changed");
    CHECK_HAS(storm.sounding.path, "./input_sounding");

    REQUIRE(load_folder(NULL, "", -1.0));
    CHECK(!storm.namelist.path && !storm.sounding.path, "the built-in case has a path");
    write_text("namelist.input", storm.namelist.bytes);
    write_text("kept", storm.sounding.bytes);
    const case_request request = {".", (const char *[]){"sounding=gone"}, 1, -1.0};
    storm_case again;
    MUST(case_load_with_copies(&request, (case_copies){.sounding = "kept"}, &team, &again,
                               &test_error));
    CHECK(strcmp(again.identity, storm.identity) == 0, "%s", again.identity);
    case_free(&again);
}

static void our_own_cases_load_in_silence(void) {
    static const char *const FOLDERS[] = {
        "input/squall_line",    "input/density_current", "input/dry_bubble",
        "input/snow_cloud",     "input/hailstorm",       "input/supercell_large",
        "input/mountain_waves", "input/ridge_rain",      "input/supercell/"};
    for (int f = 0; f < COUNT_OF(FOLDERS); f++)
        CHECK(load_folder(path_under("SOURCE", FOLDERS[f]), "", -1.0) && !said[0], "%s", said);
    REQUIRE(storm.identity);
    CHECK(strcmp(storm.name, "supercell") == 0, "%s", storm.name);
    char *from_folder = strdup(storm.identity);
    REQUIRE(load_folder(NULL, "", -1.0));
    CHECK(strcmp(from_folder, storm.identity) == 0, "the built-in case differs");
    free(from_folder);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_clock_is_exact),
                               TEST(axes_stretch_as_asked),
                               TEST(the_base_state_is_hydrostatic),
                               TEST(bubbles_follow_wrf_or_the_user),
                               TEST(an_experiment_is_set_up),
                               TEST(an_unstable_step_is_refused),
                               TEST(identity_tells_cases_apart),
                               TEST(a_case_keeps_what_repeats_it),
                               TEST(our_own_cases_load_in_silence)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
