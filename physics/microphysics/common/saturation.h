/* Saturation over water and over ice, with latent heats that are linear in the temperature. */
#ifndef COMMON_SATURATION_H
#define COMMON_SATURATION_H

#include "base/lane_math.h"

/* log2(e/e0) = a log2(Tt/T) + b (1 - Tt/T) at saturation. */
typedef struct saturation_curve {
    float a, b;
    float a_per_kelvin; /* log2(e) a/Tt, for a cheap bound */
} saturation_curve;

typedef struct saturation_law {
    float t_triple, e_triple; /* Tt and e0 */
    float gas_ratio;          /* Rd/Rv */
    float bound_scale;        /* e0 Rd/Rv */
    float t_unbounded; /* in colder air than this, the bound allows any vapour to be saturated */
    float tiny;        /* the least mixing ratio that it gives */
    saturation_curve water, ice;
} saturation_law;

/* `extra_heat` is how much the condensate's specific heat exceeds the vapour's. */
static inline saturation_curve saturation_curve_of(float t_triple, float r_vapour, float extra_heat,
                                                   float latent_heat) {
    const float a = extra_heat / r_vapour;
    const float b = a + latent_heat / (r_vapour * t_triple);
    const saturation_curve curve = {a, b * LOG2_E, a * LOG2_E / t_triple};
    return curve;
}

/* log2(e/e0) at saturation, on the curve with coefficients a and b. */
LANE_FN lane log_saturation(const saturation_law *law, lane a, lane b, lane t) {
    const lane ratio = law->t_triple / t;
    return lane_max(lane_fma(a, lane_log2_precise(ratio), b * (1.0f - ratio)), -110.0f);
}

LANE_FN lane log_saturation_over_water(const saturation_law *law, lane t) {
    return log_saturation(law, LANE(law->water.a), LANE(law->water.b), t);
}

/* From the triple point up, this is saturation over water. */
LANE_FN lane log_saturation_over_ice(const saturation_law *law, lane t) {
    const lane_mask frozen = lane_lt(t, law->t_triple);
    return log_saturation(law, lane_select(frozen, law->ice.a, law->water.a),
                          lane_select(frozen, law->ice.b, law->water.b), t);
}

LANE_FN lane saturation_mixing_ratio(const saturation_law *law, lane log_saturation, lane p) {
    const lane e = lane_min(law->e_triple * lane_exp2_precise(log_saturation), 0.99f * p);
    return lane_max(law->gas_ratio * e / (p - e), law->tiny);
}

/* A cheap test that is true wherever the air is saturated. It overstates the vapour's pressure as
 * qv p Rv/Rd, and understates the saturation pressure by ln(Tt/T) >= 1 - T/Tt. */
LANE_FN lane_mask may_be_saturated(const saturation_law *law, lane a_per_kelvin, lane b, lane t,
                                   lane qv_times_p) {
    const lane exponent = (t - law->t_triple) * (b / t - a_per_kelvin);
    const lane least = lane_exp2_lower_bound(lane_max(exponent, -110.0f));
    return lane_gt(qv_times_p, lane_keep(lane_gt(t, law->t_unbounded), least * law->bound_scale));
}

LANE_FN lane_mask may_be_saturated_over_water(const saturation_law *law, lane t, lane p, lane qv) {
    return may_be_saturated(law, LANE(law->water.a_per_kelvin), LANE(law->water.b), t, qv * p);
}

/* Ice saturates first, where there can be any. */
LANE_FN lane_mask may_be_saturated_at_all(const saturation_law *law, lane t, lane p, lane qv) {
    const lane_mask frozen = lane_lt(t, law->t_triple);
    return may_be_saturated(law,
                            lane_select(frozen, law->ice.a_per_kelvin, law->water.a_per_kelvin),
                            lane_select(frozen, law->ice.b, law->water.b), t, qv * p);
}

#endif
