/* Other models' namelists, WRF's other cases, and the names in WRF's Registry. */
#include <string.h>

#include "tests/case/loading.h"

static void check_one_message(bool loads, const char *saying) {
    CHECK(!loads && strstr(said, saying) && strstr(said, "docs/cases.md") && !strchr(said, '\n'),
          "not just '%s': %s", saying, said);
}

static void another_models_namelist_gets_one_message(void) {
    static const char *const MODELS[][2] = {
        {" &param0\n nx = 60,\n /\n &param1\n dx = 2000.0, dz = 500.0\n /\n", "namelist of CM1"},
        {"! not &domains\n&PARAM1 dx = 1 /\n&pileus frame_u = 1 /\n", "namelist of CM1"},
        {"&share\n max_dom = 2,\n/\n&geogrid\n e_we = 74, 112,\n/\n", "preprocessor, WPS"},
        {"&nhyd_model\n config_dt = 3.0\n/\n&physics\n config_x = 'off'\n/\n", "namelist of MPAS"},
        {"&parameters\n dx = 100.\n/\n", "is not a namelist of WRF's or Pileus's"},
        {"[grid]\nitot=32\n", "is not a namelist at all"}};
    for (int m = 0; m < COUNT_OF(MODELS); m++)
        check_one_message(load_texts(MODELS[m][0], NULL, ""), MODELS[m][1]);
    LOADS(load_texts("&physics mp_physics=0 / &dynamics diff_opt=0 periodic_x=t / &domains dx=100 "
                     "time_step=1 e_we=9 e_sn=3 e_vert=9 ztop=900 / &time_control run_hours=1 /",
                     NULL, ""));
}

static void wrfs_other_cases_get_one_message(void) {
    static const char *const CASES[][2] = {
        {"&ideal ideal_case = 3 / &physics ra_lw_physics = 4 /", "em_convrad"},
        {"&ideal ideal_case = 7 /", "em_b_wave"},
        {"&ideal ideal_case = 8 / &physics unheard_of = 1 /", "em_seabreeze2d_x"},
        {"&dynamics rad_nudge = 1 / &physics bl_pbl_physics = 1 /", "em_tropical_cyclone"},
        {"&physics ra_lw_physics = 31 /", "em_heldsuarez"},
        {"&fire ifire = 2 /", "em_fire"}};
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        check_one_message(load_with(CASES[c][0]), "Pileus cannot run this case");
        CHECK_HAS(said, CASES[c][1]);
    }
    check_one_message(SET("e_we=3 e_sn=3"), "em_scm_xy");
    REFUSED(SET("rad_nudge=1 ideal_case=2"), "use --set rad_nudge=0");

    check_success(shell("mkdir em_b_wave && cp namelist.input em_b_wave"));
    check_one_message(load_folder("em_b_wave", "", -1.0), "it starts from a jet");
    LOADS(load_folder("em_b_wave", "sounding=input_sounding noise_amplitude=0.1", -1.0));
}

static void wrfs_names_are_no_misspellings(void) {
    LOADS(
        load_with("&dynamics moist_mix6_off = f, tracer_mix6_off = f, tke_mix6_off = t, m_opt = 1/"
                  "&chem kfire = 1 / &stoch spdt = 0 / &pio_control pioprocs = 4 /"
                  "&namelist_adios2 adios2_numaggregators = 1 / &wrfvar7 cv_options = 5 /"
                  "&wrf_cmaq wrf_cmaq_freq = 1 / &perturbation jcdfi_io = f /"));
    CHECK(!strstr(said, "does not know"), "%s", said);
    LOADS(SET("moist_mix6_off=t"));
    REFUSED(load_with("&dynamics moist_mix2_of = f /"), "did you mean moist_mix2_off?");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(another_models_namelist_gets_one_message),
                               TEST(wrfs_other_cases_get_one_message),
                               TEST(wrfs_names_are_no_misspellings)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
