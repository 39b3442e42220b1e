/* Ticks, their labels, colour scales and contours. */
#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "src/plot/mesh.h"
#include "tests/support/suite.h"

static const interval FREE = {0.0, 0.0};

static void check_text(short_text actual, const char *expected) {
    CHECK(strcmp(actual.text, expected) == 0, "'%s' is not '%s'", actual.text, expected);
}

static void check_labels(tick_set ticks, const char *expected) {
    short_text all = {""};
    for (int t = 0; t < ticks.count; t++)
        all = text_of("%s%s%s", all.text, t ? " " : "", tick_label(&ticks, t).text);
    check_text(all, expected);
}

static void ticks_are_round_numbers(void) {
    check_labels(ticks_within((interval){0.0, 120.0}, 9), "0 20 40 60 80 100 120");
    check_labels(ticks_within((interval){0.1, 0.7}, 6), "0.1 0.2 0.3 0.4 0.5 0.6 0.7");
    check_labels(ticks_within((interval){-0.26, 0.12}, 4), "−0.2 −0.1 0.0 0.1");
    check_labels(ticks_covering((interval){-16.6, -0.0}, 4), "−20 −15 −10 −5 0");
    check_labels(ticks_covering((interval){100.0, 100.0}, 2), "95 100 105");
    check_labels(ticks_covering(interval_empty(), 2), "0.0 0.5 1.0");
    check_labels(ticks_logarithmic((interval){0.15, 30.0}), "0.2 0.5 1 2 5 10 20");
}

static void large_ticks_put_their_power_in_the_title(void) {
    const tick_set rain = ticks_covering((interval){0.0, 2.4e10}, 5),
                   ice = ticks_covering((interval){0.0, 3e-4}, 3);
    check_labels(rain, "0 5 10 15 20 25");
    check_text(tick_title(&rain, "Rain", "kg"), "Rain (10⁹ kg)");
    check_labels(ice, "0 100 200 300");
    check_text(tick_title(&ice, "Ice", ""), "Ice (10⁻⁶)");
    check_text(unit_text("m2 s-2"), "m² s⁻²");
    check_text(unit_text("10 W m-2"), "10 W m⁻²");
}

static void any_range_is_covered_by_distinct_labels(void) {
    uint64_t seed = 5;
    for (int trial = 0; trial < 2000; trial++) {
        const double size = pow(10.0, 60.0 * random_uniform(&seed) - 30.0),
                     low = size * (random_uniform(&seed) - 0.5);
        const interval range = {low, low + size * pow(10.0, -6.0 * random_uniform(&seed))};
        const tick_set ticks = ticks_covering(range, 6);
        const double slack = 1e-5 * ticks.step;
        CHECK(ticks.count >= 3 && ticks.count <= 9 && ticks.value[0] <= range.low + slack &&
                  ticks.value[ticks.count - 1] >= range.high - slack &&
                  strcmp(tick_label(&ticks, 0).text, tick_label(&ticks, 1).text) != 0,
              "%g to %g", range.low, range.high);
        const colour_scale scale =
            scale_choose((palette)(trial % 4), range, trial % 5 ? FREE : range);
        CHECK(scale.levels.count >= 2 && scale.levels.count < MOST_TICKS, "%g to %g", range.low,
              range.high);
    }
}

static void an_echo_has_one_colour_in_every_picture(void) {
    const colour_scale weak = scale_choose(PALETTE_RADAR, (interval){-35.0, 30.0}, FREE),
                       strong = scale_choose(PALETTE_RADAR, (interval){-35.0, 80.0}, FREE);
    check_labels(weak.levels, "5 10 15 20 25 30 35 40 45 50 55 60 65 70 75");
    CHECK(scale_colour(&weak, 4.9) == WHITE && scale_colour(&weak, NAN) == NO_VALUE_COLOUR, "ends");
    CHECK(strong.shows_above && !weak.shows_above, "pointed ends");
    for (int dbz = 5; dbz < 75; dbz += 5)
        CHECK(scale_colour(&weak, dbz) == scale_colour(&strong, dbz + 4.99) &&
                  scale_colour(&weak, dbz) != scale_colour(&weak, dbz - 0.01),
              "%d dBZ", dbz);
}

