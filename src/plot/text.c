#include "src/plot/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

short_text text_of(const char *format, ...) {
    short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

short_text with_sign(bool negative, short_text size) {
    return text_of("%s%s", negative ? "−" : "", size.text);
}

short_text number_text(double value, int digits) {
    const double size = fabs(value);
    const bool whole = size >= pow(10.0, digits) - 0.5 && size < 1e6;
    return with_sign(value < 0.0, whole ? text_of("%.0f", size) : text_of("%.*g", digits, size));
}

short_text unit_text(const char *unit) {
    static const char *const RAISED[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    short_text result = {""};
    bool follows_letter = false;
    for (const unsigned char *c = (const unsigned char *)unit; *c; c++) {
        const bool raised = follows_letter && (isdigit(*c) || (*c == '-' && isdigit(c[1])));
        result = !raised ? text_of("%s%c", result.text, *c)
                         : text_of("%s%s", result.text, *c == '-' ? "⁻" : RAISED[*c - '0']);
        follows_letter = raised || isalpha(*c);
    }
    return result;
}
