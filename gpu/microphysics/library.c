/* The functions of include/pileus/microphysics.h that work on arrays: they check their arguments,
 * and make a call of them. */
#include "pileus/microphysics.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "gpu/microphysics/run.h"

_Static_assert(PILEUS_MICROPHYSICS_MAX_LEVELS == MP_MAX_LEVELS, "the header must give the limit");

struct pileus_microphysics_state {
    microphysics_state fields;
};

static const char *name_of(const microphysics_call *call, int array) {
    return array_field(call->scheme, array)->name;
}

static pileus_status find_scheme(const char *name, microphysics_call *call, pileus_error *error) {
    call->scheme = name ? scheme_named(name) : NULL;
    if (call->scheme)
        return PILEUS_OK;
    char names[256] = "";
    for (int s = 0; scheme_at(s); s++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", s ? ", " : "",
                 scheme_at(s)->name);
    return name ? BAD_INPUT(error, "there is no scheme '%.60s'; the schemes are %s", name, names)
                : BAD_INPUT(error, "settings.scheme is NULL; the schemes are %s", names);
}

static pileus_status find_array(const microphysics_scheme *scheme, const char *name, int *array,
                                pileus_error *error) {
    for (*array = 0; *array < array_count(scheme); ++*array)
        if (strcmp(array_field(scheme, *array)->name, name) == 0)
            return PILEUS_OK;
    for (int a = 0; a < array_count(scheme); a++) {
        const field_info *field = array_field(scheme, a);
        if (strcasecmp(field->name, name) == 0 ||
            (field->wrf_name && strcasecmp(field->wrf_name, name) == 0))
            return BAD_INPUT(error, "%s has no field '%s', but it has %s (%s, in %s)",
                             scheme->title, name, field->name, field->description, field->units);
    }
    return BAD_INPUT(error, "%s has no field '%.60s'", scheme->title, name);
}

static pileus_status take_arrays(const pileus_microphysics_fields *fields, microphysics_call *call,
                                 pileus_error *error) {
    if (fields->memory != PILEUS_MEMORY_HOST && fields->memory != PILEUS_MEMORY_DEVICE)
        return BAD_INPUT(error, "fields.memory is %d, which is no pileus_memory",
                         (int)fields->memory);
    if (fields->count < 0 || (fields->count > 0 && !fields->arrays))
        return BAD_INPUT(error, "fields.count is %d%s", fields->count,
                         fields->arrays ? "" : ", and fields.arrays is NULL");
    bool seen[MOST_MP_ARRAYS] = {false};
    for (int i = 0; i < fields->count; i++) {
        const pileus_array given = fields->arrays[i];
        int a = 0;
        if (!given.name)
            return BAD_INPUT(error, "the name of fields.arrays[%d] is NULL", i);
        TRY(find_array(call->scheme, given.name, &a, error));
        if (seen[a])
            return BAD_INPUT(error, "the field %s is given twice", given.name);
        seen[a] = true;
        call->array[a] = given.values;
    }
    return PILEUS_OK;
}

static pileus_status take_parameter(const microphysics_scheme *scheme, pileus_parameter given,
                                    microphysics_settings *step, pileus_error *error) {
    const int p = parameter_named(scheme, given.name);
    if (p < 0)
        return BAD_INPUT(error, "%s has no parameter '%.60s'", scheme->title, given.name);
    if (step->parameter[p] != 0.0f)
        return BAD_INPUT(error, "the parameter %s is given twice", given.name);
    if (given.value == 0.0f) /* which would be taken for the usual value */
        return BAD_INPUT(error, "the parameter %s is 0; it must be %g to %g", given.name,
                         (double)scheme->parameters[p].low, (double)scheme->parameters[p].high);
    step->parameter[p] = given.value;
    return PILEUS_OK;
}

static pileus_status take_settings(const pileus_microphysics_settings *settings,
                                   microphysics_call *call, pileus_error *error) {
    static const hail_choice HAIL[] = {[PILEUS_HAIL_AS_USUAL] = HAIL_AS_USUAL,
                                       [PILEUS_HAIL_ON] = HAIL_ON,
                                       [PILEUS_HAIL_OFF] = HAIL_OFF};
    const int count = settings->parameter_count;
    if ((unsigned)settings->hail > PILEUS_HAIL_OFF)
        return BAD_INPUT(error, "settings.hail is %d, which is no pileus_hail",
                         (int)settings->hail);
    if (count < 0 || (count > 0 && !settings->parameters))
        return BAD_INPUT(error, "settings.parameter_count is %d%s", count,
                         settings->parameters ? "" : ", and settings.parameters is NULL");
    microphysics_settings step = {
        .dt = settings->dt, .conserve = !settings->no_conserve, .hail = HAIL[settings->hail]};
    for (int i = 0; i < count; i++) {
        if (!settings->parameters[i].name)
            return BAD_INPUT(error, "the name of settings.parameters[%d] is NULL", i);
        TRY(take_parameter(call->scheme, settings->parameters[i], &step, error));
    }
    return microphysics_prepare(call, &step, error);
}

