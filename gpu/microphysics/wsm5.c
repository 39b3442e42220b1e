/* The functions of include/pileus/wsm5.h: they check their arguments, and make a call of them. */
#include "pileus/wsm5.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "gpu/microphysics/run.h"
#include "physics/microphysics/wsm5/arrays.h"

_Static_assert(PILEUS_WSM5_MAX_LEVELS == MP_MAX_LEVELS, "the header must give the true limit");

#define MEMBER(name, array)                                                                        \
    { #name, offsetof(pileus_wsm5_fields, name), array }

static const struct {
    const char *name;
    size_t offset;
    int array;
} MEMBERS[WSM_ARRAYS] = {
    MEMBER(theta, MP_THETA),
    MEMBER(qv, MP_QV),
    MEMBER(qc, MP_QC),
    MEMBER(qr, MP_QR),
    MEMBER(qi, MP_QI),
    MEMBER(qs, MP_QS),
    MEMBER(precipitation, MP_RAINNC),
    MEMBER(snowfall, MP_SNOWNC),
    MEMBER(step_precipitation, MP_RAINNCV),
    MEMBER(step_snowfall, MP_SNOWNCV),
    MEMBER(frozen_fraction, MP_SR),
    MEMBER(reflectivity, MP_REFLECTIVITY),
    MEMBER(cloud_radius, MP_RE_CLOUD),
    MEMBER(ice_radius, MP_RE_ICE),
    MEMBER(snow_radius, MP_RE_SNOW),
    MEMBER(density, MP_DENSITY),
    MEMBER(pressure, MP_PRESSURE),
    MEMBER(exner, MP_EXNER),
    MEMBER(thickness, MP_THICKNESS),
};

struct pileus_wsm5_state {
    microphysics_state fields;
};

static pileus_status check_arrays(const microphysics_call *call, pileus_error *error) {
    const microphysics_scheme *scheme = call->scheme;
    for (int m = 0; m < WSM_ARRAYS; m++) {
        const int a = MEMBERS[m].array;
        if (!call->array[a] && array_is_required(scheme, a))
            return BAD_INPUT(error, "the field %s is required, and is NULL", MEMBERS[m].name);
        for (int later = m + 1; later < WSM_ARRAYS && call->array[a]; later++)
            if (call->array[MEMBERS[later].array] == call->array[a] && array_is_written(scheme, a))
                return BAD_INPUT(error, "the fields %s and %s are the same array", MEMBERS[m].name,
                                 MEMBERS[later].name);
    }
    return PILEUS_OK;
}

static pileus_status check_places(const pileus_context *context, const microphysics_call *call,
                                  pileus_memory memory, pileus_error *error) {
    static const char *const PLACES[] = {[GPU_ON_HOST] = "in host memory",
                                         [GPU_ON_DEVICE] = "on the context's GPU",
                                         [GPU_ON_ANOTHER] = "on another GPU"};
    const gpu_place stated = memory == PILEUS_MEMORY_HOST ? GPU_ON_HOST : GPU_ON_DEVICE;
    for (int m = 0; m < WSM_ARRAYS; m++) {
        const int a = MEMBERS[m].array;
        if (!call->array[a])
            continue;
        const ptrdiff_t first =
            array_is_surface(call->scheme, a) ? call->grid.surface_offset : call->grid.offset;
        const gpu_place place = context->backend->locate(context->device, call->array[a] + first);
        if (place != stated && place != GPU_MANAGED)
            return BAD_INPUT(error, "the field %s is %s, but fields.memory says that it is %s",
                             MEMBERS[m].name, PLACES[place], PLACES[stated]);
    }
    return PILEUS_OK;
}

static pileus_status make_call(pileus_context *context, const pileus_grid *grid,
                               const pileus_wsm5_fields *fields,
                               const pileus_wsm5_settings *settings, microphysics_call *call,
                               pileus_error *error) {
    if (!context)
        return BAD_INPUT(error, "the context is NULL");
    if (!grid || !fields || !settings)
        return BAD_INPUT(error, "the grid, the fields or the settings are NULL");
    if (fields->memory != PILEUS_MEMORY_HOST && fields->memory != PILEUS_MEMORY_DEVICE)
        return BAD_INPUT(error, "fields.memory is %d, which is no pileus_memory",
                         (int)fields->memory);
    *call = (microphysics_call){.scheme = &wsm5_scheme, .grid = *grid};
    for (int m = 0; m < WSM_ARRAYS; m++)
        memcpy(&call->array[MEMBERS[m].array], (const char *)fields + MEMBERS[m].offset,
               sizeof(float *));
    microphysics_settings step = {.dt = settings->dt, .conserve = settings->conserve};
    memcpy(step.parameter, &settings->constants, sizeof settings->constants);
    TRY(microphysics_prepare(call, &step, error));
    if (grid_columns(grid) == 0)
        return PILEUS_OK;
    TRY(check_arrays(call, error));
    if (!context_enter_gpu(context))
        return PILEUS_OK;
    const pileus_status status = check_places(context, call, fields->memory, error);
    context_leave_gpu(context);
    return status;
}

pileus_status pileus_wsm5(pileus_context *context, const pileus_grid *grid,
                          const pileus_wsm5_fields *fields, const pileus_wsm5_settings *settings,
                          pileus_error *error) {
    microphysics_call call;
    double seconds = 0.0;
    TRY(make_call(context, grid, fields, settings, &call, error));
    if (fields->memory == PILEUS_MEMORY_DEVICE)
        return microphysics_run_on_device(context, &call, error);
    return microphysics_run(context, &call, &seconds, error);
}

pileus_status pileus_wsm5_state_create(pileus_context *context, const pileus_grid *grid,
                                       const pileus_wsm5_fields *fields,
                                       const pileus_wsm5_settings *settings,
                                       pileus_wsm5_state **state, pileus_error *error) {
    if (!state)
        return BAD_INPUT(error, "the place for the state is NULL");
    *state = NULL;
    microphysics_call call;
    TRY(make_call(context, grid, fields, settings, &call, error));
    if (fields->memory != PILEUS_MEMORY_HOST)
        return BAD_INPUT(error,
                         "a state is made from host arrays; pass device arrays to pileus_wsm5");
    TRY(ALLOCATE(*state, 1, error));
    microphysics_state_open(&(*state)->fields, context, &call);
    return PILEUS_OK;
}

pileus_status pileus_wsm5_state_advance(pileus_wsm5_state *state, int steps, pileus_error *error) {
    return state ? microphysics_state_advance(&state->fields, steps, error)
                 : BAD_INPUT(error, "the state is NULL");
}

pileus_status pileus_wsm5_state_fetch(pileus_wsm5_state *state, pileus_error *error) {
    return state ? microphysics_state_fetch(&state->fields, error)
                 : BAD_INPUT(error, "the state is NULL");
}

void pileus_wsm5_state_destroy(pileus_wsm5_state *state) {
    if (state)
        microphysics_state_close(&state->fields);
    free(state);
}
