/* Processes that act only below freezing, after Hong, Dudhia and Chen (2004). Each returns its
 * amount in a sub-step. Those that take vapour do so in the order of this file. */
#ifndef WSM5_COLD_RATES_H
#define WSM5_COLD_RATES_H

#include "physics/microphysics/wsm5/warm_rates.h"

/* (pi/4) qi E N0s G |Vs - Vi| (2 Ss^3 + 2 d Ss^2 + d^2 Ss), with E = exp(0.07 (T - T0)). */
LANE_FN lane snow_collects_ice(const wsm5_coefficients *co, const wsm5_cell *c) {
    const lane_mask collects = is_cold(co, c) & lane_gt(c->qs, Q_TRACE) & lane_gt(c->qi, co->tiny);
    const lane s = c->snow.size, d = lane_exp2(ice_log_capped_diameter(c->ice));
    const lane efficiency = lane_exp2((0.07f * LOG2_E) * (c->t - co->t_melt));
    const lane closing_speed =
        lane_abs(snow_speed(c->snow, c->factor) - ice_speed(ice_log_capped_diameter(c->ice)));
    const lane area = co->snow_area * c->snow_intercept * s * lane_fma(s + s, s + d, d * d);
    return lane_keep(collects, area * c->qi * efficiency * closing_speed);
}

/* A species takes at most half of the gap to saturation, and only what those before it, which
 * have `taken` vapour, left of that gap. Notes where nothing is left. */
LANE_FN lane deposit(const wsm5_coefficients *co, wsm5_cell *c, lane_mask where, lane surface,
                     lane q, lane taken) {
    const lane gap = vapour_excess(co, c, c->si), half = 0.5f * gap, left = gap - taken;
    const lane growth = surface * c->ice_drive;
    const lane amount = limit_growth(growth, q, lane_min(half, left), lane_max(half, left));
    c->spent = c->spent | (where & lane_ge(lane_abs(taken + amount), lane_abs(gap)));
    return lane_keep(where, amount);
}

/* The crystals' surface is 4 D Ni. */
LANE_FN lane ice_deposition(const wsm5_coefficients *co, wsm5_cell *c) {
    const lane surface = co->ice_surface * lane_exp2(c->ice.log_diameter + c->ice.log_number);
    return deposit(co, c, is_cold(co, c) & lane_gt(c->qi, 0.0f), surface, c->qi, c->amount.revp);
}

LANE_FN lane snow_deposition(const wsm5_coefficients *co, wsm5_cell *c) {
    const lane_mask grows = is_cold(co, c) & lane_gt(c->qs, 0.0f) & lane_not(c->spent);
    const lane surface = co->h * c->snow_intercept * snow_surface(c->snow, c->ventilation);
    return deposit(co, c, grows, surface, c->qs, c->amount.revp + c->amount.idep);
}

LANE_FN lane_mask ice_nucleates(const wsm5_coefficients *co, const wsm5_cell *c) {
    return is_cold(co, c) & lane_gt(vapour_excess(co, c, c->si), 0.0f) & lane_not(c->spent);
}

/* Tops the ice up to 4.92e-11 (1e3 exp(0.1 (T0 - T)))^1.33 kg/m3. */
LANE_FN lane ice_nucleation(const wsm5_coefficients *co, const wsm5_cell *c) {
    const lane gap = vapour_excess(co, c, c->si);
    const float thousand_power = 9772.37221f; /* 1e3^1.33 */
    const lane growth = lane_exp2((0.133f * LOG2_E) * lane_max(co->t_melt - c->t, 0.0f));
    const lane wanted = lane_fma(growth, (4.92e-11f * thousand_power) * c->inverse_rho, -c->qi);
    const lane left = gap - c->amount.revp - c->amount.idep - c->amount.sdep;
    return lane_keep(ice_nucleates(co, c), lane_min(lane_max(wanted, 0.0f), lane_min(gap, left)));
}

/* Ice beyond 8.125e-5 kg/m3 becomes snow. */
LANE_FN lane ice_aggregation(const wsm5_coefficients *co, const wsm5_cell *c) {
    return lane_keep(is_cold(co, c), lane_max(c->qi - 8.125e-5f * c->inverse_rho, 0.0f));
}

#endif
