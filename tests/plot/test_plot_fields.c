/* The numbers behind maps and sections. */
#include <math.h>
#include <stdlib.h>

#include "src/plot/cuts.h"
#include "tests/plot/history.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

typedef struct opened {
    frame_list list;
    plot_frame frame;
    plot_field field;
    float *values;
} opened;

/* The result holds until the next one, or until this is called with no path. */
static opened *open_field(const char *path, const char *name) {
    static opened o;
    field_close(&o.field);
    frame_close(&o.frame);
    frames_free(&o.list);
    free(o.values);
    o = (opened){0};
    if (path) {
        MUST(frames_add(&o.list, path, &test_error));
        MUST(frame_open(&o.frame, &o.list.frames[o.list.count - 1], &test_error));
        MUST(field_open(&o.field, &o.frame, name, &test_error));
    }
    return &o;
}

static const float *map_of(const char *path, const char *name, map_kind kind, double height) {
    opened *o = open_field(path, name);
    MUST(cut_map(&o->field, (map_cut){kind, height}, &o->values, &test_error));
    return o->values;
}

/* That the map is a + b x + c y at every cell's middle. */
static void check_plane(const float *map, history_style size, const double terms[3]) {
    double worst = 0.0;
    for (int j = 0; j < size.ny; j++)
        for (int i = 0; i < size.nx; i++) {
            const double miss =
                fabs(*map++ - (terms[0] + terms[1] * (i + 0.5) + terms[2] * (j + 0.5)));
            worst = miss <= worst ? worst : isnan(miss) ? INFINITY : miss;
        }
    CHECK(worst < 1e-3, "%g + %g x + %g y is missed by %g", terms[0], terms[1], terms[2], worst);
}

static void tiles_join_without_a_seam(void) {
    const history_style size = {.nx = 261, .ny = 257, .chunked = true, .dry = true};
    history_write("large.nc", size);
    const opened *o = open_field("large.nc", "LINEAR");
    int tiles = 0;
    for (column_box tile = {0}; field_next_tile(&o->field, &tile);)
        tiles++;
    CHECK(tiles == 4, "%d tiles", tiles);
    check_plane(map_of("large.nc", "linear", MAP_GREATEST, 0.0), size,
                (double[]){475.0, 1.0, 10.0});
    check_plane(map_of("large.nc", "LINEAR", MAP_LEAST, 0.0), size, (double[]){25.0, 1.0, 10.0});
    check_plane(map_of("large.nc", "LINEAR", MAP_AT_HEIGHT, 2.1), size,
                (double[]){210.0, 1.0, 10.0});
    check_plane(map_of("large.nc", "U", MAP_LOWEST, 0.0), size, (double[]){0.0, 1.0, 0.0});
    check_plane(map_of("large.nc", "V", MAP_LOWEST, 0.0), size, (double[]){0.0, 0.0, 1.0});
}

static void heights_are_above_the_sea(void) {
    history_write("hill.nc", (history_style){.hilly = true});
    const float *low = map_of("hill.nc", "LINEAR", MAP_AT_HEIGHT, 1.0);
    CHECK_NEAR(low[0], 0.5 + 5.0 + 100.0, 1e-5);
    CHECK(isnan(low[20]), "%g is under the ground", (double)low[20]);
    CHECK_NEAR(map_of("hill.nc", "LINEAR", MAP_AT_HEIGHT, 1.6)[20], 20.5 + 5.0 + 175.0, 1e-5);
    CHECK_NEAR(map_of("hill.nc", "LINEAR", MAP_AT_HEIGHT, 4.9)[0], 0.5 + 5.0 + 475.0, 1e-5);
    opened *o = open_field("hill.nc", "LINEAR");
    const section_cut cut = {ALONG_Y, 20};
    plot_mesh mesh;
    MUST(section_mesh(&o->frame, cut, &mesh, &test_error));
    MUST(cut_section(&o->field, cut, &o->values, &test_error));
    CHECK_NEAR(mesh.ground[3], 1.5, 1e-5);
    CHECK_NEAR(mesh_point(&mesh, 3, 2).y, 2.75, 1e-5);
    CHECK_NEAR(o->values[mesh_index(&mesh, 3, 2)], 20.5 + 35.0 + 275.0, 1e-5);
    mesh_free(&mesh);
}

