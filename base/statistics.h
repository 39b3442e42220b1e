/* Summaries of timings. */
#ifndef BASE_STATISTICS_H
#define BASE_STATISTICS_H

#include <stdint.h>

void sort_doubles(double *values, int count);

/* Of `count` >= 1 sorted values, by linear interpolation. A `fraction` of 0.5 gives the median. */
double quantile(const double *sorted, int count, double fraction);

/* Sorts the values. */
double median(double *values, int count);

/* SplitMix64: uniform in [0, 1), and the same for a seed everywhere. */
double random_uniform(uint64_t *seed);

/* FNV-1a, for names and quick comparisons. */
uint64_t hash_text(const char *text);

#endif
