#include "physics/microphysics/call.h"

#include <fenv.h>
#include <math.h>

#include "base/common.h"
#include "base/status.h"

static pileus_status resolve_parameters(const microphysics_scheme *scheme,
                                        const microphysics_settings *settings, float *value,
                                        pileus_error *error) {
    const bool hail = microphysics_has_hail(scheme, settings->hail);
    if (hail && !scheme->hail_key)
        return BAD_INPUT(error, "%s has no graupel, so it cannot have hail", scheme->title);
    for (int p = 0; p < scheme->parameter_count; p++) {
        const scheme_parameter *about = &scheme->parameters[p];
        const float usual = parameter_default(about, hail);
        value[p] = settings->parameter[p] == 0.0f ? usual : settings->parameter[p];
        if (!(value[p] >= about->low && value[p] <= about->high))
            return BAD_INPUT(error, "the constant %s is %g; it must be %g to %g, and is usually %g",
                             about->name, (double)value[p], (double)about->low, (double)about->high,
                             (double)usual);
    }
    return PILEUS_OK;
}

/* The caller's rounding mode must not reach the coefficients. */
static void set_substeps(microphysics_call *call, float dt, const float *parameters) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    call->substeps = (int)fmaxf(roundf(dt / call->scheme->substep), 1.0f);
    call->h = dt / (float)call->substeps;
    call->scheme->set_coefficients(parameters, call->h, call->coefficients);
    fesetenv(&callers);
}

static pileus_status prepare_grid(microphysics_call *call, pileus_error *error) {
    pileus_grid *grid = &call->grid;
    bool has_surface = false;
    for (int a = 0; a < array_count(call->scheme); a++)
        has_surface |= call->array[a] && array_is_surface(call->scheme, a);
    TRY(grid_check(grid, has_surface, error));
    if (grid->nz < 2 || grid->nz > MP_MAX_LEVELS)
        return BAD_INPUT(error, "%s needs 2 to %d levels, and the grid has %d", call->scheme->title,
                         MP_MAX_LEVELS, grid->nz);
    if (!has_surface) { /* they may be unset, and must not hide a fast layout */
        grid->surface_stride_x = grid->stride_x;
        grid->surface_stride_y = grid->stride_y;
    }
    return PILEUS_OK;
}

pileus_status microphysics_prepare(microphysics_call *call, const microphysics_settings *settings,
                                   pileus_error *error) {
    if (!(settings->dt > 0.0f && settings->dt <= MP_MAX_DT))
        return BAD_INPUT(error, "dt is %g s; it must be above 0 and at most %g",
                         (double)settings->dt, (double)MP_MAX_DT);
    float parameters[MOST_SCHEME_PARAMETERS] = {0};
    TRY(resolve_parameters(call->scheme, settings, parameters, error));
    call->steps = 1;
    call->conserve = settings->conserve;
    set_substeps(call, settings->dt, parameters);
    return prepare_grid(call, error);
}

void microphysics_supply_number(const microphysics_call *call, scheme_number arrays) {
    const pileus_grid *grid = &call->grid;
    for (int k = 0; k < grid->nz; k++)
        for (int y = 0; y < grid->ny; y++)
            for (int x = 0; x < grid->nx; x++) {
                const ptrdiff_t at = grid_cell(grid, x, y, k);
                const float q = call->array[arrays.mass][at], rho = call->array[MP_DENSITY][at];
                call->array[arrays.number][at] =
                    q > 0.0f ? call->scheme->likely_number(call->coefficients, arrays.mass, q, rho)
                             : 0.0f;
            }
}

microphysics_call microphysics_diagnostics(const microphysics_call *call) {
    microphysics_call diagnostics = *call;
    diagnostics.steps = 0;
    for (int a = 0; a < array_count(call->scheme); a++)
        if (array_is_surface(call->scheme, a) || array_is_rate(call->scheme, a))
            diagnostics.array[a] = NULL;
    return diagnostics;
}

microphysics_call microphysics_part(const microphysics_call *call, column_box box) {
    microphysics_call part = *call;
    part.grid = grid_part(&call->grid, box);
    return part;
}

/* Each array starts on a 256-byte boundary, as a GPU likes it. */
static size_t compact_array_floats(const microphysics_call *call, int array) {
    const size_t n =
        array_is_surface(call->scheme, array) ? grid_columns(&call->grid) : grid_cells(&call->grid);
    return call->array[array] ? ROUND_UP(n, 64) : 0;
}

size_t microphysics_compact_floats(const microphysics_call *call) {
    size_t floats = 0;
    for (int a = 0; a < array_count(call->scheme); a++)
        floats += compact_array_floats(call, a);
    return floats;
}

microphysics_call microphysics_compact(const microphysics_call *call, float *memory) {
    microphysics_call compact = *call;
    compact.grid = grid_compact(&call->grid);
    for (int a = 0; a < array_count(call->scheme); a++) {
        compact.array[a] = call->array[a] ? memory : NULL;
        memory += compact_array_floats(call, a);
    }
    return compact;
}

strided_copy microphysics_array_copy(const microphysics_call *to, const microphysics_call *from,
                                     int array) {
    return strided_plan(to->array[array], &to->grid, from->array[array], &from->grid,
                        array_is_surface(to->scheme, array));
}
