/* Each limit on a grid, a matrix or a file: the largest input is taken, and the next is refused. */
#include <stdlib.h>

#include "src/io/lines.h"
#include "tests/run/small_storm.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define ONE_STEP                                                                                   \
    RUN "--set time_step=1 --set history_interval_s=1 --set history_interval=0 "                   \
        "--set history_fields=U,V,W --set run_minutes=0 --set run_hours=0 --set run_seconds=1 "    \
        "--overwrite -o storm "
#define STEP "microphysics in.nc --dt 6 --steps 1 --device cpu -o out.nc"
#define BANNER "%%%%MatrixMarket matrix coordinate real general"

static void a_storm_has_16384_cells_a_side_and_1000_levels(void) {
    static const struct {
        const char *key, *field;
        int faces;
    } axes[] = {{"e_we", "U", 16385}, {"e_sn", "V", 16385}, {"e_vert", "W", 1001}};
    for (int a = 0; a < COUNT_OF(axes); a++) {
        const char *thin = ONE_STEP FEW_COLUMNS(
            5) "--set e_vert=5 --set mp_physics=0 --set km_opt=1 --balance off";
        check_failure(pileus(1, "%s --set %s=%d", thin, axes[a].key, axes[a].faces + 1), 2,
                      axes[a].key);
        check_success(pileus(a == 0 ? 2 : 1, "%s --set %s=%d", thin, axes[a].key, axes[a].faces));
        const field last = field_read("storm/wrfout_d01_2000-01-01_00:00:01", axes[a].field);
        CHECK(last.count == (size_t)axes[a].faces * 4 * 4, "%zu values", last.count);
        free(last.values);
    }
    check_failure(pileus(1, "run --set e_we=16385 --set e_sn=16385 --set e_vert=1001 -o huge"), 2,
                  "16384 x 16384 x 1000 cells needs");
}

static void write_sounding(int lines) {
    check_success(shell("awk 'BEGIN { print 1000, 300, 0; for (k = 1; k < %d; k++) "
                        "print 0.25 * k, 300 + 0.001 * k, 0, 0, 0 }' >sounding",
                        lines));
}

static void a_sounding_has_50000_lines_and_4_mib(void) {
    const char *run = ONE_STEP FEW_COLUMNS(5) "--set sounding=\\'$PWD/sounding\\'";
    write_sounding(50000);
    check_success(pileus(1, "%s", run));
    write_sounding(50001);
    check_failure(pileus(1, "%s", run), 2, "more than 50000 lines");
    write_sounding(49000);
    check_success(
        shell("head -c $((4194304 - $(wc -c <sounding))) /dev/zero | tr '\\0' ' ' >>sounding"));
    check_success(pileus(1, "%s", run));
    check_success(shell("echo >>sounding"));
    check_failure(pileus(1, "%s", run), 2, "larger than 4 MiB");
}

/* Still, dry air in layers of 0.1 m. Only a single column gets its values. */
static void write_wrf_file(size_t nx, size_t ny, size_t nz) {
    static const struct {
        const char *name;
        float lowest, rise;
    } FIELDS[] = {{"PH", 0, 0},        {"PHB", 0, 1}, {"P", 0, 0},
                  {"PB", 1e5f, -0.5f}, {"T", 0, 0},   {"QVAPOR", 0, 0}};
    int nc = 0, cells[3], faces[3], id = 0;
    MUST(nc_create("in.nc", NC_NETCDF4, &nc) || nc_def_dim(nc, "z", nz, &cells[0]) ||
         nc_def_dim(nc, "z_stag", nz + 1, &faces[0]) || nc_def_dim(nc, "y", ny, &cells[1]) ||
         nc_def_dim(nc, "x", nx, &cells[2]));
    faces[1] = cells[1];
    faces[2] = cells[2];
    float *values = calloc(nz + 1, sizeof *values);
    REQUIRE(values);
    for (int f = 0; f < COUNT_OF(FIELDS); f++) {
        for (size_t k = 0; k <= nz; k++)
            values[k] = FIELDS[f].lowest + FIELDS[f].rise * (float)k;
        MUST(nc_def_var(nc, FIELDS[f].name, NC_FLOAT, 3, f < 2 ? faces : cells, &id) ||
             nc_def_var_chunking(nc, id, NC_CHUNKED, (size_t[]){nz, 1, 1}));
        MUST(nx * ny == 1 && nc_put_var_float(nc, id, values));
    }
    free(values);
    MUST(nc_close(nc));
}

