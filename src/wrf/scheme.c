#include "src/wrf/scheme.h"

#include <ctype.h>
#include <math.h>

#include "src/io/numbers.h"

const microphysics_scheme *wrf_own_scheme(const wrf_file *file) {
    const double number = wrf_number(file, NC_GLOBAL, "MP_PHYSICS", NAN);
    int s = 0;
    while (scheme_at(s) && scheme_at(s)->mp_physics != number)
        s++;
    return scheme_at(s);
}

const microphysics_scheme *wrf_usual_scheme(const wrf_file *file) {
    return wrf_own_scheme(file) ? wrf_own_scheme(file) : scheme_at(0);
}

static text_value hail_attribute(const microphysics_scheme *scheme) {
    text_value name = formatted("%s", scheme->hail_key);
    for (char *c = name.text; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return name;
}

pileus_status wrf_read_hail(const wrf_file *file, const microphysics_scheme *scheme,
                            hail_choice *hail, pileus_error *error) {
    *hail = HAIL_AS_USUAL;
    if (!scheme->hail_key)
        return PILEUS_OK;
    const text_value name = hail_attribute(scheme);
    if (!wrf_has_attribute(file, NC_GLOBAL, name.text))
        return PILEUS_OK;
    const double value = wrf_number(file, NC_GLOBAL, name.text, NAN);
    if (isnan(value))
        return BAD_INPUT(error, "%s: the attribute %s is not one number; give %s", file->path,
                         name.text, file->dataset ? "hail as an argument" : "--hail on or off");
    *hail = value == 1.0 ? HAIL_ON : HAIL_OFF;
    return PILEUS_OK;
}

text_value wrf_parameters_text(const microphysics_scheme *scheme,
                               const microphysics_settings *settings) {
    text_value list = {""};
    for (int p = 0; p < scheme->parameter_count; p++)
        if (settings->parameter[p] != 0.0f)
            list = formatted("%s%s%s=%s", list.text, list.text[0] ? " " : "",
                             scheme->parameters[p].name, exact_text(settings->parameter[p]).text);
    return list;
}

const char *wrf_name_or_empty(const microphysics_scheme *scheme, int array) {
    return array == NO_ARRAY ? "" : array_field(scheme, array)->wrf_name;
}

void wrf_describe_rate(const netcdf_output *output, int id, const microphysics_scheme *scheme,
                       const scheme_rate *rate) {
    output_text(output, id, "from", wrf_name_or_empty(scheme, rate->from));
    output_text(output, id, "to", wrf_name_or_empty(scheme, rate->to));
}

void wrf_record_scheme(const netcdf_output *output, const microphysics_scheme *scheme,
                       const microphysics_settings *settings) {
    output_number(output, NC_GLOBAL, "MP_PHYSICS", NC_INT, scheme->mp_physics);
    if (scheme->hail_key)
        output_number(output, NC_GLOBAL, hail_attribute(scheme).text, NC_INT,
                      microphysics_has_hail(scheme, settings->hail));
    const text_value parameters = wrf_parameters_text(scheme, settings);
    if (parameters.text[0])
        output_text(output, NC_GLOBAL, PARAMETERS_ATTRIBUTE, parameters.text);
}
