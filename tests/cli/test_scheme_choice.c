/* How pileus microphysics, bench and plan choose a scheme, its hail and its parameters. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define STEP "microphysics --dt 30 --steps 1 --json out.json "
#define WSM6_FILE "\"$DATA/wsm6/sweep6_sharp.nc\" "
#define MORRISON_FILE "\"$DATA/morrison/sweep6_sharp.nc\" "

static bool are_identical(const char *a, const char *b) {
    return shell("cmp %s %s", a, b)->status == 0;
}

static bool graupel_differs(const char *a, const char *b) {
    const field in_a = field_read(a, "GRAUPELNC"), in_b = field_read(b, "GRAUPELNC");
    REQUIRE(in_a.values && in_b.values);
    const bool differs = memcmp(in_a.values, in_b.values, in_a.count * sizeof(double)) != 0;
    free(in_a.values);
    free(in_b.values);
    return differs;
}

static void the_file_chooses_the_hail_unless_an_option_does(void) {
    check_success(pileus(1, STEP WSM6_FILE "--hail on -o hail.nc"));
    CHECK(graupel_differs("usual.nc", "hail.nc") &&
              attribute_number("hail.nc", "HAIL_OPT") == 1.0 &&
              attribute_number("usual.nc", "HAIL_OPT") == 0.0,
          "the hail is not used or not recorded");
    check_success(pileus(1, STEP WSM6_FILE "--set Hail_Opt=1 -o out.nc"));
    CHECK(are_identical("hail.nc", "out.nc"), "the key and the option differ");
    CHECK_HAS(pileus(1, STEP "hail.nc -o out.nc")->out, "WSM6 with hail");
    shell("cp " MORRISON_FILE "in.nc");
    dataset_set_attribute("in.nc", NULL, "MORR_RIMED_ICE", 2.0f);
    CHECK_HAS(pileus(1, STEP "in.nc -o out.nc")->out, "Morrison with graupel");
    CHECK(json_number_at("out.json", "mp_physics") == 10.0, "the report lacks the scheme");
    dataset_set_text("in.nc", NULL, "MORR_RIMED_ICE", "1");
    check_failure(pileus(1, STEP "in.nc -o out.nc"), 2, "MORR_RIMED_ICE is not one number");
}

static void a_parameter_is_used_and_recorded_and_its_default_changes_no_bit(void) {
    check_success(pileus(1, STEP WSM6_FILE "--set RAIN_intercept=8d6 --set 'rain_speed_a = 841.9' "
                                           "--set rho_graupel=5.E2 -o out.nc"));
    CHECK(are_identical("usual.nc", "out.nc"), "defaults changed the file");
    check_success(pileus(1, STEP WSM6_FILE "--set rho_graupel=700 -o dense.nc"));
    CHECK(graupel_differs("usual.nc", "dense.nc") &&
              json_number_at("out.json", "parameters.rho_graupel") == 700.0,
          "the density is not used or not reported");
    CHECK_HAS(pileus(1, STEP "dense.nc -o out.nc")->err, "was made with rho_graupel=700;");
    CHECK(shell("grep -q rho_graupel out.nc")->status == 1, "the record outlived its run");
}

static void bad_choices_are_refused_with_what_is_allowed(void) {
    const char *const cases[][2] = {
        {"--scheme thompson", "one of wsm5|wsm6|morrison, not 'thompson'"},
        {"--scheme WSM5 --hail on", "WSM5 has none; choose the scheme wsm6 or morrison"},
        {"--hail off --set hail_opt=1", "contradict"},
        {"--set hail_opt=2", "1 for hail or 0 for graupel"},
        {"--set rho_snow=0", "from 10 to 800 (in kg m-3; the default is 100), not '0'"},
        {"--set rho_snow=nan", "not 'nan'"},
        {"--set rho_snow=1e60", "not '1e60'"},
        {"--set rho_snow=100,5", "with a point"},
        {"--set cp_dry=1004", "'cp_dry' is not a key of WSM6; WSM6 has hail_opt"},
        {"--set morr_rimed_ice=1", "not a key of WSM6 but of Morrison"}};
    for (int c = 0; c < COUNT_OF(cases); c++)
        check_failure(pileus(1, STEP WSM6_FILE "%s -o refused.nc", cases[c][0]), 2, cases[c][1]);
}

static void each_scheme_is_timed_on_the_host_against_the_gpu(void) {
    const char *const commands[] = {
        "bench wsm6 \"$DATA/sweep7.nc\" --steps 1 --hail on --set rho_snow=200 --json b.json",
        "bench morrison " WSM6_FILE "--steps 1 --conserve --set rho_snow=200 --json b.json"};
    for (int c = 0; c < COUNT_OF(commands); c++) {
        const outcome *result = pileus_with("PILEUS_CUDA_MODULE=\"$SIM\"", 1, commands[c]);
        CHECK(check_success(result) && count_of_text(result->out, " yes") == 4 &&
                  strstr(result->out, "with hail (rho_snow=200)"),
              "%s", result->out);
        CHECK_HAS(json_text_at("b.json", "results.1.kernel"), c ? "morrison" : "wsm6");
    }
}

/* WSM5 has 10 arrays and Morrison 15, each with an eighth to spare, and there are 3 buffers. */
static void a_plan_counts_the_schemes_arrays_and_rates(void) {
    const char *const options[] = {"--scheme wsm5", "", "--process-rates"};
    double arrays[COUNT_OF(options)];
    for (int o = 0; o < COUNT_OF(options); o++) {
        check_success(pileus(1, "plan " MORRISON_FILE "%s --json p.json", options[o]));
        arrays[o] = json_number_at("p.json", "devices.0.memory_bytes") / (4.0 * 33 * 23 * 6);
    }
    CHECK(fabs(arrays[1] - arrays[0] - 5 * 1.125) < 0.5 && arrays[2] > arrays[1] + 100.0,
          "%g, %g and %g arrays", arrays[0], arrays[1], arrays[2]);
    check_failure(pileus(1, "plan \"$SOURCE/input/supercell\" --hail on"), 2, "for a WRF file");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    MUST(pileus(1, STEP WSM6_FILE "-o usual.nc")->status);
    const test_case tests[] = {
        TEST(the_file_chooses_the_hail_unless_an_option_does),
        TEST(a_parameter_is_used_and_recorded_and_its_default_changes_no_bit),
        TEST(bad_choices_are_refused_with_what_is_allowed),
        TEST(each_scheme_is_timed_on_the_host_against_the_gpu),
        TEST(a_plan_counts_the_schemes_arrays_and_rates)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
