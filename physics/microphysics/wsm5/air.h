/* Properties of moist air: saturation, and how fast heat and vapour reach a particle. */
#ifndef WSM5_AIR_H
#define WSM5_AIR_H

#include "base/lane_math.h"
#include "physics/microphysics/call.h"
#include "physics/microphysics/wsm5/coefficients.h"
#include "physics/microphysics/wsm5/constants.h"

LANE_FN const wsm5_coefficients *coefficients_of(const microphysics_call *call) {
    return (const wsm5_coefficients *)call->coefficients;
}

/* log2(e/e0) at saturation, on the curve with coefficients a and b. */
LANE_FN lane log_saturation(const wsm5_coefficients *co, lane a, lane b, lane t) {
    const lane ratio = co->t_triple / t;
    return lane_max(lane_fma(a, lane_log2_precise(ratio), b * (1.0f - ratio)), -110.0f);
}

LANE_FN lane log_saturation_over_water(const wsm5_coefficients *co, lane t) {
    return log_saturation(co, LANE(co->water.a), LANE(co->water.b), t);
}

/* From the triple point up, this is saturation over water. */
LANE_FN lane log_saturation_over_ice(const wsm5_coefficients *co, lane t) {
    const lane_mask frozen = lane_lt(t, co->t_triple);
    return log_saturation(co, lane_select(frozen, co->ice.a, co->water.a),
                          lane_select(frozen, co->ice.b, co->water.b), t);
}

LANE_FN lane saturation_mixing_ratio(const wsm5_coefficients *co, lane log_saturation, lane p) {
    const lane e = lane_min(co->e_triple * lane_exp2_precise(log_saturation), 0.99f * p);
    return lane_max(co->gas_ratio * e / (p - e), co->tiny);
}

/* A cheap test that is true wherever the air is saturated. It overstates the vapour's pressure as
 * qv p Rv/Rd, and understates the saturation pressure by ln(Tt/T) >= 1 - T/Tt. */
LANE_FN lane_mask may_be_saturated(const wsm5_coefficients *co, lane a_per_kelvin, lane b, lane t,
                                   lane qv_times_p) {
    const lane exponent = (t - co->t_triple) * (b / t - a_per_kelvin);
    const lane least = lane_exp2_lower_bound(lane_max(exponent, -110.0f));
    return lane_gt(qv_times_p, least * co->bound_scale);
}

LANE_FN lane_mask may_be_saturated_over_water(const wsm5_coefficients *co, lane t, lane p,
                                              lane qv) {
    return may_be_saturated(co, LANE(co->water.a_per_kelvin), LANE(co->water.b), t, qv * p);
}

/* Ice saturates first, where there can be any. */
LANE_FN lane_mask may_be_saturated_at_all(const wsm5_coefficients *co, lane t, lane p, lane qv) {
    const lane_mask frozen = lane_lt(t, co->t_triple);
    return may_be_saturated(co, lane_select(frozen, co->ice.a_per_kelvin, co->water.a_per_kelvin),
                            lane_select(frozen, co->ice.b, co->water.b), t, qv * p);
}

/* F = sqrt(rho0/rho): particles fall faster in thin air. */
LANE_FN lane density_factor(const wsm5_coefficients *co, lane inverse_rho) {
    return lane_sqrt(co->rho_reference * inverse_rho);
}

/* 1/mu, where the viscosity is mu = 1.496e-6 T^1.5/(T + 120). The conductivity K is 1414 mu. */
LANE_FN lane inverse_viscosity(lane t) {
    return (t + 120.0f) / (1.496e-6f * t * lane_sqrt(t));
}

/* 1/psi, where vapour diffuses with psi = 8.794e-5 T^1.81/p. */
LANE_FN lane inverse_diffusivity(lane t, lane p) {
    return p * (1.0f / 8.794e-5f) * lane_pow(t, -1.81f);
}

/* With nu = mu/rho, W = (nu/psi)^(1/3) (F/nu)^(1/2) = (rho0 F/(mu psi^2))^(1/6). */
LANE_FN lane ventilation(const wsm5_coefficients *co, lane inverse_mu, lane inverse_psi,
                         lane factor) {
    return lane_pow((co->rho_reference * factor * inverse_mu) * (inverse_psi * inverse_psi),
                    1.0f / 6.0f);
}

#endif
