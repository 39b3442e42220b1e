/* Saturation by the polynomials of Flatau, Walko and Cotton (1992), and in very cold air by the
 * formulas of Goff and Gratch. Pressures are in Pa. */
#ifndef MORRISON_SATURATION_H
#define MORRISON_SATURATION_H

#include "base/common.h"
#include "base/constants.h"
#include "base/lane_math.h"

#define LOG2_10 3.32192809f

/* The terms cancel so badly in cold air that the rounding shows. So these are nested as WRF nests
 * them, and nothing is fused. */
LANE_FN lane water_polynomial(lane t) {
    const lane x = t - T_MELT;
    const lane high =
        2.06739458e-8f + x * (6.40689451e-11f + x * (-9.52447341e-14f + x * -9.76195544e-16f));
    const lane middle = 1.42986287e-2f + x * (2.64847430e-4f + x * (3.02950461e-6f + x * high));
    return 100.0f * (6.11239921f + x * (0.443987641f + x * middle));
}

LANE_FN lane ice_polynomial(lane t) {
    const lane x = t - T_MELT;
    const lane high =
        6.02588177e-8f + x * (3.85852041e-10f + x * (1.46898966e-12f + x * 2.52751365e-15f));
    const lane middle = 1.88439774e-2f + x * (4.20895665e-4f + x * (6.15021634e-6f + x * high));
    return 100.0f * (6.11147274f + x * (0.503160820f + x * middle));
}

/* 2^x, but never so small that what follows would underflow. */
LANE_FN lane bounded_exp2(lane x) {
    return lane_exp2_precise(lane_clamp(x, -90.0f, 90.0f));
}

LANE_FN lane goff_gratch_water(lane t) {
    const lane y = 373.16f / t;
    const lane low = bounded_exp2((11.344f * LOG2_10) * (1.0f - t * (1.0f / 373.16f))) - 1.0f;
    const lane high = bounded_exp2((-3.49149f * LOG2_10) * (y - 1.0f)) - 1.0f;
    const lane decades =
        lane_fma(y - 1.0f, -7.90298f, lane_fma(low, -1.3816e-7f, 8.1328e-3f * high));
    return 101324.6f * bounded_exp2(lane_fma(lane_log2_precise(y), 5.02808f, LOG2_10 * decades));
}

LANE_FN lane goff_gratch_ice(lane t) {
    const lane y = 273.16f / t;
    const lane decades = lane_fma(y - 1.0f, -9.09718f, 0.876793f * (1.0f - t * (1.0f / 273.16f)));
    return 610.71f * bounded_exp2(lane_fma(lane_log2_precise(y), -3.56654f, LOG2_10 * decades));
}

LANE_FN lane pressure_over_water(lane t, lane p) {
    lane e = water_polynomial(t);
    if (RARELY(lane_any(lane_lt(t, 202.0f))))
        e = lane_select(lane_lt(t, 202.0f), goff_gratch_water(t), e);
    return lane_min(e, 0.99f * p);
}

LANE_FN lane pressure_over_ice(lane t, lane over_water) {
    lane e = ice_polynomial(t);
    if (RARELY(lane_any(lane_lt(t, 195.8f))))
        e = lane_select(lane_lt(t, 195.8f), goff_gratch_ice(t), e);
    return lane_min(e, over_water);
}

LANE_FN lane mixing_ratio_at(lane e, lane p) {
    return (R_DRY / R_VAPOUR) * e / (p - e);
}

#endif
