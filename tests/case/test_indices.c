/* A sounding's indices, its scaling, and the warning of a cap. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/case/sounding.h"
#include "tests/case/loading.h"

/* A moist layer under a warm, dry one, as on the Great Plains. */
static const char CAPPED[] = "970 302 17\n800 302.5 15 0 10\n1100 310 5 5 12\n4000 313 2 15 12\n"
                             "8000 323 0.3 25 12\n12000 338 0.02 30 12\n20000 490 0 30 12\n";

static const char CAP_WARNING[] = "unlikely to break the cap";

static sounding_report report;

static bool survey_of(const char *folder, const char *path) {
    pileus_error error = {""};
    sounding_report_free(&report);
    return CHECK(case_survey_sounding(&(case_request){.folder = folder}, path, &team, &report,
                                      &error) == PILEUS_OK,
                 "%s", error.message);
}

static bool survey(const char *text) {
    write_text("ascent", text);
    return survey_of(NULL, "ascent");
}

static void check_parcel(const parcel_indices *parcel, double cape, double cin) {
    CHECK_NEAR(parcel->reported_cape, cape, 0.03);
    CHECK(fabs(parcel->cin - cin) < 5.0, "the CIN is %g, not %g", parcel->cin, cin);
}

/* MetPy 1.7.1 gave the figures. */
static void parcels_agree_with_metpy(void) {
    REQUIRE(survey(CAPPED));
    check_parcel(&report.indices.surface, 4512, -43);
    check_parcel(&report.indices.mixed_layer, 3677, -158);
    REQUIRE(survey("1000 285 6\n1000 302 13 0 0\n1300 303 12 0 0\n1600 304 11 0 0\n1900 305 10 0 "
                   "0\n4000 312 3 0 0\n12000 332 0 0 0\n16000 400 0 0 0\n"));
    check_parcel(&report.indices.most_unstable, 1839, -12);
    CHECK(report.indices.most_unstable.origin == 1000.0 && report.indices.surface.cape == 0.0,
          "it is not elevated");
    CHECK_NEAR(report.indices.precipitable_water, 39.6, 0.01);
}

/* At 300 K and 1000 hPa, 10 g/kg has a dew point 13.0 K lower, and the gap closes by 8 K a km. */
static void the_cloud_base_follows_espys_rule(void) {
    REQUIRE(survey("1000 300 10\n3000 300 10 0 0\n12000 340 0 0 0\n"));
    CHECK_NEAR(report.indices.surface.lcl, 125.0 * 13.0, 0.02);
    CHECK_NEAR(report.indices.mixed_layer.lcl, report.indices.surface.lcl, 1e-3);
    CHECK_NEAR(report.indices.surface.lfc, report.indices.surface.lcl, 1e-3);
}

/* The storm lies 7.5 m/s off the line, so the area swept out is a triangle of that height. */
static void a_straight_hodograph_has_a_known_helicity(void) {
    REQUIRE(survey("1000 300 0\n0 300 0 2 1\n2000 300 0 10 1\n4000 300 0 18 1\n8000 300 0 34 1\n"));
    const wind_indices *wind = &report.indices.wind;
    CHECK_NEAR(wind->shear_6km, 24.0, 1e-12);
    CHECK(wind->mean.u > 12.5 && wind->mean.u < 13.5, "by mass, the mean is %g", wind->mean.u);
    CHECK_NEAR(wind->right_mover.u, wind->mean.u, 1e-12);
    CHECK_NEAR(wind->right_mover.v, -6.5, 1e-12);
    CHECK_NEAR(wind->left_mover.v, 8.5, 1e-12);
    CHECK_NEAR(wind->srh_1km, 7.5 * 4.0, 1e-12);
    CHECK_NEAR(wind->srh_3km, 7.5 * 12.0, 1e-12);
}

#define SPC(rows) "%TITLE%\n XYZ\n%RAW%\n975, 300, 27, 20, " rows "%END%\n"

