/* Colour scales, in bands between round levels. */
#ifndef PLOT_COLOURS_H
#define PLOT_COLOURS_H

#include "src/plot/canvas.h"
#include "src/plot/ticks.h"

typedef enum palette {
    PALETTE_BY_VALUES, /* blue and red about a white zero if there are both signs; else one ramp */
    PALETTE_SIGNED,    /* always blue and red */
    PALETTE_WARMTH,    /* the same, and only so far that a cold pool still shows */
    PALETTE_RADAR,
    PALETTE_RAIN
} palette;

/* Band b holds the values from level b - 1 up to, but not including, level b. So the first band
 * is all below the levels, and the last all above. */
typedef struct colour_scale {
    tick_set levels;
    colour band[MOST_TICKS + 1];
    bool shows_below, shows_above; /* the bar has a pointed end for those two bands */
} colour_scale;

enum { NO_VALUE_COLOUR = 0xbdbdbd };

/* For values that span `values`. The levels span `wanted`, unless that is empty. */
colour_scale scale_choose(palette kind, interval values, interval wanted);
colour scale_colour(const colour_scale *scale, double value);

/* For lines and bars, which colour-blind readers can tell apart too. */
colour series_colour(int index);

#endif
