#include "src/plot/ticks.h"

#include <math.h>

#include "base/common.h"

static const double SLACK = 1e-6; /* of a step: what rounding may have added to a bound */

interval interval_empty(void) {
    return (interval){INFINITY, -INFINITY};
}

interval interval_with(interval range, double value) {
    return (interval){fmin(range.low, value), fmax(range.high, value)};
}

bool interval_is_empty(interval range) {
    return !(range.low < range.high);
}

double round_step(double least) {
    const double power = pow(10.0, floor(log10(least))), digit = least / power - SLACK;
    return power * (digit <= 1.0 ? 1.0 : digit <= 2.0 ? 2.0 : digit <= 5.0 ? 5.0 : 10.0);
}

static tick_set multiples(double step, double first, double last) {
    tick_set ticks = {.step = step};
    for (; ticks.count < MOST_TICKS && first + ticks.count <= last; ticks.count++)
        ticks.value[ticks.count] = (first + ticks.count) * step;
    return ticks;
}

tick_set ticks_within(interval range, int most) {
    const double step = round_step((range.high - range.low) / most);
    return multiples(step, ceil(range.low / step - SLACK), floor(range.high / step + SLACK));
}

tick_set ticks_covering(interval range, int most) {
    const double size = fmax(fabs(range.low), fabs(range.high));
    if (range.low > range.high || size < 1e-100)
        range = (interval){0.0, 1.0};
    else if (range.high - range.low < 1e-9 * size)
        range = (interval){range.low - 0.05 * size, range.high + 0.05 * size};
    const double step = round_step((range.high - range.low) / most);
    return multiples(step, floor(range.low / step + SLACK), ceil(range.high / step - SLACK));
}

tick_set ticks_logarithmic(interval range) {
    static const double DIGITS[] = {1.0, 2.0, 5.0};
    const double decades = log10(range.high / range.low);
    const int digits = decades > 3.0 ? 1 : COUNT_OF(DIGITS),
              stride = (int)ceil(decades / 8.0 + SLACK);
    tick_set ticks = {0};
    for (int power = (int)floor(log10(range.low)); power <= log10(range.high) + SLACK;
         power += stride)
        for (int d = 0; d < digits; d++) {
            const double value = DIGITS[d] * pow(10.0, power);
            if (value >= range.low * (1.0 - SLACK) && value <= range.high * (1.0 + SLACK))
                ticks.value[ticks.count++] = value;
        }
    return ticks;
}

static int shared_exponent(const tick_set *ticks) {
    if (ticks->count == 0)
        return 0;
    const double size = fmax(fabs(ticks->value[0]), fabs(ticks->value[ticks->count - 1]));
    if (size == 0.0 || (size >= 0.01 && size < 2e5))
        return 0;
    return 3 * (int)floor(log10(size) / 3.0 + SLACK);
}

short_text tick_label(const tick_set *ticks, int index) {
    const double unit = pow(10.0, shared_exponent(ticks)), value = ticks->value[index] / unit;
    if (ticks->step == 0.0)
        return number_text(value, 6);
    const int decimals = (int)fmax(0.0, ceil(-log10(ticks->step / unit) - SLACK));
    return with_sign(value < 0.0, text_of("%.*f", decimals, fabs(value)));
}

short_text tick_title(const tick_set *ticks, const char *name, const char *unit) {
    const int exponent = shared_exponent(ticks);
    if (exponent == 0)
        return unit[0] ? text_of("%s (%s)", name, unit) : text_of("%s", name);
    const short_text power = unit_text(text_of("e%d", exponent).text);
    return text_of("%s (10%s%s%s)", name, power.text + 1, unit[0] ? " " : "", unit);
}
