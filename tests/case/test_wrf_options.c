/* eta_levels, the options of advection and filtering, and WRF's ideal cases 5 and 9. */
#include <math.h>
#include <stdio.h>

#include "base/common.h"
#include "base/text.h"
#include "src/io/spans.h"
#include "src/output/output.h"
#include "tests/case/loading.h"

#define ETA "e_vert=6 eta_levels=1,0.99,0.9,0.5,0.2,0"

/* In dry air, eta follows from the pressure. */
static void eta_levels_become_heights(void) {
    REQUIRE(SET(ETA));
    const base_level *face = storm.interface;
    static const double WANTED[] = {1.0, 0.99, 0.9, 0.5, 0.2, 0.0};
    for (int k = 0; k < COUNT_OF(WANTED); k++) {
        const double eta =
            (face[k].pressure - face[5].pressure) / (face[0].pressure - face[5].pressure);
        CHECK(fabs(eta - WANTED[k]) < 1e-6, "eta %d is %g", k, eta);
    }
    const double dry = storm.z.face[3];
    CHECK(storm.z.step == storm.z.face[1], "the finest layer is %g m", storm.z.step);
    REQUIRE(load_texts(NULL, "1000 300 20\n0 300 20 0 0\n3000 300 0 0 0\n20000 300 0 0 0\n", ETA));
    CHECK(storm.z.face[3] > dry + 10.0, "vapour takes the place of dry air: %g m", storm.z.face[3]);
    LOADS(SET(ETA ",1,0.5,0"));
    LOADS(SET(ETA ",-1,-1"));
    CHECK(SET("eta_levels=-1 dz_lowest=500") && storm.z.face[1] == 500.0, "%s", said);
    LOADS(SET(ETA " ztop=25000 extend_sounding=t"));
}

static void wrong_eta_levels_are_refused(void) {
    REFUSED(SET(ETA " e_vert=7"), "eta_levels has 6 values, but e_vert = 7");
    REFUSED(SET(ETA " e_vert=5"), "eta_levels has 6 values, but e_vert = 5");
    REFUSED(SET(ETA ",-1 e_vert=7"), "eta_levels has 6 values, but e_vert = 7");
    REFUSED(SET("e_vert=5 eta_levels=0,0.2,0.5,0.9,1"), "eta_levels(1) is 0; the list goes from 1");
    REFUSED(SET(ETA " eta_levels(6)=0.1"), "eta_levels(6) is 0.1");
    REFUSED(SET(ETA " eta_levels(4)=0.9"), "eta_levels(4) = 0.9 follows 0.9");
    REFUSED(SET(ETA " eta_levels(2)=0.99999999"), "eta_levels(2) is not at least 0.1 m above");
    REFUSED(SET("e_vert=5 eta_levels=1,0.9,,0.2,0"), "eta_levels(3) is missing");
    REFUSED(SET(ETA " dz_lowest=50"), "give eta_levels or dz_lowest, not both");
    REFUSED(SET(ETA " z_faces=0,1e3,2e3,3e3,4e3,1e4"), "give eta_levels or z_faces, not both");
}

static void advection_that_pileus_lacks_is_named(void) {
    CHECK(SET("moist_adv_opt=0") && strstr(said, "moist_adv_opt = 0 is taken as 1"), "%s", said);
    REFUSED(SET("moist_adv_opt=3"), "no WENO advection; use --set moist_adv_opt=2");
    REFUSED(SET("mp_physics=10 scalar_adv_opt=4"), "use --set scalar_adv_opt=2");
    CHECK(SET("mp_physics=4 scalar_adv_opt=4") && strstr(said, "no effect: scalar_adv_opt"), "%s",
          said);
    CHECK(SET("tracer_top=1e3 tracer_adv_opt=1") && strstr(said, "may overshoot"), "%s", said);
    LOADS(SET("chem_adv_opt=2 diff_6th_opt=2 diff_6th_slopeopt=1 diff_6th_thresh=0.05"));
    LOADS(SET("diff_opt=0 km_opt=4 gwd_opt=1"));
    REFUSED(SET("diff_6th_opt=2 diff_6th_factor=1.5"), "is not within 0 to 1");
}

