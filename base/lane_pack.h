/* Moving the chosen lanes of a vector together and apart again, on the host. */
#ifndef BASE_LANE_PACK_H
#define BASE_LANE_PACK_H

#include "base/lane.h"

/* Bit i is set if lane i is chosen. */
typedef unsigned lane_set;

#define ALL_LANES ((lane_set)((1UL << LANE_WIDTH) - 1))

LANE_FN lane_int lane_numbers(void) {
    lane_int numbers = {0};
    for (int i = 0; i < LANE_WIDTH; i++)
        numbers[i] = i;
    return numbers;
}

/* lane_permute(x, order) has x[order[i]] in lane i. lane_packing() is the order that brings the
 * chosen lanes to the front, and lane_unpacking() takes them back. The other lanes get any of x's.
 */
#if defined(LANE_AVX512)

LANE_FN lane_set lane_set_of(lane_mask where) {
    return where;
}
LANE_FN lane_mask lane_mask_of(lane_set set) {
    return (lane_mask)set;
}
LANE_FN lane lane_permute(lane x, lane_int order) {
    return _mm512_permutexvar_ps((__m512i)order, x);
}
LANE_FN lane_int lane_packing(lane_set set) {
    const __m512i numbers = (__m512i)lane_numbers();
    return (lane_int)_mm512_mask_compress_epi32(numbers, lane_mask_of(set), numbers);
}
LANE_FN lane_int lane_unpacking(lane_set set) {
    const __m512i numbers = (__m512i)lane_numbers();
    return (lane_int)_mm512_mask_expand_epi32(numbers, lane_mask_of(set), numbers);
}

#elif defined(LANE_AVX2)

LANE_FN lane_set lane_set_of(lane_mask where) {
    return (lane_set)_mm256_movemask_ps((lane)where);
}
LANE_FN lane_mask lane_mask_of(lane_set set) {
    const lane_int bit = 1 << lane_numbers();
    return ((int)set & bit) == bit;
}
LANE_FN lane lane_permute(lane x, lane_int order) {
    return _mm256_permutevar8x32_ps(x, (__m256i)order);
}
LANE_FN lane_int lane_order_of_bytes(uint64_t bytes) {
    return (lane_int)_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)bytes));
}

/* Each half of the set looks up the numbers of its bits, one to a byte. */
LANE_FN lane_int lane_packing(lane_set set) {
    static const uint32_t NUMBERS[16] = {0,      0,        0x01,     0x0100,    0x02,   0x0200,
                                         0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                         0x0302, 0x030200, 0x030201, 0x03020100};
    const uint64_t upper = NUMBERS[set >> 4] + 0x04040404U;
    return lane_order_of_bytes(NUMBERS[set & 15] | (upper << (8 * __builtin_popcount(set & 15))));
}

/* With a 1 in the byte of each chosen lane, a product counts those that come before. */
LANE_FN lane_int lane_unpacking(lane_set set) {
    const uint64_t ones = ((set & 0x7fU) * 0x0002040810204081U) & 0x0101010101010101U;
    return lane_order_of_bytes(ones * 0x0101010101010100U);
}

#else

LANE_FN lane_set lane_set_of(lane_mask where) {
    lane_set set = 0;
    for (int i = 0; i < LANE_WIDTH; i++)
        set |= (lane_set)where[i] & (1U << i);
    return set;
}
LANE_FN lane_mask lane_mask_of(lane_set set) {
    return ((int)set & (1 << lane_numbers())) != 0;
}
LANE_FN lane lane_permute(lane x, lane_int order) {
    float moved[LANE_WIDTH];
    for (int i = 0; i < LANE_WIDTH; i++)
        moved[i] = x[order[i]];
    return lane_load(moved);
}
LANE_FN lane_int lane_packing(lane_set set) {
    lane_int order = {0};
    for (int i = 0, count = 0; i < LANE_WIDTH; i++) {
        order[count] = i;
        count += (int)((set >> i) & 1U);
    }
    return order;
}
LANE_FN lane_int lane_unpacking(lane_set set) {
    lane_int order = {0};
    for (int i = 0, count = 0; i < LANE_WIDTH; i++) {
        order[i] = count;
        count += (int)((set >> i) & 1U);
    }
    return order;
}

#endif

/* The lanes in which any bit is set. */
LANE_FN lane_set lane_set_nonzero(lane_bits bits) {
#ifdef LANE_AVX512
    return _mm512_test_epi32_mask((__m512i)bits, (__m512i)bits);
#else
    return lane_set_of(bits == 0) ^ ALL_LANES;
#endif
}

#endif
