#include "src/wrf/file.h"

#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/text.h"
#include "src/io/netcdf_file.h"
#include "src/wrf/dataset.h"

/* WRF's own name first, then those that xarray, xwrf and salem leave. */
static const char *const AXIS_NAMES[WRF_DIMS][4] = {
    [DIM_TIME] = {"Time", "time", "XTIME", "Times"}, [DIM_LEVEL] = {"bottom_top", "z"},
    [DIM_FACE] = {"bottom_top_stag", "z_stag"},      [DIM_Y] = {"south_north", "y"},
    [DIM_Y_FACE] = {"south_north_stag", "y_stag"},   [DIM_X] = {"west_east", "x"},
    [DIM_X_FACE] = {"west_east_stag", "x_stag"},
};

const char *wrf_axis_name(wrf_axis axis) {
    return AXIS_NAMES[axis][0];
}

wrf_axis wrf_axis_named(const char *dimension) {
    for (int axis = 0; axis < WRF_DIMS; axis++)
        for (int n = 0; n < COUNT_OF(AXIS_NAMES[0]) && AXIS_NAMES[axis][n]; n++)
            if (strcmp(dimension, AXIS_NAMES[axis][n]) == 0)
                return (wrf_axis)axis;
    return DIM_OTHER;
}

int wrf_find(const wrf_file *file, const char *name) {
    if (file->dataset)
        return dataset_find(file->dataset, name);
    int id = NO_VARIABLE;
    return nc_inq_varid(file->nc, name, &id) == NC_NOERR ? id : NO_VARIABLE;
}

int wrf_find_current(const wrf_file *file, const char *name) {
    const int id = wrf_find(file, name);
    return id != NO_VARIABLE ? id : wrf_find(file, formatted("%s_2", name).text);
}

wrf_dimension wrf_dimension_of(const wrf_file *file, int id) {
    wrf_dimension dimension = {.id = id, .axis = DIM_OTHER};
    if (nc_inq_dim(file->nc, id, dimension.name, &dimension.length) != NC_NOERR)
        return (wrf_dimension){.id = id, .axis = DIM_OTHER};
    dimension.axis = wrf_axis_named(dimension.name);
    return dimension;
}

wrf_variable wrf_variable_of(const wrf_file *file, int id) {
    if (file->dataset)
        return dataset_variable(file->dataset, id);
    wrf_variable variable = {.id = id};
    int ids[NC_MAX_VAR_DIMS];
    if (nc_inq_var(file->nc, id, variable.name, &variable.type, &variable.rank, ids, NULL) !=
            NC_NOERR ||
        nc_inq_type(file->nc, variable.type, NULL, &variable.value_bytes) != NC_NOERR)
        return (wrf_variable){.id = id};
    for (int d = 0; d < variable.rank && variable.rank <= WRF_MAX_RANK; d++) {
        variable.dimension[d] = wrf_dimension_of(file, ids[d]);
        if (!variable.dimension[d].name[0])
            return (wrf_variable){.id = id};
    }
    return variable;
}

static bool has_whole_attributes(int nc, int variable) {
    int count = 0, result = nc_inq_varnatts(nc, variable, &count);
    for (int a = 0; a < count && result == NC_NOERR; a++) {
        char name[NC_MAX_NAME + 1] = "";
        result = nc_inq_attname(nc, variable, a, name);
        if (result == NC_NOERR)
            result = nc_inq_att(nc, variable, name, NULL, NULL);
    }
    return result == NC_NOERR;
}

pileus_status wrf_read_header(wrf_file *file, pileus_error *error) {
    int groups = 0;
    if (!has_whole_attributes(file->nc, NC_GLOBAL) ||
        nc_inq(file->nc, &file->dimensions, &file->variables, NULL, NULL) != NC_NOERR ||
        nc_inq_grps(file->nc, &groups, NULL) != NC_NOERR)
        return BAD_INPUT(error,
                         "%s is damaged: its global attributes cannot be read; copy it again",
                         file->path);
    file->has_groups = groups > 0;
    for (int id = 0; id < file->variables; id++)
        if (!has_whole_attributes(file->nc, id) || !wrf_variable_of(file, id).name[0]) {
            char name[NC_MAX_NAME + 1] = "";
            const bool is_named = nc_inq_varname(file->nc, id, name) == NC_NOERR;
            return BAD_INPUT(error,
                             "%s is damaged: the header of %s cannot be read; copy it again "
                             "(renaming within a NetCDF-4 file can also do that)",
                             file->path, is_named ? name : "a variable");
        }
    return PILEUS_OK;
}

bool wrf_has_attribute(const wrf_file *file, int variable, const char *name) {
    return file->dataset ? dataset_attribute(file->dataset, variable, name) != NULL
                         : nc_inq_attid(file->nc, variable, name, NULL) == NC_NOERR;
}

int wrf_numbers(const wrf_file *file, int variable, const char *name, double *numbers, int room) {
    if (!wrf_has_attribute(file, variable, name))
        return 0;
    if (file->dataset) {
        const pileus_wrf_attribute *attribute = dataset_attribute(file->dataset, variable, name);
        if (attribute->text || attribute->count > room)
            return -1;
        for (int n = 0; n < attribute->count; n++)
            numbers[n] = attribute->numbers[n];
        return attribute->count;
    }
    return netcdf_numbers(file->nc, variable, name, numbers, room);
}

