/* Processes that act only below freezing, after Hong, Dudhia and Chen (2004). Each returns its
 * amount in a sub-step. Those that take vapour do so in the order of this file. */
#ifndef WSM_COLD_RATES_H
#define WSM_COLD_RATES_H

#include "physics/microphysics/wsm/warm_rates.h"

/* The share of the crystals that stick to what they hit: E = exp(0.07 (T - T0)). */
LANE_FN lane ice_sticking(const wsm_coefficients *co, const mp_cell *c) {
    return lane_exp2((0.07f * LOG2_E) * (c->t - co->t_melt));
}

/* area (2 S^3 + 2 d S^2 + d^2 S), for collectors of mean size S and crystals of diameter d. */
LANE_FN lane ice_sweep(lane area, lane s, lane d) {
    return area * s * lane_fma(s + s, s + d, d * d);
}

/* A species takes at most half of the gap to saturation, and only what those before it, which
 * have `taken` vapour, left of that gap. Notes where nothing is left. */
LANE_FN lane deposit(const wsm_coefficients *co, mp_cell *c, lane_mask where, lane surface, lane q,
                     lane taken) {
    const lane gap = vapour_excess(co, c, c->si), half = 0.5f * gap, left = gap - taken;
    const lane growth = surface * c->ice_drive;
    const lane amount = limit_growth(growth, q, lane_min(half, left), lane_max(half, left));
    c->spent = c->spent | (where & lane_ge(lane_abs(taken + amount), lane_abs(gap)));
    return lane_keep(where, amount);
}

/* The crystals' surface is 4 times their `length`, which is Ni times their diameter. */
LANE_FN lane ice_deposition(const wsm_coefficients *co, mp_cell *c, lane length) {
    const lane surface = co->ice_surface * length;
    return deposit(co, c, is_cold(co, c) & lane_gt(c->qi, 0.0f), surface, c->qi, c->amount.revp);
}

LANE_FN lane snow_deposition(const wsm_coefficients *co, mp_cell *c) {
    const lane_mask grows = is_cold(co, c) & lane_gt(c->qs, 0.0f) & lane_not(c->spent);
    const lane surface =
        co->h * c->snow_intercept * ventilated_surface(&co->snow, c->snow, c->ventilation);
    return deposit(co, c, grows, surface, c->qs, c->amount.revp + c->amount.idep);
}

LANE_FN lane_mask ice_nucleates(const wsm_coefficients *co, const mp_cell *c) {
    return is_cold(co, c) & lane_gt(vapour_excess(co, c, c->si), 0.0f) & lane_not(c->spent);
}

/* Tops the ice up to 4.92e-11 (1e3 exp(0.1 (T0 - T)))^1.33 kg/m3. */
LANE_FN lane ice_nucleation(const wsm_coefficients *co, const mp_cell *c) {
    const lane gap = vapour_excess(co, c, c->si);
    const float thousand_power = 9772.37221f; /* 1e3^1.33 */
    const lane growth = lane_exp2((0.133f * LOG2_E) * lane_max(co->t_melt - c->t, 0.0f));
    const lane wanted = lane_fma(growth, (4.92e-11f * thousand_power) * c->inverse_rho, -c->qi);
    const lane left =
        gap - c->amount.revp - c->amount.idep - c->amount.sdep IF_GRAUPEL(-c->amount.gdep);
    return lane_keep(ice_nucleates(co, c), lane_min(lane_max(wanted, 0.0f), lane_min(gap, left)));
}

/* Ice beyond the threshold becomes snow. */
LANE_FN lane ice_aggregation(const wsm_coefficients *co, const mp_cell *c) {
    return lane_keep(is_cold(co, c), lane_max(c->qi - co->ice_threshold * c->inverse_rho, 0.0f));
}

#endif
