#include "src/device/rates/rate.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"

/* The past weighs no more than this many samples, so that a slow drift is followed. */
static const double LONGEST_MEMORY = 100.0;
static const double REJECTIONS_TO_RELEARN = 3.0;

static bool is_outlier(double seconds, double usual) {
    return seconds > RATE_OUTLIER_FACTOR * usual || seconds * RATE_OUTLIER_FACTOR < usual;
}

measured_rate rate_of_samples(double size, double *seconds, int count) {
    if (count > 1) {
        seconds++;
        count--;
    }
    sort_doubles(seconds, count);
    const double usual = seconds[(count - 1) / 2];
    measured_rate rate = {.size = size};
    double squares = 0.0;
    for (int i = 0; i < count; i++) {
        if (is_outlier(seconds[i], usual))
            continue;
        const double from_mean = seconds[i] - rate.mean;
        rate.mean += from_mean / ++rate.count;
        squares += from_mean * (seconds[i] - rate.mean);
    }
    rate.deviation = sqrt(squares / rate.count);
    return rate;
}

static void pool(measured_rate *stored, measured_rate fresh) {
    const double weight = fresh.count / (fresh.count + fmin(stored->count, LONGEST_MEMORY));
    const double shift = fresh.mean - stored->mean;
    const double variance =
        (1.0 - weight) * (stored->deviation * stored->deviation + weight * shift * shift) +
        weight * fresh.deviation * fresh.deviation;
    *stored = (measured_rate){.size = stored->size,
                              .count = stored->count + fresh.count,
                              .mean = stored->mean + weight * shift,
                              .deviation = sqrt(variance)};
}

bool curve_add(rate_curve *curve, measured_rate fresh) {
    int place = 0;
    while (place < curve->sizes && curve->at[place].size < fresh.size)
        place++;
    measured_rate *stored = curve->at + place;
    if (place == curve->sizes || stored->size != fresh.size) {
        if (curve->sizes < MOST_SIZES) {
            memmove(stored + 1, stored, (size_t)(curve->sizes++ - place) * sizeof *stored);
            *stored = fresh;
        }
        return false;
    }
    if (!is_outlier(fresh.mean, stored->mean)) {
        pool(stored, fresh);
        return false;
    }
    stored->rejected += fresh.count;
    const bool changed = stored->rejected >= REJECTIONS_TO_RELEARN;
    if (changed)
        *stored = fresh;
    return changed;
}

const measured_rate *curve_nearest(const rate_curve *curve, double size) {
    const measured_rate *nearest = NULL;
    for (const measured_rate *rate = curve->at; rate < curve->at + curve->sizes; rate++)
        if (!nearest || fabs(log(rate->size / size)) < fabs(log(nearest->size / size)))
            nearest = rate;
    return nearest;
}

static double law_seconds(rate_law law, double size) {
    return law.fixed + law.scale * pow(size, law.exponent);
}

static double relative_error(const rate_curve *curve, rate_law law) {
    double squares = 0.0;
    for (int i = 0; i < curve->sizes; i++)
        squares += pow(law_seconds(law, curve->at[i].size) / curve->at[i].mean - 1.0, 2.0);
    return sqrt(squares / curve->sizes);
}

/* Minimises the sum of (fixed u + scale v - 1)^2, with u = 1/time and v = size^exponent/time.
 * Neither term may be negative, and the time must grow. */
static rate_law fit_with_exponent(const rate_curve *curve, double exponent) {
    double uu = 0.0, uv = 0.0, vv = 0.0, u1 = 0.0, v1 = 0.0;
    for (int i = 0; i < curve->sizes; i++) {
        const double u = 1.0 / curve->at[i].mean, v = pow(curve->at[i].size, exponent) * u;
        uu += u * u;
        uv += u * v;
        vv += v * v;
        u1 += u;
        v1 += v;
    }
    const double determinant = uu * vv - uv * uv;
    const rate_law both = {(u1 * vv - v1 * uv) / determinant, (v1 * uu - u1 * uv) / determinant,
                           exponent};
    if (curve->sizes == 1 || !(both.fixed > 0.0))
        return (rate_law){0.0, v1 / vv, exponent};
    /* Where latency is all that showed, the largest size is taken to have used a hundredth. */
    const double least_scale = 0.01 * u1 / uu / pow(curve->at[curve->sizes - 1].size, exponent);
    return both.scale > least_scale ? both : (rate_law){u1 / uu, least_scale, exponent};
}

/* A straight line extrapolates most safely, so another exponent must earn its place. */
rate_law curve_fit(const rate_curve *curve) {
    rate_law best = fit_with_exponent(curve, 1.0);
    const double of_line = relative_error(curve, best);
    double least = 0.5 * of_line;
    for (int hundredths = 50; hundredths <= 300 && of_line > 0.1; hundredths += 2) {
        const rate_law law = fit_with_exponent(curve, 0.01 * hundredths);
        const double error = relative_error(curve, law);
        if (error < least) {
            least = error;
            best = law;
        }
    }
    return best;
}

double curve_seconds(const rate_curve *curve, double size) {
    for (int i = 0; i < curve->sizes; i++)
        if (curve->at[i].size == size)
            return curve->at[i].mean;
    return law_seconds(curve_fit(curve), size);
}

/* Searches down from more cells than any device holds, in steps of 2%. */
double curve_crossover(const rate_curve *host, const rate_curve *device) {
    const rate_law on_host = curve_fit(host), on_device = curve_fit(device);
    for (int step = 1100; step >= 0; step--) {
        const double size = pow(1.02, step);
        if (law_seconds(on_host, size) <= law_seconds(on_device, size))
            return step == 1100 ? HUGE_VAL : ceil(1.02 * size);
    }
    return 0.0;
}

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
    enum { RESAMPLES = 2000 };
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
