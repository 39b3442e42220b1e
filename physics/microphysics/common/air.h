/* How fast heat and vapour reach a particle. */
#ifndef COMMON_AIR_H
#define COMMON_AIR_H

#include "base/lane_math.h"

#define CONDUCTIVITY_PER_VISCOSITY 1414.0f

/* 1/mu, where the viscosity is mu = 1.496e-6 T^1.5/(T + 120). */
LANE_FN lane inverse_viscosity(lane t) {
    return (t + 120.0f) / (1.496e-6f * t * lane_sqrt(t));
}

/* 1/psi, where vapour diffuses with psi = 8.794e-5 T^1.81/p. */
LANE_FN lane inverse_diffusivity(lane t, lane p) {
    return p * (1.0f / 8.794e-5f) * lane_pow(t, -1.81f);
}

/* With nu = mu/rho, (nu/psi)^(1/3) nu^(-1/2) = (rho/(mu psi^2))^(1/6). */
LANE_FN lane ventilation_factor(lane rho, lane inverse_mu, lane inverse_psi) {
    return lane_pow((rho * inverse_mu) * (inverse_psi * inverse_psi), 1.0f / 6.0f);
}

/* Bigg's B = 100 (exp(0.66 u) - 1) nuclei per m3 of water and second, at a supercooling u >= 0. */
LANE_FN lane freezing_nuclei(lane supercooling) {
    return 100.0f * (lane_exp2((0.66f * LOG2_E) * supercooling) - 1.0f);
}

#endif
