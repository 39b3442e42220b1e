/* Maps and sections, by their pixels, and what is refused. */
#include <sys/stat.h>

#include "tests/plot/history.h"
#include "tests/plot/image.h"
#include "tests/support/dataset.h"

enum { RADAR_BANDS = 14, OF_22_DBZ = 3, OF_47_DBZ = 8 };

/* At x and y km in a map of the usual size, or x and z in a section. */
static colour on_map(const image *picture, double x, double y) {
    return colour_in(picture, picture->panel, x / 32.0, y / 20.0);
}

static colour on_section(const image *picture, double x, double z) {
    return colour_in(picture, picture->panel, x / 32.0, z / 5.0);
}

static colour echo(const image *picture, int band) {
    const colour shown = band_colour(picture, band, RADAR_BANDS);
    CHECK(shown != WHITE && shown != band_colour(picture, band + 1, RADAR_BANDS), "%06x", shown);
    return shown;
}

static void echoes_have_their_places_and_the_bars_colours(void) {
    const image *map = draw(REQUEST("storm.nc", .plain = true));
    CHECK(on_map(map, 12, 6) == echo(map, OF_47_DBZ) && on_map(map, 27, 15) == echo(map, OF_22_DBZ),
          "composite");
    CHECK(on_map(map, 12, 14) == WHITE && on_map(map, 9.7, 6) == WHITE, "clear air");
    CHECK_NEAR((double)(map->panel.right - map->panel.left) / (map->panel.bottom - map->panel.top),
               32.0 / 20.0, 0.01);
    map = draw(REQUEST("storm.nc", .plain = true, .height = "0.5"));
    CHECK(on_map(map, 12, 6) == WHITE && on_map(map, 27, 15) == echo(map, OF_22_DBZ), "low down");
    map = draw(REQUEST("storm.nc", .plain = true, .window = "16,32,0,20"));
    CHECK(colour_in(map, map->panel, 0.1, 0.3) == echo(map, OF_47_DBZ), "a window");
}

static void overlays_mark_the_updraft_and_the_cold_pool(void) {
    const image *map = draw(REQUEST("storm.nc", .kind = PLOT_RADAR));
    int dashes = 0;
    for (int y = 2; y < 18; y++) /* theta is -1 K at 4.5 / 5.5 of the way from 5.5 to 6.5 km */
        dashes += has_colour_near(map, 6.32 / 32.0, y / 20.0, 0x1f3fbf);
    CHECK(dashes >= 8, "%d", dashes);
    const uint64_t overlaid = image_hash(map);
    CHECK(image_hash(draw(REQUEST("storm.nc", .plain = true))) != overlaid, "--plain");
    map = draw(REQUEST("storm.nc", .window = "13.5,17.5,5.5,9.5"));
    CHECK(has_colour_near(map, 0.5 + (2.0 / 3.0) / 4.0, 0.5, BLACK), "10 m/s, a third of the peak");
}

static void a_section_goes_through_the_updraft(void) {
    const image *cut = draw(REQUEST("storm.nc", .kind = PLOT_SECTION, .plain = true));
    CHECK(on_section(cut, 12, 3) == echo(cut, OF_47_DBZ) && on_section(cut, 12, 1) == WHITE,
          "at y = 7.5");
    const uint64_t chosen = image_hash(cut);
    CHECK(image_hash(draw(REQUEST("storm.nc", .at = "7.9", .plain = true))) == chosen,
          "the same row");
    cut = draw(REQUEST("storm.nc", .along = "Y", .at = "27", .plain = true));
    CHECK(colour_in(cut, cut->panel, 15.0 / 20.0, 0.1) == echo(cut, OF_22_DBZ) &&
              colour_in(cut, cut->panel, 7.0 / 20.0, 0.6) == WHITE,
          "along y");
}

