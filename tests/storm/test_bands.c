/* Published benchmarks, and WRF's idealised cases in the folder $STORMS. Each figure is printed
 * beside its band, as docs/validation.md has them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "src/cli/process/session.h"
#include "tests/storm/rig.h"

static void check_band(const char *name, double figure, double low, double high) {
    printf("\n    %-44s %10.4g   (%.4g to %.4g)", name, figure, low, high);
    CHECK(figure >= low && figure <= high, "%s is out of its band", name);
}

static char wrf_folder[4096];

static void start_wrf_case(storm_rig *rig, const char *name, const char *sets) {
    snprintf(wrf_folder, sizeof wrf_folder, "%s/%s", getenv("STORMS"), name);
    if (access(wrf_folder, R_OK) != 0) {
        printf("skipped: there is no case at %s\n", wrf_folder);
        team_finish(&world);
        exit(SKIPPED);
    }
    rig_load(rig, &world, wrf_folder, sets);
    rig_start(rig);
}

/* A figure of WRF's own run of the case. `time` is in the unit of the file's first column. */
static double from_wrf(const char *column, int time) {
    char path[4200], header[1024], row[1024], *names = header, *values = row;
    snprintf(path, sizeof path, "%s/wrf_stats.csv", wrf_folder);
    FILE *file = fopen(path, "r");
    REQUIRE(file && fgets(header, sizeof header, file));
    do
        REQUIRE(fgets(row, sizeof row, file));
    while (strtod(row, NULL) != time);
    fclose(file);
    for (;;) {
        const char *name = strsep(&names, ",\r\n"), *value = strsep(&values, ",");
        REQUIRE(name && value);
        if (strcmp(name, column) == 0)
            return strtod(value, NULL);
    }
}

static void check_beside_wrf(const char *name, double figure, double wrfs, double low,
                             double high) {
    check_band(name, figure, low, high);
    printf("; WRF has %.4g", wrfs);
}

static void check_within_5_percent(const char *name, double figure, double wrfs) {
    check_beside_wrf(name, figure, wrfs, 0.95 * wrfs, 1.05 * wrfs);
}

/* Where theta on the lowest level last rises through 1 K below the surroundings. */
static double front_of(const storm_rig *rig) {
    int x = rig->storm.x.cells - 2;
    while (x > 0 && *rig_at(rig, FIELD_THETA, x, 0, 0) > 299.0f)
        x--;
    const double cold = *rig_at(rig, FIELD_THETA, x, 0, 0),
                 warm = *rig_at(rig, FIELD_THETA, x + 1, 0, 0);
    return cell_middle(&rig->storm.x, x) + rig->storm.x.step * (299.0 - cold) / (warm - cold);
}

static void check_density_current(storm_rig *rig) {
    rig_run_to(rig, 900.0);
    const storm_statistics s = rig_survey(rig);
    rig_fetch(rig);
    check_band("front, m", front_of(rig) - rig->storm.bubbles[0].centre[0], 0.97 * 15537,
               1.03 * 15537);
    check_band("coldest theta, K", s.theta.least, -10.27, -9.27);
    check_band("greatest w, m/s", s.w.greatest, 0.9 * 12.9, 1.1 * 12.9);
    check_band("least w, m/s", s.w.least, 1.1 * -16.0, 0.9 * -16.0);
    rig_close(rig);
}

static void density_current(void) {
    storm_rig rig;
    rig_load(&rig, &world, "density_current", "");
    rig_start(&rig);
    check_density_current(&rig);
}

static double asymmetry_of_w(storm_rig *rig) {
    rig_fetch(rig);
    double most = 0.0;
    FOR_EACH_POINT (rig, FIELD_W, x, y, z) {
        most = fmax(most, fabsf(*rig_at(rig, FIELD_W, x, y, z) -
                                *rig_at(rig, FIELD_W, rig->storm.x.cells - 1 - x, y, z)));
    }
    return most;
}

/* Only the sparse solves round differently on the two sides. The arch's shear amplifies that. */
static void dry_bubble(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", "");
    rig_start(&rig);
    rig_run_to(&rig, 50.0);
    check_band("w less its mirror image at 50 s, m/s", asymmetry_of_w(&rig), 0.0, 2e-5);
    rig_run_to(&rig, 1000.0);
    const storm_statistics s = rig_survey(&rig);
    check_band("greatest w, m/s", s.w.greatest, 0.9 * 14.54, 1.1 * 14.54);
    check_band("least w, m/s", s.w.least, 1.1 * -8.58, 0.9 * -8.58);
    check_band("w less its mirror image, m/s", asymmetry_of_w(&rig), 0.0, 0.01 * 14.54);
    rig_close(&rig);
}

static void wrf_density_current(void) {
    storm_rig rig;
    start_wrf_case(&rig, "density_current", "");
    check_density_current(&rig);
    printf("\n    WRF has %.5g, %.3g, %.3g and %.3g", from_wrf("front_right_m", 900),
           from_wrf("thp_min_K", 900), from_wrf("w_max_ms", 900), from_wrf("w_min_ms", 900));
}

static void wrf_squall_line(void) {
    storm_rig rig;
    start_wrf_case(&rig, "squall_line", "");
    rig_run_to(&rig, 3600.0);
    const double area = rig.storm.x.face[rig.storm.x.cells] * rig.storm.y.face[1];
    check_beside_wrf("mean rain at 60 min, mm", rig_survey(&rig).rain_mass / area,
                     from_wrf("rain_mean_mm", 60), 1.1, 2.7);
    rig_close(&rig);
}

