/* Round numbers for axes and colour bars, and their labels. */
#ifndef PLOT_TICKS_H
#define PLOT_TICKS_H

#include "src/plot/text.h"

enum { MOST_TICKS = 32 };

typedef struct interval {
    double low, high;
} interval;

typedef struct tick_set {
    int count;
    double value[MOST_TICKS]; /* rising */
    double step;              /* 0 if they are uneven */
} tick_set;

/* An interval that holds nothing, and one that also holds `value`, unless that is NaN. */
interval interval_empty(void);
interval interval_with(interval range, double value);
bool interval_is_empty(interval range); /* or a single point */

/* The least of 1, 2 and 5 times a power of ten that is at least `least`. */
double round_step(double least);

/* The multiples of a round step that lie within the range: at most `most` + 1 of them. */
tick_set ticks_within(interval range, int most);

/* The same, reaching out to cover a range, which may be a point or empty. */
tick_set ticks_covering(interval range, int most);

/* 1, 2 and 5 times the powers of ten within a positive range, or fewer where it is wide. */
tick_set ticks_logarithmic(interval range);

/* Very large or small ticks are written in units of a power of 1000, which the axis's title gives.
 */
short_text tick_label(const tick_set *ticks, int index);
short_text tick_title(const tick_set *ticks, const char *name, const char *unit);

#endif