static void stretching_and_terrain_move_what_is_drawn(void) {
    history_write("odd.nc", (history_style){.stretched = true, .hilly = true});
    const image *map = draw(REQUEST("odd.nc", .field = "LINEAR", .range = "0,640", .height = "2",
                                    .window = "0,64,0,20"));
    /* Bands of 50: x + 10 y + 200 passes 300 at (50, 5). */
    CHECK(colour_in(map, map->panel, 48.0 / 64.0, 0.25) == band_colour(map, 5, 13) &&
              colour_in(map, map->panel, 52.0 / 64.0, 0.25) == band_colour(map, 6, 13),
          "stretched");
    map = draw(REQUEST("odd.nc", .field = "LINEAR", .height = "1"));
    CHECK(colour_in(map, map->panel, 0.5, 0.5) == NO_VALUE_COLOUR &&
              colour_in(map, map->panel, 0.1, 0.5) != NO_VALUE_COLOUR,
          "hill");
    const image *cut = draw(REQUEST("odd.nc", .at = "1", .plain = true));
    CHECK(colour_in(cut, cut->panel, 0.6, 0.28) != WHITE &&
              colour_in(cut, cut->panel, 0.6, 0.32) == WHITE &&
              colour_in(cut, cut->panel, 0.1, 0.1) == WHITE,
          "the ground");
}

static void a_dry_flat_case_gets_a_section_of_theta(void) {
    history_write("flat.nc", (history_style){.ny = 2, .dry = true, .minutes = 8});
    const image *cut = draw(REQUEST("flat.nc", .plain = true));
    const colour cold = on_section(cut, 3, 1);
    CHECK((cold & 0xff) > (cold >> 16) + 40 && on_section(cut, 3, 3) == WHITE &&
              on_section(cut, 20, 1) == WHITE,
          "%06x", cold);
    const image *rain = draw(REQUEST("flat.nc", .kind = PLOT_RAIN, .range = "-2,8"));
    CHECK(has_colour_near(rain, 0.25, 0.2, series_colour(0)) &&
              has_colour_near(rain, 0.75, 0.6, series_colour(0)),
          "rain is a curve");
}

static void a_folder_gives_its_last_frame_or_the_one_asked_for(void) {
    MUST(mkdir("run [1]", 0777));
    history_write("run [1]/wrfout_d01_2000-01-01_00:10:00", (history_style){.minutes = 10});
    history_write("run [1]/wrfout_d01_2000-01-01_01:10:00", (history_style){.minutes = 70});
    plot_request request = REQUEST("run [1]", .kind = PLOT_RAIN, .range = "2,30");
    const image *map = draw(request);
    const colour late = on_map(map, 25, 10);
    request.minutes = 10.0;
    map = draw(request);
    CHECK(on_map(map, 25, 10) == band_colour(map, 1, 14) && on_map(map, 25, 10) != late, "5 mm");
    const uint64_t early = image_hash(map);
    request.minutes = 30.0;
    check_refused(request,
                  "no frame at 30 minutes; they run from 10 to 70, and the nearest is at 10");
    request.minutes = -1.0;
    request.time = 0;
    CHECK(image_hash(draw(request)) == early, "--time 0");
    request.time = 2;
    check_refused(request, "numbered 0 to 1");
}

static void the_program_writes_png_and_svg_and_titles_stay_text(void) {
    check_success(pileus(2, "plot storm.nc --plain --dpi 100 -o two.PNG"));
    const uint64_t from_program = image_hash(image_read("two.PNG"));
    CHECK(from_program == image_hash(draw(REQUEST("storm.nc", .plain = true))), "on two ranks");
    const int untitled = image_read("two.PNG")->height;
    CHECK(draw(REQUEST("storm.nc", .plain = true, .title = "%n\n\xff"))->height > untitled + 10,
          "not UTF-8");
    plot_request request = REQUEST("storm.nc", .title = "</svg><script>&%s", .dpi = 50);
    request.output = "out.svg";
    MUST(plot_draw(&request, &test_error));
    check_success(shell("test $(grep -c '</svg>' out.svg) = 1 && ! grep '<script' out.svg && grep "
                        "-q image/png out.svg"));
    check_failure(pileus(1, "plot storm.nc -o storm.pdf"), 2, "must end in .png or .svg");
}

/* The grid is 47.6 km wide, and the bubble's lowest band reaches 7 km from its middle. */
static void a_stretched_run_of_our_own_is_drawn_to_scale(void) {
    check_success(pileus(1, "run --minutes 0 --set e_we=25 --set e_sn=13 --set e_vert=13 "
                            "--set even_cells_x=8 --set stretch_x=1.2 --device cpu -o own"));
    const image *cut = draw(REQUEST("own", .kind = PLOT_AUTO));
    CHECK(colour_in(cut, cut->panel, 0.39, 0.08) != WHITE &&
              colour_in(cut, cut->panel, 0.33, 0.08) == WHITE &&
              colour_in(cut, cut->panel, 0.5, 0.5) == WHITE,
          "the bubble");
    const image *chart = draw(REQUEST("own/stats.csv", .field = "thp_max_K", .range = "0,3"));
    CHECK(has_colour_near(chart, 0.0, 0.5, series_colour(0)), "half of 3 K, midway to its edge");
}

