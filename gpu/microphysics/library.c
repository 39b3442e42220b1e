/* The functions of include/pileus/microphysics.h that work on arrays. */
#include "pileus/microphysics.h"

#include <fenv.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "gpu/microphysics/arguments.h"
#include "gpu/microphysics/run.h"
#include "physics/microphysics/start.h"

_Static_assert(PILEUS_MICROPHYSICS_MAX_LEVELS == MP_MAX_LEVELS, "the header must give the limit");

struct pileus_microphysics_state {
    microphysics_state fields;
};

static pileus_status check_places(const pileus_context *context, const microphysics_call *call,
                                  const pileus_microphysics_fields *fields, pileus_error *error) {
    static const char *const PLACES[] = {[GPU_ON_HOST] = "in host memory",
                                         [GPU_ON_DEVICE] = "on the context's GPU",
                                         [GPU_ON_ANOTHER] = "on another GPU"};
    const gpu_place stated = fields->memory == PILEUS_MEMORY_HOST ? GPU_ON_HOST : GPU_ON_DEVICE;
    for (int i = 0, a = 0; i < fields->count; i++) {
        TRY(arguments_find_array(call->scheme, fields->arrays[i].name, &a, error));
        if (!call->array[a])
            continue;
        const ptrdiff_t first =
            array_is_surface(call->scheme, a) ? call->grid.surface_offset : call->grid.offset;
        const gpu_place place = context->backend->locate(context->device, call->array[a] + first);
        if (place != stated && place != GPU_MANAGED)
            return BAD_INPUT(error, "the field %s is %s, but fields.memory says that it is %s",
                             fields->arrays[i].name, PLACES[place], PLACES[stated]);
    }
    return PILEUS_OK;
}

static pileus_status check_step(pileus_context *context, const microphysics_call *call,
                                const pileus_microphysics_fields *fields, pileus_error *error) {
    if (!context)
        return BAD_INPUT(error, "the context is NULL");
    for (int a = 0; a < array_count(call->scheme); a++)
        if (array_is_required(call->scheme, a))
            TRY(arguments_require(call, a, error));
    if (grid_columns(&call->grid) == 0 || !context_enter_gpu(context))
        return PILEUS_OK;
    const pileus_status status = check_places(context, call, fields, error);
    context_leave_gpu(context);
    return status;
}

pileus_status pileus_microphysics(pileus_context *context, const pileus_grid *grid,
                                  const pileus_microphysics_fields *fields,
                                  const pileus_microphysics_settings *settings,
                                  pileus_error *error) {
    microphysics_call call;
    double seconds = 0.0;
    TRY(arguments_make_call(grid, fields, settings, &call, error));
    TRY(check_step(context, &call, fields, error));
    if (fields->memory == PILEUS_MEMORY_DEVICE)
        return microphysics_run_on_device(context, &call, error);
    return microphysics_run(context, &call, &seconds, error);
}

static pileus_status make_host_call(const pileus_grid *grid,
                                    const pileus_microphysics_fields *fields,
                                    const pileus_microphysics_settings *settings,
                                    microphysics_call *call, pileus_error *error) {
    TRY(arguments_make_call(grid, fields, settings, call, error));
    return fields->memory == PILEUS_MEMORY_HOST
               ? PILEUS_OK
               : BAD_INPUT(error, "this call takes host arrays, and these are on a device");
}

pileus_status pileus_microphysics_diagnose(pileus_context *context, const pileus_grid *grid,
                                           const pileus_microphysics_fields *fields,
                                           const pileus_microphysics_settings *settings,
                                           pileus_error *error) {
    microphysics_call call;
    TRY(make_host_call(grid, fields, settings, &call, error));
    TRY(check_step(context, &call, fields, error));
    return microphysics_diagnose(context, &call, error);
}

pileus_status pileus_microphysics_check(const pileus_grid *grid,
                                        const pileus_microphysics_fields *fields,
                                        const pileus_microphysics_settings *settings,
                                        pileus_error *error) {
    microphysics_call call;
    TRY(make_host_call(grid, fields, settings, &call, error));
    return microphysics_check_start(&call, error);
}

