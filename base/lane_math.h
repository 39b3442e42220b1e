/* Elementary functions with the same bits on every target; libm's and CUDA's differ. The
 * polynomials are minimax fits of relative error. The plain ones suit rates, whose constants are
 * known to a few digits; the precise ones suit terms that are then subtracted from a near equal. */
#ifndef BASE_LANE_MATH_H
#define BASE_LANE_MATH_H

#include "base/lane.h"

#define LOG2_E 1.44269504f
#define LN_2 0.693147181f
#define PI_F 3.14159265f

#define ROUNDER 12582912.0f /* 1.5 * 2^23: adding it leaves the nearest integer in the low bits */

LANE_FN lane times_power_of_two(lane x, lane rounded_exponent) {
    return lane_from_bits(lane_to_bits(x) + (lane_to_bits(rounded_exponent) << 23));
}

/* 2^x for |x| <= 125, to 3.5e-6, and exact at whole numbers. */
LANE_FN lane lane_exp2(lane x) {
    const lane rounded = x + ROUNDER, f = x - (rounded - ROUNDER);
    lane sum = lane_fma(f, 0.00958285294f, 0.0559064262f);
    sum = lane_fma(f, sum, 0.240240991f);
    sum = lane_fma(f, sum, 0.693124175f);
    return times_power_of_two(lane_fma(f, sum, 1.0f), rounded);
}

/* The same to 2.5e-7. */
LANE_FN lane lane_exp2_precise(lane x) {
    const lane rounded = x + ROUNDER, f = x - (rounded - ROUNDER);
    lane sum = lane_fma(f, 0.00132647273f, 0.00967151299f);
    sum = lane_fma(f, sum, 0.0555073358f);
    sum = lane_fma(f, sum, 0.240222424f);
    sum = lane_fma(f, sum, 0.693147004f);
    return times_power_of_two(lane_fma(f, sum, 1.0f), rounded);
}

/* Between 0.93 and 1 times 2^x, for |x| <= 125: x is written straight into a float's bits. */
LANE_FN lane lane_exp2_lower_bound(lane x) {
    return lane_from_bits(lane_to_int(lane_fma(x, 8388608.0f, 8388608.0f * (127.0f - 0.09f))));
}

/* Writes x as (1 + f) 2^n, with 1 + f between sqrt(1/2) and sqrt(2). Returns f. */
LANE_FN lane split_exponent(lane x, lane *n) {
    const lane_bits exponent = lane_shift_signed(lane_to_bits(x) - 0x3f3504f3U, 23);
    *n = lane_from_int(exponent);
    return lane_from_bits(lane_to_bits(x) - (exponent << 23)) - 1.0f;
}

/* log2(x) for x > 0, to 8e-6 of itself. Zero and denormals give between -127 and -126. */
LANE_FN lane lane_log2(lane x) {
    lane n;
    const lane f = split_exponent(x, &n);
    lane sum = lane_fma(f, -0.206190959f, 0.318199873f);
    sum = lane_fma(f, sum, -0.366491705f);
    sum = lane_fma(f, sum, 0.479811847f);
    sum = lane_fma(f, sum, -0.721206367f);
    sum = lane_fma(f, sum, 1.44270158f);
    return lane_fma(f, sum, n);
}

/* The same to 4e-7. */
LANE_FN lane lane_log2_precise(lane x) {
    lane n;
    const lane f = split_exponent(x, &n), f2 = f * f;
    const lane low = lane_fma(f2, lane_fma(f, -0.360239625f, 0.480923235f),
                              lane_fma(f, -0.721352816f, 1.4426949f));
    const lane high = lane_fma(f2, lane_fma(f, -0.145811617f, 0.234042332f),
                               lane_fma(f, -0.24887687f, 0.287098706f));
    return lane_fma(f, lane_fma(f2 * f2, high, low), n);
}

/* x^y for x > 0, where the result lies between 2^-125 and 2^125. */
LANE_FN lane lane_pow(lane x, float y) {
    return lane_exp2(y * lane_log2(x));
}

/* atan(x) for |x| <= 1/2, to 3e-7. */
LANE_FN lane lane_atan_small(lane x) {
    const lane s = x * x;
    const lane high = lane_fma(s, lane_fma(s, 0.0696417764f, -0.13479133f), 0.199324384f);
    return x * lane_fma(s, lane_fma(s, high, -0.333313137f), 0.999999881f);
}

#endif
