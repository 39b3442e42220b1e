/* What the host's lane types share, in GCC's vector extensions. LANE_WIDTH is set already. */
#ifndef BASE_LANE_VECTOR_H
#define BASE_LANE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LANE_FN static inline __attribute__((always_inline, unused))

typedef float lane __attribute__((vector_size(4 * LANE_WIDTH)));
typedef uint32_t lane_bits __attribute__((vector_size(4 * LANE_WIDTH)));
typedef int32_t lane_int __attribute__((vector_size(4 * LANE_WIDTH)));
typedef float lane_unaligned __attribute__((vector_size(4 * LANE_WIDTH), aligned(4)));

/* A float in every lane, or a lane as it is: x - 0 is x even for -0, and costs nothing. */
#define LANE(x) ((x) - (lane){0})

/* Floats from one lane to the next in a workspace. */
#define LANE_PITCH LANE_WIDTH

LANE_FN lane lane_load(const float *from) {
    return *(const lane_unaligned *)from;
}

LANE_FN void lane_store(float *to, lane x) {
    *(lane_unaligned *)to = x;
}

/* The element may lie outside the array, so its address is not formed as a pointer into it. */
LANE_FN void lane_prefetch(const float *array, ptrdiff_t element) {
    const uintptr_t address = (uintptr_t)array + (uintptr_t)element * sizeof *array;
    __builtin_prefetch((const float *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

LANE_FN lane_bits lane_to_bits(lane x) {
    return (lane_bits)x;
}

LANE_FN lane lane_from_bits(lane_bits bits) {
    return (lane)bits;
}

/* These three read the bits as signed integers. */
LANE_FN lane_bits lane_shift_signed(lane_bits bits, int right) {
    return (lane_bits)((lane_int)bits >> right);
}

LANE_FN lane lane_from_int(lane_bits bits) {
    return __builtin_convertvector((lane_int)bits, lane);
}

LANE_FN lane_bits lane_to_int(lane x) {
    return (lane_bits) __builtin_convertvector(x, lane_int);
}

#endif
