#include "src/plot/colours.h"

#include <math.h>

#include "base/common.h"

typedef struct ramp {
    const colour *stops;
    int count;
} ramp;

#define RAMP(stops) ((ramp){stops, COUNT_OF(stops)})

/* A band for each 5 dBZ from 5 to 75. */
static const colour RADAR[] = {0xd5e8f2, 0xa3cbe5, 0x6aa5d2, 0x3f8fa8, 0x4aa96c,
                               0x93c954, 0xf4e657, 0xf9b53b, 0xf07f29, 0xdb3b23,
                               0xa5141f, 0x74103f, 0xb548b0, 0xe6b3ec};
/* These darken all the way, so they also read in grey. */
static const colour RAIN[] = {0xf1f7d0, 0xc5e6b4, 0x7fcbb6, 0x3fa9c1, 0x2676b4, 0x2b4397, 0x2c1259};
static const colour AMOUNT[] = {0xfdf2c0, 0xfbcb74, 0xf4954e, 0xdf5a4b,
                                0xad305f, 0x6d1f6b, 0x2b1347};
static const colour NEGATIVE[] = {0xdcebf4, 0x9cc8e2, 0x549bc9, 0x2668ab, 0x0b2f66};
static const colour POSITIVE[] = {0xfde3d2, 0xf6ae8b, 0xdf6e53, 0xb5212e, 0x660520};

enum { MOST_BANDS = 16, BANDS_A_SIGN = 12 };

/* An overshooting top may be 40 K colder than its surroundings. */
static const double MOST_KELVINS = 12.0;

static colour ramp_colour(ramp colours, double share) {
    const double place = fmin(fmax(share, 0.0), 1.0) * (colours.count - 1);
    const int stop = LESSER((int)place, colours.count - 2);
    colour mixed = 0;
    for (int shift = 0; shift <= 16; shift += 8) {
        const double from = colours.stops[stop] >> shift & 0xff,
                     to = colours.stops[stop + 1] >> shift & 0xff;
        mixed |= (colour)lround(from + (place - stop) * (to - from)) << shift;
    }
    return mixed;
}

/* Spreads a ramp over the bands between the levels, and the one above if it is shown. */
static void fill_bands(colour_scale *scale, ramp colours) {
    const int last = scale->levels.count - !scale->shows_above;
    scale->band[0] = WHITE;
    for (int b = 1; b <= scale->levels.count; b++)
        scale->band[b] = ramp_colour(colours, (b - 1.0) / GREATER(last - 1, 1));
}

/* Equal sizes get equal depths of colour, even where one sign reaches further than the other. */
static void fill_signed_bands(colour_scale *scale) {
    const tick_set *levels = &scale->levels;
    const double half = 0.5 * levels->step,
                 reach = fmax(-levels->value[0], levels->value[levels->count - 1]) / levels->step +
                         (scale->shows_below || scale->shows_above);
    for (int b = 0; b <= levels->count; b++) {
        const double middle = b == 0 ? levels->value[0] - half : levels->value[b - 1] + half,
                     steps = floor(fabs(middle) / levels->step);
        scale->band[b] = steps == 0.0 ? WHITE
                                      : ramp_colour(middle < 0.0 ? RAMP(NEGATIVE) : RAMP(POSITIVE),
                                                    (steps - 1.0) / fmax(reach - 2.0, 1.0));
    }
}

static tick_set signed_levels(interval values) {
    const double reach = fmax(-values.low, values.high),
                 step = round_step((reach > 1e-30 ? reach : 1.0) / BANDS_A_SIGN);
    tick_set levels = {.step = step};
    for (int n = (int)floor(fmin(values.low / step, -1.0));
         n <= ceil(fmax(values.high / step, 1.0)); n++)
        levels.value[levels.count++] = n * step;
    return levels;
}

/* Where the values start from nothing, the lowest band starts a little above it, and leaves the
 * rest of the picture white. */
static tick_set amount_levels(interval values) {
    const bool from_nothing = values.high > 0.0 && fabs(values.low) < 0.02 * values.high;
    tick_set levels =
        ticks_covering((interval){from_nothing ? 0.0 : values.low, values.high}, MOST_BANDS);
    if (levels.value[0] == 0.0) {
        levels.value[0] = 0.1 * levels.step;
        levels.step = 0.0;
    }
    return levels;
}

/* Three decades, with closer levels in the highest. */
static tick_set rain_levels(interval values) {
    static const double FINE[] = {1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.5};
    const double most = fmax(values.high, 0.1), split = round_step(0.1 * most);
    tick_set levels = ticks_logarithmic((interval){0.01 * split, split});
    for (int n = 0; levels.value[levels.count - 1] < 0.999999 * most; n++) {
        const int decade = n / COUNT_OF(FINE);
        const double level = FINE[n % COUNT_OF(FINE)] * pow(10.0, floor(log10(split)) + decade);
        if (level > 1.01 * split)
            levels.value[levels.count++] = level;
    }
    return levels;
}

static tick_set usual_levels(palette kind, interval values, bool is_signed) {
    if (kind == PALETTE_RADAR)
        return ticks_within((interval){5.0, 75.0}, COUNT_OF(RADAR));
    if (kind == PALETTE_RAIN)
        return rain_levels(values);
    if (kind == PALETTE_WARMTH)
        values = (interval){fmax(values.low, -MOST_KELVINS), fmin(values.high, MOST_KELVINS)};
    return is_signed ? signed_levels(values) : amount_levels(values);
}

colour_scale scale_choose(palette kind, interval values, interval wanted) {
    const bool fixed = !interval_is_empty(wanted);
    const interval span = fixed                       ? wanted
                          : values.low <= values.high ? values
                                                      : (interval){0.0, 0.0};
    const bool has_both_signs = fmin(-span.low, span.high) > 0.02 * (span.high - span.low);
    const bool falls_from_nothing =
        span.low < 0.0 && fabs(span.high) < -0.02 * span.low; /* as a cooling does */
    const bool is_signed = kind == PALETTE_WARMTH || kind == PALETTE_SIGNED ||
                           (kind == PALETTE_BY_VALUES && (has_both_signs || falls_from_nothing));
    colour_scale scale = {
        .levels = fixed ? ticks_covering(wanted, is_signed ? 2 * BANDS_A_SIGN : MOST_BANDS)
                        : usual_levels(kind, span, is_signed)};
    scale.shows_below = (fixed || is_signed) && values.low < scale.levels.value[0];
    scale.shows_above = values.high > scale.levels.value[scale.levels.count - 1];
    if (is_signed)
        fill_signed_bands(&scale);
    else
        fill_bands(&scale, kind == PALETTE_RADAR  ? RAMP(RADAR)
                           : kind == PALETTE_RAIN ? RAMP(RAIN)
                                                  : RAMP(AMOUNT));
    if (kind == PALETTE_RADAR && !fixed) { /* the same colour for the same echo in every picture */
        for (int b = 1; b < scale.levels.count; b++)
            scale.band[b] = RADAR[b - 1];
    }
    return scale;
}

colour scale_colour(const colour_scale *scale, double value) {
    if (isnan(value))
        return NO_VALUE_COLOUR;
    int band = 0;
    while (band < scale->levels.count && value >= scale->levels.value[band])
        band++;
    return scale->band[band];
}

/* Okabe and Ito's. */
colour series_colour(int index) {
    static const colour COLOURS[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                     0xe69f00, 0x56b4e9, BLACK};
    return COLOURS[index % COUNT_OF(COLOURS)];
}
