/* The sums and greatest values that steer the pressure's iteration, with the same bits however the
 * columns are shared out. Kernels leave a partial result for each block of a column's levels. A
 * column's are added from the ground up, and the columns are then added exactly. */
#ifndef PRESSURE_REDUCTION_H
#define PRESSURE_REDUCTION_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define REDUCTION_FN static __host__ __device__ __forceinline__
#else
#define REDUCTION_FN static inline
#endif

/* With r for the residual, z for the flat solver's answer to it, and L for the operator, the sums
 * are r.z and z.Lz. The rest are maxima, and are never negative. */
typedef enum reduced_value {
    PRODUCT_SUM,
    ENERGY_SUM,
    GREATEST_RESIDUAL,
    GREATEST_WIND,
    REDUCED_VALUES,
    REDUCED_SUMS = GREATEST_RESIDUAL
} reduced_value;

/* The outputs of the kernels, after their partial results. */
enum { CELLS_OUT = REDUCED_VALUES, GROUND_OUT, STEP_OUT };

/* Stands for any greater size, and for NaN. */
#define WILD_VALUE 1e30f

/* A float is a whole number of 24 bits times a power of two. Eight neighbouring powers share a bin,
 * which holds the sum of up to 2^32 such numbers exactly, in two's complement. */
enum { SUM_BINS = 32, POWERS_IN_BIN = 8, MANTISSA_BITS = 23, LEAST_POWER = -150 };

/* The type is that of a GPU's atomic operations. A peak has a float's bits above the number of its
 * column in the domain. Zeros stand for no columns. */
typedef struct reduction_totals {
    unsigned long long bin[REDUCED_SUMS][SUM_BINS], peak[REDUCED_VALUES - REDUCED_SUMS];
} reduction_totals;

typedef struct reduction_call {
    const float *partial[REDUCED_VALUES]; /* by x, block and y */
    int first; /* PRODUCT_SUM, or GREATEST_RESIDUAL to leave the sums out */
    int nx, ny, blocks, stride, domain_nx;
    int64_t first_column;      /* its number in the domain */
    reduction_totals *totals;  /* in pinned memory */
    reduction_totals *running; /* on the device, and zeros between calls */
} reduction_call;

REDUCTION_FN uint32_t bits_of_float(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

typedef struct binned_term {
    int bin;
    unsigned long long amount;
} binned_term;

REDUCTION_FN binned_term term_of(float x) {
    const uint32_t bits = bits_of_float(fabsf(x) < WILD_VALUE ? x : WILD_VALUE),
                   exponent = bits >> MANTISSA_BITS & 0xffU, unit = 1U << MANTISSA_BITS;
    const unsigned long long mantissa = (bits & (unit - 1)) | (exponent ? unit : 0U),
                             size = mantissa << (exponent ? exponent % POWERS_IN_BIN : 1U);
    const binned_term term = {(int)(exponent / POWERS_IN_BIN), bits >> 31 ? 0 - size : size};
    return term;
}

REDUCTION_FN unsigned long long peak_of(const reduction_call *call, float x, int i, int j) {
    return (unsigned long long)bits_of_float(x) << 32 |
           (unsigned)(call->first_column + i + (int64_t)j * call->domain_nx);
}

REDUCTION_FN const float *lowest_partials(const reduction_call *call, int value, int j) {
    return call->partial[value] + (ptrdiff_t)j * call->blocks * call->stride;
}

REDUCTION_FN float with_partial(int value, float so_far, float x) {
    return value < REDUCED_SUMS ? so_far + x : x > so_far ? x : so_far;
}

static inline void merge_totals(reduction_totals *into, const reduction_totals *more) {
    for (int sum = 0; sum < REDUCED_SUMS; sum++)
        for (int bin = 0; bin < SUM_BINS; bin++)
            into->bin[sum][bin] += more->bin[sum][bin];
    for (int p = 0; p < REDUCED_VALUES - REDUCED_SUMS; p++)
        into->peak[p] = more->peak[p] > into->peak[p] ? more->peak[p] : into->peak[p];
}

static inline double total_of(const reduction_totals *totals, int value) {
    if (value >= REDUCED_SUMS) {
        const uint32_t bits = (uint32_t)(totals->peak[value - REDUCED_SUMS] >> 32);
        float greatest;
        memcpy(&greatest, &bits, sizeof greatest);
        return (double)greatest;
    }
    double sum = 0.0;
    for (int bin = SUM_BINS - 1; bin >= 0; bin--)
        sum = sum * (1 << POWERS_IN_BIN) + (double)(long long)totals->bin[value][bin];
    return ldexp(sum, LEAST_POWER);
}

/* reduction.c */
void reduce_on_host(int threads, const reduction_call *call);

#endif