static void what_a_sounding_lacks_is_not_made_up(void) {
    const sounding_indices *found = &report.indices;
    REQUIRE(survey("1000 300 12\n500 302 10 5 0\n"));
    CHECK(isnan(found->surface.cape) && isnan(found->mixed_layer.cin) &&
              isnan(found->wind.shear_1km) && isnan(found->wind.right_mover.u) &&
              isnan(found->precipitable_water),
          "of 500 m");
    REQUIRE(survey("1000 300 16\n7000 315 0 5 5\n"));
    CHECK(found->surface.is_cut_short && isnan(found->surface.el) && found->surface.cape > 500.0,
          "of a buoyant top");
    CHECK(found->wind.shear_6km == 0.0 && found->wind.mean.u == 5.0 &&
              isnan(found->wind.right_mover.u) && isnan(found->wind.srh_3km),
          "of an even wind");
    REQUIRE(survey("1000 300 0\n9000 300 0 0 0\n"));
    CHECK(found->surface.cape == 0.0 && isnan(found->surface.lcl) && isnan(found->surface.lfc),
          "of dry air");
    REQUIRE(survey(SPC("180, 18\n773, 2300, 11, 5, 270, 36\n467.5, 6300, -14, -30, -9999, -9999\n"
                       "198, 12300, -55, -9999, -9999, -9999\n")));
    CHECK(found->wind.shear_1km > 0.0 && isnan(found->wind.shear_6km) && isnan(found->wind.mean.u),
          "of winds to 2 km");
    CHECK(found->surface.reported_cape > 0.0 &&
              found->surface.reported_cape < 0.6 * found->surface.cape,
          "of dew points to 6 km");
    static const char NO_WINDS[] = SPC("-9999, -9999\n467.5, 6300, -14, -30, -9999, -9999\n");
    REQUIRE(survey(NO_WINDS));
    CHECK(!report.has_wind && isnan(found->wind.shear_1km) && found->surface.cape > 0.0,
          "of no winds");
    REFUSED(load_texts(NULL, NO_WINDS, "ztop=5000"), "has no row with a wind");
}

static void scales_multiply_the_shear_and_the_vapour(void) {
    REQUIRE(load_texts(NULL, CAPPED, ""));
    base_level plain[10];
    memcpy(plain, storm.level, sizeof plain);
    const sounding_indices before = storm.indices;
    const text_value identity = formatted("%s", storm.identity);
    REQUIRE(load_texts(NULL, CAPPED, "shear_scale=1 vapour_scale=1.0"));
    CHECK(strcmp(identity.text, storm.identity) == 0, "a scale of 1 changes the case");
    REQUIRE(load_texts(NULL, CAPPED, "shear_scale=1.5 vapour_scale=0.8"));
    for (int k = 0; k < 10; k++) {
        CHECK_NEAR(storm.level[k].u, 1.5 * plain[k].u, 1e-12);
        CHECK_NEAR(storm.level[k].v - 10.0, 1.5 * (plain[k].v - 10.0), 1e-12);
        CHECK_NEAR(storm.level[k].qv, 0.8 * plain[k].qv, 1e-12);
        CHECK(storm.level[k].theta == plain[k].theta && storm.level[k].pressure < plain[k].pressure,
              "level %d", k);
    }
    CHECK_NEAR(storm.indices.wind.shear_6km, 1.5 * before.wind.shear_6km, 1e-12);
    CHECK(storm.indices.surface.cape < 0.7 * before.surface.cape && !strstr(said, "capped"), "%s",
          said);
    REFUSED(SET("vapour_scale=-1"), "vapour_scale = -1 is not within");
}

static void more_vapour_never_saturates_any_level(void) {
    REQUIRE(load_texts(NULL, CAPPED, "vapour_scale=3 e_vert=301"));
    CHECK_HAS(said, "capped at 99% of saturation");
    double most = 0.0;
    for (const base_level *air = storm.level; air < storm.level + storm.z.cells; air++)
        most = fmax(most, air->qv / saturation_qv(air->theta * air->exner, air->pressure));
    CHECK(most > 0.98 && most < 0.995, "the humidity reaches %g", most);
}

static void a_bubble_under_a_cap_is_warned_of(void) {
    static const struct {
        const char *sets;
        bool warns;
    } CASES[] = {{"", true},
                 {"bubble_amplitude=0", false},
                 {"bubble_amplitude=12 --set bubble_z=500", false},
                 {"updraft_nudging=T", false},
                 {"mp_physics=0", false},
                 {"cold_pool_amplitude=-5", false}};
    write_text("ascent", CAPPED);
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        REQUIRE(load_folder(NULL, formatted("sounding=ascent %s", CASES[c].sets).text, -1.0));
        CHECK((strstr(said, CAP_WARNING) && strstr(said, "updraft_nudging")) == CASES[c].warns,
              "%s: %s", CASES[c].sets, said);
    }
    REQUIRE(load_folder(NULL, "", -1.0));
    CHECK(!strstr(said, CAP_WARNING), "%s", said);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(parcels_agree_with_metpy),
                               TEST(the_cloud_base_follows_espys_rule),
                               TEST(a_straight_hodograph_has_a_known_helicity),
                               TEST(what_a_sounding_lacks_is_not_made_up),
                               TEST(scales_multiply_the_shear_and_the_vapour),
                               TEST(more_vapour_never_saturates_any_level),
                               TEST(a_bubble_under_a_cap_is_warned_of)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
