/* Scans for NaN and infinities. */
#ifndef BASE_FINITE_H
#define BASE_FINITE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Inline, so that a stride of 1 is read in whole vectors. */
static inline bool row_is_finite(const float *row, int count, ptrdiff_t stride) {
    int spoiled = 0;
#pragma omp simd reduction(| : spoiled)
    for (int x = 0; x < count; x++)
        spoiled |= !isfinite(row[x * stride]);
    return !spoiled;
}

#endif
