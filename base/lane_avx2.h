/* Eight lanes, with AVX2 and FMA. */
#ifndef BASE_LANE_AVX2_H
#define BASE_LANE_AVX2_H

#include <immintrin.h>

#define LANE_WIDTH 8
#include "base/lane_vector.h"

typedef lane_int lane_mask;

LANE_FN void lane_store_part(float *to, lane x, int first, int end) {
    const lane_int numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    if (first <= 0 && end >= LANE_WIDTH)
        lane_store(to, x);
    else
        _mm256_maskstore_ps(to, (__m256i)((numbers >= first) & (numbers < end)), x);
}
LANE_FN lane lane_preceding(lane previous, lane x) {
    const __m256i middle = (__m256i)_mm256_permute2f128_ps(previous, x, 0x21);
    return (lane)_mm256_alignr_epi8((__m256i)x, middle, 12);
}
LANE_FN lane lane_load_beside(const float *from, int by) {
    return lane_load(from + by);
}
LANE_FN lane lane_min_of(lane a, lane b) {
    return _mm256_min_ps(a, b);
}
LANE_FN lane lane_max_of(lane a, lane b) {
    return _mm256_max_ps(a, b);
}
LANE_FN lane lane_fma_of(lane a, lane b, lane c) {
    return _mm256_fmadd_ps(a, b, c);
}
LANE_FN lane lane_sqrt(lane x) {
    return _mm256_sqrt_ps(x);
}
LANE_FN lane_mask lane_lt_of(lane a, lane b) {
    return (lane_mask)_mm256_cmp_ps(a, b, _CMP_LT_OQ);
}
LANE_FN lane_mask lane_le_of(lane a, lane b) {
    return (lane_mask)_mm256_cmp_ps(a, b, _CMP_LE_OQ);
}
LANE_FN lane_mask lane_eq_of(lane a, lane b) {
    return (lane_mask)_mm256_cmp_ps(a, b, _CMP_EQ_OQ);
}
LANE_FN lane_mask lane_not(lane_mask where) {
    return ~where;
}
LANE_FN lane lane_select_of(lane_mask where, lane a, lane b) {
    return _mm256_blendv_ps(b, a, (lane)where);
}
LANE_FN lane lane_keep(lane_mask where, lane x) {
    return _mm256_and_ps((lane)where, x);
}
LANE_FN bool lane_any(lane_mask where) {
    return _mm256_movemask_ps((lane)where) != 0;
}
LANE_FN bool lane_any_bits(lane_bits bits) {
    return !_mm256_testz_si256((__m256i)bits, (__m256i)bits);
}

#endif
