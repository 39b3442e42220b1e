/* Between vapour and the frozen species, in a cold layer. */
#ifndef MORRISON_DEPOSITION_H
#define MORRISON_DEPOSITION_H

#include "physics/microphysics/morrison/particles.h"

/* The crystals that grow past D0 become snow. If there is snow already, it also gets the share phi
 * of the ice's growth that falls on larger ones. */
LANE_FN void ice_grows_into_snow(const morrison_coefficients *co, mp_cell *c) {
    const spectrum *ice = &c->of[ICE];
    const lane ratio = co->snow_size / ice->size;
    const lane tail = lane_keep(lane_lt(ratio, 50.0f), lane_exp2(-LOG2_E * lane_min(ratio, 50.0f)));
    const lane growth =
        (2.0f / 3.0f * PI_F * co->snow_size) * lane_positive(c->ice_drive) * ice->number * ratio;
    c->large_share = lane_keep(has(c, SNOW, Q_TINY), (1.0f + ratio) * tail);
    c->marked = lane_keep(is_fitted(c, ICE) & lane_le(ratio, 0.5f), LANE(1.0f));
    c->amount[SAUT] = lane_keep(has(c, ICE, Q_TRACE), growth * tail);
    count_particles(c, NRATE_SAUT, ICE, SNOW,
                    lane_min(c->amount[SAUT] * co->per_new_flake, ice->number));
}

/* Cooper (1986): the frozen particles are topped up to 5 exp(0.304 u) in a m3. */
LANE_FN void nucleate_ice(const morrison_coefficients *co, mp_cell *c) {
    const lane supercooling = lane_clamp(T_MELT - c->t, 0.0f, 40.0f);
    const lane wanted = lane_min(5.0f * lane_exp2((0.304f * LOG2_E) * supercooling), 5e5f) / c->rho;
    const lane number =
        lane_keep(c->nucleates, lane_positive(wanted - c->n[ICE] - c->n[SNOW] - c->n[GRAUPEL]));
    c->amount[IGEN] = co->nucleus_mass * number;
    count_particles(c, NRATE_IGEN, NOWHERE, ICE, number);
}

LANE_FN void grow_or_sublimate(mp_cell *c, int deposition, int sublimation, lane growth) {
    c->amount[deposition] = lane_positive(growth);
    c->amount[sublimation] = lane_positive(-growth);
}

/* Together with the new ice, the three may not pass saturation. */
LANE_FN void deposit(mp_cell *c) {
    const lane drive = lane_keep(is_cold(c), c->ice_drive), on_ice = drive * c->of[ICE].surface;
    const lane on_large = c->large_share * on_ice, ice = on_ice - on_large;
    const lane snow = lane_fma(drive, c->of[SNOW].surface, on_large),
               graupel = drive * c->of[GRAUPEL].surface;
    const lane gap = 0.9999f * (c->q[VAPOUR] - c->si),
               all = (c->amount[IGEN] + ice) + (snow + graupel);
    const lane_mask passes =
        (lane_gt(gap, 0.0f) & lane_gt(all, gap)) | (lane_lt(gap, 0.0f) & lane_lt(all, gap));
    const lane share = lane_select(passes, gap / all, 1.0f);
    c->amount[IGEN] *= share;
    grow_or_sublimate(c, IDEP, ISUB, share * ice);
    grow_or_sublimate(c, SDEP, SSUB, share * snow);
    grow_or_sublimate(c, GDEP, GSUB, share * graupel);
}

#endif
