/* Properties of moist air: saturation, and how fast heat and vapour reach a particle. */
#ifndef WSM5_AIR_H
#define WSM5_AIR_H

#include "base/lane_math.h"
#include "physics/wsm5/constants.h"

/* ln(e/e0) = a ln(Tt/T) + b (1 - Tt/T), over water and over ice. */
#define WATER_A ((C_LIQUID - CP_VAPOUR) / R_VAPOUR)
#define WATER_B (WATER_A + L_VAPORISATION / (R_VAPOUR * T_TRIPLE))
#define ICE_A ((C_ICE - CP_VAPOUR) / R_VAPOUR)
#define ICE_B (ICE_A + L_SUBLIMATION / (R_VAPOUR * T_TRIPLE))

/* log2(e/e0) at saturation. */
LANE_FN lane log_saturation(lane a, lane b, lane t) {
    const lane ratio = T_TRIPLE / t;
    return lane_max(lane_fma(a, lane_log2_precise(ratio), (b * LOG2_E) * (1.0f - ratio)), -110.0f);
}

LANE_FN lane log_saturation_over_water(lane t) {
    return log_saturation(LANE(WATER_A), LANE(WATER_B), t);
}

/* From the triple point up, this is saturation over water. */
LANE_FN lane log_saturation_over_ice(lane t) {
    const lane_mask frozen = lane_lt(t, T_TRIPLE);
    return log_saturation(lane_select(frozen, ICE_A, WATER_A), lane_select(frozen, ICE_B, WATER_B),
                          t);
}

LANE_FN lane saturation_mixing_ratio(lane log_saturation, lane p) {
    const lane e = lane_min(E_TRIPLE * lane_exp2_precise(log_saturation), 0.99f * p);
    return lane_max((R_DRY / R_VAPOUR) * e / (p - e), Q_TINY);
}

/* A cheap test that is true wherever the air is saturated. It overstates the vapour's pressure as
 * qv p Rv/Rd, and understates the saturation pressure by ln(Tt/T) >= 1 - T/Tt. */
LANE_FN lane_mask may_be_saturated(lane a, lane b, lane t, lane qv_times_p) {
    const lane exponent = (t - T_TRIPLE) * (b / t - a * (1.0f / T_TRIPLE));
    const lane least = lane_exp2_lower_bound(lane_max(exponent * LOG2_E, -110.0f));
    return lane_gt(qv_times_p, least * (E_TRIPLE * R_DRY / R_VAPOUR));
}

LANE_FN lane_mask may_be_saturated_over_water(lane t, lane p, lane qv) {
    return may_be_saturated(LANE(WATER_A), LANE(WATER_B), t, qv * p);
}

/* Ice saturates first, where there can be any. */
LANE_FN lane_mask may_be_saturated_at_all(lane t, lane p, lane qv) {
    const lane_mask frozen = lane_lt(t, T_TRIPLE);
    return may_be_saturated(lane_select(frozen, ICE_A, WATER_A),
                            lane_select(frozen, ICE_B, WATER_B), t, qv * p);
}

/* F = sqrt(rho0/rho): particles fall faster in thin air. */
LANE_FN lane density_factor(lane inverse_rho) {
    return lane_sqrt(RHO_REFERENCE * inverse_rho);
}

/* 1/mu, where the viscosity is mu = 1.496e-6 T^1.5/(T + 120). The conductivity K is 1414 mu. */
LANE_FN lane inverse_viscosity(lane t) {
    return (t + 120.0f) / (1.496e-6f * t * lane_sqrt(t));
}

#define CONDUCTIVITY_PER_VISCOSITY 1414.0f

/* 1/psi, where vapour diffuses with psi = 8.794e-5 T^1.81/p. */
LANE_FN lane inverse_diffusivity(lane t, lane p) {
    return p * (1.0f / 8.794e-5f) * lane_pow(t, -1.81f);
}

/* With nu = mu/rho, W = (nu/psi)^(1/3) (F/nu)^(1/2) = (rho0 F/(mu psi^2))^(1/6). */
LANE_FN lane ventilation(lane inverse_mu, lane inverse_psi, lane factor) {
    return lane_pow((RHO_REFERENCE * factor * inverse_mu) * (inverse_psi * inverse_psi),
                    1.0f / 6.0f);
}

#endif