static void a_wrf_file_has_100000_levels_and_2_to_the_30_columns_a_side(void) {
    const size_t side = (size_t)1 << 30;
    write_wrf_file(1, 1, 100000);
    check_success(pileus(1, STEP));
    CHECK_NEAR(field_value("out.nc", "PB", 99999), 50000.5, 0.0);
    const size_t too_large[][3] = {{1, 1, 100001}, {side + 1, 1, 2}, {1, side + 1, 2}};
    for (int t = 0; t < COUNT_OF(too_large); t++) {
        write_wrf_file(too_large[t][0], too_large[t][1], too_large[t][2]);
        check_failure(pileus(1, STEP), 2, "the limits are 2^30 columns a side and 100000 levels");
    }
    write_wrf_file(side, side, 2);
    check_failure(pileus(2, STEP), 2, "GB of memory");
    check_failure(pileus(1, "plot in.nc -o out.png"), 2, "the limits are 2^29 columns");
}

/* Through a pipe, whose length does not give the header away. */
static const outcome *solve_header(const char *sizes) {
    return shell("printf '" BANNER "\\n%s\\n1 1 1\\n' | \"$PILEUS\" solve - -o x.mtx", sizes);
}

static void a_matrix_has_an_order_of_2e9(void) {
    check_failure(solve_header("2000000001 2000000001 2000000001"), 2, "the limit is 2000000000");
    check_failure(solve_header("2000000000 2000000000 4000000000000000000"), 2, "GB of memory");
    check_failure(solve_header("1048578 1048578 1"), 2, "claims 1048578 columns");
    check_failure(solve_header("1048577 1048577 1"), 1, "structurally singular");
    check_failure(pileus(1, "bench lu 50000x40001"), 2, "2000000000");
}

static void a_line_has_1_mib_and_a_format_256_fields(void) {
    for (int excess = 0; excess < 2; excess++) {
        check_success(shell("printf '" BANNER "\\n1 1 1\\n1 1 %%%dd\\n' 2 >a.mtx && "
                            "printf 'title\\n3 1 1 1\\nRUA 1 1 1 0\\n(%dI2) (1I2) (1F4.1)\\n 1 "
                            "2\\n 1\\n 2.0\\n' >a.rua",
                            LONGEST_LINE - 4 + excess, 256 + excess));
        const char *const files[][2] = {{"a.mtx", "line 3: the line is longer"},
                                        {"a.rua", "up to 256 fields"}};
        for (int f = 0; f < COUNT_OF(files); f++) {
            const outcome *result = pileus(1, "solve %s -o x.mtx", files[f][0]);
            excess ? check_failure(result, 2, files[f][1]) : check_success(result);
        }
    }
}

static void a_starpu_model_has_64_mib(void) {
    check_success(shell("truncate -s 67108865 model"));
    check_failure(pileus(1, "plan --rates model --size 1000 --tasks 10"), 2, "at most 64 M");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    const test_case tests[] = {TEST(a_storm_has_16384_cells_a_side_and_1000_levels),
                               TEST(a_sounding_has_50000_lines_and_4_mib),
                               TEST(a_wrf_file_has_100000_levels_and_2_to_the_30_columns_a_side),
                               TEST(a_matrix_has_an_order_of_2e9),
                               TEST(a_line_has_1_mib_and_a_format_256_fields),
                               TEST(a_starpu_model_has_64_mib)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
