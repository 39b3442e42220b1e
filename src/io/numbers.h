/* Decimal numbers as C and Fortran write them. strtod() does the arithmetic, so the
 * thread must be in a locale with a decimal point. */
#ifndef IO_NUMBERS_H
#define IO_NUMBERS_H

#include "base/text.h"
#include "src/io/lines.h"

/* How a Fortran format changes a number on input. All zeros is a number as it stands. */
typedef struct number_style {
    int decimals;       /* if it has no point, this many of its last digits are decimals */
    int scale;          /* if it has no exponent, it is divided by 10^scale */
    bool bare_exponent; /* 1.5-300 is a number, and so is 1.5E 03 */
} number_style;

/* Digits, perhaps after a sign. One that is too large becomes +-INT64_MAX. */
bool parse_whole(text_span word, int64_t *number);

/* The exponent's letter is E, D or Q. False for a number that is not finite. */
bool parse_real(text_span word, number_style style, double *number);

/* As %g, with more digits if it takes those to read back as the same float. */
text_value exact_text(float number);

/* Says why `word` is not a number. `what` names it, as in "row index". */
pileus_status refuse_number(const line_reader *lines, text_span word, const char *what,
                            pileus_error *error);

#endif
