/* Loads for lanes that are not neighbours in memory. An index is signed. */
#ifndef BASE_LANE_GATHER_H
#define BASE_LANE_GATHER_H

#include "base/lane.h"

#if LANE_WIDTH == 1
#define LANE_ITEM(x, i) (x)
#else
#define LANE_ITEM(x, i) (x)[i]
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): i is a name to declare. */
#define FOR_EACH_LANE(i) UNROLLED_FOR (int i = 0; i < LANE_WIDTH; i++)

/* These are plain loads, as the processors' own gathers are mostly slower. */
LANE_FN lane lane_gather(const float *array, lane_bits index) {
    lane x = LANE(0.0f);
    FOR_EACH_LANE(i) {
        LANE_ITEM(x, i) = array[(int32_t)LANE_ITEM(index, i)];
    }
    return x;
}

typedef struct lane_pair {
    lane low, high;
} lane_pair;

/* lane_gather_pair() gives array[index] and array[index + 1]. x86 fetches both in one load. */
#if defined(LANE_AVX2) || defined(LANE_AVX512)
LANE_FN __m128 two_pairs(const float *array, lane_bits index, int first) {
    const __m128i low = _mm_loadl_epi64((const __m128i *)(array + (int32_t)index[first]));
    return _mm_loadh_pi((__m128)low, (const __m64 *)(array + (int32_t)index[first + 1]));
}

LANE_FN __m256 four_pairs(const float *array, lane_bits index, int first) {
    return _mm256_set_m128(two_pairs(array, index, first + 4), two_pairs(array, index, first));
}

#ifdef LANE_AVX2
#define lane_of_pairs four_pairs
#define shuffle_quarters _mm256_shuffle_ps
#else
#define lane_of_pairs(array, index, first)                                                         \
    _mm512_insertf32x8(_mm512_castps256_ps512(four_pairs(array, index, first)),                    \
                       four_pairs(array, index, (first) + 8), 1)
#define shuffle_quarters _mm512_shuffle_ps
#endif

LANE_FN lane_pair lane_gather_pair(const float *array, lane_bits index) {
    const lane a = lane_of_pairs(array, index, 0), b = lane_of_pairs(array, index, 2);
    const lane_pair pair = {shuffle_quarters(a, b, _MM_SHUFFLE(2, 0, 2, 0)),
                            shuffle_quarters(a, b, _MM_SHUFFLE(3, 1, 3, 1))};
    return pair;
}
#else
LANE_FN lane_pair lane_gather_pair(const float *array, lane_bits index) {
    const lane_pair pair = {lane_gather(array, index), lane_gather(array + 1, index)};
    return pair;
}
#endif

#endif