double wrf_number(const wrf_file *file, int variable, const char *name, double otherwise) {
    double value = otherwise;
    return wrf_numbers(file, variable, name, &value, 1) == 1 ? value : otherwise;
}

void wrf_text(const wrf_file *file, int variable, const char *name, char *text, size_t room) {
    if (file->dataset) {
        const pileus_wrf_attribute *attribute = dataset_attribute(file->dataset, variable, name);
        snprintf(text, room, "%s", attribute && attribute->text ? attribute->text : "");
        return;
    }
    AUTO_FREE char *whole = netcdf_text(file->nc, variable, name);
    snprintf(text, room, "%s", whole ? whole : "");
}

pileus_status wrf_read_values(const wrf_file *file, const wrf_variable *variable,
                              const size_t *start, const size_t *count, float *values,
                              pileus_error *error) {
    if (file->dataset)
        return file->dataset->read(variable->id, start, count, values, file->dataset->data)
                   ? PILEUS_OK
                   : BAD_INPUT(error, "%s: %s cannot be read", file->path, variable->name);
    /* A double too large for a float comes back as an infinity or a fill value, and is named. */
    const int result = nc_get_vara_float(file->nc, variable->id, start, count, values);
    return result == NC_NOERR || result == NC_ERANGE
               ? PILEUS_OK
               : wrf_refuse_read(file, variable, result, error);
}

const char *wrf_command_advice(const wrf_file *file, const char *advice) {
    return file->dataset ? "" : advice;
}

pileus_status wrf_refuse_read(const wrf_file *file, const wrf_variable *variable, int result,
                              pileus_error *error) {
    if (result == NC_ENOFILTER)
        return BAD_INPUT(error,
                         "%s: %s is compressed by a filter that is not installed, such as zstd; "
                         "set HDF5_PLUGIN_PATH to the folder of its plugin, or convert the file "
                         "with nccopy -F none where it can be read",
                         file->path, variable->name);
    return BAD_INPUT(error, "%s: %s cannot be read (%s); the file is damaged, or memory is short",
                     file->path, variable->name, nc_strerror(result));
}

/* The length that a variable of this shape must have along an axis. */
static size_t expected_length(const wrf_file *file, wrf_axis axis, wrf_shape shape) {
    switch (axis) {
    case DIM_TIME:
        return file->times;
    case DIM_LEVEL:
        return shape == SHAPE_CELL ? (size_t)file->size.nz : 1;
    case DIM_FACE:
        return shape == SHAPE_FACE ? (size_t)file->size.nz + 1 : 1;
    case DIM_Y:
        return (size_t)file->size.ny;
    case DIM_X:
        return (size_t)file->size.nx;
    default:
        return 1;
    }
}

static pileus_status check_dimension(const wrf_file *file, const wrf_variable *variable,
                                     const wrf_dimension *dimension, wrf_shape shape,
                                     pileus_error *error) {
    if (dimension->length == expected_length(file, dimension->axis, shape))
        return PILEUS_OK;
    if (dimension->axis == DIM_FACE && shape == SHAPE_FACE)
        return BAD_INPUT(
            error,
            "%s: %s has %zu faces along %s, but %d layers need %d; cut both vertical dimensions "
            "together%s",
            file->path, variable->name, dimension->length, dimension->name, file->size.nz,
            file->size.nz + 1,
            wrf_command_advice(file, ", as in ncks -d bottom_top,0,19 -d bottom_top_stag,0,20"));
    return BAD_INPUT(
        error,
        "%s: %s has the dimension %s of length %zu, which does not belong to it in "
        "WRF's grid; rename it, or keep one index%s",
        file->path, variable->name, dimension->name, dimension->length,
        wrf_command_advice(file, formatted(" as in ncks -d %s,0", dimension->name).text));
}

pileus_status wrf_check_shape(const wrf_file *file, const wrf_variable *variable, wrf_shape shape,
                              pileus_error *error) {
    if (variable->type == NC_NAT || variable->type == NC_CHAR || variable->type >= NC_STRING ||
        variable->rank > WRF_MAX_RANK)
        return BAD_INPUT(error, "%s: %s is not a field of numbers", file->path, variable->name);
    bool has[WRF_DIMS] = {false};
    for (int d = 0; d < variable->rank; d++) {
        const wrf_dimension *dimension = &variable->dimension[d];
        if (has[dimension->axis] && dimension->length > 1)
            return BAD_INPUT(error, "%s: %s has the axis %s twice", file->path, variable->name,
                             dimension->name);
        has[dimension->axis] = dimension->axis != DIM_OTHER;
    }
    const wrf_axis vertical = shape == SHAPE_CELL ? DIM_LEVEL : DIM_FACE;
    if (shape != SHAPE_COLUMN && !has[vertical])
        return BAD_INPUT(error, "%s: %s %s; it must be a field with the dimension %s", file->path,
                         variable->name,
                         variable->rank == 0 ? "is a scalar" : "has no such levels as WRF's",
                         wrf_axis_name(vertical));
    for (int d = 0; d < variable->rank; d++)
        TRY(check_dimension(file, variable, &variable->dimension[d], shape, error));
    return PILEUS_OK;
}
