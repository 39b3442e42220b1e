#include "src/io/wrf_file.h"

#include <string.h>

#include "base/common.h"

/* WRF's own name first, then those that xarray, xwrf and salem leave. */
static const char *const AXIS_NAMES[AXES][4] = {
    [AXIS_TIME] = {"Time", "time", "XTIME", "Times"}, [AXIS_LEVEL] = {"bottom_top", "z"},
    [AXIS_FACE] = {"bottom_top_stag", "z_stag"},      [AXIS_Y] = {"south_north", "y"},
    [AXIS_Y_FACE] = {"south_north_stag", "y_stag"},   [AXIS_X] = {"west_east", "x"},
    [AXIS_X_FACE] = {"west_east_stag", "x_stag"},
};

const char *wrf_axis_name(wrf_axis axis) {
    return AXIS_NAMES[axis][0];
}

int wrf_find(const wrf_file *file, const char *name) {
    int id = NO_VARIABLE;
    return nc_inq_varid(file->nc, name, &id) == NC_NOERR ? id : NO_VARIABLE;
}

wrf_dimension wrf_dimension_of(const wrf_file *file, int id) {
    wrf_dimension dimension = {.id = id, .axis = AXIS_OTHER};
    nc_inq_dim(file->nc, id, dimension.name, &dimension.length);
    for (int axis = 0; axis < AXES; axis++)
        for (int n = 0; n < COUNT_OF(AXIS_NAMES[0]) && AXIS_NAMES[axis][n]; n++)
            if (strcmp(dimension.name, AXIS_NAMES[axis][n]) == 0)
                dimension.axis = (wrf_axis)axis;
    return dimension;
}

wrf_variable wrf_variable_of(const wrf_file *file, int id) {
    wrf_variable variable = {.id = id};
    int ids[NC_MAX_VAR_DIMS];
    nc_inq_var(file->nc, id, variable.name, &variable.type, &variable.rank, ids, NULL);
    for (int d = 0; d < variable.rank && variable.rank <= WRF_MAX_RANK; d++)
        variable.dimension[d] = wrf_dimension_of(file, ids[d]);
    return variable;
}

double wrf_number(const wrf_file *file, int variable, const char *name, double otherwise) {
    size_t length = 0;
    double value = otherwise;
    if (nc_inq_attlen(file->nc, variable, name, &length) != NC_NOERR || length != 1 ||
        nc_get_att_double(file->nc, variable, name, &value) != NC_NOERR)
        return otherwise;
    return value;
}

/* The length that a variable of this shape must have along an axis. */
static size_t expected_length(const wrf_file *file, wrf_axis axis, wrf_shape shape) {
    switch (axis) {
    case AXIS_TIME:
        return file->times;
    case AXIS_LEVEL:
        return shape == SHAPE_CELL ? (size_t)file->size.nz : 1;
    case AXIS_FACE:
        return shape == SHAPE_FACE ? (size_t)file->size.nz + 1 : 1;
    case AXIS_Y:
        return (size_t)file->size.ny;
    case AXIS_X:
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
    if (dimension->axis == AXIS_FACE && shape == SHAPE_FACE)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s: %s has %zu faces along %s, but %d layers need %d; cut both vertical "
                    "dimensions together, as in ncks -d bottom_top,0,19 -d bottom_top_stag,0,20",
                    file->path, variable->name, dimension->length, dimension->name, file->size.nz,
                    file->size.nz + 1);
    return FAIL(error, PILEUS_ERROR_INPUT,
                "%s: %s has the dimension %s of length %zu, which does not belong to it in WRF's "
                "grid; rename it, or keep one index as in ncks -d %s,0",
                file->path, variable->name, dimension->name, dimension->length, dimension->name);
}

pileus_status wrf_check_shape(const wrf_file *file, const wrf_variable *variable, wrf_shape shape,
                              pileus_error *error) {
    if (variable->type == NC_CHAR || variable->type >= NC_STRING || variable->rank > WRF_MAX_RANK)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s: %s is not a field of numbers", file->path,
                    variable->name);
    bool has[AXES] = {false};
    for (int d = 0; d < variable->rank; d++) {
        const wrf_dimension *dimension = &variable->dimension[d];
        if (has[dimension->axis] && dimension->length > 1)
            return FAIL(error, PILEUS_ERROR_INPUT, "%s: %s has the axis %s twice", file->path,
                        variable->name, dimension->name);
        has[dimension->axis] = dimension->axis != AXIS_OTHER;
    }
    const wrf_axis vertical = shape == SHAPE_CELL ? AXIS_LEVEL : AXIS_FACE;
    if (shape != SHAPE_COLUMN && !has[vertical])
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s: %s %s; it must be a field with the dimension %s", file->path,
                    variable->name,
                    variable->rank == 0 ? "is a scalar" : "has no such levels as WRF's",
                    wrf_axis_name(vertical));
    for (int d = 0; d < variable->rank; d++)
        TRY(check_dimension(file, variable, &variable->dimension[d], shape, error));
    return PILEUS_OK;
}
