/* Settings that others cancel, and air that nothing disturbs. */
#include <string.h>

#include "tests/case/loading.h"

/* Each is idle under the first options, and has an effect under the second. */
static void a_setting_with_no_effect_is_named(void) {
    static const char *const KEYS[][3] = {
        {"khdif=5", "", "km_opt=1"},
        {"kvdif=5", "km_opt=3", "km_opt=1"},
        {"c_s=0.2", "", "km_opt=3"},
        {"c_k=0.1", "km_opt=3", ""},
        {"km_opt=3", "diff_opt=0", ""},
        {"mix_isotropic=1", "km_opt=1", ""},
        {"mix_upper_bound=0.2", "km_opt=1", "km_opt=3"},
        {"mix_full_fields=t", "km_opt=1 khdif=5 diff_opt=1", ""},
        {"prandtl=1", "mix_isotropic=1", ""},
        {"prandtl=1", "km_opt=1", "km_opt=1 khdif=5"},
        {"tke_heat_flux=0.1", "", "isfflx=2"},
        {"tke_heat_flux=0.1", "isfflx=0 diff_opt=0", "isfflx=0"},
        {"tke_heat_flux=0.1", "isfflx=0 surface_heat_flux=0", "isfflx=0"},
        {"tke_drag_coefficient=0.01", "isfflx=2", "isfflx=0"},
        {"tke_drag_coefficient=0.01", "isfflx=0 surface_drag=0.02", "isfflx=0"},
        {"dampcoef=0.003", "", "damp_opt=2"},
        {"damp_opt=2", "zdamp=4.000", "zdamp=4000"},
        {"pert_coriolis=t", "", "coriolis=1e-4"},
        {"conserve=f", "mp_physics=0", ""},
        {"hail_opt=1", "mp_physics=10", "mp_physics=6"},
        {"morr_rimed_ice=0", "mp_physics=6", "mp_physics=10"},
        {"rho_graupel=600", "", "mp_physics=6"},
        {"rain_intercept=1e6", "mp_physics=10", ""},
        {"droplet_number=1e8", "mp_physics=0", "mp_physics=10"},
        {"dx_greatest=2000", "", "stretch_x=1.1"},
        {"even_cells_y=4", "", "stretch_y=1.1"},
        {"stretch_x=1.1", "even_cells_x=19", "even_cells_x=18"},
        {"stretch_y=1.1", "e_sn=3", ""},
        {"bubble_radius_y=5000", "e_sn=3", ""},
        {"bubble_z=1000", "bubble_amplitude=0", ""},
        {"cold_pool_east=5000", "cold_pool_amplitude=0", "cold_pool_amplitude=-2"},
        {"noise_seed=4", "", "noise_amplitude=0.1"},
        {"end_hour=1", "", "run_minutes=0"},
        {"time_step_fract_den=2", "", "time_step_fract_num=1"},
        {"history_interval=5", "history_interval_m=2", ""},
        {"history_fields=W", "", "history_interval=5"}};
    for (int k = 0; k < COUNT_OF(KEYS); k++)
        for (int acts = 0; acts < 2; acts++) {
            char sets[128], name[32];
            snprintf(sets, sizeof sets, "%s %s", KEYS[k][0], KEYS[k][1 + acts]);
            snprintf(name, sizeof name, " %.*s", (int)strcspn(sets, "="), sets);
            REQUIRE(LOADS(SET(sets)));
            const char *notice = strstr(said, "have no effect:");
            CHECK(acts ? !notice : notice && strstr(notice, name), "%s: %s", sets, said);
        }
    LOADS(load_with("&dynamics khdif = 500, kvdif = 0, zdamp = 5000, tke_heat_flux = 0.24 /"));
    CHECK_HAS(said, "no effect: khdif (km_opt is not 1); tke_heat_flux (isfflx is not 0 or 2)\n");
    LOADS(load_folder(".", "run_hours=2", 5.0));
    CHECK_HAS(said, "run_hours, run_minutes (--minutes gives the length)");
}

static void undisturbed_air_gets_a_warning(void) {
    static const char *const STILL[] = {"",
                                        "surface_heat_flux=0.2 surface_drag=0.01 coriolis=1e-4",
                                        "ideal_case=2 bubble_amplitude=0",
                                        "bubble_radius_x=0 bubble_radius_y=0",
                                        "bubble_radius_x=0 e_sn=3",
                                        "cold_pool_amplitude=-5 cold_pool_east=1e5",
                                        "tracer_east=5000 symmetric_ys=t surface_drag=0.01"};
    static const char *const MOVING[] = {"ideal_case=4",
                                         "bubble_amplitude=0.,0.001",
                                         "bubble_radius_x=0",
                                         "noise_amplitude=0.01",
                                         "cold_pool_amplitude=-5 cold_pool_south=2000",
                                         "cold_pool_amplitude=-5 cold_pool_east=19000",
                                         "symmetric_xe=t",
                                         "symmetric_ys=t surface_drag=0.01 coriolis=1e-4"};
    for (int s = 0; s < COUNT_OF(STILL); s++)
        CHECK(SET(STILL[s]) && strstr(said, "warning: nothing disturbs the air") &&
                  strstr(said, "bubble_") && strstr(said, "noise_amplitude"),
              "%s: %s", STILL[s], said);
    for (int m = 0; m < COUNT_OF(MOVING); m++)
        CHECK(SET(MOVING[m]) && !strstr(said, "nothing disturbs"), "%s: %s", MOVING[m], said);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_setting_with_no_effect_is_named),
                               TEST(undisturbed_air_gets_a_warning)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
