/* Small versions of the cases in input/ do what their comments say. */
#include "tests/storm/rig.h"

#include <math.h>

static void the_snow_cloud_snows(void) {
    storm_rig rig;
    rig_load(&rig, &world, "snow_cloud", "e_we=17 e_sn=17 time_step=12");
    rig_start(&rig);
    rig_run_to(&rig, 2400.0);
    const storm_statistics end = rig_survey(&rig);
    CHECK(end.cloud_top > 1200.0 && end.cloud_top < 2200.0, "the top is at %g m", end.cloud_top);
    CHECK(end.most[rig_field(&rig, "qs")] > 1e-4 && end.most[rig_field(&rig, "qr")] < 1e-6,
          "%g of snow and %g of rain", end.most[rig_field(&rig, "qs")],
          end.most[rig_field(&rig, "qr")]);
    rig_fetch(&rig);
    const float snow = *rig_at(&rig, rig_field(&rig, "snow"), 8, 8, 0),
                all = *rig_at(&rig, rig_field(&rig, "rain"), 8, 8, 0);
    CHECK(snow > 0.01f && snow > 0.99f * all, "%g of %g mm is snow", snow, all);
    rig_close(&rig);
}

static void the_squall_line_rises_at_the_cold_pools_edge(void) {
    storm_rig rig;
    rig_load(&rig, &world, "squall_line", "e_we=201 dx=1000 e_vert=33 dz_lowest=300 time_step=10");
    rig_start(&rig);
    rig_run_to(&rig, 1800.0);
    const storm_statistics end = rig_survey(&rig);
    CHECK(end.w.greatest > 10.0 && end.updraft_at[0] > 90e3 && end.updraft_at[0] < 110e3,
          "w is %g m/s at %g m", end.w.greatest, end.updraft_at[0]);
    CHECK(end.most_rain > 1.0, "%g mm of rain", end.most_rain);
    rig_close(&rig);
}

static void the_hailstorm_brings_hail_to_the_ground(void) {
    storm_rig rig;
    rig_load(
        &rig, &world, "hailstorm",
        "e_we=21 e_sn=21 e_vert=21 dx=2000 dy=2000 bubble_x=20000 bubble_y=20000 time_step=12");
    rig_start(&rig);
    rig_run_to(&rig, 2700.0);
    rig_fetch(&rig);
    const int hail = rig_field(&rig, "graupel");
    float most = 0.0f;
    FOR_EACH_POINT (&rig, hail, x, y, z) {
        most = fmaxf(most, *rig_at(&rig, hail, x, y, z));
    }
    CHECK(most > 0.5f, "%g mm of hail", most);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_snow_cloud_snows),
                               TEST(the_hailstorm_brings_hail_to_the_ground),
                               TEST(the_squall_line_rises_at_the_cold_pools_edge)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
