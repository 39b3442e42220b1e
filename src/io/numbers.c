#include "src/io/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

/* No double needs more than 768 digits to be rounded correctly. */
enum { EXACT_DIGITS = 19, MOST_DIGITS = 800, LARGEST_EXPONENT = 100000000 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* True if it was a minus. */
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

/* Its value is its digits, read as a whole number, times 10^exponent. */
typedef struct decimal {
    text_span digits; /* with the point, if there is one */
    int64_t count, exponent;
    uint64_t whole; /* true if `count`, which leaves out leading zeros, is EXACT_DIGITS at most */
} decimal;

static bool take_digits(text_span *word, number_style style, decimal *number) {
    const char *c = word->first, *point = NULL;
    uint64_t whole = 0;
    int64_t count = 0;
    for (; c < word->end; c++) {
        if (is_digit(*c)) {
            whole = 10 * whole + (uint64_t)(*c - '0');
            count += count > 0 || *c != '0';
        } else if (*c == '.' && !point) {
            point = c;
        } else {
            break;
        }
    }
    *number = (decimal){{word->first, c}, count, point ? point + 1 - c : -style.decimals, whole};
    word->first = c;
    return c - number->digits.first > (point != NULL);
}

static bool take_exponent(text_span rest, number_style style, int64_t *exponent) {
    *exponent = -style.scale;
    if (span_is_empty(rest))
        return true;
    const char letter = (char)(*rest.first | ('a' - 'A'));
    const bool lettered = letter == 'e' || letter == 'd' || letter == 'q';
    rest.first += lettered;
    if (style.bare_exponent && lettered && rest.first < rest.end && *rest.first == ' ')
        rest.first++;
    if (!(lettered || style.bare_exponent) || !parse_whole(rest, exponent))
        return false;
    *exponent = GREATER(LESSER(*exponent, LARGEST_EXPONENT), -LARGEST_EXPONENT);
    return true;
}

/* With both operands exact in 64 bits, one operation errs by half of the last of those. The double
 * is then right unless so small an error could have carried it over a tie (Clinger, 1990). */
static bool round_quickly(const decimal *number, double *value) {
    static const long double TENS[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                       1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                       1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                       1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (LDBL_MANT_DIG < 64 || number->count > EXACT_DIGITS ||
        llabs(number->exponent) >= COUNT_OF(TENS))
        return false;
    const long double whole = (long double)number->whole, ten = TENS[llabs(number->exponent)];
    const long double near = number->exponent < 0 ? whole / ten : whole * ten;
    *value = (double)(near * (1.0L + 0x1p-63L));
    return *value == (double)(near * (1.0L - 0x1p-63L));
}

/* Digits past the last that can matter are replaced by one that says whether any is not zero. */
static double round_slowly(const decimal *number) {
    char text[MOST_DIGITS + 32] = "0";
    int used = 1;
    int64_t dropped = 0;
    bool more = false;
    for (const char *c = number->digits.first; c < number->digits.end; c++) {
        if (*c == '.' || (*c == '0' && used == 1))
            continue;
        if (used < MOST_DIGITS) {
            text[used++] = *c;
        } else {
            dropped++;
            more |= *c != '0';
        }
    }
    snprintf(text + used, sizeof text - (size_t)used, "%de%lld", more,
             (long long)(number->exponent + dropped - 1));
    return strtod(text, NULL);
}

static bool parse_any_real(text_span word, number_style style, double *value) {
    const bool negative = take_sign(&word);
    decimal number;
    int64_t exponent = 0;
    if (!take_digits(&word, style, &number) || !take_exponent(word, style, &exponent))
        return false;
    number.exponent += exponent;
    if (!round_quickly(&number, value))
        *value = round_slowly(&number);
    *value = negative ? -*value : *value;
    return true;
}

bool parse_real(text_span word, number_style style, double *number) {
    return parse_any_real(word, style, number) && isfinite(*number);
}

static bool holds(text_span word, char c) {
    return memchr(word.first, c, (size_t)(word.end - word.first)) != NULL;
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
        cause =
            "holds a character that is not plain ASCII, such as a no-break space or a long dash";
    else if (holds(word, ',') || holds(word, ';'))
        cause = "is not a number; write decimals with a point, and only blanks between numbers";
    else if (span_is(bare, "nan") || span_is(bare, "inf") || span_is(bare, "infinity"))
        cause = "is not finite";
    else if (real)
        cause = isfinite(value) ? "is not written as a whole number" : "is too large for 64 bits";
    return REFUSE(lines, error, "the %s '%.*s' %s%s", what, SHOWN(word), cause, cut);
}
