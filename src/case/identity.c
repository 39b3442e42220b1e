/* A case's identity: the text that is compared to check that a resumed run has the same case. */
#include <stdio.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"
#include "src/io/numbers.h"

/* Hashes the numbers, so that their spelling does not matter. Adding 0 turns -0 into 0. */
static uint64_t hash_of(const sounding *profile) {
    uint64_t hash = HASH_OF_NOTHING;
    for (int k = 0; k < profile->count; k++) {
        const sounding_level *air = &profile->levels[k];
        const double numbers[] = {air->z + 0.0, air->theta,   air->qv + 0.0,
                                  air->u + 0.0, air->v + 0.0, air->exner};
        hash = hash_bytes(hash, numbers, sizeof numbers);
    }
    return hash;
}

static uint64_t hash_of_ground(const storm_case *storm) {
    const case_terrain *terrain = &storm->terrain;
    return hash_bytes(hash_bytes(HASH_OF_NOTHING, &terrain->datum, sizeof terrain->datum),
                      terrain->height, column_count(storm) * sizeof *terrain->height);
}

static void print_value(FILE *text, double value, int flags) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", value);
    if (isnan(value))
        fputs("default", text);
    else if (flags & LOGICAL)
        fputs(value != 0.0 ? ".true." : ".false.", text);
    else if (strtod(digits, NULL) == value)
        fputs(digits, text);
    else
        fprintf(text, "%.17g", value);
}

static void print_setting(FILE *text, const setting *key) {
    fprintf(text, "%s = ", key->rule->name);
    for (int i = 0; i == 0 || i < key->count; i++) {
        fputs(i ? ", " : "", text);
        print_value(text, i ? item_or(key, i, key->rule->fallback) : key->value, key->rule->flags);
    }
    fputc('\n', text);
}

#define NO_HISTORY_FIELDS "history_fields = default"

static bool is_in_identity(const key_rule *rule) {
    return !(rule->flags & (FREE | TEXT));
}

static bool is_left_out(const setting *key) {
    return (key->rule->flags & SELDOM) && (isnan(key->value) || key->value == key->rule->fallback);
}

key_role identity_role(const char *key, size_t length) {
    const text_span name = {key, key + length};
    key_list keys;
    list_keys(&keys);
    const int number = key_number(&keys, name);
    const key_rule *rule = number >= 0 ? &keys.rule[number] : NULL;
    if (!rule || (rule->flags & STARTS) || rule->part == PART_GRID || rule->part == PART_SIDES)
        return ROLE_START;
    if (rule->flags & (WATCHES | PACES))
        return rule->flags & WATCHES ? ROLE_OUTPUT : ROLE_STEP;
    if (rule->part == PART_START && !span_find(name, "nudging"))
        return span_begins(name, "tracer_") ? ROLE_TRACERS : ROLE_START;
    return rule->part == PART_OUTPUT || rule->part == PART_CLOCK ? ROLE_OUTPUT : ROLE_PHYSICS;
}

pileus_status identity_of_defaults(char **text, pileus_error *error) {
    size_t length = 0;
    FILE *stream = open_memstream(text, &length);
    if (!stream)
        return OUT_OF_MEMORY(error);
    key_list keys;
    list_keys(&keys);
    for (const key_rule *rule = keys.rule; rule < keys.rule + keys.count; rule++)
        if (rule->flags & ADOPTED)
            fprintf(stream, "%s = " ANY_VALUE "\n", rule->name);
        else if (is_in_identity(rule) && !(rule->flags & REQUIRED))
            print_setting(stream, &(setting){.rule = rule, .value = rule->fallback});
    fputs(NO_HISTORY_FIELDS "\nparcels = none\ninitial_state = none\nterrain = none\n", stream);
    return fclose(stream) == 0 ? PILEUS_OK : OUT_OF_MEMORY(error);
}

/* The parameters are floats, so spellings that give one float give one line. */
static void print_scheme_keys(FILE *text, const storm_case *storm) {
    const microphysics_scheme *scheme = storm->microphysics;
    const microphysics_settings *chosen = &storm->scheme_settings;
    if (chosen->hail != HAIL_AS_USUAL)
        fprintf(text, "%s = %d\n", scheme->hail_key, chosen->hail == HAIL_ON);
    for (int p = 0; p < MOST_SCHEME_PARAMETERS; p++) {
        if (chosen->parameter[p] != 0.0f)
            fprintf(text, "%s = %s\n", scheme->parameters[p].name,
                    exact_text(chosen->parameter[p]).text);
    }
}

pileus_status make_identity(const case_settings *s, const sounding *profile, storm_case *storm,
                            pileus_error *error) {
    size_t length = 0;
    FILE *text = open_memstream(&storm->identity, &length);
    if (!text)
        return OUT_OF_MEMORY(error);
    for (int k = 0; k < KEY_COUNT; k++)
        if (is_in_identity(s->all[k].rule) && !is_left_out(&s->all[k]))
            print_setting(text, &s->all[k]);
    print_scheme_keys(text, storm);
    if (storm->parcels.count > 0)
        fprintf(text, "parcels = %d with the hash %016llx\n", storm->parcels.count,
                (unsigned long long)storm->parcels.hash);
    if (case_has_terrain(storm))
        fprintf(text, "terrain = heights with the hash %016llx\n",
                (unsigned long long)hash_of_ground(storm));
    fputs(storm->history_field_count ? "history_fields =" : NO_HISTORY_FIELDS, text);
    for (int f = 0; f < storm->history_field_count; f++)
        fprintf(text, "%s %s", f ? "," : "", storm->history_fields[f]);
    fprintf(text, "\nsounding = %016llx\n", (unsigned long long)hash_of(profile));
    return fclose(text) == 0 ? PILEUS_OK : OUT_OF_MEMORY(error);
}