static void sums_have_their_terms_and_units(void) {
    history_write("sums.nc", (history_style){.ny = 10, .minutes = 60});
    dataset_add("sums.nc", "RAINC", true, 2.0f);
    dataset_add("sums.nc", "I_RAINNC", true, 3.0f);
    dataset_set_attribute("sums.nc", NULL, "BUCKET_MM", 100.0f);
    dataset_add("sums.nc", "QICE", false, 2e-4f);
    CHECK_NEAR(map_of("sums.nc", "rain", MAP_LOWEST, 0.0)[20], 30.0 + 2.0 + 300.0, 1e-6);
    CHECK_NEAR(map_of("sums.nc", "CLOUD", MAP_LOWEST, 0.0)[0], 0.2, 1e-6);
    CHECK_NEAR(map_of("sums.nc", "THETA", MAP_GREATEST, 0.0)[0], 336.0, 1e-6);
    CHECK_NEAR(map_of("sums.nc", "THETA_PERT", MAP_LEAST, 0.0)[0], -5.5, 1e-6);
    CHECK_NEAR(map_of("sums.nc", "W", MAP_LOWEST, 0.0)[7 * 32 + 15], 30.0, 1e-6);
}

static void a_missing_value_is_a_gap(void) {
    history_write("gap.nc", (history_style){0});
    dataset_poke("gap.nc", "LINEAR", 0, 0, 1, NC_FILL_FLOAT);
    const float *map = map_of("gap.nc", "LINEAR", MAP_LOWEST, 0.0);
    CHECK(isnan(map[1]) && map[2] == 32.5f, "%g, %g", (double)map[1], (double)map[2]);
}

/* Also where WRF wrote REFL_10CM and left it at zero. */
static void a_worked_out_echo_is_that_of_the_microphysics(void) {
    check_success(pileus(
        1,
        "microphysics \"$DATA/sweep7.nc\" --dt 1 --steps 0 --diagnostics --device cpu -o echo.nc"));
    field expected = field_read("echo.nc", "REFL_10CM");
    dataset_rename("echo.nc", "REFL_10CM", "KEPT");
    dataset_set_attribute("echo.nc", NULL, "DX", 1000.0f);
    dataset_set_attribute("echo.nc", NULL, "DY", 1000.0f);
    for (int zeros = 0; zeros <= 1; zeros++) {
        if (zeros)
            dataset_add("echo.nc", "REFL_10CM", false, 0.0f);
        const float *map = map_of("echo.nc", "REFL_10CM", MAP_GREATEST, 0.0);
        double strongest = -INFINITY;
        for (size_t c = 0; c < expected.columns; c++) {
            double greatest = -INFINITY;
            for (size_t at = c; at < expected.count; at += expected.columns)
                greatest = fmax(greatest, expected.values[at]);
            CHECK(fabs(map[c] - greatest) < 1e-3, "column %zu: %g, not %g", c, (double)map[c],
                  greatest);
            strongest = fmax(strongest, greatest);
        }
        CHECK(strongest > 40.0, "%g dBZ", strongest);
        open_field(NULL, NULL);
    }
    free(expected.values);
}

int main(int argc, char **argv) {
    static const test_case TESTS[] = {
        TEST(tiles_join_without_a_seam), TEST(heights_are_above_the_sea),
        TEST(sums_have_their_terms_and_units), TEST(a_missing_value_is_a_gap),
        TEST(a_worked_out_echo_is_that_of_the_microphysics)};
    enter_scratch_folder();
    return suite_run(TESTS, COUNT_OF(TESTS), argc, argv);
}
