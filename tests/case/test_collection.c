/* WRF's own cases and real soundings, which belong to others. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tests/case/loading.h"

static bool load_sounding(const char *name, const char *sets) {
    char arguments[256];
    snprintf(arguments, sizeof arguments, "sounding=soundings/%s %s", name, sets);
    if (access("soundings", F_OK) != 0)
        MUST(symlink(path_under("SHARED", "soundings"), "soundings"));
    return load_folder(NULL, arguments, -1.0);
}

static void wrfs_cases_load_unchanged(void) {
    static const struct {
        const char *folder;
        int nx, ny, nz, seconds;
        double bubble_x;
    } CASES[] = {{"storm/supercell_2km", 41, 41, 40, 7200, 39000},
                 {"storm/supercell_1km", 120, 120, 40, 7200, 59500},
                 {"storm/squall_line", 201, 1, 80, 3600, 24875},
                 {"storm/density_current", 512, 1, 64, 900, 25550}};
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        REQUIRE(load_folder(path_under("SHARED", CASES[c].folder), "", -1.0));
        CHECK(storm.x.cells == CASES[c].nx && storm.y.cells == CASES[c].ny &&
                  storm.z.cells == CASES[c].nz && storm.clock.end == CASES[c].seconds &&
                  storm.bubbles[0].centre[0] == CASES[c].bubble_x,
              "%s", CASES[c].folder);
        CHECK(count_of_text(said, "pileus:") == 2 && !strstr(said, "warning"),
              "more than the notices of idle keys:\n%s", said);
    }
}

/* MetPy's CAPE, by the method in docs/soundings.md. */
static void real_soundings_are_read(void) {
    static const struct {
        const char *name;
        double pressure, cape;
    } FILES[] = {{"cm1_hurricane.input_sounding", 1014.8, 2302},
                 {"wrf_quarter_ss.input_sounding", 1000, 1883},
                 {"wrf_squall2d.input_sounding", 1000, 1988},
                 {"wyoming_dtx_winter.txt", 978, 3},
                 {"wyoming_oun_19990504_old_knots.html", 959, 2644},
                 {"wyoming_oun_19990504_new_ms.csv", 959, 2644},
                 {"spc_oax_20140616.txt", 965, 5682}};
    for (int f = 0; f < COUNT_OF(FILES); f++)
        if (LOADS(load_sounding(FILES[f].name, "ztop=10000"))) {
            CHECK_NEAR(storm.interface[0].pressure, 100.0 * FILES[f].pressure, 1e-12);
            CHECK(fabs(storm.indices.surface.cape - FILES[f].cape) < 0.02 * FILES[f].cape + 10.0,
                  "%s: CAPE is %g", FILES[f].name, storm.indices.surface.cape);
        }
    REFUSED(load_sounding("wrf_scm_other_layout.input_sounding", ""), "single-column model");
    REFUSED(load_sounding("wyoming_oun_19990504_new_ms.csv", ""), "which ends 10160 m");
}

static void observed_soundings_agree_with_metpy(void) {
    static const struct {
        const char *name;
        double parcel[3][2], u, v, helicity[2];
        bool is_capped;
    } FILES[] = {
        {"spc_oax_20140616.txt", {{5682, 0}, {4083, -69}, {5682, 0}}, 9.7, 10.8, {345, 560}, true},
        {"wyoming_oun_19990504_new_ms.csv",
         {{2644, -42}, {2348, -86}, {2644, -42}},
         8.0,
         8.5,
         {228, 312},
         true},
        {"spc_top_19930507.txt",
         {{1102, -41}, {1341, -12}, {1508, -1}},
         10.2,
         18.9,
         {417, 582},
         false}};
    const sounding_indices *found = &storm.indices;
    for (int f = 0; f < COUNT_OF(FILES); f++) {
        REQUIRE(load_sounding(FILES[f].name, "ztop=10000 mp_physics=4 bubble_amplitude=3"));
        const parcel_indices parcels[] = {found->surface, found->mixed_layer, found->most_unstable};
        for (int p = 0; p < COUNT_OF(parcels); p++) {
            CHECK_NEAR(parcels[p].reported_cape, FILES[f].parcel[p][0], 0.03);
            CHECK(fabs(parcels[p].cin - FILES[f].parcel[p][1]) < 5.0, "%s: CIN is %g",
                  FILES[f].name, parcels[p].cin);
        }
        CHECK((strstr(said, "unlikely to break the cap") != NULL) == FILES[f].is_capped, "%s",
              said);
        CHECK(hypot(found->wind.right_mover.u - FILES[f].u,
                    found->wind.right_mover.v - FILES[f].v) < 0.2,
              "%s", FILES[f].name);
        CHECK_NEAR(found->wind.srh_1km, FILES[f].helicity[0], 0.02);
        CHECK_NEAR(found->wind.srh_3km, FILES[f].helicity[1], 0.02);
    }
}

static void knots_and_metres_a_second_agree(void) {
    base_level page[100];
    REQUIRE(load_sounding("wyoming_oun_19990504_old_knots.html", "ztop=10000 e_vert=101"));
    memcpy(page, storm.level, sizeof page);
    REQUIRE(load_sounding("wyoming_oun_19990504_new_ms.csv", "ztop=10000 e_vert=101"));
    for (int k = 0; k < COUNT_OF(page); k++) {
        const double gap = hypot(page[k].u - storm.level[k].u, page[k].v - storm.level[k].v);
        CHECK(gap < 0.3, "the winds of level %d differ by %g m/s", k, gap);
    }
}

int main(int argc, char **argv) {
    if (access(path_under("SHARED", "soundings"), R_OK) != 0) {
        puts("skipped: there is no ../shared/soundings");
        return SKIPPED;
    }
    const test_case tests[] = {TEST(wrfs_cases_load_unchanged), TEST(real_soundings_are_read),
                               TEST(observed_soundings_agree_with_metpy),
                               TEST(knots_and_metres_a_second_agree)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
