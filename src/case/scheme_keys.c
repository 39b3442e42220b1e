/* The keys that the microphysics schemes' records bring: hail switches and physical parameters. */
#include "src/case/parts.h"

/* Schemes share a parameter's key. Its range is checked once the case's scheme is known. */
static void add_rule(key_list *keys, const char *group, const char *name, int flags, double usual) {
    if (key_number(keys, span_of(name)) < 0)
        keys->rule[keys->count++] =
            (key_rule){group, name, PART_PHYSICS, flags, usual, -INFINITY, INFINITY};
}

void add_scheme_keys(key_list *keys) {
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_scheme *scheme = scheme_at(s);
        if (scheme->hail_key)
            add_rule(keys, "physics", scheme->hail_key, WHOLE, scheme->usually_hail);
        for (int p = 0; p < scheme->parameter_count; p++)
            if (scheme->parameters[p].is_key)
                add_rule(keys, "pileus", scheme->parameters[p].name, REAL, DERIVED);
    }
}

bool scheme_has_key(const microphysics_scheme *scheme, const char *name) {
    if (!scheme)
        return false;
    const int p = parameter_named(scheme, name);
    return p >= 0 ? scheme->parameters[p].is_key
                  : scheme->hail_key && strcmp(scheme->hail_key, name) == 0;
}

static const setting *key_named(const case_settings *s, const char *name) {
    return &s->all[key_number(&s->keys, span_of(name))];
}

/* The usual value gives 0, so a case is the same whether it spells that out or not. */
static float choose_parameter(case_settings *s, const microphysics_scheme *scheme,
                              const scheme_parameter *about, bool hail) {
    const setting *key = key_named(s, about->name);
    const float value = (float)key->value, usual = parameter_default(about, hail);
    if (!is_given(key) || value == usual)
        return 0.0f;
    if (value < about->low || value > about->high)
        problem_add(&s->problems, key->line, "%s = %.*s is not within %g to %g; %s usually has %g",
                    about->name, SHOWN(key->items[0].source.text), (double)about->low,
                    (double)about->high, scheme->title, (double)usual);
    return value;
}

microphysics_settings choose_microphysics(case_settings *s, const microphysics_scheme *scheme) {
    microphysics_settings chosen = {.conserve = is_on(&s->conserve)};
    if (!scheme)
        return chosen;
    const setting *hail = scheme->hail_key ? key_named(s, scheme->hail_key) : NULL;
    if (hail && is_on(hail) != scheme->usually_hail)
        chosen.hail = is_on(hail) ? HAIL_ON : HAIL_OFF;
    if (hail && is_on(hail) && hail->value != 1.0)
        problem_add(&s->problems, hail->line, "%s = %.*s is not 0, for graupel, or 1, for hail",
                    scheme->hail_key, SHOWN(hail->items[0].source.text));
    for (int p = 0; p < scheme->parameter_count; p++)
        if (scheme->parameters[p].is_key)
            chosen.parameter[p] = choose_parameter(s, scheme, &scheme->parameters[p],
                                                   microphysics_has_hail(scheme, chosen.hail));
    return chosen;
}