static pileus_status check_apart(const microphysics_call *call, pileus_error *error) {
    const microphysics_scheme *scheme = call->scheme;
    for (int a = 0; a < array_count(scheme); a++)
        for (int earlier = 0; earlier < a && call->array[a]; earlier++)
            if (call->array[earlier] == call->array[a] &&
                (array_is_written(scheme, a) || array_is_written(scheme, earlier)))
                return BAD_INPUT(error, "the fields %s and %s are the same array",
                                 name_of(call, earlier), name_of(call, a));
    return PILEUS_OK;
}

static pileus_status make_call(const pileus_grid *grid, const pileus_microphysics_fields *fields,
                               const pileus_microphysics_settings *settings,
                               microphysics_call *call, pileus_error *error) {
    if (!grid || !fields || !settings)
        return BAD_INPUT(error, "the grid, the fields or the settings are NULL");
    *call = (microphysics_call){.grid = *grid};
    TRY(find_scheme(settings->scheme, call, error));
    TRY(take_arrays(fields, call, error));
    TRY(take_settings(settings, call, error));
    return grid_columns(grid) == 0 ? PILEUS_OK : check_apart(call, error);
}

static pileus_status require(const microphysics_call *call, int array, pileus_error *error) {
    return call->array[array] || grid_columns(&call->grid) == 0
               ? PILEUS_OK
               : BAD_INPUT(error, "the field %s is required, and is NULL or not given",
                           name_of(call, array));
}

static pileus_status check_places(const pileus_context *context, const microphysics_call *call,
                                  const pileus_microphysics_fields *fields, pileus_error *error) {
    static const char *const PLACES[] = {[GPU_ON_HOST] = "in host memory",
                                         [GPU_ON_DEVICE] = "on the context's GPU",
                                         [GPU_ON_ANOTHER] = "on another GPU"};
    const gpu_place stated = fields->memory == PILEUS_MEMORY_HOST ? GPU_ON_HOST : GPU_ON_DEVICE;
    for (int i = 0, a = 0; i < fields->count; i++) {
        TRY(find_array(call->scheme, fields->arrays[i].name, &a, error));
        if (!call->array[a])
            continue;
        const ptrdiff_t first =
            array_is_surface(call->scheme, a) ? call->grid.surface_offset : call->grid.offset;
        const gpu_place place = context->backend->locate(context->device, call->array[a] + first);
        if (place != stated && place != GPU_MANAGED)
            return BAD_INPUT(error, "the field %s is %s, but fields.memory says that it is %s",
                             name_of(call, a), PLACES[place], PLACES[stated]);
    }
    return PILEUS_OK;
}

static pileus_status check_step(pileus_context *context, const microphysics_call *call,
                                const pileus_microphysics_fields *fields, pileus_error *error) {
    if (!context)
        return BAD_INPUT(error, "the context is NULL");
    for (int a = 0; a < array_count(call->scheme); a++)
        if (array_is_required(call->scheme, a))
            TRY(require(call, a, error));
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
    TRY(make_call(grid, fields, settings, &call, error));
    TRY(check_step(context, &call, fields, error));
    if (fields->memory == PILEUS_MEMORY_DEVICE)
        return microphysics_run_on_device(context, &call, error);
    return microphysics_run(context, &call, &seconds, error);
}

pileus_status pileus_microphysics_numbers(const pileus_grid *grid,
                                          const pileus_microphysics_fields *fields,
                                          const pileus_microphysics_settings *settings,
                                          pileus_error *error) {
    microphysics_call call;
    TRY(make_call(grid, fields, settings, &call, error));
    if (fields->memory != PILEUS_MEMORY_HOST)
        return BAD_INPUT(error, "numbers are made from host arrays, and these are on a device");
    const scheme_number *numbers = call.scheme->numbers;
    for (int n = 0; n < call.scheme->number_count; n++)
        if (call.array[numbers[n].number]) {
            TRY(require(&call, numbers[n].mass, error));
            TRY(require(&call, MP_DENSITY, error));
        }
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (int n = 0; n < call.scheme->number_count; n++)
        if (call.array[numbers[n].number])
            microphysics_supply_number(&call, numbers[n]);
    fesetenv(&callers);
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
    TRY(make_call(grid, fields, settings, &call, error));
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
