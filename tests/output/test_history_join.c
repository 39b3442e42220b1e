/* A resumed run joins its frames to a history file only if that loses nothing of the user's. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/dataset.h"
#include "tests/support/program.h"

#define RUN                                                                                        \
    "run --set e_we=9 --set e_sn=9 --set e_vert=9 --set bubble_x=4000 --set bubble_y=4000 --set "  \
    "history_interval=1 --set frames_per_outfile=4 --device cpu --threads 1 "
#define FIRST "wrfout_d01_2000-01-01_00:00:00"
#define HISTORY "run/" FIRST

static void start_again(void) {
    MUST(shell("rm -rf run && cp -r begun run")->status);
}

static void check_left_alone(const char *cause) {
    MUST(shell("cp " HISTORY " saved")->status);
    const outcome *result = pileus(1, RUN "--minutes 3 --resume -o run");
    check_success(result);
    CHECK_HAS(result->err, cause);
    check_success(shell("cmp saved " HISTORY " && test $(ls run/wrfout* | wc -l) = 3"));
}

typedef struct storage {
    nc_type type;
    int endianness;
    bool shuffle, checksum;
    size_t chunk_levels; /* 0 for as many as before */
} storage;

static void copy_variable(int from, int id, int to, const storage *changed) {
    char name[NC_MAX_NAME + 1];
    nc_type type = NC_NAT;
    int rank = 0, dimensions[4], attributes = 0, layout = 0, copy = 0;
    size_t chunk[4], count[4], values = 1;
    MUST(nc_inq_var(from, id, name, &type, &rank, dimensions, &attributes) ||
         nc_inq_var_chunking(from, id, &layout, chunk));
    const storage how = strcmp(name, "PB") == 0 ? *changed : (storage){type, .shuffle = true};
    chunk[1] = how.chunk_levels ? how.chunk_levels : chunk[1];
    MUST(nc_def_var(to, name, how.type, rank, dimensions, &copy));
    if (rank >= 3)
        MUST(nc_def_var_chunking(to, copy, NC_CHUNKED, chunk) ||
             nc_def_var_endian(to, copy, how.endianness) ||
             nc_def_var_deflate(to, copy, how.shuffle, true, 1) ||
             (how.checksum && nc_def_var_fletcher32(to, copy, true)));
    for (int a = 0; a < attributes; a++)
        MUST(nc_inq_attname(from, id, a, name) || nc_copy_att(from, id, name, to, copy));
    for (int d = 0; d < rank; values *= count[d++])
        MUST(nc_inq_dimlen(from, dimensions[d], &count[d]));
    double *data = malloc(values * sizeof *data);
    const size_t start[4] = {0};
    MUST(type == NC_CHAR ? nc_get_var(from, id, data) || nc_put_vara(to, copy, start, count, data)
                         : nc_get_var_double(from, id, data) ||
                               nc_put_vara_double(to, copy, start, count, data));
    free(data);
}

/* As NCO would, with PB alone stored in another way. */
static void save_again(storage how) {
    char name[NC_MAX_NAME + 1];
    int from = 0, to = 0, dimensions = 0, variables = 0, attributes = 0, time = 0, id = 0;
    MUST(nc_open("begun/" FIRST, NC_NOWRITE, &from) || nc_create(HISTORY, NC_NETCDF4, &to) ||
         nc_inq(from, &dimensions, &variables, &attributes, &time));
    for (int d = 0; d < dimensions; d++) {
        size_t length = 0;
        MUST(nc_inq_dim(from, d, name, &length) ||
             nc_def_dim(to, name, d == time ? NC_UNLIMITED : length, &id));
    }
    for (int a = 0; a < attributes; a++)
        MUST(nc_inq_attname(from, NC_GLOBAL, a, name) ||
             nc_copy_att(from, NC_GLOBAL, name, to, NC_GLOBAL));
    for (int v = 0; v < variables; v++)
        copy_variable(from, v, to, &how);
    MUST(nc_close(to) || nc_close(from));
}

static void a_faithful_copy_is_joined(void) {
    start_again();
    save_again((storage){NC_FLOAT, .shuffle = true});
    const outcome *result = pileus(1, RUN "--minutes 3 --resume -o run");
    CHECK(check_success(result) && !strstr(result->err, "separate"), "%s", result->err);
    check_success(shell("test $(ls run/wrfout* | wc -l) = 1"));
    CHECK_NEAR(field_value(HISTORY, "XTIME", 0), 3.0, 0.0);
    CHECK_NEAR(field_value(HISTORY, "PB", 0), field_value("begun/" FIRST, "PB", 0), 0.0);
}

static void values_stored_in_another_way_are_left_alone(void) {
    const storage ways[] = {{NC_DOUBLE, .shuffle = true},
                            {NC_INT, .shuffle = true},
                            {NC_FLOAT, NC_ENDIAN_BIG, .shuffle = true},
                            {NC_FLOAT, .checksum = true},
                            {NC_FLOAT, .shuffle = true, .chunk_levels = 3}};
    for (int w = 0; w < COUNT_OF(ways); w++) {
        start_again();
        save_again(ways[w]);
        check_left_alone(w < 2 ? "PB has another type" : "chunks or filters");
    }
}

static void what_the_user_added_is_left_alone(void) {
    start_again();
    dataset_add(HISTORY, "MINE", true, 1.0f);
    check_left_alone("MINE is new");
    start_again();
    dataset_set_text(HISTORY, NULL, "comment", "the control run");
    check_left_alone("global attributes");
    start_again();
    dataset_set_text(HISTORY, "PB", "units", "pa");
    check_left_alone("PB has other attributes");
    start_again();
    const field minutes = field_read(HISTORY, "XTIME");
    minutes.values[0] -= 0.25;
    dataset_write(HISTORY, "XTIME", minutes);
    check_left_alone("XTIME has other values");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    MUST(pileus(1, RUN "--minutes 1 -o begun")->status);
    const test_case tests[] = {TEST(a_faithful_copy_is_joined),
                               TEST(values_stored_in_another_way_are_left_alone),
                               TEST(what_the_user_added_is_left_alone)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
