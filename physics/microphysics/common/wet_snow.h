/* How strongly a melting snowflake scatters 10 cm radar waves. */
#ifndef COMMON_WET_SNOW_H
#define COMMON_WET_SNOW_H

#include "base/constants.h"
#include "base/lane_math.h"

typedef struct complex_lane {
    lane re, im;
} complex_lane;

LANE_FN complex_lane complex_of(lane re, lane im) {
    const complex_lane z = {re, im};
    return z;
}

LANE_FN lane complex_norm(complex_lane z) {
    return lane_fma(z.re, z.re, z.im * z.im);
}

LANE_FN complex_lane complex_plus(complex_lane z, float real) {
    return complex_of(z.re + real, z.im);
}

LANE_FN complex_lane complex_times(complex_lane a, complex_lane b) {
    return complex_of(lane_fma(a.re, b.re, -(a.im * b.im)), lane_fma(a.re, b.im, a.im * b.re));
}

LANE_FN complex_lane complex_over(complex_lane a, complex_lane b) {
    const lane scale = 1.0f / complex_norm(b);
    return complex_times(a, complex_of(b.re * scale, -b.im * scale));
}

/* (1 - x) a + x b */
LANE_FN complex_lane complex_blend(complex_lane a, complex_lane b, lane x) {
    return complex_of(lane_fma(x, b.re - a.re, a.re), lane_fma(x, b.im - a.im, a.im));
}

/* Every ratio of permittivities here lies within 0.32 radians of the positive real axis. */
LANE_FN complex_lane complex_log(complex_lane z) {
    return complex_of((0.5f * LN_2) * lane_log2_precise(complex_norm(z)),
                      lane_atan_small(z.im / z.re));
}

/* Maxwell Garnett's permittivity for spheroidal inclusions that fill a fraction x of a matrix.
 * With r = inclusion/matrix, beta = 2/(r - 1) (r/(r - 1) ln r - 1). */
LANE_FN complex_lane maxwell_garnett(complex_lane matrix, complex_lane inclusion, lane x) {
    const complex_lane one = complex_of(LANE(1.0f), LANE(0.0f));
    const complex_lane r = complex_over(inclusion, matrix);
    const complex_lane inverse = complex_over(one, complex_plus(r, -1.0f));
    const complex_lane bracket =
        complex_plus(complex_times(complex_times(r, inverse), complex_log(r)), -1.0f);
    const complex_lane beta =
        complex_times(complex_of(2.0f * inverse.re, 2.0f * inverse.im), bracket);
    return complex_over(complex_blend(matrix, complex_times(beta, inclusion), x),
                        complex_blend(one, beta, x));
}

/* |K|^2 = |(e - 1)/(e + 2)|^2 */
LANE_FN lane dielectric_factor(complex_lane permittivity) {
    return complex_norm(complex_plus(permittivity, -1.0f)) /
           complex_norm(complex_plus(permittivity, 2.0f));
}

/* The wet flake's volume over the dry one's. It collapses once its pores are full of water. */
LANE_FN lane wet_volume(lane melted, float rho_snow) {
    const lane outside = lane_fma(melted, 0.1f, 0.9f);
    const lane pores_full = (RHO_ICE - rho_snow) / lane_fma(outside, RHO_ICE, -0.1f * rho_snow);
    const lane solid = (1.0f - melted) * (rho_snow / RHO_ICE) + melted * (rho_snow / RHO_WATER);
    return lane_select(lane_le(melted, pores_full), 1.0f - outside * melted, solid);
}

/* Backscatter relative to a drop as large as the dry flake: ice in water, then air in that. */
LANE_FN lane wet_snow_backscatter(lane melted, float rho_snow) {
    const complex_lane water = complex_of(LANE(79.77199f), LANE(-25.08965f));
    const complex_lane ice = complex_of(LANE(3.1884f), LANE(-0.00048157f));
    const complex_lane air = complex_of(LANE(1.0f), LANE(0.0f));
    const lane volume = wet_volume(melted, rho_snow);
    const lane ice_part = (1.0f - melted) * (rho_snow / RHO_ICE);
    const lane solid_part = lane_fma(melted, rho_snow / RHO_WATER, ice_part);
    const complex_lane slush = maxwell_garnett(water, ice, ice_part / solid_part);
    const complex_lane flake = maxwell_garnett(slush, air, 1.0f - solid_part / volume);
    return volume * volume * dielectric_factor(flake) / dielectric_factor(water);
}

#endif
