#include "src/wrf/read.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "physics/microphysics/start.h"
#include "src/wrf/field.h"

/* WSM3 keeps ice in QCLOUD, and snow in QRAIN. */
static bool is_wsm3(const wrf_file *file) {
    return wrf_number(file, NC_GLOBAL, "MP_PHYSICS", 0.0) == 3.0;
}

typedef struct patch_reader {
    const wrf_file *file;
    model_patch *patch;
    int threads;
    pileus_error *error;
} patch_reader;

/* A variable that is absent is zero. Any step replaces an output, so a missing value in one is no
 * reason to refuse. With no step, it stays NaN. */
static pileus_status read_array(const patch_reader *r, int id, int array) {
    model_patch *patch = r->patch;
    if (id == NO_VARIABLE) {
        memset(patch->array[array], 0, patch_array_floats(patch, array) * sizeof(float));
        return PILEUS_OK;
    }
    const wrf_target target = {array_is_surface(patch->scheme, array) ? SHAPE_COLUMN : SHAPE_CELL,
                               patch->box, &patch->grid, patch->array[array],
                               field_has(array_field(patch->scheme, array), IS_OUTPUT)};
    return wrf_read_field(r->file, id, target, r->error);
}

/* The density comes last, so its array serves as a buffer until then. */
static pileus_status add_variable(const patch_reader *r, const char *name, int array) {
    const int id = wrf_find(r->file, name);
    if (id == NO_VARIABLE)
        return PILEUS_OK;
    TRY(read_array(r, id, MP_DENSITY));
    FOR_EACH_CELL (at, r->patch)
        r->patch->array[array][at] += r->patch->array[MP_DENSITY][at];
    return PILEUS_OK;
}

static pileus_status check_range(const patch_reader *r, int array, const char *what,
                                 valid_range range) {
    const model_patch *patch = r->patch;
    FOR_EACH_CELL (at, patch) {
        if (level > 0 && array_is_surface(patch->scheme, array))
            return PILEUS_OK;
        const float value = patch->array[array][at];
        if (range_holds(range, value))
            continue;
        const ptrdiff_t column = at % patch->grid.stride_z;
        return BAD_INPUT(r->error,
                         "%s: %s is %g %s at bottom_top=%td, south_north=%td, west_east=%td "
                         "(counted from 0), which is impossible; it must be %g to %g",
                         r->file->path, what, (double)value, range.unit,
                         r->file->reversed[DIM_LEVEL] ? patch->grid.nz - 1 - level : level,
                         patch->box.y + column / patch->box.nx,
                         patch->box.x + column % patch->box.nx, (double)range.low,
                         (double)range.high);
    }
    return PILEUS_OK;
}

static pileus_status read_thickness(const patch_reader *r) {
    model_patch *patch = r->patch;
    pileus_grid faces = patch->grid;
    faces.nz++;
    AUTO_FREE float *ph = NULL;
    TRY(ALLOCATE_UNSET(ph, 2 * faces.stride_z * faces.nz, r->error));
    float *phb = ph + faces.stride_z * faces.nz;
    wrf_target target = {SHAPE_FACE, patch->box, &faces, ph, false};
    TRY(wrf_read_field(r->file, r->file->geopotential, target, r->error));
    target.values = phb;
    TRY(wrf_read_field(r->file, wrf_find(r->file, "PHB"), target, r->error));
    FOR_EACH_CELL (at, patch) {
        const ptrdiff_t above = at + faces.stride_z;
        patch->array[MP_THICKNESS][at] =
            (ph[above] + phb[above]) / GRAVITY - (ph[at] + phb[at]) / GRAVITY;
    }
    return check_range(r, MP_THICKNESS, "the layer's thickness (from PH + PHB)",
                       array_range(patch->scheme, MP_THICKNESS));
}

