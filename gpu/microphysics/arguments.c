#include "gpu/microphysics/arguments.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/status.h"

static const char *name_of(const microphysics_call *call, int array) {
    return array_field(call->scheme, array)->name;
}

pileus_status arguments_find_scheme(const char *name, const microphysics_scheme **scheme,
                                    pileus_error *error) {
    *scheme = name ? scheme_named(name) : NULL;
    if (*scheme)
        return PILEUS_OK;
    char names[256] = "";
    for (int s = 0; scheme_at(s); s++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", s ? ", " : "",
                 scheme_at(s)->name);
    return name ? BAD_INPUT(error, "there is no scheme '%.60s'; the schemes are %s", name, names)
                : BAD_INPUT(error, "settings.scheme is NULL; the schemes are %s", names);
}

pileus_status arguments_find_array(const microphysics_scheme *scheme, const char *name, int *array,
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
        TRY(arguments_find_array(call->scheme, given.name, &a, error));
        if (seen[a])
            return BAD_INPUT(error, "the field %s is given twice", given.name);
        seen[a] = true;
        call->array[a] = given.values;
    }
    return PILEUS_OK;
}

static pileus_status take_hail_key(pileus_parameter given, microphysics_settings *step,
                                   pileus_error *error) {
    const hail_choice hail = given.value == 1.0f ? HAIL_ON : HAIL_OFF;
    if (given.value != 0.0f && given.value != 1.0f)
        return BAD_INPUT(error, "%s is %g; it must be 1 for hail or 0 for graupel", given.name,
                         (double)given.value);
    if (step->hail != HAIL_AS_USUAL && step->hail != hail)
        return BAD_INPUT(error, "hail and %s contradict each other; give only one", given.name);
    step->hail = hail;
    return PILEUS_OK;
}

void arguments_list_keys(const microphysics_scheme *scheme, pileus_error *error) {
    if (scheme->hail_key)
        error_append(error, " %s", scheme->hail_key);
    for (int p = 0; p < scheme->parameter_count; p++)
        if (scheme->parameters[p].is_key)
            error_append(error, " %s", scheme->parameters[p].name);
}

static pileus_status refuse_parameter(const microphysics_scheme *scheme, const char *name,
                                      pileus_error *error) {
    error_set(error, "%s has no parameter '%.60s'; it has", scheme->title, name);
    arguments_list_keys(scheme, error);
    return PILEUS_ERROR_INPUT;
}

static pileus_status take_parameter(const microphysics_scheme *scheme, pileus_parameter given,
                                    microphysics_settings *step, pileus_error *error) {
    if (scheme->hail_key && strcmp(given.name, scheme->hail_key) == 0)
        return take_hail_key(given, step, error);
    const int p = parameter_named(scheme, given.name);
    if (p < 0)
        return refuse_parameter(scheme, given.name, error);
    if (step->parameter[p] != 0.0f)
        return BAD_INPUT(error, "the parameter %s is given twice", given.name);
    if (given.value == 0.0f) /* which would be taken for the usual value */
        return BAD_INPUT(error, "the parameter %s is 0; it must be %g to %g", given.name,
                         (double)scheme->parameters[p].low, (double)scheme->parameters[p].high);
    step->parameter[p] = given.value;
    return PILEUS_OK;
}

pileus_status arguments_take_settings(const microphysics_scheme *scheme,
                                      const pileus_microphysics_settings *settings,
                                      microphysics_settings *step, pileus_error *error) {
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
    *step = (microphysics_settings){
        .dt = settings->dt, .conserve = !settings->no_conserve, .hail = HAIL[settings->hail]};
    for (int i = 0; i < count; i++) {
        if (!settings->parameters[i].name)
            return BAD_INPUT(error, "the name of settings.parameters[%d] is NULL", i);
        TRY(take_parameter(scheme, settings->parameters[i], step, error));
    }
    return PILEUS_OK;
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

pileus_status arguments_make_call(const pileus_grid *grid, const pileus_microphysics_fields *fields,
                                  const pileus_microphysics_settings *settings,
                                  microphysics_call *call, pileus_error *error) {
    if (!grid || !fields || !settings)
        return BAD_INPUT(error, "the grid, the fields or the settings are NULL");
    *call = (microphysics_call){.grid = *grid};
    TRY(arguments_find_scheme(settings->scheme, &call->scheme, error));
    TRY(take_arrays(fields, call, error));
    microphysics_settings step;
    TRY(arguments_take_settings(call->scheme, settings, &step, error));
    TRY(microphysics_prepare(call, &step, error));
    return grid_columns(grid) == 0 ? PILEUS_OK : check_apart(call, error);
}

pileus_status arguments_require(const microphysics_call *call, int array, pileus_error *error) {
    return call->array[array] || grid_columns(&call->grid) == 0
               ? PILEUS_OK
               : BAD_INPUT(error, "the field %s is required, and is NULL or not given",
                           name_of(call, array));
}
