#include "src/wrf/field.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/strided.h"
#include "src/io/packing.h"

/* The part of a variable that is read, and where its cells lie in what the library returns. */
typedef struct slab {
    size_t start[WRF_MAX_RANK], count[WRF_MAX_RANK], values;
    pileus_grid grid;
} slab;

static slab slab_of(const wrf_file *file, const wrf_variable *variable, column_box box) {
    slab part = {.values = 1};
    for (int d = variable->rank - 1; d >= 0; d--) {
        const wrf_dimension *dimension = &variable->dimension[d];
        const ptrdiff_t stride = (ptrdiff_t)part.values;
        part.count[d] = dimension->length;
        if (dimension->axis == DIM_TIME) {
            part.start[d] = file->time;
            part.count[d] = 1;
        } else if (dimension->length == 1) { /* the same all along */
            continue;
        } else if (dimension->axis == DIM_X || dimension->axis == DIM_X_FACE) {
            part.start[d] = (size_t)box.x;
            part.count[d] = (size_t)box.nx;
            part.grid.stride_x = part.grid.surface_stride_x = stride;
        } else if (dimension->axis == DIM_Y || dimension->axis == DIM_Y_FACE) {
            part.start[d] = (size_t)box.y;
            part.count[d] = (size_t)box.ny;
            part.grid.stride_y = part.grid.surface_stride_y = stride;
        } else {
            const bool reversed = file->reversed[dimension->axis];
            part.grid.stride_z = reversed ? -stride : stride;
            part.grid.offset = reversed ? stride * ((ptrdiff_t)dimension->length - 1) : 0;
        }
        part.values *= part.count[d];
    }
    return part;
}

static int read_attribute(const void *file, int id, const char *name, double *numbers, int room) {
    return wrf_numbers(file, id, name, numbers, room);
}

/* The packing includes a change of units. */
static pileus_status find_packing(const wrf_file *file, const wrf_variable *variable, packing *code,
                                  pileus_error *error) {
    char is_unsigned[8] = "";
    wrf_text(file, variable->id, "_Unsigned", is_unsigned, sizeof is_unsigned);
    if (!packing_find((packed_variable){read_attribute, file, variable->id, variable->type,
                                        strcmp(is_unsigned, "true") == 0},
                      code))
        return BAD_INPUT(error, "%s: the scale_factor and add_offset of %s must each be one number",
                         file->path, variable->name);
    const double factor = wrf_units_of(file, variable).factor;
    code->scale *= isnan(factor) ? 1.0 : factor;
    code->offset *= isnan(factor) ? 1.0 : factor;
    return PILEUS_OK;
}

static pileus_status refuse_value(const wrf_file *file, const wrf_variable *variable,
                                  const slab *part, size_t index, const char *what,
                                  pileus_error *error) {
    error_set(error, "%s: %s is %s at", file->path, variable->name, what);
    size_t place[WRF_MAX_RANK] = {0};
    for (int d = variable->rank - 1; d >= 0 && part->count[d] > 0; index /= part->count[d--])
        place[d] = part->start[d] + index % part->count[d];
    for (int d = 0; d < variable->rank; d++)
        error_append(error, "%s %s=%zu", d ? "," : "", variable->dimension[d].name, place[d]);
    error_append(error, " (counted from 0); every value must be present and finite");
    return PILEUS_ERROR_INPUT;
}

static pileus_status decode(const wrf_file *file, const wrf_variable *variable, const slab *part,
                            float *values, bool may_have_gaps, pileus_error *error) {
    packing code;
    TRY(find_packing(file, variable, &code, error));
    const bool packed = code.scale != 1.0 || code.offset != 0.0 || code.wrap != 0.0;
    for (size_t i = 0; i < part->values; i++) {
        const float stored = values[i];
        const bool missing = packing_marks(&code, stored);
        if (packed)
            values[i] = unpacked(&code, stored);
        if (!missing && isfinite(values[i]))
            continue;
        if (!may_have_gaps)
            return refuse_value(file, variable, part, i,
                                missing            ? "missing (a fill value)"
                                : isnan(values[i]) ? "NaN"
                                                   : "infinite",
                                error);
        values[i] = NAN;
    }
    return PILEUS_OK;
}

static pileus_status read_slab(const wrf_file *file, const wrf_variable *variable, const slab *part,
                               wrf_target target, pileus_error *error) {
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE_UNSET(values, part->values, error));
    TRY(wrf_read_values(file, variable, part->start, part->count, values, error));
    TRY(decode(file, variable, part, values, target.may_have_gaps, error));
    const strided_copy copy =
        strided_plan(target.values, target.grid, values, &part->grid, target.shape == SHAPE_COLUMN);
    strided_run(&copy, 1);
    return PILEUS_OK;
}

pileus_status wrf_read_field(const wrf_file *file, int id, wrf_target target, pileus_error *error) {
    const wrf_variable variable = wrf_variable_of(file, id);
    TRY(wrf_check_shape(file, &variable, target.shape, error));
    const wrf_units units = wrf_units_of(file, &variable);
    if (isnan(units.factor))
        return BAD_INPUT(error,
                         "%s: %s has the units '%s', which cannot be converted to WRF's, %s; "
                         "restore WRF's values and units",
                         file->path, variable.name, units.stated, units.usual);
    if (box_columns(target.box) == 0)
        return PILEUS_OK;
    const slab part = slab_of(file, &variable, target.box);
    return read_slab(file, &variable, &part, target, error);
}

bool wrf_read_first_column(const wrf_file *file, int id, wrf_shape shape, float *values) {
    const pileus_grid grid = pileus_grid_netcdf(1, 1, file->size.nz + (shape == SHAPE_FACE), 0);
    return wrf_read_field(file, id, (wrf_target){shape, {0, 0, 1, 1}, &grid, values, false},
                          NULL) == PILEUS_OK;
}

pileus_status wrf_read_box(const wrf_file *file, const wrf_variable *variable, column_box box,
                           int levels, float *values, pileus_error *error) {
    const pileus_grid grid = pileus_grid_netcdf(box.nx, box.ny, levels, 0);
    const slab part = slab_of(file, variable, box);
    return read_slab(file, variable, &part, (wrf_target){SHAPE_CELL, box, &grid, values, false},
                     error);
}
