/* The rates of cloud and rain, which act at any temperature. Like all the others, each function
 * leaves masses in the cell's amounts, and counts its particles. */
#ifndef MORRISON_LIQUID_RATES_H
#define MORRISON_LIQUID_RATES_H

#include "physics/microphysics/morrison/particles.h"

/* Droplets of the mean mass go with that much cloud. */
LANE_FN void lose_droplets(mp_cell *c, lane amount) {
    c->gained[CLOUD] -= amount * c->of[CLOUD].per_mass;
}

/* Khairoutdinov and Kogan (2000): 1350 qc^2.47 Nc^-1.79, with Nc in a cm3. */
LANE_FN void autoconversion(const morrison_coefficients *co, mp_cell *c) {
    const lane exponent =
        lane_fma(lane_log2(lane_max(c->q[CLOUD], co->cloud_threshold)), 2.47f,
                 -1.79f * lane_log2(lane_max(1e-6f * c->rho * c->n[CLOUD], 1e-10f)));
    const lane amount =
        lane_keep(has(c, CLOUD, co->cloud_threshold), (1350.0f * co->dt) * lane_exp2(exponent));
    const lane droplets = lane_min(amount * c->of[CLOUD].per_mass, c->n[CLOUD]);
    c->amount[AUT] = amount;
    c->gained[CLOUD] -= droplets;
    count_particles(c, NRATE_AUT, NOWHERE, RAIN, lane_min(amount * co->per_new_drop, droplets));
}

LANE_FN lane_mask both_have(const mp_cell *c, int species, int other, float least) {
    return has(c, species, least) & has(c, other, least);
}

/* 67 (qc qr)^1.15 */
LANE_FN void rain_collects_cloud(const morrison_coefficients *co, mp_cell *c) {
    const lane product = lane_max(c->q[CLOUD] * c->q[RAIN], Q_TRACE * Q_TRACE);
    c->amount[RACW] =
        lane_keep(both_have(c, CLOUD, RAIN, Q_TRACE), (67.0f * co->dt) * lane_pow(product, 1.15f));
    lose_droplets(c, c->amount[RACW]);
}

/* 5.78 rho nr qr drops merge. Past a mean size of 0.3 mm more and more break up instead. */
LANE_FN void drops_collide(const morrison_coefficients *co, mp_cell *c) {
    const lane breaking = lane_exp2((2300.0f * LOG2_E) * (c->of[RAIN].size - 300e-6f));
    const lane merged =
        (5.78f * co->dt) * c->rho * (c->n[RAIN] * c->q[RAIN]) * lane_min(2.0f - breaking, 1.0f);
    count_particles(c, NRATE_SELF, RAIN, NOWHERE, lane_keep(has(c, RAIN, Q_TRACE), merged));
}

/* C Gw (sw - qv). In a long step WRF lets that go far past saturation, and the temperature can then
 * run away. The surface 1/(rho psi dt) just reaches saturation. */
LANE_FN lane evaporation(const morrison_coefficients *co, const mp_cell *c, int species,
                         bool conserve) {
    const lane surface = c->of[species].surface;
    return -c->water_drive *
           (conserve ? lane_min(surface, c->inverse_psi / (co->dt * c->rho)) : surface);
}

LANE_FN void rain_evaporates(const morrison_coefficients *co, mp_cell *c, bool conserve) {
    c->amount[REVP] = lane_positive(evaporation(co, c, RAIN, conserve));
}

#endif
