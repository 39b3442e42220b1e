#include "src/device/rates/compare.h"

#include <math.h>

#include "base/statistics.h"

enum { RESAMPLES = 2000 };

/* The median of as many draws as there are sorted values. A draw falls on or below the i-th value
 * when a uniform number is below i/n, so only the middle two of n ordered uniform numbers are
 * needed, and those are made one from the next. */
static double resampled_median(timing_set sorted, uint64_t *seed) {
    const int n = sorted.count;
    double log_above = 0.0, lower = 0.0, upper = 0.0;
    for (int k = 0; k <= n / 2; k++) {
        log_above += log(1.0 - random_uniform(seed)) / (n - k);
        if (k < n / 2 - 1)
            continue;
        lower = upper;
        upper = sorted.values[(int)fmin(-expm1(log_above) * n, n - 1)];
    }
    return n % 2 ? upper : 0.5 * (lower + upper);
}

timing_ratio compare_timings(timing_set a, timing_set b) {
    timing_ratio result = {.median_a = median(a.values, a.count),
                           .median_b = median(b.values, b.count)};
    double ratios[RESAMPLES];
    uint64_t seed = 1;
    for (int i = 0; i < RESAMPLES; i++) {
        const double of_b = resampled_median(b, &seed);
        ratios[i] = of_b / resampled_median(a, &seed);
    }
    sort_doubles(ratios, RESAMPLES);
    result.ratio = result.median_b / result.median_a;
    result.low = quantile(ratios, RESAMPLES, 0.025);
    result.high = quantile(ratios, RESAMPLES, 0.975);
    return result;
}
