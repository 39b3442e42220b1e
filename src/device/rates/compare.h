/* How two sets of timings differ. */
#ifndef RATES_COMPARE_H
#define RATES_COMPARE_H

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