static int warmth(colour c) {
    return (int)(c >> 16) - (int)(c & 0xff);
}

static void signs_are_blue_and_red_about_white(void) {
    const colour_scale w = scale_choose(PALETTE_BY_VALUES, (interval){-18.0, 43.0}, FREE);
    check_labels(w.levels, "−20 −15 −10 −5 0 5 10 15 20 25 30 35 40 45");
    CHECK(scale_colour(&w, -4.9) == WHITE && scale_colour(&w, 4.9) == WHITE, "zero");
    CHECK(warmth(scale_colour(&w, -12.0)) < -30 && warmth(scale_colour(&w, 12.0)) > 30, "signs");
    const colour_scale cooling = scale_choose(PALETTE_BY_VALUES, (interval){-1e-3, 0.0}, FREE);
    CHECK(scale_colour(&cooling, 0.0) == WHITE && warmth(scale_colour(&cooling, -8e-4)) < -30,
          "a cooling");
    const colour_scale theta = scale_choose(PALETTE_WARMTH, (interval){-38.0, 6.0}, FREE);
    CHECK(theta.shows_below && warmth(scale_colour(&theta, -1.5)) < 0,
          "a cold pool under a cold top");
}

static void amounts_leave_nothing_white(void) {
    const colour_scale rain = scale_choose(PALETTE_RAIN, (interval){0.0, 53.0}, FREE),
                       water = scale_choose(PALETTE_BY_VALUES, (interval){-1e-9, 7.3}, FREE),
                       theta = scale_choose(PALETTE_BY_VALUES, (interval){290.0, 340.0}, FREE);
    check_labels(rain.levels, "0.1 0.2 0.5 1 2 5 10 15 20 30 40 50 75");
    CHECK(scale_colour(&rain, 0.0) == WHITE && scale_colour(&water, 0.0) == WHITE, "nothing");
    CHECK(scale_colour(&water, 0.1) != WHITE && scale_colour(&theta, 290.0) != WHITE, "a little");
}

/* Of a cone: a whole circle, and one that the mesh's edge cuts in two places. */
static void contours_are_unbroken_circles(void) {
    enum { N = 21 };
    double places[N];
    float values[N * N];
    for (int i = 0; i < N; i++)
        places[i] = i;
    for (int n = 0; n < N * N; n++)
        values[n] = (float)hypot(places[n % N] - 6.0, places[n / N] - 10.0);
    const plot_mesh mesh = {.nx = N, .ny = N, .x = places, .y = places};
    const plot_axes axes = {.size = {200.0, 200.0}, .x.range = {0.0, 20.0}, .y.range = {0.0, 20.0}};
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    for (int cut = 0; cut <= 1; cut++) {
        const double radius = cut ? 8.5 : 4.5;
        canvas page = {.cr = cairo_create(surface)};
        mesh_trace(&page, &axes, &mesh, values, radius);
        cairo_path_t *path = cairo_copy_path(page.cr);
        int counts[CAIRO_PATH_CLOSE_PATH + 1] = {0};
        for (const cairo_path_data_t *d = path->data; d < path->data + path->num_data;
             d += d->header.length) {
            counts[d->header.type]++;
            if (d->header.type == CAIRO_PATH_LINE_TO)
                CHECK_NEAR(hypot(d[1].point.x - 60.0, d[1].point.y - 100.0), 10.0 * radius, 0.01);
        }
        /* Cairo follows a closing with a move of its own. */
        CHECK(counts[CAIRO_PATH_CLOSE_PATH] == !cut && counts[CAIRO_PATH_MOVE_TO] == 1 + !cut &&
                  counts[CAIRO_PATH_LINE_TO] > 30,
              "radius %g", radius);
        cairo_path_destroy(path);
        cairo_destroy(page.cr);
    }
    cairo_surface_destroy(surface);
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {TEST(ticks_are_round_numbers),
                                      TEST(large_ticks_put_their_power_in_the_title),
                                      TEST(any_range_is_covered_by_distinct_labels),
                                      TEST(an_echo_has_one_colour_in_every_picture),
                                      TEST(signs_are_blue_and_red_about_white),
                                      TEST(amounts_leave_nothing_white),
                                      TEST(contours_are_unbroken_circles)};
    return suite_run(TESTS, COUNT_OF(TESTS), argc, argv);
}
