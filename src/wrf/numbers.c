/* The numbers of particles that a file lacks. */
#include "base/memory.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"
#include "src/wrf/scheme.h"

/* An output of Pileus may hold numbers that were only copied, while their masses changed. */
static bool has_number(const wrf_file *file, const field_info *number) {
    const microphysics_scheme *own = wrf_own_scheme(file);
    const bool was_copied = own && wrf_array_named(own, number->wrf_name) == NO_ARRAY &&
                            wrf_has_attribute(file, NC_GLOBAL, "PILEUS_STEPS");
    return !was_copied && wrf_find(file, number->wrf_name) != NO_VARIABLE;
}

/* Whether the file has that class of ice, and it is added to the array. */
static bool is_added(const wrf_file *file, const microphysics_scheme *scheme, int ice, int mass) {
    return wrf_merged_into(scheme, wrf_other_ice(ice)) == mass &&
           wrf_find(file, wrf_other_ice(ice)) != NO_VARIABLE;
}

static pileus_status add_particles(const wrf_file *file, model_patch *patch, microphysics_call call,
                                   scheme_number arrays, int ice, pileus_error *error) {
    AUTO_FREE float *added = NULL;
    TRY(ALLOCATE_UNSET(added, patch_array_floats(patch, arrays.mass), error));
    TRY(wrf_read_field(file, wrf_find(file, wrf_other_ice(ice)),
                       (wrf_target){SHAPE_CELL, patch->box, &patch->grid, added, false}, error));
    call.array[arrays.mass] = call.array[arrays.number] = added;
    microphysics_supply_number(&call, arrays);
    FOR_EACH_CELL (at, patch)
        patch->array[arrays.number][at] += added[at];
    return PILEUS_OK;
}

pileus_status wrf_supply_numbers(const wrf_file *file, model_patch *patch,
                                 const microphysics_settings *settings, pileus_error *error) {
    const microphysics_scheme *scheme = patch->scheme;
    microphysics_call call;
    TRY(patch_call(patch, settings, &call, error));
    for (int n = 0; n < scheme->number_count; n++) {
        const scheme_number arrays = scheme->numbers[n];
        const bool is_given = has_number(file, array_field(scheme, arrays.number));
        if (!is_given)
            microphysics_supply_number(&call, arrays);
        for (int ice = 0; ice < OTHER_ICES && is_given; ice++)
            if (is_added(file, scheme, ice, arrays.mass))
                TRY(add_particles(file, patch, call, arrays, ice, error));
    }
    return PILEUS_OK;
}

void wrf_name_supplied_numbers(const wrf_file *file, const microphysics_scheme *scheme,
                               const messenger *messages) {
    pileus_error absent = {""};
    for (int n = 0; n < scheme->number_count; n++) {
        const field_info *number = array_field(scheme, scheme->numbers[n].number);
        const bool is_given = has_number(file, number);
        if (!is_given)
            error_append(&absent, "%s%s%s", absent.message[0] ? ", " : "",
                         wrf_find(file, number->wrf_name) == NO_VARIABLE ? "" : "up-to-date ",
                         number->wrf_name);
        for (int ice = 0; ice < OTHER_ICES && is_given; ice++)
            if (is_added(file, scheme, ice, scheme->numbers[n].mass))
                tell_notice(messages, "%s gains a number of particles from the mass of %s",
                            number->wrf_name, wrf_other_ice(ice));
    }
    if (absent.message[0])
        tell_notice(messages, "%s has no %s; these numbers of particles are made from the masses",
                    file->path, absent.message);
}