static void a_value_for_each_domain_gives_the_first(void) {
    REQUIRE(load_with("&dynamics w_damping = 1, 0, 0, w_crit_cfl = 1.5, 1.2 /\n"
                      "&domains use_adaptive_time_step = .true., .false.,\n"
                      " max_step_increase_pct = 10,51, max_time_step = -1,-1 /\n"));
    CHECK(storm.dynamics.critical_courant == 1.5f && storm.clock.adaptive.growth == 1.1, "%s",
          said);
}

/* Its namelist may hold these keys, of which its identity has no lines. */
static void an_older_run_resumes_whatever_it_gave_for_keys_that_were_not_recorded(void) {
    REQUIRE(SET("tracer_top=1e3 tracer_adv_opt=1 scalar_adv_opt=2 diff_6th_factor=0.2"));
    static char older[1 << 14], newer[sizeof older];
    REQUIRE(snprintf(newer, sizeof newer, "%s", storm.identity) < (int)sizeof newer);
    for (const char *line = newer, *end; (end = strchr(line, '\n')); line = end + 1) {
        const text_span text = {line, end};
        if (!span_find(text, "_adv_opt") && !span_find(text, "diff_6th"))
            strncat(older, line, (size_t)(end + 1 - line));
    }
    CHECK(identity_compare("run", older, storm.identity, &test_error) == PILEUS_OK, "%s",
          test_error.message);
    REQUIRE(SET("tracer_top=1e3"));
    CHECK(identity_compare("run", older, storm.identity, &test_error) == PILEUS_OK, "%s",
          test_error.message);
    CHECK(identity_compare("run", newer, storm.identity, &test_error) != PILEUS_OK, "no change");
}

static void a_line_may_lie_along_y(void) {
    REQUIRE(SET("e_we=3 ideal_case=5"));
    CHECK(storm.x.cells == 1 && storm.x.face[1] == 2000.0 && storm.x.low == SIDE_PERIODIC &&
              storm.y.low == SIDE_OPEN,
          "the grid");
    CHECK(storm.bubbles->radius[0] == 0.0 && storm.bubbles->radius[1] == 4000.0, "the bubble");
}

#define EDDIES "ideal_case=9 diff_opt=2 km_opt=2 sf_sfclay_physics=1 isfflx=2 tke_heat_flux=0.24 "

static void large_eddies_have_their_noise_rotation_and_ground(void) {
    REQUIRE(SET(EDDIES));
    CHECK(storm.noise.amplitude == 0.05 && storm.noise.top == storm.z.face[4] &&
              storm.dynamics.coriolis == 1e-4f && storm.roughness == 0.1,
          "the defaults");
    CHECK_HAS(said, "Monin-Obukhov");
    REQUIRE(SET(EDDIES "coriolis=0 noise_amplitude=0.3 surface_drag=0.01"));
    CHECK(storm.noise.amplitude == 0.3 && storm.dynamics.coriolis == 0.0f && storm.roughness == 0.0,
          "the user's own values");
    REFUSED(SET(EDDIES "isfflx=1"), "--set surface_heat_flux=");
    LOADS(SET(EDDIES "isfflx=1 surface_heat_flux=0.1"));
    REFUSED(SET(EDDIES "e_vert=99 dz_lowest=10 roughness_length=3"), "twice as high");
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(eta_levels_become_heights),
        TEST(wrong_eta_levels_are_refused),
        TEST(advection_that_pileus_lacks_is_named),
        TEST(an_older_run_resumes_whatever_it_gave_for_keys_that_were_not_recorded),

        TEST(a_value_for_each_domain_gives_the_first),
        TEST(a_line_may_lie_along_y),
        TEST(large_eddies_have_their_noise_rotation_and_ground)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
