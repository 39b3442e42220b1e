/* Whether one history file says nothing that another does not, apart from the fields' values. */
#include <string.h>

#include "base/memory.h"
#include "src/io/netcdf_file.h"
#include "src/wrf/file.h"

enum { LEAST_FIELD_RANK = 3 };

typedef struct file_pair {
    wrf_file part, whole;
    size_t first, count;
} file_pair;

/* Variables, or NC_GLOBAL twice. */
typedef struct id_pair {
    int part, whole;
} id_pair;

static bool is_attribute_kept(const file_pair *files, id_pair ids, const char *name) {
    const int nc[] = {files->part.nc, files->whole.nc};
    nc_type type[2];
    size_t length[2], each = 0;
    if (nc_inq_att(nc[0], ids.part, name, &type[0], &length[0]) != NC_NOERR ||
        nc_inq_att(nc[1], ids.whole, name, &type[1], &length[1]) != NC_NOERR ||
        type[0] != type[1] || type[0] >= NC_STRING || length[0] != length[1] ||
        nc_inq_type(nc[0], type[0], NULL, &each) != NC_NOERR)
        return false;
    const size_t bytes = length[0] * each;
    AUTO_FREE char *values = memory_allocate(2, bytes, NULL);
    return values && nc_get_att(nc[0], ids.part, name, values) == NC_NOERR &&
           nc_get_att(nc[1], ids.whole, name, values + bytes) == NC_NOERR &&
           memcmp(values, values + bytes, bytes) == 0;
}

static bool are_attributes_kept(const file_pair *files, id_pair ids) {
    static const char OWN[] = "PILEUS_";
    int count = 0;
    bool kept = nc_inq_varnatts(files->part.nc, ids.part, &count) == NC_NOERR;
    for (int a = 0; a < count && kept; a++) {
        char name[NC_MAX_NAME + 1] = "";
        kept = nc_inq_attname(files->part.nc, ids.part, a, name) == NC_NOERR &&
               (strncmp(name, OWN, strlen(OWN)) == 0 || is_attribute_kept(files, ids, name));
    }
    return kept;
}

static bool has_same_form(const file_pair *files, const wrf_variable *a, const wrf_variable *b) {
    bool same = a->type == b->type && a->rank == b->rank && a->rank <= WRF_MAX_RANK;
    for (int d = 0; d < a->rank && same; d++) {
        const wrf_dimension *of_a = &a->dimension[d], *of_b = &b->dimension[d];
        same = strcmp(of_a->name, of_b->name) == 0 &&
               of_a->length == (of_a->axis == DIM_TIME ? files->count : of_b->length);
    }
    return same;
}

static bool has_same_values(const file_pair *files, const wrf_variable *variable, int in_whole) {
    size_t start[WRF_MAX_RANK] = {0}, count[WRF_MAX_RANK] = {0}, bytes = variable->value_bytes;
    for (int d = 0; d < variable->rank; d++) {
        start[d] = variable->dimension[d].axis == DIM_TIME ? files->first : 0;
        count[d] = variable->dimension[d].length;
        bytes *= count[d];
    }
    AUTO_FREE char *values = memory_allocate(2, bytes, NULL);
    return values && nc_get_var(files->part.nc, variable->id, values) == NC_NOERR &&
           nc_get_vara(files->whole.nc, in_whole, start, count, values + bytes) == NC_NOERR &&
           memcmp(values, values + bytes, bytes) == 0;
}

/* What is different about it, or NULL. */
static const char *difference_in(const file_pair *files, const wrf_variable *variable) {
    const id_pair ids = {variable->id, wrf_find(&files->whole, variable->name)};
    if (ids.whole == NO_VARIABLE)
        return "is new";
    const wrf_variable twin = wrf_variable_of(&files->whole, ids.whole);
    if (!has_same_form(files, variable, &twin))
        return "has another type or shape";
    if (!are_attributes_kept(files, ids))
        return "has other attributes";
    return variable->rank >= LEAST_FIELD_RANK || has_same_values(files, variable, ids.whole)
               ? NULL
               : "has other values";
}

/* A later version of the history has more variables. */
static bool may_lack_variables(const file_pair *files) {
    static const char VERSION[] = "PILEUS_HISTORY_VERSION";
    return wrf_number(&files->part, NC_GLOBAL, VERSION, 0.0) <
           wrf_number(&files->whole, NC_GLOBAL, VERSION, 0.0);
}

static pileus_status compare(const file_pair *files, pileus_error *error) {
    const wrf_file *part = &files->part;
    for (int id = 0; id < part->variables; id++) {
        const wrf_variable variable = wrf_variable_of(part, id);
        const char *difference = difference_in(files, &variable);
        if (difference)
            return BAD_INPUT(error, "%s is not as it was written: %s %s", part->path, variable.name,
                             difference);
    }
    if ((part->variables != files->whole.variables && !may_lack_variables(files)) ||
        part->has_groups || !are_attributes_kept(files, (id_pair){NC_GLOBAL, NC_GLOBAL}))
        return BAD_INPUT(error,
                         "%s is not as it was written: it has other variables or global attributes",
                         part->path);
    return PILEUS_OK;
}

static pileus_status open_header(wrf_file *file, const char *path, pileus_error *error) {
    const int result = netcdf_open(path, NC_NOWRITE, &file->nc);
    if (result != NC_NOERR)
        return BAD_INPUT(error, "cannot read %s: %s", path, nc_strerror(result));
    file->path = path;
    return wrf_read_header(file, error);
}

pileus_status wrf_check_subset(wrf_part part, const char *whole, pileus_error *error) {
    file_pair files = {.first = part.first, .count = part.count};
    pileus_status status = open_header(&files.part, part.path, error);
    THEN(status, open_header(&files.whole, whole, error));
    THEN(status, compare(&files, error));
    wrf_close(&files.part);
    wrf_close(&files.whole);
    return status;
}
