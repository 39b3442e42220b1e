#include "src/case/terrain_file.h"

#include <math.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <stdlib.h>
#include <string.h>

#include "src/io/netcdf_file.h"
#include "src/io/packing.h"
#include "src/io/spans.h"

#define VERSION_NAME "PILEUS_TERRAIN_VERSION"

enum { VERSION = 1, MOST_RANK = 8 };

static const char *const SPACING_NAMES[2] = {"DX", "DY"};
static const double NOTABLE_STRETCH = 0.05;

typedef struct open_file {
    const char *path;
    int nc;
} open_file;

static void close_file(const open_file *file) {
    if (file->nc >= 0)
        nc_close(file->nc);
}

static int read_attribute(const void *file, int id, const char *name, double *numbers, int room) {
    return netcdf_numbers(((const open_file *)file)->nc, id, name, numbers, room);
}

static double global_number(const open_file *file, const char *name) {
    double number = 0.0;
    return netcdf_numbers(file->nc, NC_GLOBAL, name, &number, 1) == 1 ? number : 0.0;
}

/* A variable that has a value for each column. */
typedef struct plane {
    const char *name;
    int id, rank;
    nc_type type;
    int dimension[MOST_RANK];
    int along[2]; /* the places of x and y among those */
} plane;

/* Dimensions with other names are taken to end with y and x. */
static pileus_status find_plane(const open_file *file, plane *found, pileus_error *error) {
    static const char *const NAMES[2] = {"west_east x lon longitude", "south_north y lat latitude"};
    if (nc_inq_var(file->nc, found->id, NULL, &found->type, &found->rank, NULL, NULL) != NC_NOERR ||
        found->rank < 2 || found->rank > MOST_RANK || found->type == NC_CHAR ||
        found->type > NC_UINT64 ||
        nc_inq_vardimid(file->nc, found->id, found->dimension) != NC_NOERR)
        return BAD_INPUT(error, "%s: %s must be numbers along south_north and west_east",
                         file->path, found->name);
    int named[2] = {-1, -1};
    for (int d = 0; d < found->rank; d++) {
        char name[NC_MAX_NAME + 1] = "";
        nc_inq_dimname(file->nc, found->dimension[d], name);
        for (int a = 0; a < 2; a++)
            named[a] = word_is_listed(span_of(name), NAMES[a]) ? d : named[a];
    }
    for (int a = 0; a < 2; a++)
        found->along[a] = named[0] >= 0 && named[1] >= 0 ? named[a] : found->rank - 1 - a;
    return PILEUS_OK;
}

/* Maps often list their rows from the north. */
static bool coordinate_falls(const open_file *file, int dimension) {
    char name[NC_MAX_NAME + 1] = "";
    int id = 0, rank = 0;
    double first[2] = {0.0, 0.0};
    return nc_inq_dimname(file->nc, dimension, name) == NC_NOERR &&
           nc_inq_varid(file->nc, name, &id) == NC_NOERR &&
           nc_inq_varndims(file->nc, id, &rank) == NC_NOERR && rank == 1 &&
           nc_get_vara_double(file->nc, id, (size_t[]){0}, (size_t[]){2}, first) == NC_NOERR &&
           first[1] < first[0];
}

static pileus_status unpack(const open_file *file, const plane *from, float *values, size_t count,
                            pileus_error *error) {
    AUTO_FREE char *is_unsigned = netcdf_text(file->nc, from->id, "_Unsigned");
    packing code;
    if (!packing_find((packed_variable){read_attribute, file, from->id, from->type,
                                        is_unsigned && strcmp(is_unsigned, "true") == 0},
                      &code))
        return BAD_INPUT(error, "%s: the scale_factor and add_offset of %s must each be one number",
                         file->path, from->name);
    for (size_t c = 0; c < count; c++)
        values[c] = packing_marks(&code, values[c]) ? NAN : unpacked(&code, values[c]);
    return PILEUS_OK;
}

static pileus_status read_plane(const open_file *file, plane from, given_ground *ground,
                                pileus_error *error) {
    TRY(find_plane(file, &from, error));
    size_t start[MOST_RANK] = {0}, count[MOST_RANK] = {0}, values = 1;
    for (int d = from.rank - 1; d >= 0; d--) {
        const int a = d == from.along[0] ? 0 : d == from.along[1] ? 1 : -1;
        nc_inq_dimlen(file->nc, from.dimension[d], &count[d]);
        if (count[d] == 0 || (a >= 0 && count[d] > MOST_CELLS))
            return BAD_INPUT(error, "%s: %s has a dimension of length %zu, and not 1 to %d",
                             file->path, from.name, count[d], MOST_CELLS);
        if (a >= 0) {
            ground->columns[a] = count[d];
            ground->stride[a] = (ptrdiff_t)values;
        }
        values *= count[d] = a >= 0 ? count[d] : 1;
    }
    TRY(ALLOCATE_UNSET(ground->memory, values, error));
    /* A double that is too large for a float comes back as an infinity or a fill value. */
    const int result = nc_get_vara_float(file->nc, from.id, start, count, ground->memory);
    if (result != NC_NOERR && result != NC_ERANGE)
        return BAD_INPUT(error, "%s: %s cannot be read: %s", file->path, from.name,
                         nc_strerror(result));
    ground->first = ground->memory;
    for (int a = 0; a < 2; a++)
        if (coordinate_falls(file, from.dimension[from.along[a]])) {
            ground->first += ground->stride[a] * (ptrdiff_t)(ground->columns[a] - 1);
            ground->stride[a] = -ground->stride[a];
        }
    return unpack(file, &from, ground->memory, values, error);
}

