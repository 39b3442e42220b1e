/* Short labels, passed by value, and how numbers and units are written in them. */
#ifndef PLOT_TEXT_H
#define PLOT_TEXT_H

#include <stdbool.h>

typedef struct short_text {
    char text[160];
} short_text;

short_text text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The size, after a true minus sign if it is negative. */
short_text with_sign(bool negative, short_text size);

/* To that many digits, but with no exponent below a million. */
short_text number_text(double value, int digits);

/* "m s-1" becomes "m s⁻¹". */
short_text unit_text(const char *unit);

#endif
