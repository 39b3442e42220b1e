/* Namelists as people write them, --set, and the refusals. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "src/case/keys.h"
#include "src/case/settings.h"
#include "src/case/wrf_keys.h"
#include "tests/case/loading.h"

static void oddities_give_the_plain_result(void) {
    static const char ODD[] =
        "\xef\xbb\xbfNotes on Bob's R&D run, 1/2 done\r\n$Id: namelist 12 $\r\n"
        "&TIME_CONTROL\tRun_Minutes\t=\t10,,\r\n&END\r\n"
        " &fdda\r\n /\r\n&grib2/\r\n"
        "&domains ! dx = 5 / e_we = 3\r\n"
        " time_step = 0, time_step_fract_num = 18 time_step_fract_den=3\r\n"
        " e_we = 99, e_we = 21, 43,\r\n   43, 61\r\n"
        " e_sn(2) = 7, e_sn( 1 ) = 11, e_vert = 3*11 ! it's so\r\n"
        " dx\r\n =\xc2\xa0 1.d3, ztop(1:3:2) = 1E4, 5.,\r\n max_dom = 1, /  the end\r\n"
        "$physics mp_physics = +4, 8 ra_lw_physics = 0, 4, 4 physics_suite = \"None\" $end\r"
        "&dynamics km_opt = 2, damp_opt = 0, km_opt = , 4 khdif = 2*, 9 /\n"
        "&bdy_control open_xs = T open_xe = .t.,\n F open_ys = .TRUE. open_ye = 2*true/";
    REQUIRE(SET("ideal_case=2"));
    CHECK(said[0] == '\0', "%s", said);
    const double dx = storm.x.step;
    char *plain = strdup(strstr(storm.identity, "e_we"));
    if (LOADS(load_texts(ODD, NULL, "ideal_case=2"))) {
        CHECK(case_dt(&storm) == 6.0 && storm.clock.end == 600 && storm.x.step == dx, "the clock");
        CHECK(strcmp(strstr(storm.identity, "e_we"), plain) == 0, "%s", storm.identity);
        CHECK_HAS(said, "e_we on lines 10 and 10; the later holds");
    }
    free(plain);
}

static void all_errors_are_named_with_line_and_key(void) {
    REFUSED(load_with("&dynamics\n khdif = 5O0,\n history_outname = 'out, kvdif = 3\n c_s = 9\n/\n"
                      "&pileus\n buble_x = 3\n/\n"),
            "4 problems");
    CHECK_HAS(said, "line 14: khdif: \"5O0\" is not a number");
    CHECK_HAS(said, "line 15: history_outname: a quote is not closed");
    CHECK_HAS(said, "line 16: c_s = 9 is not within 0 to 2");
    CHECK_HAS(said, "line 19: buble_x is not a key; did you mean bubble_x?");
    REFUSED(load_texts("&domains dx = 1 /", NULL, ""), "e_vert is missing from &domains");
}

static void any_number_of_problems_is_shown(void) {
    for (int count = 2; count < 400; count += 1 + count / 16) {
        char keys[3600] = "&pileus";
        for (int k = 0; k < count; k++)
            snprintf(keys + strlen(keys), sizeof keys - strlen(keys), " zz%d=1%s", k,
                     k + 1 < count ? "" : "/");
        REFUSED(load_with(keys), " problems");
        CHECK(count_of_text(said, " is not a key; docs/cases.md lists them") == count, "%s", said);
    }
}

static void problems_of_every_step_come_at_once(void) {
    REFUSED(load_texts(NULL, NULL,
                       "c_s=0.2 mp_physics=8 km_opt=4 diff_opt=1 run_minutes=0 open_xs=f "
                       "bubble_z=1e6 ztop=30000 latitude=100"),
            "8 problems");
    REFUSED(SET("cu_physics=1 time_step=200"), "a time_step of 200 s is unstable");
    REFUSED(SET("cu_physics=1 sounding=absent"), "2 problems");
    CHECK_HAS(said, "cannot read absent");
    REFUSED(SET("damp_opt=1 time_step=20"), "--set damp_opt=3");
    CHECK(!strstr(said, "problems"), "%s", said);
}

static void a_group_needs_its_mark(void) {
    static const char *const GROUPS[] = {
        "pileus\n prandtl = 1\n/",           " PILEUS prandtl = 1 /",
        "%pileus ! mine\n\n prandtl = 1\n/", "\xef\xbc\x86pileus\n prandtl = 1\n/",
        "pilues\n prandtl = 1\n/",           "dynamics\n c_k = 0.1\n/"};
    for (int g = 0; g < COUNT_OF(GROUPS); g++)
        if (REFUSED(load_with(GROUPS[g]), "lacks the & that begins a group"))
            CHECK_HAS(said, "line 13");
    LOADS(load_with("Notes\ntry dx = 500 next\n!&pileus\n! prandtl = 1\n/\n"));
}

static void a_setting_outside_any_group_is_refused(void) {
    static const char *const STRAYS[][2] = {
        {" frame_u = 1, frame_v=3 bubble_x(2) = 4 ! or dx = 5\n/",
         "line 13: outside any group, frame_u, frame_v, bubble_x would have no effect"},
        {"!&pileus\n prandtl = 1\n/", "the line &pileus is missing"},
        {"&pileus /\n prandtl = 1\n/", "the / on line 13 comes too early"},
        {"&pileus frame_u = 1, / PRANDTL\n = 1\n/", "line 13: outside any group, PRANDTL would"},
        {"nproc_x = 2, history_outname = 'my own run! dx = 1', c_s = 0.2", " c_s would"},
        {"open_xs = T F true, cu_physics = 1", "open_xs, cu_physics would"}};
    for (int s = 0; s < COUNT_OF(STRAYS); s++)
        REFUSED(load_with(STRAYS[s][0]), STRAYS[s][1]);
    REFUSED(load_texts(" dx = 1\n/\n&time_control /", NULL, ""),
            "the line &domains is missing; mend");
    if (LOADS(load_with("nproc_x = 2, nproc_y = 2\ndx = 500 was too slow\nSo dx = 900.\n")))
        CHECK_HAS(said, "line 13: outside any group, nproc_x, nproc_y can have no effect");
}

static void slips_are_never_read_as_something_else(void) {
    static const char *const SLIPS[][2] = {
        {"&pileus prandtl = 1/3 /", "line 13: prandtl: a / ends the group"},
        {"&pileus sounding = data/oun.txt /", "put paths in quotes"},
        {"&pileus prandtl = 1,5 /", "prandtl takes one value; write decimals with a point"},
        {"&dynamics dampcoef = 0,003 /", "dampcoef: write decimals with a point"},
        {"&domains time_step = 1,5 /", "time_step takes one value"},
        {"&dynamics smdiv = 0.1\n khdif 500 /", "line 14: smdiv: the next key lacks its ="},
        {"&dynamics smdiv = 0.1', khdif = 5' /", "smdiv: a quote is astray"},
        {"&dynamics khdif = 5\n&pileus /", "line 13: &dynamics has no / to end it"},
        {"&pileus prandtl = 1", "&pileus has no / to end it"},
        {"&pilues prandtl = 1 /", "did you mean &pileus?"},
        {"& pileus prandtl = 1 /", "must follow its &"},
        {"&old dx = 5 /", "&old is not a group of WRF's"},
        {"&dynamics khdiff = 5 /", "did you mean khdif?"},
        {"&pileus drag = 0.01 /", "did you mean surface_drag?"},
        {"&pileus bubble_x(0) = 1 /", "a subscript is"},
        {"&pileus bubble_x(1:2) = 1, 2, 3 /", "more values than"},
        {"&pileus bubble_x = 99999999999999999999*1 /", "more values than"},
        {"&pileus conserve = 1 /", "is not .true. or .false."},
        {"&pileus coriolis = nan /", "is not a number"},
        {"&pileus frame_u = \xe2\x88\x92"
         "5 /",
         "not ASCII"},
        {"&domains e_we = 20.5 /", "is not a whole number"},
        {"&domains e_we = 16386 /", "is not within 2 to 16385"}};
    for (int s = 0; s < COUNT_OF(SLIPS); s++)
        REFUSED(load_with(SLIPS[s][0]), SLIPS[s][1]);
}

static void arguments_override_any_key(void) {
    REQUIRE(SET("DX=500 domains.e_we=31 bubble_x=1e3,2e3,3e3 pileus.bubble_x(2)=7e3 "
                "history_fields=w,qrain history_fields(3)='u' periodic_y=.true. khdif=5 khdif="));
    CHECK(storm.x.cells == 30 && storm.x.step == 500.0 && storm.y.step == 500.0, "the grid");
    CHECK(storm.bubble_count == 3 && storm.bubbles[1].centre[0] == 7e3 &&
              storm.bubbles[2].centre[0] == 3e3,
          "the bubbles");
    CHECK(storm.history_field_count == 3 && strcmp(storm.history_fields[1], "QRAIN") == 0, "names");
    CHECK(storm.y.low == SIDE_PERIODIC && storm.y.high == SIDE_PERIODIC, "the sides");
    CHECK(storm.dynamics.mixing.horizontal == 0.0f, "khdif is not its default again");
    REFUSED(SET("dx"), "--set: \"dx\" is not KEY=VALUE");
    REFUSED(SET("e_we=30,e_sn=30"), "give each key its own --set");
    REFUSED(SET("dx=500,5"), "dx takes one value");
    REFUSED(SET("physics.dx=500"), "dx is in &domains");
    REFUSED(SET("zzz=1"), "zzz is not a key");
    LOADS(SET("run_hours=1"));
    CHECK_HAS(said, "leaves the namelist's run_minutes = 10, and the two add up");
    LOADS(load_folder(path_under("SOURCE", "input/supercell"), "dx=500", -1.0));
    CHECK_HAS(said, "leaves the namelist's dy = 1000");
}

static void what_is_lacking_is_refused_with_its_remedy(void) {
    for (int k = 0; k < LIMITED_KEY_COUNT; k++) {
        char namelist[1024], remedy[128];
        snprintf(namelist, sizeof namelist, "%s&physics %s = 77 /", PLAIN_NAMELIST,
                 LIMITED_KEYS[k].name);
        if (REFUSED(load_texts(namelist, NULL, ""), LIMITED_KEYS[k].name) &&
            CHECK_HAS(said, "use --set ")) {
            snprintf(remedy, sizeof remedy, "%s", strstr(said, "use --set ") + 10);
            LOADS(load_texts(namelist, NULL, remedy));
        }
    }
    REFUSED(load_with("&physics ra_sw_physics = 4 /"), "line 13: ra_sw_physics = 4: Pileus has no");
    REFUSED(SET("h_sca_adv_order=6"), "order 3 or 5");
    REFUSED(SET("coriolis=1e-4 pert_coriolis=f"), "--set pert_coriolis=.true.");
}

static void idle_keys_are_listed_once(void) {
    LOADS(load_with("&dynamics epssm = .1, smdiv = .1, epssm = .2, use_input_w = t /"));
    CHECK_HAS(said, "no meaning in Pileus: epssm, smdiv\n");
    CHECK_HAS(said, "ignores them: use_input_w");
    CHECK(count_of_text(said, "notice") == 1, "%s", said);
}

static void files_that_are_no_namelist_are_named(void) {
    REFUSED(load_texts("", NULL, ""), "is not a namelist");
    REFUSED(load_texts(PLAIN_SOUNDING, NULL, ""), "is not a namelist");
    REFUSED(load_texts("\xff\xfe&", NULL, ""), "UTF-16");
    REFUSED(load_folder("namelist.input", "", -1.0), "is not a folder");
    REFUSED(SET("sounding=absent/file"), "cannot read absent/file");
    check_success(shell("mkdir big packed && gzip <input_sounding >packed/namelist.input && "
                        "truncate -s 5M big/namelist.input"));
    REFUSED(load_folder("packed", "", -1.0), "compressed");
    REFUSED(load_folder("big", "", -1.0), "larger than 4 MiB");
}

#define KEY_NAME(group, name, ...) #name,

static void the_manual_names_every_key(void) {
    static const char *const NAMES[] = {CASE_KEYS(KEY_NAME)};
    const char *manual = shell("cat \"$SOURCE/docs/cases.md\"")->out;
    for (int k = 0; k < COUNT_OF(NAMES) + LIMITED_KEY_COUNT; k++) {
        char quoted[64];
        snprintf(quoted, sizeof quoted, "`%s`",
                 k < COUNT_OF(NAMES) ? NAMES[k] : LIMITED_KEYS[k - COUNT_OF(NAMES)].name);
        CHECK(strstr(manual, quoted), "%s is not in docs/cases.md", quoted);
    }
}

static void the_manual_names_every_key_of_the_schemes(void) {
    const char *manual = shell("cd \"$SOURCE/docs\" && cat cases.md schemes.md")->out;
    key_list keys;
    list_keys(&keys);
    REQUIRE(keys.count > KEY_COUNT);
    for (int k = KEY_COUNT; k < keys.count; k++)
        CHECK(strstr(manual, formatted("`%s`", keys.rule[k].name).text),
              "%s is not in docs/schemes.md", keys.rule[k].name);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(oddities_give_the_plain_result),
                               TEST(all_errors_are_named_with_line_and_key),
                               TEST(any_number_of_problems_is_shown),
                               TEST(problems_of_every_step_come_at_once),
                               TEST(a_group_needs_its_mark),
                               TEST(a_setting_outside_any_group_is_refused),
                               TEST(slips_are_never_read_as_something_else),
                               TEST(arguments_override_any_key),
                               TEST(what_is_lacking_is_refused_with_its_remedy),
                               TEST(idle_keys_are_listed_once),
                               TEST(files_that_are_no_namelist_are_named),
                               TEST(the_manual_names_every_key),
                               TEST(the_manual_names_every_key_of_the_schemes)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