/* WRF's idealised files have map factors of 0. */
static void note_map_factors(const open_file *file, const messenger *messages) {
    plane factors = {.name = "MAPFAC_M"};
    given_ground read = {0};
    double furthest = 1.0;
    if (nc_inq_varid(file->nc, factors.name, &factors.id) == NC_NOERR &&
        read_plane(file, factors, &read, NULL) == PILEUS_OK)
        for (size_t c = 0; c < read.columns[0] * read.columns[1]; c++)
            if (read.memory[c] > 0.0f && fabs(read.memory[c] - 1.0) > fabs(furthest - 1.0))
                furthest = read.memory[c];
    free(read.memory);
    if (fabs(furthest - 1.0) > NOTABLE_STRETCH)
        tell_notice(messages,
                    "%s has map factors as far from 1 as %.3f; Pileus's grid is a plane, so "
                    "lengths and slopes differ from the true ones by that factor",
                    file->path, furthest);
}

static pileus_status find_heights(const open_file *file, plane *heights, pileus_error *error) {
    if (global_number(file, VERSION_NAME) > VERSION)
        return BAD_INPUT(error, "%s has version %g of the format, and this Pileus reads up to %d",
                         file->path, global_number(file, VERSION_NAME), VERSION);
    heights->name = nc_inq_varid(file->nc, "HGT", &heights->id) == NC_NOERR ? "HGT" : "HGT_M";
    if (nc_inq_varid(file->nc, heights->name, &heights->id) != NC_NOERR)
        return BAD_INPUT(error,
                         "%s has no variable HGT or HGT_M; terrain_file takes a wrfinput, wrfout, "
                         "geo_em or met_em file",
                         file->path);
    AUTO_FREE char *units = netcdf_text(file->nc, heights->id, "units");
    const char *rest = units ? units : "";
    const text_span unit = next_word(&rest);
    if (!span_is_empty(unit) && !word_is_listed(unit, "m meter* metre* gpm"))
        return BAD_INPUT(error, "%s: %s has the units '%.*s'; give it in metres", file->path,
                         heights->name, SHOWN(unit));
    return PILEUS_OK;
}

pileus_status terrain_file_read(const char *path, const messenger *messages, given_ground *ground,
                                pileus_error *error) {
    *ground = (given_ground){.name = path};
    TRY(netcdf_check_whole(path, error));
    int nc = -1;
    const int result = netcdf_open(path, NC_NOWRITE, &nc);
    if (result != NC_NOERR)
        return BAD_INPUT(error, "cannot read the terrain_file %s as NetCDF: %s", path,
                         nc_strerror(result));
    AUTO(close_file) const open_file file = {path, nc};
    plane heights = {0};
    TRY(find_heights(&file, &heights, error));
    TRY(read_plane(&file, heights, ground, error));
    for (int a = 0; a < 2; a++)
        ground->spacing[a] = global_number(&file, SPACING_NAMES[a]);
    note_map_factors(&file, messages);
    return PILEUS_OK;
}

/* It gives 0 only if every call succeeds. */
static int write_heights(int nc, const storm_case *storm, const double spacing[2]) {
    int dimension[2] = {0}, id = 0;
    int faults = nc_def_dim(nc, "south_north", (size_t)storm->y.cells, &dimension[0]);
    faults |= nc_def_dim(nc, "west_east", (size_t)storm->x.cells, &dimension[1]);
    faults |= nc_def_var(nc, "HGT", NC_FLOAT, 2, dimension, &id);
    faults |= nc_put_att_text(nc, id, "units", 1, "m");
    faults |= nc_put_att_int(nc, NC_GLOBAL, VERSION_NAME, NC_INT, 1, (int[]){VERSION});
    for (int a = 0; a < 2; a++)
        if (spacing[a] > 0.0)
            faults |= nc_put_att_double(nc, NC_GLOBAL, SPACING_NAMES[a], NC_DOUBLE, 1, &spacing[a]);
    faults |= nc_enddef(nc);
    return faults | nc_put_var_float(nc, id, storm->terrain.height);
}

/* The classic format has no dates or padding, so the same heights give the same bytes. */
pileus_status terrain_file_keep(storm_case *storm, const double spacing[2], pileus_error *error) {
    int nc = 0;
    NC_memio image = {0};
    if (nc_create_mem("terrain", NC_64BIT_OFFSET, 0, &nc) != NC_NOERR)
        return OUT_OF_MEMORY(error);
    int faults = write_heights(nc, storm, spacing);
    faults |= nc_close_memio(nc, &image);
    storm->terrain_file.bytes = pool_keep(&storm->pool, image.memory, error);
    storm->terrain_file.size = image.size;
    return faults == 0 && storm->terrain_file.bytes ? PILEUS_OK : OUT_OF_MEMORY(error);
}
