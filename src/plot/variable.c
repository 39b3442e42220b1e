#include "src/plot/variable.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/wrf/field.h"

static pileus_status check_dimension(const grid_variable *variable, const wrf_dimension *dimension,
                                     pileus_error *error) {
    const wrf_file *file = variable->file;
    const size_t nx = (size_t)file->size.nx, ny = (size_t)file->size.ny, nz = (size_t)file->size.nz;
    const size_t expected[WRF_DIMS] = {[DIM_TIME] = file->times,
                                       [DIM_OTHER] = 1,
                                       [DIM_LEVEL] = nz,
                                       [DIM_FACE] = nz + 1,
                                       [DIM_Y] = ny,
                                       [DIM_Y_FACE] = ny + 1,
                                       [DIM_X] = nx,
                                       [DIM_X_FACE] = nx + 1};
    const wrf_axis axis = dimension->axis;
    if (dimension->length == expected[axis] && !variable->has[axis])
        return PILEUS_OK;
    if (axis == DIM_FACE || axis == DIM_Y_FACE || axis == DIM_X_FACE)
        return FAIL(
            error, PILEUS_ERROR_INPUT,
            "%s: %s has %zu faces along %s, but the cells have %zu; cut a dimension and its "
            "_stag twin together",
            file->path, variable->stored.name, dimension->length, dimension->name, expected[axis]);
    return FAIL(error, PILEUS_ERROR_INPUT,
                "%s: %s has the dimension %s of length %zu, which is not one of the grid's; keep "
                "one index, as in ncks -d %s,0",
                file->path, variable->stored.name, dimension->name, dimension->length,
                dimension->name);
}

pileus_status variable_open(grid_variable *variable, const wrf_file *file, int id,
                            pileus_error *error) {
    *variable = (grid_variable){.file = file, .stored = wrf_variable_of(file, id)};
    const wrf_variable *stored = &variable->stored;
    if (!stored->name[0])
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s is damaged: a variable's header cannot be read; renaming within a NetCDF-4 "
                    "file can do that",
                    file->path);
    if (stored->type == NC_CHAR || stored->type >= NC_STRING || stored->rank > WRF_MAX_RANK)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s: %s is not a field of numbers", file->path,
                    stored->name);
    for (int d = 0; d < stored->rank; d++) {
        TRY(check_dimension(variable, &stored->dimension[d], error));
        variable->has[stored->dimension[d].axis] = stored->dimension[d].length > 1;
    }
    int storage = NC_CONTIGUOUS;
    nc_inq_var_chunking(file->nc, id, &storage, NULL);
    if (storage == NC_CHUNKED)
        nc_inq_var_chunking(file->nc, id, &storage, variable->chunk);
    return PILEUS_OK;
}

static void set_cache(grid_variable *variable, size_t bytes) {
    enum { SLOTS = 4133 }; /* a prime, for HDF5's hash table */
    nc_set_var_chunk_cache(variable->file->nc, variable->stored.id, bytes, SLOTS, 0.0f);
    variable->cache_bytes = bytes;
}

void variable_close(grid_variable *variable) {
    if (variable->cache_bytes > 0)
        set_cache(variable, 1);
}

static bool is_along_x(wrf_axis axis) {
    return axis == DIM_X || axis == DIM_X_FACE;
}

static bool is_along_y(wrf_axis axis) {
    return axis == DIM_Y || axis == DIM_Y_FACE;
}

column_box variable_chunk(const grid_variable *variable) {
    column_box box = {0, 0, variable->file->size.nx, variable->file->size.ny};
    for (int d = 0; d < variable->stored.rank && variable->chunk[d] > 0; d++) {
        const wrf_axis axis = variable->stored.dimension[d].axis;
        if (is_along_x(axis))
            box.nx = (int)LESSER(variable->chunk[d], (size_t)box.nx);
        if (is_along_y(axis))
            box.ny = (int)LESSER(variable->chunk[d], (size_t)box.ny);
    }
    return box;
}

/* With room for the chunks that one level of the points lies in, each is decompressed only once. */
static void fit_cache(grid_variable *variable, column_box points) {
    size_t bytes = 0;
    nc_inq_type(variable->file->nc, variable->stored.type, NULL, &bytes);
    for (int d = 0; d < variable->stored.rank; d++) {
        const wrf_axis axis = variable->stored.dimension[d].axis;
        const size_t chunk = variable->chunk[d],
                     first = (size_t)(is_along_x(axis)   ? points.x
                                      : is_along_y(axis) ? points.y
                                                         : 0),
                     count = (size_t)(is_along_x(axis)   ? points.nx
                                      : is_along_y(axis) ? points.ny
                                                         : 1);
        bytes *= chunk ? chunk * ((first + count - 1) / chunk - first / chunk + 1) : 0;
    }
    if (variable->stored.rank > 0 && bytes > variable->cache_bytes)
        set_cache(variable, bytes);
}

pileus_status variable_add_level(grid_variable *variable, column_box box, int level, double weight,
                                 float *sums, pileus_error *error) {
    const column_box points = {box.x, box.y, box.nx + variable->has[DIM_X_FACE],
                               box.ny + variable->has[DIM_Y_FACE]};
    /* From a cell's low face to its high one. */
    const size_t across =
        (size_t)variable->has[DIM_X_FACE] + (size_t)(variable->has[DIM_Y_FACE] * points.nx);
    float *values = NULL;
    TRY(ALLOCATE_UNSET(values, box_columns(points), error));
    fit_cache(variable, points);
    const pileus_status status =
        wrf_read_level(variable->file, &variable->stored, points, level, values, error);
    for (size_t y = 0; y < (size_t)box.ny && status == PILEUS_OK; y++) {
        const float *row = values + y * (size_t)points.nx;
        for (size_t x = 0; x < (size_t)box.nx; x++)
            *sums++ += (float)(0.5 * weight * ((double)row[x] + (double)row[x + across]));
    }
    free(values);
    return status;
}
