#include "src/io/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 4096 }; /* a double written out in full has under 1100 digits */

/* Moves past a sign, and returns whether it was a minus. */
static bool take_sign(text_span *word) {
    const bool is_signed = word->first < word->end && (*word->first == '-' || *word->first == '+');
    return is_signed && *word->first++ == '-';
}

bool parse_whole(text_span word, int64_t *number) {
    const bool negative = take_sign(&word);
    int64_t size = 0;
    for (const char *c = word.first; c < word.end; c++) {
        if (!is_digit(*c))
            return false;
        size = size < INT64_MAX / 10 ? 10 * size + (*c - '0') : INT64_MAX;
    }
    *number = negative ? -size : size;
    return !span_is_empty(word);
}

/* Rewrites Fortran's forms as C's for strtod(), which must not see hexadecimals, inf or nan. */
static bool parse_any_real(text_span word, number_style style, double *value) {
    text_span power = word;
    take_sign(&power);
    while (power.first < power.end && (is_digit(*power.first) || *power.first == '.'))
        power.first++;
    const text_span digits = {word.first, power.first};
    const bool has_power = !span_is_empty(power);
    const bool has_letter = has_power && strchr("eEdDqQ", *power.first);
    power.first += has_letter;
    power.first += has_letter && style.bare_exponent && span_begins(power, " ");
    int64_t exponent = 0;
    if (span_length(word) > LONGEST_NUMBER ||
        (has_power && !((has_letter || style.bare_exponent) && parse_whole(power, &exponent))))
        return false;
    const int shift =
        (span_holds(digits, '.') ? 0 : style.decimals) + (has_power ? 0 : style.scale);
    char text[LONGEST_NUMBER + 32], *end = mempcpy(text, digits.first, span_length(digits));
    if (shift != 0)
        end += sprintf(end, "e%.0f", (double)exponent - shift);
    else if (has_power)
        end = mempcpy(stpcpy(end, "e"), power.first, span_length(power));
    *end = '\0';
    *value = strtod(text, &end);
    return end > text && *end == '\0';
}

bool parse_real(text_span word, number_style style, double *number) {
    return parse_any_real(word, style, number) && isfinite(*number);
}

pileus_status refuse_number(const line_reader *lines, text_span word, const char *what,
                            pileus_error *error) {
    const char *cut = lines->unended ? "; the file seems to be cut short" : "";
    if (span_is_empty(word))
        return REFUSE(lines, error, "the %s is missing%s", what, cut);
    text_span bare = word;
    take_sign(&bare);
    double value = 0.0;
    const bool real = parse_any_real(word, (number_style){0}, &value);
    const char *cause = "is not a number";
    if (!span_is_plain(word))
        cause = "holds a character that is not plain ASCII, such as a long dash for a minus";
    else if (span_holds(word, ',') || span_holds(word, ';'))
        cause = "is not a number; write decimals with a point, and only blanks between numbers";
    else if (span_is(bare, "nan") || span_is(bare, "inf") || span_is(bare, "infinity"))
        cause = "is not finite";
    else if (span_length(word) > LONGEST_NUMBER)
        cause = "is too long";
    else if (real)
        cause = isfinite(value) ? "is not written as a whole number" : "is too large for 64 bits";
    return REFUSE(lines, error, "the %s '%.*s' %s%s", what, SHOWN(word), cause, cut);
}
