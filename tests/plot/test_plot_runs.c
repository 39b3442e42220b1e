/* Pictures of Pileus's own runs: the whole track, several runs, and damaged files. */
#include <math.h>
#include <stdlib.h>

#include "src/plot/echo.h"
#include "tests/plot/history.h"
#include "tests/plot/image.h"
#include "tests/support/dataset.h"
#include "tests/support/hdf5_heap.h"
#include "tests/support/mutate.h"

#define RUN                                                                                        \
    "run --minutes 30 --device cpu --threads 1 --set e_we=13 --set e_sn=11 --set e_vert=13 "       \
    "--set dx=2000 --set dy=2000 --set time_step=15 --set bubble_amplitude=6 "
#define LAST "/wrfout_d01_2000-01-01_00:30:00"
#define FIRST "/wrfout_d01_2000-01-01_00:00:00"

static double aspect(const image *map) {
    return (double)(map->panel.right - map->panel.left) / (map->panel.bottom - map->panel.top);
}

/* The grid of 24 x 20 km moves 22.5 km east and 5.4 km north. */
static void a_folders_rain_and_swaths_show_the_whole_track(void) {
    const plot_request requests[] = {REQUEST("a", .kind = PLOT_RAIN),
                                     REQUEST("a", .field = "w_up_max"),
                                     REQUEST("a/ground.nc", .kind = PLOT_AUTO)};
    for (int r = 0; r < COUNT_OF(requests); r++) {
        const image *map = draw(requests[r]);
        CHECK_NEAR(aspect(map), 48.0 / 26.0, 0.01);
        CHECK(colour_in(map, map->panel, 0.03, 0.97) == NO_VALUE_COLOUR &&
                  colour_in(map, map->panel, 0.5, 0.55) != WHITE,
              "picture %d", r);
    }
    plot_request request = requests[0];
    request.minutes = 30.0;
    CHECK_NEAR(aspect(draw(request)), 24.0 / 20.0, 0.01);
}

static plot_request of_two(const char *first, const char *second, plot_kind kind) {
    static const char *inputs[2];
    inputs[0] = first, inputs[1] = second;
    return (plot_request){inputs, 2, "out.png", -1, -1.0, {.kind = kind}};
}

static void two_runs_are_both_drawn_or_refused(void) {
    static const plot_kind KINDS[] = {PLOT_AUTO, PLOT_RADAR, PLOT_SECTION, PLOT_RAIN, PLOT_MAP};
    static const char *const PAIRS[][2] = {{"a", "b"},
                                           {"a" FIRST, "b"},
                                           {"a" LAST, "b" LAST},
                                           {"a" FIRST, "other.nc"},
                                           {"rest" FIRST, "a" LAST}};
    MUST(pileus(1, RUN "--set frame_u=0 --minutes 0 -o rest")->status ||
         pileus(1, RUN "--set time_step=10 --minutes 0 -o finer")->status);
    history_write("other.nc", (history_style){.minutes = 60});
    for (int k = 0; k < COUNT_OF(KINDS); k++)
        for (int p = 0; p < COUNT_OF(PAIRS); p++)
            check_refused(of_two(PAIRS[p][0], PAIRS[p][1], KINDS[k]), "shows one run");
    const uint64_t last = image_hash(draw(REQUEST("a" LAST, .kind = PLOT_RADAR)));
    CHECK(image_hash(draw(of_two("a" FIRST, "a" LAST, PLOT_RADAR))) == last, "one run's files");
    CHECK(image_hash(draw(of_two("finer" FIRST, "a" LAST, PLOT_RADAR))) == last, "another step");
    plot_request series = of_two("a" LAST, "b" LAST, PLOT_SERIES);
    series.options.labels = "one";
    check_refused(series, "each of 2 inputs");
}

static void damaged_files_are_drawn_or_refused(void) {
    static const struct {
        const char *path;
        plot_kind kind;
    } FILES[] = {{"a/ground.nc", PLOT_RAIN},
                 {"a" LAST, PLOT_AUTO},
                 {"a" LAST, PLOT_SECTION},
                 {"a" LAST, PLOT_SERIES}};
    const long rounds = mutate_rounds(60);
    long drawn = 0, refused = 0;
    for (long round = 0; round < rounds; round++) {
        const int f = (int)(round % COUNT_OF(FILES));
        remove("hurt.nc"); /* HDF5 knows a file by its inode, and may hold on to a damaged one */
        mutate_binary_file(FILES[f].path, "hurt.nc");
        if (is_heap_damaged(FILES[f].path, "hurt.nc"))
            continue;
        const plot_request request = REQUEST("hurt.nc", .kind = FILES[f].kind, .dpi = 30);
        const pileus_status status = plot_draw(&request, &test_error);
        CHECK(status == PILEUS_OK || status == PILEUS_ERROR_INPUT, "round %ld: %s", round,
              test_error.message);
        drawn += status == PILEUS_OK;
        refused += status != PILEUS_OK;
    }
    CHECK(drawn > 0 && refused > 0, "%ld of %ld were drawn", drawn, rounds);
}

/* The file's pressure and density are those of the storm, and the run's those of the sounding.
 * That moves the top of the melting layer in a few columns. */
static void check_echo_against_the_runs(const char *path) {
    enum { NX = 12, NY = 10, NZ = 12 };
    const field own = field_read(path, "REFL_10CM");
    REQUIRE(own.count == (size_t)NX * NY * NZ);
    wrf_file file;
    echo_source echo;
    MUST(wrf_open(&file, path, 0, &test_error));
    MUST(echo_open(&echo, &file, &test_error));
    double most = 0.0;
    int unlike = 0;
    for (int k = 0; k < NZ; k++) {
        float level[NX * NY];
        MUST(echo_read_level(&echo, (column_box){0, 0, NX, NY}, k, level, &test_error));
        for (int at = 0; at < NX * NY; at++) {
            most = fmax(most, level[at]);
            unlike += fabs(level[at] - own.values[k * NX * NY + at]) > 0.5;
        }
    }
    CHECK(most > 40.0 && unlike < NX * NY * NZ / 50, "up to %g dBZ, and %d cells differ", most,
          unlike);
    echo_close(&echo);
    wrf_close(&file);
    free(own.values);
}

static void graupel_is_on_the_track_and_in_an_echo_that_is_worked_out(void) {
    static const char *const SCHEMES[] = {"6 --set hail_opt=1 --set graupel_intercept=1e3",
                                          "10 --set morr_rimed_ice=0"};
    for (int s = 0; s < COUNT_OF(SCHEMES); s++) {
        MUST(pileus(1, RUN "--set mp_physics=%s --overwrite -o own", SCHEMES[s])->status);
        check_echo_against_the_runs("own" LAST);
    }
    CHECK_NEAR(aspect(draw(REQUEST("own", .field = "GRAUPELNC"))), 48.0 / 26.0, 0.01);
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {
        TEST(a_folders_rain_and_swaths_show_the_whole_track),
        TEST(graupel_is_on_the_track_and_in_an_echo_that_is_worked_out),
        TEST(two_runs_are_both_drawn_or_refused), TEST(damaged_files_are_drawn_or_refused)};
    enter_scratch_folder();
    MUST(pileus(1, RUN "-o a")->status || shell("cp -r a b")->status);
    return suite_run(TESTS, COUNT_OF(TESTS), argc, argv);
}
