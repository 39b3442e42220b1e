#include "tests/support/dataset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int open_dataset(const char *path, int mode) {
    int nc = 0;
    error_set(&test_error, "%s", path);
    MUST(nc_open(path, mode, &nc));
    return nc;
}

static int variable_id(int nc, const char *name) {
    int id = NC_GLOBAL;
    if (name)
        MUST(nc_inq_varid(nc, name, &id));
    return id;
}

/* Fills in the last time's extent, and returns its number of values. */
static field last_time_of(int nc, int id, size_t *start, size_t *count) {
    int rank = 0, dimensions[4];
    field shape = {.count = 1, .columns = 1};
    MUST(nc_inq_var(nc, id, NULL, NULL, &rank, dimensions, NULL));
    for (int d = 0; d < rank; d++) {
        MUST(nc_inq_dimlen(nc, dimensions[d], &count[d]));
        start[d] = d == 0 ? count[d] - 1 : 0;
        count[d] -= start[d];
        shape.count *= count[d];
        shape.columns *= d >= rank - 2 ? count[d] : 1;
    }
    return shape;
}

field field_in(int nc, const char *name) {
    int id = 0;
    field read = {NULL, 0, 0};
    if (nc_inq_varid(nc, name, &id) == NC_NOERR) {
        size_t start[4], count[4];
        read = last_time_of(nc, id, start, count);
        read.values = malloc(read.count * sizeof(double));
        MUST(nc_get_vara_double(nc, id, start, count, read.values));
    }
    return read;
}

field field_read(const char *path, const char *name) {
    const int nc = open_dataset(path, NC_NOWRITE);
    const field read = field_in(nc, name);
    nc_close(nc);
    return read;
}

double field_value(const char *path, const char *name, size_t index) {
    const field read = field_read(path, name);
    const double value = index < read.count ? read.values[index] : NAN;
    free(read.values);
    return value;
}

double attribute_number(const char *path, const char *name) {
    const int nc = open_dataset(path, NC_NOWRITE);
    double value = NAN;
    nc_get_att_double(nc, NC_GLOBAL, name, &value);
    nc_close(nc);
    return value;
}

bool check_same_variables(const char *a, const char *b) {
    const int of_a = open_dataset(a, NC_NOWRITE), of_b = open_dataset(b, NC_NOWRITE);
    char name[NC_MAX_NAME + 1] = "";
    nc_type type = NC_NAT;
    bool same = true;
    for (int id = 0; same && nc_inq_var(of_a, id, name, &type, NULL, NULL, NULL) == NC_NOERR;
         id++) {
        if (type == NC_CHAR)
            continue;
        const field in_a = field_in(of_a, name), in_b = field_in(of_b, name);
        same = in_a.values && in_b.values && in_a.count == in_b.count &&
               memcmp(in_a.values, in_b.values, in_a.count * sizeof(double)) == 0;
        free(in_a.values);
        free(in_b.values);
    }
    nc_close(of_a);
    nc_close(of_b);
    return CHECK(same, "%s differs between %s and %s, after %s", name, a, b, getenv("COMMAND"));
}

bool check_same_results(const char *a, const char *b) {
    const char *const names[] = {"T",     "QVAPOR", "QCLOUD", "QRAIN",     "QICE",
                                 "QSNOW", "RAINNC", "SNOWNC", "RAINNCV",   "SNOWNCV",
                                 "SR",    "PB",     "PHB",    "REFL_10CM", "RE_SNOW"};
    bool same = true;
    for (int n = 0; n < COUNT_OF(names) && same; n++) {
        const field in_a = field_read(a, names[n]), in_b = field_read(b, names[n]);
        const bool is_diagnostic = names[n][0] == 'R' && names[n][1] == 'E';
        same = in_a.values && in_b.values
                   ? in_a.count == in_b.count &&
                         memcmp(in_a.values, in_b.values, in_a.count * sizeof(double)) == 0
                   : is_diagnostic && !in_a.values;
        CHECK(same, "%s differs between %s and %s, after %s", names[n], a, b, getenv("COMMAND"));
        free(in_a.values);
        free(in_b.values);
    }
    return same;
}

