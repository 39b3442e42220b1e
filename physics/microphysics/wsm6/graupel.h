/* How graupel forms, grows and melts, and what melting adds for snow. */
#ifndef WSM6_GRAUPEL_H
#define WSM6_GRAUPEL_H

#include "physics/microphysics/wsm/cold_rates.h"

LANE_FN void describe_graupel(const wsm_coefficients *co, mp_cell *c) {
    c->graupel = spectrum_of_fourth(
        &co->graupel, size_fourth(&co->graupel, c->rho * c->qg, lane_gt(c->qg, Q_TRACE)));
}

LANE_FN lane graupel_surface(const wsm_coefficients *co, const mp_cell *c) {
    return ventilated_surface(&co->graupel, c->graupel, c->ventilation);
}

/* K (T - T0) Cg h/(rho Lf0) melts, at the temperature that the melting snow has left. */
LANE_FN void melt_graupel(const wsm_coefficients *co, mp_cell *c) {
    const lane_mask melts = is_warm(co, c) & lane_gt(c->qg, 0.0f);
    const lane heating =
        co->graupel_melting * (c->t - co->t_melt) / (c->rho * inverse_viscosity(c->t));
    const lane amount = lane_keep(melts, lane_min(heating * graupel_surface(co, c), c->qg));
    change_phase(c, RATE_GMLT, &c->qg, &c->qr, amount, LANE(-co->l_fusion));
}

LANE_FN lane graupel_deposition(const wsm_coefficients *co, mp_cell *c) {
    const lane_mask grows = is_cold(co, c) & lane_gt(c->qg, 0.0f) & lane_not(c->spent);
    return deposit(co, c, grows, co->h * graupel_surface(co, c), c->qg,
                   c->amount.revp + c->amount.idep + c->amount.sdep);
}

LANE_FN lane_mask snow_converts(const wsm_coefficients *co, const mp_cell *c) {
    return is_cold(co, c) & lane_gt(c->qs, co->snow_threshold);
}

/* The snow beyond the threshold turns to graupel at 1e-3 exp(0.09 (T - T0)) a second. */
LANE_FN lane snow_conversion(const wsm_coefficients *co, const mp_cell *c) {
    const lane share = (1e-3f * co->h) * lane_exp2((0.09f * LOG2_E) * (c->t - co->t_melt));
    return lane_keep(snow_converts(co, c), lane_min(share * (c->qs - co->snow_threshold), c->qs));
}

/* What the heat of the `collected` water melts, of a species with mixing ratio q. */
LANE_FN lane melting_by_water(const wsm_coefficients *co, const mp_cell *c, lane collected,
                              lane q) {
    const lane melted = co->melted_per_kelvin * (c->t - co->t_melt) * collected;
    return lane_keep(is_warm(co, c), lane_min(melted, q));
}

/* The wet surface evaporates into unsaturated air. */
LANE_FN lane melting_evaporation(const wsm_coefficients *co, const mp_cell *c, lane surface,
                                 lane q) {
    const lane evaporated = -co->h * c->water_drive * surface;
    return lane_keep(is_warm(co, c) & lane_gt(evaporated, 0.0f), lane_min(evaporated, q));
}

#endif