static void bad_options_are_named(void) {
    check_refused(REQUEST("storm.nc", .height = "1,5"), "--height must be a number of km");
    check_refused(REQUEST("storm.nc", .height = "1000"), "above the top of storm.nc, at 5 km");
    check_refused(REQUEST("storm.nc", .height = "-1"), "below all the ground");
    check_refused(REQUEST("storm.nc", .at = "21"), "y runs from 0 to 20 km");
    check_refused(REQUEST("storm.nc", .along = "z"), "--along must be x or y");
    check_refused(REQUEST("storm.nc", .range = "5,5"), "two rising numbers");
    check_refused(REQUEST("storm.nc", .window = "1,2,3"), "LEFT,RIGHT,BOTTOM,TOP");
    check_refused(REQUEST("storm.nc", .window = "40,50,0,5"), "x runs from 0 to 32 km");
    check_refused(REQUEST("storm.nc", .at = "1", .height = "1"),
                  "--height has no meaning for a section");
    check_refused(REQUEST("storm.nc", .field = "U,V"), "several names");
    check_refused(REQUEST("storm.nc", .field = "RAINNC", .at = "1"), "RAINNC has no levels");
    check_refused(REQUEST("storm.nc", .field = "QRAIN"),
                  "has no QRAIN; --field may name LINEAR, U,");
    check_refused(REQUEST("storm.nc", .field = "temperature"), "; or the derived RAIN, THETA,");
    check_refused(REQUEST("storm.nc", .field = "Times"), "not a field of numbers");
    check_refused(REQUEST("out.png", .kind = PLOT_AUTO), "would replace out.png");
}

static void a_cut_file_is_drawn_or_told_what_it_lacks(void) {
    history_write("cut.nc", (history_style){.ny = 10, .dry = true, .lacks_phb = true});
    check_refused(REQUEST("cut.nc", .field = "T", .at = "1"), "has no PHB, for the field HEIGHT");
    check_refused(REQUEST("cut.nc", .kind = PLOT_RADAR), "no REFL_10CM, nor QRAIN or QSNOW");
    const image *map = draw(REQUEST("cut.nc", .kind = PLOT_AUTO));
    CHECK(on_map(map, 3, 10) != WHITE && on_map(map, 20, 10) == WHITE, "theta, with no heights");
    dataset_add("cut.nc", "QRAIN", false, 1e-3f);
    check_refused(REQUEST("cut.nc", .kind = PLOT_RADAR), "has no P, PB, PHB, which");
    dataset_set_attribute("cut.nc", NULL, "DX", 0.0f);
    check_refused(REQUEST("cut.nc", .field = "T"), "no attribute DX");
    MUST(mkdir("empty", 0777));
    check_refused(REQUEST("empty", .kind = PLOT_AUTO), "holds no wrfout_d01_* files");
    check_refused(REQUEST("absent", .kind = PLOT_AUTO), "absent");
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {TEST(echoes_have_their_places_and_the_bars_colours),
                                      TEST(overlays_mark_the_updraft_and_the_cold_pool),
                                      TEST(a_section_goes_through_the_updraft),
                                      TEST(stretching_and_terrain_move_what_is_drawn),
                                      TEST(a_dry_flat_case_gets_a_section_of_theta),
                                      TEST(a_folder_gives_its_last_frame_or_the_one_asked_for),
                                      TEST(the_program_writes_png_and_svg_and_titles_stay_text),
                                      TEST(a_stretched_run_of_our_own_is_drawn_to_scale),
                                      TEST(bad_options_are_named),
                                      TEST(a_cut_file_is_drawn_or_told_what_it_lacks)};
    enter_scratch_folder();
    history_write("storm.nc", (history_style){.minutes = 60});
    return suite_run(TESTS, COUNT_OF(TESTS), argc, argv);
}
