/* The pack: LANES reals of REAL_BYTES each, one for each member of a group. Also the `line`, a
 * vector of 32 bytes in which a lone member's neighbouring entries go instead. */
#ifndef BATCH_KERNEL_PACK_H
#define BATCH_KERNEL_PACK_H

#include <string.h>

#include "linalg/batch/kernel.h"

#ifdef __FMA__
#include <immintrin.h>
#endif

#define KERNEL_FN static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("GCC unroll 8")

#if REAL_BYTES == 4
typedef float real;
typedef int32_t real_bits;
#define real_fma __builtin_fmaf
#define X86_FMA(prefix) prefix##_fmadd_ps
#else
typedef double real;
typedef int64_t real_bits;
#define real_fma __builtin_fma
#define X86_FMA(prefix) prefix##_fmadd_pd
#endif

enum { LINE = PACK_BYTES / REAL_BYTES };
typedef real line __attribute__((vector_size(PACK_BYTES), aligned(REAL_BYTES)));

KERNEL_FN line line_fma(line a, line b, line c) {
#ifdef __FMA__
    return X86_FMA(_mm256)(a, b, c);
#else
    for (int l = 0; l < LINE; l++)
        c[l] = real_fma(a[l], b[l], c[l]);
    return c;
#endif
}

#if LANES == 1
typedef real pack;
#define pack_fma real_fma

KERNEL_FN pack pack_abs(pack x) {
    return REAL_BYTES == 4 ? (pack)fabsf((float)x) : (pack)fabs(x);
}

/* Zero where the magnitude is under `least`. A NaN stays. */
KERNEL_FN pack pack_flush(pack x, real least) {
    return pack_abs(x) < least ? 0 : x;
}

KERNEL_FN pack pack_greater(pack x, pack so_far) {
    return x > so_far ? x : so_far;
}

#else
typedef real pack __attribute__((vector_size(LANES * REAL_BYTES)));
typedef real_bits pack_bits __attribute__((vector_size(LANES * REAL_BYTES)));

KERNEL_FN pack pack_fma(pack a, pack b, pack c) {
#if defined(__FMA__) && LANES * REAL_BYTES == 32
    return X86_FMA(_mm256)(a, b, c);
#elif defined(__FMA__)
    return X86_FMA(_mm)(a, b, c);
#else
    for (int l = 0; l < LANES; l++)
        c[l] = real_fma(a[l], b[l], c[l]);
    return c;
#endif
}

KERNEL_FN pack pack_abs(pack x) {
    return (pack)((pack_bits)x & ~(pack_bits)(-(pack){0}));
}

KERNEL_FN pack pack_flush(pack x, real least) {
    return (pack)((pack_bits)x & ~(pack_abs(x) < least));
}

KERNEL_FN pack pack_greater(pack x, pack so_far) {
    const pack_bits greater = x > so_far;
    return (pack)(((pack_bits)x & greater) | ((pack_bits)so_far & ~greater));
}
#endif

static const pack ZERO = {0};

KERNEL_FN real *lanes_of(pack *x) {
    return (real *)x;
}

KERNEL_FN pack pack_of(const double *lanes) {
    pack x = ZERO;
    for (int l = 0; l < LANES; l++)
        lanes_of(&x)[l] = (real)lanes[l];
    return x;
}

KERNEL_FN pack flushed(pack x) {
    return pack_flush(x, (real)BATCH_TINY(REAL_BYTES));
}

KERNEL_FN pack *group_array(const batch_group *group, size_t part) {
    return (pack *)(group->block + part);
}

/* Into the second cache, which can have more requests under way than the first. The address may lie
 * outside the array, so it is not formed as a pointer into it. */
KERNEL_FN void prefetch(const void *near, ptrdiff_t bytes) {
    const uintptr_t address = (uintptr_t)near + (uintptr_t)bytes;
    __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
