/* A vector of doubles, as wide as the instruction set that this source is being built for. */
#ifndef DENSE_VECTOR_H
#define DENSE_VECTOR_H

#include <stdint.h>

#if defined(LANE_AVX512)
#include <immintrin.h>
enum { WIDTH = 8 };
#elif defined(LANE_AVX2)
#include <immintrin.h>
enum { WIDTH = 4 };
#else
enum { WIDTH = 2 };
#endif

#define KERNEL_INLINE static inline __attribute__((always_inline))

typedef double vector __attribute__((vector_size(WIDTH * sizeof(double))));
typedef int64_t vector_bits __attribute__((vector_size(WIDTH * sizeof(double))));
typedef vector loose_vector __attribute__((aligned(sizeof(double)), may_alias));

KERNEL_INLINE vector load(const double *from) {
    return *(const loose_vector *)from;
}

KERNEL_INLINE void store(double *to, vector value) {
    *(loose_vector *)to = value;
}

KERNEL_INLINE vector splat(double value) {
    return value - (vector){0};
}

KERNEL_INLINE vector magnitude(vector value) {
    return (vector)((vector_bits)value & INT64_MAX);
}

KERNEL_INLINE vector larger(vector a, vector b) {
    const vector_bits first = a > b;
    return (vector)(((vector_bits)a & first) | ((vector_bits)b & ~first));
}

/* c - a b */
KERNEL_INLINE vector less_product(vector c, vector a, vector b) {
#if defined(LANE_AVX512)
    return _mm512_fnmadd_pd(a, b, c);
#elif defined(LANE_AVX2)
    return _mm256_fnmadd_pd(a, b, c);
#else
    return c - a * b;
#endif
}

/* The first `count` < WIDTH, and zeros. */
KERNEL_INLINE vector load_part(const double *from, int count) {
#if defined(LANE_AVX512)
    return _mm512_maskz_loadu_pd((__mmask8)((1U << count) - 1), from);
#elif defined(LANE_AVX2)
    return _mm256_maskload_pd(from, (__m256i)((vector_bits){0, 1, 2, 3} < count));
#else
    return (vector){count > 0 ? from[0] : 0.0, 0.0};
#endif
}

/* The first `count`, which is 1 to WIDTH - 1. AVX2's masked store is slow on some processors. */
KERNEL_INLINE void store_part(double *to, vector value, int count) {
#if defined(LANE_AVX512)
    _mm512_mask_storeu_pd(to, (__mmask8)((1U << count) - 1), value);
#else
#pragma GCC unroll 4
    for (int i = 0; i < WIDTH - 1; i++)
        if (i < count)
            to[i] = value[i];
#endif
}

KERNEL_INLINE double sum_of(vector value) {
#if defined(LANE_AVX512)
    return _mm512_reduce_add_pd(value);
#elif defined(LANE_AVX2)
    const __m128d pair = _mm256_castpd256_pd128(value) + _mm256_extractf128_pd(value, 1);
    return pair[0] + pair[1];
#else
    return value[0] + value[1];
#endif
}

#endif
