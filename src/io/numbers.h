/* Decimal numbers as C and Fortran write them, rounded correctly, whatever the locale. */
#ifndef IO_NUMBERS_H
#define IO_NUMBERS_H

#include "src/io/lines.h"

/* What a Fortran edit descriptor does to a number on input. All zeros do nothing. */
typedef struct number_style {
    int decimals;       /* the last digits are so many decimals, if there is no point */
    int scale;          /* it is divided by 10^scale, if there is no exponent */
    bool bare_exponent; /* 1.5-300 is a number, and so is 1.5E 03 */
} number_style;

/* Digits, perhaps after a sign. One that is too large becomes +-INT64_MAX. */
bool parse_whole(text_span word, int64_t *number);

/* The exponent's letter is E, D or Q. False for a number that is not finite. */
bool parse_real(text_span word, number_style style, double *number);

/* Says why `word`, which is the line's `what`, is not a number that the above accept. */
pileus_status refuse_number(const line_reader *lines, text_span word, const char *what,
                            pileus_error *error);

#endif