/* Open sides must not drive the whole domain's wind. WRF's goes from -7.9 to -5.9 m/s. */
static double lowest_mean_u(storm_rig *rig) {
    rig_fetch(rig);
    double sum = 0.0;
    FOR_EACH_POINT (rig, FIELD_U, x, y, z) {
        sum += z == 0 ? *rig_at(rig, FIELD_U, x, y, z) : 0.0f;
    }
    return sum / (rig->storm.x.cells + 1) / rig->storm.y.cells;
}

static void wrf_supercell_2km(void) {
    storm_rig rig;
    start_wrf_case(&rig, "supercell_2km", "");
    rig_run_to(&rig, 1800.0);
    check_beside_wrf("greatest w at 30 min, m/s", rig_survey(&rig).w.greatest,
                     from_wrf("w_max_ms", 30), 26.0, 43.0);
    rig_run_to(&rig, 3600.0);
    const storm_statistics s = rig_survey(&rig);
    check_beside_wrf("rain at 60 min, kg", s.rain_mass, from_wrf("rain_total_kg", 60), 2.5e9,
                     5.3e9);
    check_beside_wrf("coldest theta on the lowest level, K", s.lowest_theta,
                     from_wrf("thp_min_lowest_K", 60), -5.0, -2.3);
    rig_run_to(&rig, 7200.0);
    check_band("mean u on the lowest level at 120 min, m/s", lowest_mean_u(&rig), -7.9, -3.9);
    rig_close(&rig);
}

typedef struct wrf_band {
    double wrfs, low, high;
} wrf_band;

/* With periodic sides no water leaves, so the budget must close. */
static void check_budget(const char *scheme) {
    storm_rig rig;
    rig_load(&rig, &world, wrf_folder,
             formatted("%s e_we=17 e_sn=17 periodic_x=T periodic_y=T", scheme).text);
    rig_start(&rig);
    const storm_statistics first = rig_survey(&rig);
    rig_run_to(&rig, 3600.0);
    const storm_statistics last = rig_survey(&rig);
    check_band("rain with periodic sides, kg", last.rain_mass, 1e8, 1e10);
    check_band("change of all water", statistics_water(&last) / statistics_water(&first) - 1.0,
               -1e-6, 1e-6);
    rig_close(&rig);
}

static void check_supercell_with(const char *scheme, wrf_band w, wrf_band rain, wrf_band cold) {
    storm_rig rig;
    start_wrf_case(&rig, "supercell_2km", scheme);
    rig_run_to(&rig, 1800.0);
    check_beside_wrf("greatest w at 30 min, m/s", rig_survey(&rig).w.greatest, w.wrfs, w.low,
                     w.high);
    rig_run_to(&rig, 3600.0);
    const storm_statistics s = rig_survey(&rig);
    check_beside_wrf("rain at 60 min, kg", s.rain_mass, rain.wrfs, rain.low, rain.high);
    check_beside_wrf("coldest theta on the lowest level, K", s.lowest_theta, cold.wrfs, cold.low,
                     cold.high);
    rig_close(&rig);
    check_budget(scheme);
}

static void wrf_supercell_with_wsm6(void) {
    check_supercell_with("mp_physics=6", (wrf_band){36.0, 27.0, 45.0},
                         (wrf_band){4.23e9, 2.8e9, 5.9e9}, (wrf_band){-3.4, -5.0, -2.2});
}

static void wrf_supercell_with_morrison(void) {
    check_supercell_with("mp_physics=10", (wrf_band){39.6, 30.0, 50.0},
                         (wrf_band){6.15e9, 4.0e9, 8.6e9}, (wrf_band){-6.1, -8.6, -4.0});
}

/* The strongest updraft that lies over 20 km north of the right mover's. */
static double left_mover(storm_rig *rig, double right_y) {
    rig_fetch(rig);
    double strongest = 0.0;
    FOR_EACH_POINT (rig, FIELD_W, x, y, z) {
        if (cell_middle(&rig->storm.y, y) > right_y + 20e3)
            strongest = fmax(strongest, *rig_at(rig, FIELD_W, x, y, z));
    }
    return strongest;
}

/* The README promises the two figures that are within 5%. */
static void wrf_supercell_1km(void) {
    storm_rig rig;
    start_wrf_case(&rig, "supercell_1km", "");
    double updrafts = 0.0, wrfs_updrafts = 0.0;
    for (int minute = 40; minute <= 120; minute += 10) {
        rig_run_to(&rig, 60.0 * minute);
        const storm_statistics s = rig_survey(&rig);
        updrafts += s.w.greatest;
        wrfs_updrafts += from_wrf("w_max_ms", minute);
        if (minute == 60)
            check_within_5_percent("rain at 60 min, kg", s.rain_mass,
                                   from_wrf("rain_total_kg", 60));
        if (minute != 90)
            continue;
        printf("\n    the updraft at 90 min is at x %g, y %g m", s.updraft_at[0], s.updraft_at[1]);
        check_band("its distance from WRF's, m",
                   hypot(s.updraft_at[0] - 1e3 * from_wrf("w_max_x_km", 90),
                         s.updraft_at[1] - 1e3 * from_wrf("w_max_y_km", 90)),
                   0.0, 8e3);
        check_band("the left mover's updraft, m/s", left_mover(&rig, s.updraft_at[1]), 15.0, 61.0);
    }
    check_within_5_percent("greatest w, mean of 40 to 120 min, m/s", updrafts / 9,
                           wrfs_updrafts / 9);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(density_current),         TEST(dry_bubble),
                               TEST(wrf_density_current),     TEST(wrf_squall_line),
                               TEST(wrf_supercell_2km),       TEST(wrf_supercell_1km),
                               TEST(wrf_supercell_with_wsm6), TEST(wrf_supercell_with_morrison)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