void dataset_make(const char *path, int mode, size_t nx, size_t ny, bool declared_only) {
    static const char *const NAMES[] = {"PH",     "PHB",    "T",     "P",    "PB",
                                        "QVAPOR", "QCLOUD", "QRAIN", "QICE", "QSNOW"};
    static float values[8 * 29 * 19];
    char source_path[4096];
    snprintf(source_path, sizeof source_path, "%s/sweep7.nc", getenv("DATA"));
    const int source = open_dataset(source_path, NC_NOWRITE);
    int nc = 0, cells[4], faces[4], id = 0;
    MUST(nc_create(path, mode, &nc));
    MUST(nc_def_dim(nc, "Time", NC_UNLIMITED, &cells[0]) ||
         nc_def_dim(nc, "bottom_top", 7, &cells[1]) ||
         nc_def_dim(nc, "south_north", ny, &cells[2]) ||
         nc_def_dim(nc, "west_east", nx, &cells[3]));
    memcpy(faces, cells, sizeof faces);
    MUST(nc_def_dim(nc, "bottom_top_stag", 8, &faces[1]));
    for (int n = 0; n < COUNT_OF(NAMES); n++)
        MUST(nc_def_var(nc, NAMES[n], NC_FLOAT, 4, n < 2 ? faces : cells, &id));
    MUST(nc_def_var(nc, "XTIME", NC_FLOAT, 1, cells, &id) || nc_enddef(nc));
    MUST(nc_put_var1_float(nc, id, (size_t[]){0}, &(float){90.0f}));
    for (int n = 0; n < COUNT_OF(NAMES) && !declared_only; n++) {
        const size_t start[4] = {0}, count[] = {1, n < 2 ? 8 : 7, ny, nx};
        MUST(nc_get_vara_float(source, variable_id(source, NAMES[n]), start, count, values));
        MUST(nc_put_vara_float(nc, n, start, count, values));
    }
    MUST(nc_close(nc) || nc_close(source));
}

void dataset_poke(const char *path, const char *name, size_t z, size_t y, size_t x, float value) {
    const int nc = open_dataset(path, NC_WRITE);
    MUST(nc_put_var1_float(nc, variable_id(nc, name), (size_t[]){0, z, y, x}, &value) ||
         nc_close(nc));
}

void dataset_rename(const char *path, const char *from, const char *to) {
    const int nc = open_dataset(path, NC_WRITE);
    MUST(nc_redef(nc) || nc_rename_var(nc, variable_id(nc, from), to) || nc_close(nc));
}

void dataset_set_attribute(const char *path, const char *variable, const char *name, float value) {
    const int nc = open_dataset(path, NC_WRITE);
    MUST(nc_redef(nc) ||
         nc_put_att_float(nc, variable_id(nc, variable), name, NC_FLOAT, 1, &value) ||
         nc_close(nc));
}

void dataset_set_text(const char *path, const char *variable, const char *name, const char *text) {
    const int nc = open_dataset(path, NC_WRITE);
    MUST(nc_redef(nc) || nc_put_att_text(nc, variable_id(nc, variable), name, strlen(text), text) ||
         nc_close(nc));
}

void dataset_write(const char *path, const char *name, field values) {
    const int nc = open_dataset(path, NC_WRITE), id = variable_id(nc, name);
    size_t start[4], count[4];
    REQUIRE(last_time_of(nc, id, start, count).count == values.count);
    MUST(nc_put_vara_double(nc, id, start, count, values.values) || nc_close(nc));
    free(values.values);
}

void dataset_add(const char *path, const char *name, bool surface, float value) {
    static float values[7 * 29 * 19];
    const int nc = open_dataset(path, NC_WRITE);
    int dimensions[4], id = 0;
    MUST(nc_inq_vardimid(nc, variable_id(nc, "QVAPOR"), dimensions));
    dimensions[surface] = dimensions[0];
    MUST(nc_redef(nc) || nc_def_var(nc, name, NC_FLOAT, 4 - surface, dimensions + surface, &id) ||
         nc_enddef(nc));
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = value;
    size_t start[4], count[4];
    last_time_of(nc, id, start, count);
    MUST(nc_put_vara_float(nc, id, start, count, values) || nc_close(nc));
}
