#include "physics/microphysics/wsm5/arguments.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"

#define MEMBER(name)                                                                               \
    { #name, offsetof(pileus_wsm5_fields, name) }

static const struct {
    const char *name;
    size_t offset;
} MEMBERS[WSM5_ARRAYS] = {
    [WSM5_THETA] = MEMBER(theta),
    [WSM5_QV] = MEMBER(qv),
    [WSM5_QC] = MEMBER(qc),
    [WSM5_QR] = MEMBER(qr),
    [WSM5_QI] = MEMBER(qi),
    [WSM5_QS] = MEMBER(qs),
    [WSM5_PRECIPITATION] = MEMBER(precipitation),
    [WSM5_SNOWFALL] = MEMBER(snowfall),
    [WSM5_STEP_PRECIPITATION] = MEMBER(step_precipitation),
    [WSM5_STEP_SNOWFALL] = MEMBER(step_snowfall),
    [WSM5_FROZEN_FRACTION] = MEMBER(frozen_fraction),
    [WSM5_REFLECTIVITY] = MEMBER(reflectivity),
    [WSM5_CLOUD_RADIUS] = MEMBER(cloud_radius),
    [WSM5_ICE_RADIUS] = MEMBER(ice_radius),
    [WSM5_SNOW_RADIUS] = MEMBER(snow_radius),
    [WSM5_DENSITY] = MEMBER(density),
    [WSM5_PRESSURE] = MEMBER(pressure),
    [WSM5_EXNER] = MEMBER(exner),
    [WSM5_THICKNESS] = MEMBER(thickness),
};

const char *wsm5_array_name(int array) {
    return MEMBERS[array].name;
}

pileus_wsm5_fields wsm5_fields_of(float *const *array) {
    pileus_wsm5_fields fields = {.memory = PILEUS_MEMORY_HOST};
    for (int a = 0; a < WSM5_ARRAYS; a++)
        memcpy((char *)&fields + MEMBERS[a].offset, &array[a], sizeof(float *));
    return fields;
}

static pileus_status check_arrays(const wsm5_call *call, pileus_error *error) {
    for (int a = 0; a < WSM5_ARRAYS; a++) {
        if (!call->array[a] && wsm5_is_read(a) && !wsm5_is_surface(a))
            return FAIL(error, PILEUS_ERROR_INPUT, "the field %s is required, and is NULL",
                        MEMBERS[a].name);
        for (int earlier = 0; earlier < a && call->array[a]; earlier++)
            if (call->array[earlier] == call->array[a] && wsm5_is_written(earlier))
                return FAIL(error, PILEUS_ERROR_INPUT, "the fields %s and %s are the same array",
                            MEMBERS[earlier].name, MEMBERS[a].name);
    }
    return PILEUS_OK;
}

/* The caller's rounding mode must not reach the coefficients. */
static pileus_status set_substeps(const pileus_wsm5_settings *settings, wsm5_call *call,
                                  pileus_error *error) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    call->substeps = (int)fmaxf(roundf(settings->dt / 120.0f), 1.0f);
    const pileus_status status = wsm5_coefficients_make(
        &settings->constants, settings->dt / (float)call->substeps, &call->co, error);
    fesetenv(&callers);
    return status;
}

pileus_status wsm5_call_make(const pileus_grid *grid, const pileus_wsm5_fields *fields,
                             const pileus_wsm5_settings *settings, wsm5_call *call,
                             pileus_error *error) {
    if (!grid || !fields || !settings)
        return FAIL(error, PILEUS_ERROR_INPUT, "the grid, the fields or the settings are NULL");
    if (!(settings->dt > 0.0f && settings->dt <= PILEUS_WSM5_MAX_DT))
        return FAIL(error, PILEUS_ERROR_INPUT, "dt is %g s; it must be above 0 and at most %g",
                    (double)settings->dt, (double)PILEUS_WSM5_MAX_DT);
    if (fields->memory != PILEUS_MEMORY_HOST && fields->memory != PILEUS_MEMORY_DEVICE)
        return FAIL(error, PILEUS_ERROR_INPUT, "fields.memory is %d, which is no pileus_memory",
                    (int)fields->memory);

    *call = (wsm5_call){.grid = *grid, .steps = 1, .conserve = settings->conserve};
    TRY(set_substeps(settings, call, error));
    bool has_surface = false;
    for (int a = 0; a < WSM5_ARRAYS; a++) {
        memcpy(&call->array[a], (const char *)fields + MEMBERS[a].offset, sizeof(float *));
        has_surface |= wsm5_is_surface(a) && call->array[a];
    }
    TRY(grid_check(grid, has_surface, error));
    if (grid->nz < 2 || grid->nz > PILEUS_WSM5_MAX_LEVELS)
        return FAIL(error, PILEUS_ERROR_INPUT, "WSM5 needs 2 to %d levels, and the grid has %d",
                    PILEUS_WSM5_MAX_LEVELS, grid->nz);
    if (!has_surface) { /* they may be unset, and must not hide a fast layout */
        call->grid.surface_stride_x = grid->stride_x;
        call->grid.surface_stride_y = grid->stride_y;
    }
    return grid_columns(grid) ? check_arrays(call, error) : PILEUS_OK;
}

wsm5_call wsm5_call_diagnostics(const wsm5_call *call) {
    wsm5_call diagnostics = *call;
    diagnostics.steps = 0;
    for (int a = 0; a < WSM5_ARRAYS; a++)
        diagnostics.array[a] = wsm5_is_surface(a) ? NULL : call->array[a];
    return diagnostics;
}

wsm5_call wsm5_call_part(const wsm5_call *call, column_box box) {
    wsm5_call part = *call;
    part.grid = grid_part(&call->grid, box);
    return part;
}

/* Each array starts on a 256-byte boundary, as a GPU likes it. */
static size_t compact_array_floats(const wsm5_call *call, int array) {
    const size_t n = wsm5_is_surface(array) ? grid_columns(&call->grid) : grid_cells(&call->grid);
    return call->array[array] ? ROUND_UP(n, 64) : 0;
}

size_t wsm5_compact_floats(const wsm5_call *call) {
    size_t floats = 0;
    for (int a = 0; a < WSM5_ARRAYS; a++)
        floats += compact_array_floats(call, a);
    return floats;
}

wsm5_call wsm5_call_compact(const wsm5_call *call, float *memory) {
    wsm5_call compact = *call;
    compact.grid = grid_compact(&call->grid);
    for (int a = 0; a < WSM5_ARRAYS; a++) {
        compact.array[a] = call->array[a] ? memory : NULL;
        memory += compact_array_floats(call, a);
    }
    return compact;
}

strided_copy wsm5_array_copy(const wsm5_call *to, const wsm5_call *from, int array) {
    return strided_plan(to->array[array], &to->grid, from->array[array], &from->grid,
                        wsm5_is_surface(array));
}
