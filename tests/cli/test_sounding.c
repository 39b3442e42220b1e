/* pileus sounding, and the banner of a run. */
#include <math.h>

#include "base/common.h"
#include "base/text.h"
#include "tests/support/program.h"

static void it_reports_in_words_and_as_json(void) {
    write_text("ascent",
               "1000 300 14\n0 300 14 0 0\n1000 302 13 4 0\n12000 340 0 48 0\n16000 400 0 48 0\n");
    const outcome *result = pileus(1, "sounding ascent --set shear_scale=0.5 --json out.json");
    REQUIRE(check_success(result));
    CHECK_HAS(result->out, "shear to 6 km          12.0 m/s");
    CHECK_NEAR(json_number_at("out.json", "shear_6km"), 12.0, 1e-12);
    CHECK_NEAR(json_number_at("out.json", "right_mover.1"), -7.5, 1e-12);
    CHECK_NEAR(json_number_at("out.json", "srh_3km"), 45.0, 1e-12);
    const text_value banner = formatted("mixed-layer CAPE %ld J/kg, CIN %ld J/kg; shear 12.0",
                                        lround(json_number_at("out.json", "mixed_layer.cape")),
                                        lround(json_number_at("out.json", "mixed_layer.cin")));
    result = pileus(
        1, "run --set sounding=ascent --set shear_scale=0.5 --set ztop=16000 --set e_we=9 "
           "--set e_sn=9 --set bubble_x=4000 --set bubble_y=4000 --minutes 0 --threads 1 -o storm");
    CHECK_HAS(result->err, banner.text);
    CHECK_HAS(pileus(1, "sounding storm")->out, "shear to 6 km          12.0 m/s");
    CHECK_HAS(pileus(2, "sounding storm --set shear_scale=2")->out, "48.0 m/s");
}

static void what_is_unknown_is_null(void) {
    write_text("short", "1000 300 12\n500 302 10 5 0\n");
    const outcome *result = pileus(1, "sounding short --json out.json");
    REQUIRE(check_success(result));
    CHECK_HAS(result->out, "unknown, as the winds end too low");
    result = shell("cat out.json");
    CHECK_HAS(result->out, "\"right_mover\": null");
    CHECK_HAS(result->out, "\"cape\": null");
}

static void bad_input_is_refused(void) {
    write_text("short", "1000 300 12\n500 302 10 5 0\n");
    check_failure(pileus(1, "sounding absent"), 2, "absent");
    check_failure(pileus(1, "sounding short --set dx=500"), 2, "not dx");
    check_failure(pileus(1, "sounding short --json short"), 2, "would replace");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(it_reports_in_words_and_as_json), TEST(what_is_unknown_is_null),
                               TEST(bad_input_is_refused)};
    enter_scratch_folder();
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
