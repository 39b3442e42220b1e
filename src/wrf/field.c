#include "src/wrf/field.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/strided.h"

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

enum { MOST_MARKS = 16 };

/* The CF conventions' packing and marks of missing data. The packing includes a change of units. */
typedef struct encoding {
    double scale, offset;
    double wrap; /* added to negative integers that are really unsigned */
    int marks;
    float mark[MOST_MARKS];
} encoding;

/* What the library leaves in a cell that was never written, if the variable names no other. */
static float default_fill(nc_type type) {
    static const double FILLS[] = {[NC_BYTE] = NC_FILL_BYTE,
                                   [NC_UBYTE] = NC_FILL_UBYTE,
                                   [NC_SHORT] = NC_FILL_SHORT,
                                   [NC_USHORT] = NC_FILL_USHORT,
                                   [NC_INT] = NC_FILL_INT,
                                   [NC_UINT] = NC_FILL_UINT,
                                   [NC_INT64] = (double)NC_FILL_INT64,
                                   [NC_UINT64] = (double)NC_FILL_UINT64,
                                   [NC_FLOAT] = (double)NC_FILL_FLOAT,
                                   [NC_DOUBLE] = NC_FILL_DOUBLE};
    return (float)FILLS[type];
}

/* A mark that is text, as some tools write it, marks nothing. */
static bool add_marks(encoding *code, const wrf_file *file, int variable, const char *name) {
    double marks[MOST_MARKS];
    const int count = wrf_numbers(file, variable, name, marks, MOST_MARKS - code->marks);
    for (int m = 0; m < count; m++)
        code->mark[code->marks++] = (float)marks[m];
    return count > 0;
}

static pileus_status find_encoding(const wrf_file *file, const wrf_variable *variable,
                                   encoding *code, pileus_error *error) {
    *code = (encoding){.scale = 1.0, .marks = 1, .mark = {NC_FILL_FLOAT}};
    if (wrf_numbers(file, variable->id, "scale_factor", &code->scale, 1) < 0 ||
        wrf_numbers(file, variable->id, "add_offset", &code->offset, 1) < 0)
        return BAD_INPUT(error, "%s: the scale_factor and add_offset of %s must each be one number",
                         file->path, variable->name);
    const double factor = wrf_units_of(file, variable).factor;
    code->scale *= isnan(factor) ? 1.0 : factor;
    code->offset *= isnan(factor) ? 1.0 : factor;
    char is_unsigned[8] = "";
    if (variable->type != NC_FLOAT && variable->type != NC_DOUBLE)
        wrf_text(file, variable->id, "_Unsigned", is_unsigned, sizeof is_unsigned);
    if (strcmp(is_unsigned, "true") == 0)
        code->wrap = ldexp(1.0, 8 * (int)variable->value_bytes);
    /* A signed type's default lies in the middle of the unsigned values. */
    if (!add_marks(code, file, variable->id, "_FillValue") && code->wrap == 0.0)
        code->mark[0] = default_fill(variable->type);
    add_marks(code, file, variable->id, "missing_value");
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

static bool is_marked(const encoding *code, float stored) {
    for (int m = 0; m < code->marks; m++)
        if (stored == code->mark[m])
            return true;
    return false;
}

static pileus_status decode(const wrf_file *file, const wrf_variable *variable, const slab *part,
                            float *values, bool may_have_gaps, pileus_error *error) {
    encoding code;
    TRY(find_encoding(file, variable, &code, error));
    const bool packed = code.scale != 1.0 || code.offset != 0.0 || code.wrap != 0.0;
    for (size_t i = 0; i < part->values; i++) {
        const float stored = values[i];
        const bool missing = is_marked(&code, stored);
        if (packed)
            values[i] = (float)(((double)stored + (stored < 0.0f ? code.wrap : 0.0)) * code.scale +
                                code.offset);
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
