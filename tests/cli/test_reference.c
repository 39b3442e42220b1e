/* The program against WRF's own schemes. Each input's attributes choose the scheme and its hail. */
#include <stdlib.h>

#include "tests/support/agreement.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

static glob_t cases;

/* Writes out.nc, with the case's step made that many times longer. */
static void run_case(const char *expected, double stretch) {
    setenv("INPUT", case_input(expected), 1);
    REQUIRE(check_success(pileus(
        1, "microphysics \"$INPUT\" --dt %g --steps %g --diagnostics --no-conserve -o out.nc",
        stretch * attribute_number(expected, "dt"), attribute_number(expected, "steps"))));
}

static void every_case_agrees_with_wrf(void) {
    for (size_t c = 0; c < cases.gl_pathc; c++) {
        run_case(cases.gl_pathv[c], 1.0);
        check_agreement(cases.gl_pathv[c], "out.nc");
    }
}

static void a_step_half_a_percent_longer_would_not(void) {
    run_case(cases.gl_pathv[0], 1.005);
    const double share = agreeing_share(cases.gl_pathv[0], "out.nc");
    CHECK(share < attribute_number(cases.gl_pathv[0], "share_required"), "%.2f%% still agree",
          100.0 * share);
}

int main(int argc, char **argv) {
    if (!find_cases(&cases))
        return SKIPPED;
    enter_scratch_folder();
    const test_case tests[] = {TEST(every_case_agrees_with_wrf),
                               TEST(a_step_half_a_percent_longer_would_not)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
