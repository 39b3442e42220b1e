#include "physics/dynamics/pressure/reduction.h"

#include "base/common.h"

/* So many columns are worked on side by side. Rows are padded to that. */
enum { STRIP = 16 };

static inline void reduce_strip(const reduction_call *call, int value, int first, int j,
                                reduction_totals *totals) {
    float column[STRIP] = {0};
    const float *partial = lowest_partials(call, value, j) + first;
    for (int block = 0; block < call->blocks; block++, partial += call->stride)
        for (int i = 0; i < STRIP; i++)
            column[i] = with_partial(value, column[i], partial[i]);
    for (int i = 0; i < LESSER(STRIP, call->nx - first); i++)
        if (value < REDUCED_SUMS) {
            const binned_term term = term_of(column[i]);
            totals->bin[value][term.bin] += term.amount;
        } else {
            unsigned long long *peak = &totals->peak[value - REDUCED_SUMS];
            *peak = GREATER(*peak, peak_of(call, column[i], first + i, j));
        }
}

void reduce_on_host(int threads, const reduction_call *call) {
    *call->totals = (reduction_totals){0};
#pragma omp parallel num_threads(threads) if (threads > 1 && call->ny > 1)
    {
        reduction_totals own = {0};
#pragma omp for schedule(static) nowait
        for (int j = 0; j < call->ny; j++)
#pragma GCC unroll 4
            for (int value = 0; value < REDUCED_VALUES; value++)
                for (int first = 0; first < call->nx && value >= call->first; first += STRIP)
                    reduce_strip(call, value, first, j, &own);
#pragma omp critical
        merge_totals(call->totals, &own);
    }
}
