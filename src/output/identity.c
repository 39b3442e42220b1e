/* How a stored run differs from the case in hand. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "base/text.h"
#include "src/io/spans.h"
#include "src/output/output.h"

#define STEP_KEY "time_step"
#define SEPARATOR " = "

enum { MOST_NAMED = 8, MOST_SHOWN = 40 };

/* A line of "key = value". All zeros stand for none. */
typedef struct setting {
    text_span key, value;
} setting;

static setting next_setting(text_span *rest) {
    if (!rest->first || span_is_empty(*rest))
        return (setting){0};
    const text_span line = span_take(rest, "\n");
    const char *separator = span_find(line, SEPARATOR);
    return (setting){{line.first, separator ? separator : line.end},
                     {separator ? separator + strlen(SEPARATOR) : line.end, line.end}};
}

static setting find_setting(const char *text, text_span key) {
    text_span rest = span_of(text);
    setting found = next_setting(&rest);
    while (found.key.first && !spans_match(found.key, key))
        found = next_setting(&rest);
    return found;
}

static text_value shown_value(setting line) {
    return line.key.first ? formatted("%.*s%s", SHOWN(line.value),
                                      span_length(line.value) > MOST_SHOWN ? "..." : "")
                          : formatted("unknown");
}

static void name_difference(setting there, setting here, int *count, pileus_error *error) {
    if (++*count <= MOST_NAMED)
        error_append(error, "%s %.*s is %s there and %s here", *count > 1 ? ";" : "",
                     SHOWN((there.key.first ? there : here).key), shown_value(there).text,
                     shown_value(here).text);
}

static bool agrees(setting line, setting other, int roles) {
    return (other.key.first &&
            (spans_match(line.value, other.value) || span_is(other.value, ANY_VALUE))) ||
           !((int)identity_role(line.key.first, span_length(line.key)) & roles);
}

static setting find_or_default(const char *identity, const char *defaults, text_span key) {
    const setting found = find_setting(identity, key);
    return found.key.first ? found : find_setting(defaults, key);
}

int identity_differences(const char *stored, const char *wanted, int roles, pileus_error *list) {
    int count = 0;
    AUTO_FREE char *defaults = NULL;
    *list = (pileus_error){""};
    if (identity_of_defaults(&defaults, list) != PILEUS_OK)
        return 1;
    text_span rest = span_of(stored);
    for (setting there = next_setting(&rest); there.key.first; there = next_setting(&rest))
        if (!agrees(there, find_or_default(wanted, defaults, there.key), roles))
            name_difference(there, find_or_default(wanted, defaults, there.key), &count, list);
    rest = span_of(wanted);
    for (setting here = next_setting(&rest); here.key.first; here = next_setting(&rest))
        if (!find_setting(stored, here.key).key.first &&
            !agrees(here, find_setting(defaults, here.key), roles))
            name_difference(find_setting(defaults, here.key), here, &count, list);
    if (count > MOST_NAMED)
        error_append(list, "; and %d more", count - MOST_NAMED);
    return count;
}

pileus_status identity_compare(const char *path, const char *stored, const char *wanted,
                               pileus_error *error) {
    pileus_error list;
    if (identity_differences(stored, wanted, ~ROLE_STEP, &list) == 0)
        return PILEUS_OK;
    return BAD_INPUT(
        error,
        "%s is of another case:%s. Resume with the same case and --set, or name another folder",
        path, list.message);
}

/* The value of a key, or NaN if no release would have accepted it. */
static double number_of(const char *identity, const char *key, double otherwise) {
    const setting line = find_setting(identity, span_of(key));
    const double value = line.key.first ? strtod(line.value.first, NULL) : otherwise;
    return value >= 0.0 && value <= 1e6 ? value : (double)NAN;
}

bool identity_step(const char *stored, case_clock *clock) {
    const double whole = number_of(stored, STEP_KEY, NAN),
                 numerator = number_of(stored, STEP_KEY "_fract_num", 0.0),
                 denominator = number_of(stored, STEP_KEY "_fract_den", 1.0);
    return isfinite(whole + numerator + denominator) &&
           clock_set_step(clock, whole, llround(numerator), llround(denominator)) == NULL;
}

char *identity_step_set(const char *stored) {
    AUTO_FREE char *defaults = NULL;
    char *set = NULL;
    size_t length = 0;
    FILE *stream = identity_of_defaults(&defaults, NULL) ? NULL : open_memstream(&set, &length);
    if (!stream)
        return NULL;
    fprintf(stream, STEP_KEY "=%.*s", SHOWN(find_setting(stored, span_of(STEP_KEY)).value));
    text_span rest = span_of(defaults);
    for (setting line = next_setting(&rest); line.key.first; line = next_setting(&rest))
        if (identity_role(line.key.first, span_length(line.key)) == ROLE_STEP)
            fprintf(stream, " %.*s=%.*s", SHOWN(line.key),
                    SHOWN(find_or_default(stored, defaults, line.key).value));
    fclose(stream);
    return set;
}

uint64_t identity_hash(const char *identity, int roles) {
    uint64_t hash = HASH_OF_NOTHING;
    text_span rest = span_of(identity);
    for (setting line = next_setting(&rest); line.key.first; line = next_setting(&rest))
        if ((int)identity_role(line.key.first, span_length(line.key)) & roles)
            hash = hash_bytes(hash, line.key.first, (size_t)(line.value.end - line.key.first));
    return hash;
}

/* One fixed step can be written in several ways. */
bool identity_has_other_step(const char *stored, const storm_case *storm) {
    const setting adapts = find_setting(stored, span_of("use_adaptive_time_step"));
    pileus_error list;
    case_clock old;
    if (clock_adapts(&storm->clock) || (adapts.key.first && span_begins(adapts.value, ".true.")))
        return identity_differences(stored, storm->identity, ROLE_STEP, &list) > 0;
    return identity_step(stored, &old) &&
           old.step * storm->clock.ticks_per_second != storm->clock.step * old.ticks_per_second;
}
