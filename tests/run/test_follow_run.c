/* follow_storm as a user meets it: the files, a resume, branches, and the notice without it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/text.h"
#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

/* 36 km wide, with rain after 12 minutes. */
#define COARSE                                                                                     \
    "run --set e_we=13 --set e_sn=13 --set dx=3000 --set dy=3000 --set e_vert=17 --set "           \
    "ztop=16000 --set time_step=20 --set bubble_amplitude=7 --set history_interval=10 --threads "  \
    "1 "

static double over_rows(const char *folder, const char *body) {
    return strtod(shell("awk -F, 'NR == 1 { for (c = 1; c <= NF; c++) at[$c] = c; next } "
                        "function v(name) { return $at[name] } %s END { printf \"%%.12g\", r }' "
                        "%s/stats.csv",
                        body, folder)
                      ->out,
                  NULL);
}

static double at_minute(const char *folder, int minute, const char *column) {
    return over_rows(folder, formatted("$1 == %d { r = v(\"%s\") }", minute, column).text);
}

static double rain_in_file(const char *path) {
    int nc = 0, id = 0;
    size_t ny = 0, nx = 0;
    float rain[4096];
    MUST(nc_open(path, NC_NOWRITE, &nc) || nc_inq_dimid(nc, "x", &id) ||
         nc_inq_dimlen(nc, id, &nx) || nc_inq_dimid(nc, "y", &id) || nc_inq_dimlen(nc, id, &ny));
    MUST(nx * ny > COUNT_OF(rain) || nc_inq_varid(nc, "RAINNC", &id) ||
         nc_get_var_float(nc, id, rain) || nc_close(nc));
    double sum = 0.0;
    for (size_t c = 0; c < nx * ny; c++)
        sum += rain[c] == NC_FILL_FLOAT ? 0.0 : (double)rain[c];
    return sum * 3000.0 * 3000.0;
}

static void check_ground(const char *folder, int minute) {
    const double total = at_minute(folder, minute, "rain_total_kg");
    CHECK(total > 1e7, "%s has %g kg of rain", folder, total);
    CHECK_NEAR(rain_in_file(formatted("%s/ground.nc", folder).text), total, 1e-6);
}

static void a_followed_storm_says_where_its_grid_is_and_resumes_with_the_same_bits(void) {
#define FOLLOWED COARSE "--set follow_storm=T --set frames_per_outfile=2 "
    MUST(pileus(1, "sounding $SOURCE/input/supercell/input_sounding --json s.json")->status);
    const outcome *whole = pileus(1, FOLLOWED "--minutes 30 -o whole");
    CHECK(check_success(whole) && !strstr(whole->err, "side"), "%s", whole->err);
    CHECK_NEAR(at_minute("whole", 0, "frame_u_ms"), json_number_at("s.json", "right_mover.0"),
               0.01);
    const double jump = over_rows("whole", "{ d = v(\"frame_v_ms\") - was; was += d; "
                                           "if (NR > 2 && d * d > r) r = d * d }");
    CHECK(jump > 0.01 && jump < 1.001, "the velocity jumps by %g", sqrt(jump));
    const double moved = over_rows("whole", "NR > 2 { r += 60 * v(\"frame_u_ms\") }");
    CHECK_NEAR(1e3 * at_minute("whole", 30, "frame_x_km"), moved, 1e-6);
    CHECK_NEAR(field_value("whole" FRAME_AT("20"), "FRAME_X", 0), moved, 1e-6);
    check_ground("whole", 30);
    check_success(pileus(2, FOLLOWED "--minutes 21 -o parts"));
    check_success(pileus(1, "run --resume --minutes 30 --threads 1 -o parts"));
    check_success(shell(SAME_RUNS "whole parts"));
}

static void a_branch_may_set_the_grid_moving_turn_it_or_stop_it(void) {
    static const char *const CHANGES[] = {"frame_u=-25", "follow_storm=T", "frame_v=0"};
    check_success(pileus(1, COARSE "--set frame_u=0 --set frame_v=12 --minutes 22 -o first"));
    for (int c = 0; c < COUNT_OF(CHANGES); c++) {
        check_success(pileus(1,
                             "run --from first --at 20 --minutes 22 --threads 1 --set %s "
                             "--overwrite -o branch",
                             CHANGES[c]));
        CHECK_NEAR(at_minute("branch", 20, "rain_total_kg"),
                   at_minute("first", 20, "rain_total_kg"), 1e-6);
        CHECK_NEAR(at_minute("branch", 21, "u_max_ms"), at_minute("first", 21, "u_max_ms"), 0.05);
        CHECK_NEAR(at_minute("branch", 21, "v_max_ms"), at_minute("first", 21, "v_max_ms"), 0.1);
        CHECK(at_minute("branch", 21, "frame_v_ms") != 12.0 ||
                  at_minute("branch", 21, "frame_u_ms") == -25.0,
              "%s changed nothing", CHANGES[c]);
        check_success(pileus(1, "run --resume --minutes 25 --threads 1 -o branch"));
        check_ground("branch", 25);
    }
}

static void a_notice_says_once_that_the_storm_nears_a_side(void) {
    const outcome *left = pileus(1, COARSE "--set frame_u=-5 --minutes 25 -o leaving");
    CHECK(count_of_text(left->err, "from the east side") == 1 && strstr(left->err, "follow_storm"),
          "%s", left->err);
    const outcome *line = pileus(1, COARSE "--set bubble_radius_y=0 --minutes 18 -o line");
    CHECK(at_minute("line", 18, "w_max_ms") > 10.0 && !strstr(line->err, " side"), "%s", line->err);
}

static void topekas_storm_lasts_and_stays_in_the_middle(void) {
    if (access(formatted("%s/soundings", getenv("SHARED")).text, R_OK) != 0)
        exit(SKIPPED);
    check_success(pileus(1,
                         "run $SOURCE/input/nudged_supercell --threads 1 --set history_interval=0 "
                         "--set sounding=$SHARED/soundings/spc_top_19930507.txt -o topeka"));
    CHECK_NEAR(over_rows("topeka",
                         "$1 >= 30 && v(\"w_max_ms\") > 25 && (v(\"w_max_x_km\") - 28)^2 + "
                         "(v(\"w_max_y_km\") - 28)^2 < 144 { r++ }"),
               61.0, 0.0);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(a_followed_storm_says_where_its_grid_is_and_resumes_with_the_same_bits),
        TEST(a_branch_may_set_the_grid_moving_turn_it_or_stop_it),
        TEST(a_notice_says_once_that_the_storm_nears_a_side),
        TEST(topekas_storm_lasts_and_stays_in_the_middle)};
    enter_scratch_folder();
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
