/* The lane type: floats of neighbouring columns, 16, 8 or 4 on the host, and 4 or one in a GPU
 * thread. Kernels are written once on it. The build defines one of LANE_AVX512, LANE_AVX2,
 * LANE_PORTABLE and LANE_CUDA_STENCILS; with none of them a lane is one float.
 *
 * Every target gives the same bits, provided that a kernel keeps three rules:
 *  - it uses only + - * / and the helpers here and in lane_math.h (nothing is contracted);
 *  - what it skips under lane_any() would have changed nothing in any lane;
 *  - no NaN, and no sign of a zero, passes through lane_min() or lane_max() into a result. */
#ifndef BASE_LANE_H
#define BASE_LANE_H

#if defined(LANE_AVX512)
#include "base/lane_avx512.h"
#elif defined(LANE_AVX2)
#include "base/lane_avx2.h"
#elif defined(LANE_PORTABLE)
#include "base/lane_portable.h"
#elif defined(LANE_CUDA_STENCILS)
#include "base/lane_cuda.h"
#else
#include "base/lane_scalar.h"
#endif

/* Stencils along a row have three helpers. lane_load_beside(from, by) is lane_load(from + by), but
 * may read a lane further. lane_preceding(previous, x) starts a column before x, in the lane
 * before it.
 * lane_store_part(to, x, first, end) stores only those lanes, of which there is at least one. */

/* A short loop of a constant length, so that the arrays which it indexes can be registers.
 */
#ifdef __CUDACC__
#define UNROLLED_FOR _Pragma("unroll") for
#else
#define UNROLLED_FOR _Pragma("GCC unroll 32") for
#endif

/* Like the operators, these take a float wherever they take a lane. */
#define lane_min(a, b) lane_min_of(LANE(a), LANE(b))
#define lane_max(a, b) lane_max_of(LANE(a), LANE(b))
#define lane_clamp(x, low, high) lane_min(lane_max(x, low), high)
#define lane_fma(a, b, c) lane_fma_of(LANE(a), LANE(b), LANE(c))
#define lane_select(where, a, b) lane_select_of(where, LANE(a), LANE(b))
#define lane_lt(a, b) lane_lt_of(LANE(a), LANE(b))
#define lane_le(a, b) lane_le_of(LANE(a), LANE(b))
#define lane_eq(a, b) lane_eq_of(LANE(a), LANE(b))
#define lane_gt(a, b) lane_lt(b, a)
#define lane_ge(a, b) lane_le(b, a)

LANE_FN lane lane_abs(lane x) {
    return lane_from_bits(lane_to_bits(x) & 0x7fffffffU);
}

/* x where it is positive, otherwise +0. */
LANE_FN lane lane_positive(lane x) {
    return lane_keep(lane_gt(x, 0.0f), x);
}

/* x, which is not -0, or else NaN where `earlier` is not finite. Clipping turns NaN into a number,
 * so an amount of water passes through this on its way back to memory. */
LANE_FN lane lane_keeping_nan(lane x, lane earlier) {
    return lane_fma(earlier, 0.0f, x);
}

#endif
