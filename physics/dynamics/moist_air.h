/* The weight and the stability of air that holds water. */
#ifndef DYNAMICS_MOIST_AIR_H
#define DYNAMICS_MOIST_AIR_H

#include "base/constants.h"
#include "base/lane_math.h"
#include "physics/dynamics/slopes.h"

#define LEAST_CLOUD 1e-5f

LANE_FN lane vapour(grid_point s) {
    return s.call->air.vapour ? value(s.call->air.vapour, s) : LANE(0.0f);
}

/* Summed in pairs, which halves the chain of additions. Unrolled, the pointers stay in registers.
 */
LANE_FN lane condensate(grid_point s) {
    const air_fields *air = &s.call->air;
    lane sum = LANE(0.0f);
    UNROLLED_FOR (int n = 0; n < MOST_LOADS; n += 2) {
        if (n + 1 >= air->loads)
            return n < air->loads ? sum + value(air->load[n], s) : sum;
        sum += value(air->load[n], s) + value(air->load[n + 1], s);
    }
    return sum;
}

LANE_FN lane all_water(grid_point s) {
    return vapour(s) + condensate(s);
}

LANE_FN void prefetch_air(grid_point s) {
    prefetch(s.call->air.theta, s, 0);
    prefetch(s.call->air.vapour, s, 0);
    UNROLLED_FOR (int n = 0; n < MOST_LOADS; n++) {
        if (n >= s.call->air.loads)
            return;
        prefetch(s.call->air.load[n], s, 0);
    }
}

/* The base state's is worked out here too, so that air at rest has no buoyancy at all. */
LANE_FN lane density_theta_of(lane theta, lane qv, lane water) {
    return theta * lane_fma(qv, R_VAPOUR / R_DRY, 1.0f) / (1.0f + water);
}

LANE_FN lane buoyancy_per_kelvin(grid_point s) {
    return OVER_TERRAIN ? GRAVITY / base(s, BASE_DENSITY_THETA) : base(s, BASE_BUOYANCY_PER_KELVIN);
}

/* theta (1 + L qs / cp T), with Bolton's (1980) saturation pressure. */
LANE_FN lane saturated_theta(grid_point s) {
    const lane theta = value(s.call->air.theta, s), t = theta * base(s, BASE_EXNER);
    const lane exponent = (BOLTON_A * 1.44269504f) * (t - T_MELT) / (t - BOLTON_T1);
    const lane pressure = base(s, BASE_PRESSURE);
    const lane e = lane_min(BOLTON_E0 * lane_exp2(exponent), 0.5f * pressure);
    const lane qs = (R_DRY / R_VAPOUR) * e / (pressure - e);
    return theta * lane_fma(L_VAPORISATION / CP_DRY, qs / t, 1.0f);
}

/* N^2. In cloud it is that of Durran and Klemp (1982). */
LANE_FN lane stability(grid_point s) {
    const air_fields *air = &s.call->air;
    const grid_point low = level_below(s), high = level_above(s);
    const lane theta = value(air->theta, s);
    lane lightening = lane_fma(R_VAPOUR / R_DRY, vapour(high) - vapour(low),
                               (value(air->theta, high) - value(air->theta, low)) / theta);
    const lane_mask cloudy =
        lane_ge(air->droplets ? value(air->droplets, s) : LANE(0.0f), LEAST_CLOUD);
    if (lane_any(cloudy)) {
        const lane t = theta * base(s, BASE_EXNER), heat = L_VAPORISATION * vapour(s) / t;
        const lane factor = lane_fma(heat, 1.0f / R_DRY, 1.0f) /
                            lane_fma(heat / t, L_VAPORISATION / (CP_DRY * R_VAPOUR), 1.0f);
        lightening = lane_select(
            cloudy, factor * (saturated_theta(high) - saturated_theta(low)) / theta, lightening);
    }
    const lane per_span = OVER_TERRAIN ? 1.0f / (height_of(high, CENTRES) - height_of(low, CENTRES))
                                       : base(s, BASE_PER_SPAN);
    return (GRAVITY * per_span) * (lightening - (all_water(high) - all_water(low)));
}

#endif
