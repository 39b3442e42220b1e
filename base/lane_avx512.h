/* Sixteen lanes, with AVX-512 F and DQ. */
#ifndef BASE_LANE_AVX512_H
#define BASE_LANE_AVX512_H

#include <immintrin.h>

#define LANE_WIDTH 16
#include "base/lane_vector.h"

typedef __mmask16 lane_mask;

LANE_FN void lane_store_part(float *to, lane x, int first, int end) {
    if (first <= 0 && end >= LANE_WIDTH)
        lane_store(to, x);
    else
        _mm512_mask_storeu_ps(
            to, (__mmask16)((end < LANE_WIDTH ? 1U << end : 0U) - (first > 0 ? 1U << first : 1U)),
            x);
}
LANE_FN lane lane_slide(lane a, lane b, int by) {
    const lane_int numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return _mm512_permutex2var_ps(a, (__m512i)(numbers + by), b);
}
LANE_FN lane lane_preceding(lane previous, lane x) {
    return (lane)_mm512_alignr_epi32((__m512i)x, (__m512i)previous, LANE_WIDTH - 1);
}
/* Any load but the aligned one would straddle two cache lines, and a stencil's shifts share these.
 */
LANE_FN lane lane_load_beside(const float *from, int by) {
    if (by == 0)
        return lane_load(from);
    const float *first = by < 0 ? from - LANE_WIDTH : from;
    return lane_slide(lane_load(first), lane_load(first + LANE_WIDTH), by & (LANE_WIDTH - 1));
}
LANE_FN lane lane_min_of(lane a, lane b) {
    return _mm512_min_ps(a, b);
}
LANE_FN lane lane_max_of(lane a, lane b) {
    return _mm512_max_ps(a, b);
}
LANE_FN lane lane_fma_of(lane a, lane b, lane c) {
    return _mm512_fmadd_ps(a, b, c);
}
LANE_FN lane lane_sqrt(lane x) {
    return _mm512_sqrt_ps(x);
}
LANE_FN lane_mask lane_lt_of(lane a, lane b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}
LANE_FN lane_mask lane_le_of(lane a, lane b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}
LANE_FN lane_mask lane_eq_of(lane a, lane b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}
LANE_FN lane_mask lane_not(lane_mask where) {
    return (lane_mask)~where;
}
LANE_FN lane lane_select_of(lane_mask where, lane a, lane b) {
    return _mm512_mask_blend_ps(where, b, a);
}
LANE_FN lane lane_keep(lane_mask where, lane x) {
    return _mm512_maskz_mov_ps(where, x);
}
LANE_FN bool lane_any(lane_mask where) {
    return where != 0;
}
LANE_FN bool lane_any_bits(lane_bits bits) {
    return _mm512_test_epi32_mask((__m512i)bits, (__m512i)bits) != 0;
}

#endif