static pileus_status read_pressure(const patch_reader *r) {
    model_patch *patch = r->patch;
    TRY(read_array(r, wrf_find(r->file, "P"), MP_PRESSURE));
    TRY(add_variable(r, "PB", MP_PRESSURE));
    TRY(check_range(r, MP_PRESSURE, "the pressure (P + PB)",
                    array_range(patch->scheme, MP_PRESSURE)));
#pragma omp parallel for collapse(2) num_threads(r->threads)
    for (int k = 0; k < patch->grid.nz; k++)
        for (size_t column = 0; column < box_columns(patch->box); column++) {
            const size_t at = column + (size_t)(k * patch->grid.stride_z);
            patch->array[MP_EXNER][at] = exner_of(patch->array[MP_PRESSURE][at]);
        }
    return PILEUS_OK;
}

static pileus_status check_row(const patch_reader *r, int array) {
    const valid_range range = array_range(r->patch->scheme, array);
    return range.unit ? check_range(r, array, array_field(r->patch->scheme, array)->wrf_name, range)
                      : PILEUS_OK;
}

static pileus_status read_water(const patch_reader *r) {
    const microphysics_scheme *scheme = r->patch->scheme;
    TRY(read_array(r, wrf_find(r->file, "QVAPOR"), MP_QV));
    for (int a = MP_ROWS; a < array_count(scheme); a++)
        if (array_is_required(scheme, a) || array_is_surface(scheme, a))
            TRY(read_array(r, wrf_find(r->file, array_field(scheme, a)->wrf_name), a));
    for (int ice = 0; ice < OTHER_ICES; ice++) {
        const int into = wrf_merged_into(scheme, wrf_other_ice(ice));
        if (into != NO_ARRAY)
            TRY(add_variable(r, wrf_other_ice(ice), into));
    }
    for (int a = MP_QV; a < MP_ROWS + scheme->field_count; a++)
        TRY(check_row(r, a));
    return PILEUS_OK;
}

/* Leaves the temperature in the density's array. */
static pileus_status read_theta(const patch_reader *r) {
    float *const *array = r->patch->array;
    TRY(read_array(r, r->file->temperature, MP_THETA));
    FOR_EACH_CELL (at, r->patch) {
        array[MP_THETA][at] += WRF_BASE_THETA;
        if (r->file->temperature_is_moist)
            array[MP_THETA][at] /= 1.0f + R_VAPOUR / R_DRY * array[MP_QV][at];
        array[MP_DENSITY][at] = array[MP_THETA][at] * array[MP_EXNER][at];
    }
    return check_range(r, MP_DENSITY, "the temperature (from T + 300 and the pressure)",
                       TEMPERATURE_RANGE);
}

/* The density's array holds the temperature. */
static void freeze_where_cold(model_patch *patch, int liquid_kind, int frozen_kind) {
    const int liquid = array_of_kind(patch->scheme, liquid_kind),
              frozen = array_of_kind(patch->scheme, frozen_kind);
    if (liquid == NO_ARRAY || frozen == NO_ARRAY)
        return;
    FOR_EACH_CELL (at, patch)
        if (patch->array[MP_DENSITY][at] < T_MELT) {
            patch->array[frozen][at] += patch->array[liquid][at];
            patch->array[liquid][at] = 0.0f;
        }
}

pileus_status wrf_read_patch(const wrf_file *file, model_patch *patch, int threads,
                             pileus_error *error) {
    const patch_reader reader = {file, patch, threads, error};
    TRY(read_thickness(&reader));
    TRY(read_pressure(&reader));
    TRY(read_water(&reader));
    TRY(read_theta(&reader));
    if (is_wsm3(file)) {
        freeze_where_cold(patch, LIQUID_CLOUD, FROZEN_CLOUD);
        freeze_where_cold(patch, LIQUID_PRECIPITATION, FROZEN_PRECIPITATION);
    }
    float *const *array = patch->array;
    FOR_EACH_CELL (at, patch)
        array[MP_DENSITY][at] =
            dry_density_of(array[MP_PRESSURE][at], array[MP_DENSITY][at], array[MP_QV][at]);
    return PILEUS_OK;
}

/* Between the middles of the lowest and highest layers, dp = rho g dz. Pressures in hPa put that
 * out by a factor of 3.7, and heights in metres by 9.8. */
