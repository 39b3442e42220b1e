/* Rates: the measured time of one kernel on one device, by size. Each size keeps a count, a mean
 * and a deviation. Times at other sizes come from a fitted law. */
#ifndef RATES_RATE_H
#define RATES_RATE_H

#include <stdbool.h>

/* A time more than this factor from the usual one is an outlier, or the device has changed. */
#define RATE_OUTLIER_FACTOR 1.5

typedef struct measured_rate {
    double size;
    double count, mean, deviation; /* seconds */
    double rejected;               /* outliers in a row since the last time that was accepted */
} measured_rate;

enum { MOST_SIZES = 40 };

/* In rising order of size. */
typedef struct rate_curve {
    int sizes;
    measured_rate at[MOST_SIZES];
} rate_curve;

/* From `count` >= 1 times in the order taken, which it sorts. The first, unless it is the only one,
 * is a warm-up, and outliers about the median are dropped. */
measured_rate rate_of_samples(double size, double *seconds, int count);

/* Adds a fresh rate. One far from the stored mean is rejected, until three times in a row have
 * been: the device has then changed, and the fresh rate replaces the old. Returns true if it did.
 */
bool curve_add(rate_curve *curve, measured_rate fresh);

/* The rate whose size is nearest by ratio, or NULL if there is none. */
const measured_rate *curve_nearest(const rate_curve *curve, double size);

/* time = fixed + scale size^exponent */
typedef struct rate_law {
    double fixed, scale, exponent;
} rate_law;

/* Minimises the squares of the relative errors. The law is a straight line unless another exponent
 * halves its error. The curve has at least one size. */
rate_law curve_fit(const rate_curve *curve);

/* The mean at a size that was measured, and the fitted law at any other. */
double curve_seconds(const rate_curve *curve, double size);

/* The size below which `host` is faster than `device`: 0 for none, infinity for all. */
double curve_crossover(const rate_curve *host, const rate_curve *device);

typedef struct timing_set {
    double *values; /* positive */
    int count;      /* at least 1 */
} timing_set;

typedef struct timing_ratio {
    double median_a, median_b;
    double ratio, low, high; /* B over A, with its 95% confidence interval */
} timing_ratio;

/* The interval is a seeded bootstrap of the medians. Sorts both sets. */
timing_ratio compare_timings(timing_set a, timing_set b);

#endif
