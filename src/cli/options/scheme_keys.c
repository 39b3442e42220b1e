#include "src/cli/options/scheme_keys.h"

#include "gpu/microphysics/arguments.h"
#include "src/io/numbers.h"

typedef struct key_setting {
    text_span key, value;
} key_setting;

/* take_set() has seen that it has an equals sign. */
static key_setting setting_of(const char *text) {
    text_span rest = span_of(text);
    const text_span key = span_take(&rest, "=");
    return (key_setting){span_trimmed(key), span_trimmed(rest)};
}

static bool is_hail_key(const microphysics_scheme *scheme, text_span key) {
    return scheme->hail_key && span_is(key, scheme->hail_key);
}

/* The parameter's index, or -1. */
static int find_key(const microphysics_scheme *scheme, text_span key) {
    for (int p = 0; p < scheme->parameter_count; p++)
        if (scheme->parameters[p].is_key && span_is(key, scheme->parameters[p].name))
            return p;
    return -1;
}

static pileus_status refuse_hail(const microphysics_scheme *scheme, pileus_error *error) {
    error_set(error, "--hail on needs graupel, and %s has none", scheme->title);
    for (int s = 0, named = 0; scheme_at(s); s++)
        if (scheme_at(s)->hail_key)
            error_append(error, "%s%s", named++ ? " or " : "; choose the scheme ",
                         scheme_at(s)->name);
    return PILEUS_ERROR_INPUT;
}

pileus_status keys_choose_hail(const cli_options *options, const microphysics_scheme *scheme,
                               hail_choice *hail, pileus_error *error) {
    const hail_choice by_option = options->settings.hail;
    if (by_option == HAIL_ON && !scheme->hail_key)
        return refuse_hail(scheme, error);
    *hail = by_option;
    for (int s = 0; s < options->set_count; s++) {
        const key_setting set = setting_of(options->sets[s]);
        int64_t value = 0;
        if (!is_hail_key(scheme, set.key))
            continue;
        if (!parse_whole(set.value, &value) || (value != 0 && value != 1))
            return BAD_INPUT(error, "--set %s must be 1 for hail or 0 for graupel, not '%.*s'",
                             scheme->hail_key, SHOWN(set.value));
        *hail = value == 1 ? HAIL_ON : HAIL_OFF;
    }
    if (by_option != HAIL_AS_USUAL && *hail != by_option)
        return BAD_INPUT(error, "--hail and --set %s contradict each other; give only one",
                         scheme->hail_key);
    return PILEUS_OK;
}

static pileus_status refuse_key(const microphysics_scheme *scheme, text_span key,
                                pileus_error *error) {
    error_set(error, "--set: '%.*s' is not a key of %s", SHOWN(key), scheme->title);
    for (int s = 0, named = 0; scheme_at(s); s++)
        if (is_hail_key(scheme_at(s), key) || find_key(scheme_at(s), key) >= 0)
            error_append(error, "%s%s", named++ ? " and " : " but of ", scheme_at(s)->title);
    error_append(error, "; %s has", scheme->title);
    arguments_list_keys(scheme, error);
    return PILEUS_ERROR_INPUT;
}

static pileus_status read_value(const scheme_parameter *parameter, bool hail, text_span text,
                                float *value, pileus_error *error) {
    const float usual = parameter_default(parameter, hail);
    double number = 0.0;
    if (!parse_real(text, (number_style){0}, &number) ||
        !((float)number >= parameter->low && (float)number <= parameter->high))
        return BAD_INPUT(
            error,
            "--set %s must be a number from %g to %g (in %s; the default is %s), not '%.*s'%s",
            parameter->name, (double)parameter->low, (double)parameter->high, parameter->units,
            exact_text(usual).text, SHOWN(text),
            span_holds(text, ',') ? "; write decimals with a point, and one key to each --set"
                                  : "");
    *value = (float)number == usual ? 0.0f : (float)number;
    return PILEUS_OK;
}

pileus_status keys_set_parameters(const cli_options *options, const microphysics_scheme *scheme,
                                  microphysics_settings *settings, pileus_error *error) {
    const bool hail = microphysics_has_hail(scheme, settings->hail);
    for (int s = 0; s < options->set_count; s++) {
        const key_setting set = setting_of(options->sets[s]);
        const int p = find_key(scheme, set.key);
        if (p >= 0)
            TRY(read_value(&scheme->parameters[p], hail, set.value, &settings->parameter[p],
                           error));
        else if (!is_hail_key(scheme, set.key))
            return refuse_key(scheme, set.key, error);
    }
    return PILEUS_OK;
}