/* The number's mass, or NO_ARRAY for any other array. */
static int mass_of(const microphysics_scheme *scheme, int array) {
    for (int n = 0; n < scheme->number_count; n++)
        if (scheme->numbers[n].number == array)
            return scheme->numbers[n].mass;
    return NO_ARRAY;
}

static pileus_status require_sources(const microphysics_call *call, int array,
                                     pileus_error *error) {
    const int mass = mass_of(call->scheme, array);
    if (mass == NO_ARRAY && array != MP_EXNER && array != MP_DENSITY)
        return BAD_INPUT(error, "the field %s is required, and does not follow from the others",
                         array_field(call->scheme, array)->name);
    TRY(arguments_require(call, array, error));
    if (mass != NO_ARRAY) {
        TRY(arguments_require(call, mass, error));
        return arguments_require(call, MP_DENSITY, error);
    }
    const int of_density[] = {MP_THETA, MP_QV, MP_EXNER};
    for (int s = 0; s < COUNT_OF(of_density) && array == MP_DENSITY; s++)
        TRY(arguments_require(call, of_density[s], error));
    return arguments_require(call, MP_PRESSURE, error);
}

/* The caller's rounding mode must not reach the values. */
static void supply(const microphysics_call *call, int array) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    if (array == MP_EXNER)
        microphysics_supply_exner(call);
    else if (array == MP_DENSITY)
        microphysics_supply_density(call);
    else
        microphysics_supply_number(call, (scheme_number){array, mass_of(call->scheme, array)});
    fesetenv(&callers);
}

pileus_status pileus_microphysics_supply(const pileus_grid *grid,
                                         const pileus_microphysics_fields *fields,
                                         const pileus_microphysics_settings *settings,
                                         const char *name, pileus_error *error) {
    microphysics_call call;
    int array = NO_ARRAY;
    TRY(make_host_call(grid, fields, settings, &call, error));
    TRY(name ? arguments_find_array(call.scheme, name, &array, error)
             : BAD_INPUT(error, "the name is NULL"));
    TRY(require_sources(&call, array, error));
    supply(&call, array);
    return PILEUS_OK;
}

pileus_status pileus_microphysics_numbers(const pileus_grid *grid,
                                          const pileus_microphysics_fields *fields,
                                          const pileus_microphysics_settings *settings,
                                          pileus_error *error) {
    microphysics_call call;
    TRY(make_host_call(grid, fields, settings, &call, error));
    const scheme_number *numbers = call.scheme->numbers;
    for (int n = 0; n < call.scheme->number_count; n++)
        if (call.array[numbers[n].number])
            TRY(require_sources(&call, numbers[n].number, error));
    for (int n = 0; n < call.scheme->number_count; n++)
        if (call.array[numbers[n].number])
            supply(&call, numbers[n].number);
    return PILEUS_OK;
}

pileus_status pileus_microphysics_state_create(pileus_context *context, const pileus_grid *grid,
                                               const pileus_microphysics_fields *fields,
                                               const pileus_microphysics_settings *settings,
                                               pileus_microphysics_state **state,
                                               pileus_error *error) {
    if (!state)
        return BAD_INPUT(error, "the place for the state is NULL");
    *state = NULL;
    microphysics_call call;
    TRY(arguments_make_call(grid, fields, settings, &call, error));
    TRY(check_step(context, &call, fields, error));
    if (fields->memory != PILEUS_MEMORY_HOST)
        return BAD_INPUT(error, "a state is made from host arrays; device arrays need none");
    TRY(ALLOCATE(*state, 1, error));
    microphysics_state_open(&(*state)->fields, context, &call);
    return PILEUS_OK;
}

pileus_status pileus_microphysics_state_advance(pileus_microphysics_state *state, int steps,
                                                pileus_error *error) {
    return state ? microphysics_state_advance(&state->fields, steps, error)
                 : BAD_INPUT(error, "the state is NULL");
}

pileus_status pileus_microphysics_state_fetch(pileus_microphysics_state *state,
                                              pileus_error *error) {
    return state ? microphysics_state_fetch(&state->fields, error)
                 : BAD_INPUT(error, "the state is NULL");
}

void pileus_microphysics_state_destroy(pileus_microphysics_state *state) {
    if (state)
        microphysics_state_close(&state->fields);
    free(state);
}
