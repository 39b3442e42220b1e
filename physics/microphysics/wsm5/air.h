/* Properties of moist air: how fast heat and vapour reach a particle. */
#ifndef WSM5_AIR_H
#define WSM5_AIR_H

#include "base/lane_math.h"
#include "physics/microphysics/call.h"
#include "physics/microphysics/wsm5/coefficients.h"
#include "physics/microphysics/wsm5/constants.h"

LANE_FN const wsm5_coefficients *coefficients_of(const microphysics_call *call) {
    return (const wsm5_coefficients *)call->coefficients;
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
