/* Whether a stored run is of the case in hand, and how far it is. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* A resumed run may change time_step, and the two keys for its fraction. */
static bool agrees(setting line, setting other) {
    return span_begins(line.key, STEP_KEY) ||
           (other.key.first && spans_match(line.value, other.value));
}

static setting find_or_default(const char *identity, const char *defaults, text_span key) {
    const setting found = find_setting(identity, key);
    return found.key.first ? found : find_setting(defaults, key);
}

pileus_status identity_compare(const char *path, const char *stored, const char *wanted,
                               pileus_error *error) {
    pileus_error list = {""};
    int count = 0;
    AUTO_FREE char *defaults = NULL;
    TRY(identity_of_defaults(&defaults, error));
    text_span rest = span_of(stored);
    for (setting there = next_setting(&rest); there.key.first; there = next_setting(&rest))
        if (!agrees(there, find_or_default(wanted, defaults, there.key)))
            name_difference(there, find_or_default(wanted, defaults, there.key), &count, &list);
    rest = span_of(wanted);
    for (setting here = next_setting(&rest); here.key.first; here = next_setting(&rest))
        if (!find_setting(stored, here.key).key.first &&
            !agrees(here, find_setting(defaults, here.key)))
            name_difference(find_setting(defaults, here.key), here, &count, &list);
    if (count == 0)
        return PILEUS_OK;
    if (count > MOST_NAMED)
        error_append(&list, "; and %d more", count - MOST_NAMED);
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

__extension__ typedef __int128 wide_int;

/* The arithmetic is in integers, so that a time which both time steps reach compares as equal. */
bool identity_moment(const char *stored, int64_t step, const case_clock *clock,
                     run_moment *moment) {
    static const double MILLION = 1e6, LATEST_SECONDS = 1e10;
    const double whole = number_of(stored, STEP_KEY, NAN),
                 numerator = round(number_of(stored, STEP_KEY "_fract_num", 0.0)),
                 denominator =
                     numerator > 0.0 ? round(number_of(stored, STEP_KEY "_fract_den", 1.0)) : 1.0;
    const double dt = whole + numerator / denominator;
    if (!(dt >= 1.0 / MILLION && dt * fmax((double)step, 1.0) <= LATEST_SECONDS))
        return false;
    const wide_int per_second = llround(MILLION * denominator),
                   length = ((wide_int)llround(MILLION * whole) * llround(denominator) +
                             llround(MILLION * numerator)) *
                            clock->ticks_per_second;
    const wide_int time = length * step, new_length = per_second * clock->step;
    *moment = (run_moment){.step = (int64_t)(time / new_length),
                           .ticks = (int64_t)(time / per_second),
                           .head_start = (double)(time % new_length) /
                                         (double)(per_second * clock->ticks_per_second),
                           .stored_dt = dt,
                           .has_other_dt = length != new_length};
    return true;
}
