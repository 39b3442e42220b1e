#include "physics/dynamics/pressure/reduction.h"

#include "base/common.h"

/* So many columns of a row are worked on side by side. */
enum { STRIP = 256 };

typedef struct column_strip {
    int first, count, j;
    float value[STRIP];
} column_strip;

static inline void fill_strip(const reduction_call *call, int value, column_strip *strip) {
    const float *partial = lowest_partials(call, value, strip->j) + strip->first;
    const int count = strip->count;
    memset(strip->value, 0, (size_t)count * sizeof *partial);
    for (int block = 0; block < call->blocks; block++, partial += call->stride)
#pragma omp simd
        for (int i = 0; i < count; i++)
            strip->value[i] = with_partial(value, strip->value[i], partial[i]);
}

static void add_strip(const column_strip *strip, unsigned long long *bins) {
    for (int i = 0; i < strip->count; i++) {
        const binned_term term = term_of(strip->value[i]);
        bins[term.bin] += term.amount;
    }
}

static unsigned long long peak_with_strip(const reduction_call *call, const column_strip *strip,
                                          unsigned long long peak) {
    for (int i = 0; i < strip->count; i++)
        peak = GREATER(peak, peak_of(call, strip->value[i], strip->first + i, strip->j));
    return peak;
}

static void reduce_row(const reduction_call *call, int j, reduction_totals *totals) {
    column_strip strip;
    strip.j = j;
    for (strip.first = 0; strip.first < call->nx; strip.first += STRIP) {
        strip.count = LESSER(STRIP, call->nx - strip.first);
        for (int value = call->first; value < REDUCED_SUMS; value++) {
            fill_strip(call, value, &strip);
            add_strip(&strip, totals->bin[value]);
        }
        for (int p = 0; p < REDUCED_VALUES - REDUCED_SUMS; p++) {
            fill_strip(call, REDUCED_SUMS + p, &strip);
            totals->peak[p] = peak_with_strip(call, &strip, totals->peak[p]);
        }
    }
}

void reduce_on_host(int threads, const reduction_call *call) {
    *call->totals = (reduction_totals){0};
#pragma omp parallel num_threads(threads) if (threads > 1 && call->ny > 1)
    {
        reduction_totals own = {0};
#pragma omp for schedule(static) nowait
        for (int j = 0; j < call->ny; j++)
            reduce_row(call, j, &own);
#pragma omp critical
        merge_totals(call->totals, &own);
    }
}
