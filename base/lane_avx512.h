/* Sixteen lanes, with AVX-512 F and DQ. */
#ifndef BASE_LANE_AVX512_H
#define BASE_LANE_AVX512_H

#include <immintrin.h>

#define LANE_WIDTH 16
#include "base/lane_vector.h"

typedef __mmask16 lane_mask;

LANE_FN void lane_store_first(float *to, lane x, int count) {
    if (count >= LANE_WIDTH)
        lane_store(to, x);
    else
        _mm512_mask_storeu_ps(to, (__mmask16)((1U << count) - 1), x);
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
