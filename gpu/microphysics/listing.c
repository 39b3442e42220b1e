/* The functions of include/pileus/microphysics.h that say what the schemes have. */
#include "gpu/microphysics/arguments.h"

bool pileus_scheme_at(int index, pileus_scheme_info *info) {
    const microphysics_scheme *scheme = index >= 0 ? scheme_at(index) : NULL;
    if (!scheme || !info)
        return false;
    *info = scheme_info(scheme);
    return true;
}

static pileus_array_role role_of(const microphysics_scheme *scheme, int array) {
    if (array_is_rate(scheme, array))
        return PILEUS_ARRAY_RATE;
    if (!array_is_written(scheme, array))
        return PILEUS_ARRAY_FIXED;
    if (!array_is_read(scheme, array))
        return PILEUS_ARRAY_OUTPUT;
    return array_is_required(scheme, array) ? PILEUS_ARRAY_ADVANCED : PILEUS_ARRAY_TOTAL;
}

static const char *name_of(const microphysics_scheme *scheme, int array) {
    return array == NO_ARRAY ? NULL : array_field(scheme, array)->name;
}

bool pileus_scheme_array(const char *scheme, int index, pileus_array_info *info) {
    const microphysics_scheme *record = scheme ? scheme_named(scheme) : NULL;
    if (!record || !info || index < 0 || index >= array_count(record))
        return false;
    const field_info *field = array_field(record, index);
    *info = (pileus_array_info){.name = field->name,
                                .units = field->units,
                                .description = field->description,
                                .wrf_name = field->wrf_name,
                                .role = role_of(record, index),
                                .by_column = array_is_surface(record, index)};
    for (int n = 0; n < record->number_count; n++)
        if (record->numbers[n].number == index)
            info->mass = name_of(record, record->numbers[n].mass);
    if (array_is_rate(record, index)) {
        const scheme_rate *rate = array_rate(record, index);
        info->from = name_of(record, rate->from);
        info->to = name_of(record, rate->to);
        info->units = array_field(record, info->to ? rate->to : rate->from)->units;
    }
    return true;
}

bool pileus_scheme_parameter(const char *scheme, int index, pileus_parameter_info *info) {
    const microphysics_scheme *record = scheme ? scheme_named(scheme) : NULL;
    if (!record || !info || index < 0 || index >= record->parameter_count)
        return false;
    const scheme_parameter *about = &record->parameters[index];
    *info = (pileus_parameter_info){about->name,  about->units,
                                    about->usual, parameter_default(about, true),
                                    about->low,   about->high};
    return true;
}