void wrf_warn_of_imbalance(const wrf_file *file, const model_patch *patch,
                           const messenger *messages) {
    static const double MOST_RATIO = 3.0;
    if (box_columns(patch->box) == 0)
        return;
    const ptrdiff_t top = (patch->grid.nz - 1) * patch->grid.stride_z;
    double weight = 0.0;
    for (ptrdiff_t at = 0; at <= top; at += patch->grid.stride_z)
        weight += (at == 0 || at == top ? 0.5 : 1.0) *
                  (double)(GRAVITY * patch->array[MP_DENSITY][at] * patch->array[MP_THICKNESS][at]);
    const double fall = (double)(patch->array[MP_PRESSURE][0] - patch->array[MP_PRESSURE][top]);
    if (fall > 0.0 && fmax(weight / fall, fall / weight) > MOST_RATIO)
        tell_warning(messages,
                     "%s: the pressure falls by %.4g Pa up the first column, whose air weighs %.4g "
                     "Pa; see that P, PB, PH and PHB are in the units that they state",
                     file->path, fall, weight);
}

static void name_conversions(const wrf_file *file, const messenger *messages) {
    for (int id = 0; id < file->variables; id++) {
        const wrf_variable variable = wrf_variable_of(file, id);
        const wrf_units units = wrf_units_of(file, &variable);
        if (units.factor != 1.0 && !isnan(units.factor))
            tell_notice(messages, "%s has %s in %s; it is converted to %s", file->path,
                        variable.name, units.stated, units.usual);
    }
}

static void name_merged_classes(const wrf_file *file, const microphysics_scheme *scheme,
                                const messenger *messages) {
    for (int ice = 0; ice < OTHER_ICES; ice++) {
        const int into = wrf_merged_into(scheme, wrf_other_ice(ice));
        if (into != NO_ARRAY && wrf_find(file, wrf_other_ice(ice)) != NO_VARIABLE)
            tell_notice(messages, "%s has no class for %s; it is added to the %s, %s",
                        scheme->title, wrf_other_ice(ice),
                        into == array_of_kind(scheme, FROZEN_PRECIPITATION) ? "snow" : "graupel",
                        array_field(scheme, into)->wrf_name);
    }
}

/* Whether the array starts from zero. WSM3's ice and snow come from its other variables. */
static bool lacks_mass(const wrf_file *file, const microphysics_scheme *scheme, int array) {
    const bool is_split = is_wsm3(file) && (array == array_of_kind(scheme, FROZEN_CLOUD) ||
                                            array == array_of_kind(scheme, FROZEN_PRECIPITATION));
    return array_has(scheme, array, IS_CARRIED) && !array_has(scheme, array, IS_NUMBER) &&
           !is_split && wrf_find(file, array_field(scheme, array)->wrf_name) == NO_VARIABLE;
}

void wrf_give_notices(const wrf_file *file, const microphysics_scheme *scheme,
                      const messenger *messages) {
    name_conversions(file, messages);
    wrf_theta_give_notices(file, messages);
    pileus_error absent = {""};
    for (int a = MP_ROWS; a < array_count(scheme); a++)
        if (lacks_mass(file, scheme, a))
            error_append(&absent, "%s%s", absent.message[0] ? ", " : "",
                         array_field(scheme, a)->wrf_name);
    if (absent.message[0])
        tell_notice(messages, "%s has no %s; starting from zero", file->path, absent.message);
    name_merged_classes(file, scheme, messages);
    if (is_wsm3(file) && array_of_kind(scheme, FROZEN_PRECIPITATION) != NO_ARRAY)
        tell_notice(messages,
                    "%s is from WSM3 (MP_PHYSICS 3); below 273.15 K its QCLOUD is taken as ice "
                    "and its QRAIN as snow",
                    file->path);
    if (!file->dataset && (file->reversed[DIM_LEVEL] || file->reversed[DIM_FACE]))
        tell_notice(messages,
                    "%s stores its levels from the top down; they are turned into WRF's order",
                    file->path);
}
