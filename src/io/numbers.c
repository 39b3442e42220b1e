#include "src/io/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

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

/* digits x 10^exponent, if that is quick to round. With strtod() alone, solving a large matrix of a
 * two-dimensional grid takes a quarter longer. Both operands are exact in 64 bits, so one operation
 * errs by half of the last of those. The double is then right unless so small an error could have
 * carried it over a tie (Clinger, 1990). */
static bool round_quickly(text_span digits, int64_t exponent, double *value) {
    static const long double TENS[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                       1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                       1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                       1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    const long double sign = take_sign(&digits) ? -1.0L : 1.0L;
    uint64_t whole = 0;
    size_t points = 0;
    for (const char *c = digits.first; c < digits.end; c++) {
        if (whole >= UINT64_MAX / 10)
            return false;
        whole = *c == '.' ? whole : 10 * whole + (uint64_t)(*c - '0');
        exponent -= points > 0;
        points += *c == '.';
    }
    if (LDBL_MANT_DIG < 64 || points > 1 || points == span_length(digits) ||
        llabs(exponent) >= COUNT_OF(TENS))
        return false;
    const long double near =
        exponent < 0 ? sign * whole / TENS[-exponent] : sign * whole * TENS[exponent];
    *value = (double)(near * (1.0L + 0x1p-63L));
    return *value == (double)(near * (1.0L - 0x1p-63L));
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
    if (llabs(exponent) < LONGEST_NUMBER && round_quickly(digits, exponent - shift, value))
        return true;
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

text_value exact_text(float number) {
    int digits = FLT_DIG;
    while (digits < FLT_DECIMAL_DIG &&
           strtof(formatted("%.*g", digits, (double)number).text, NULL) != number)
        digits++;
    return formatted("%.*g", digits, (double)number);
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
