/* Scales the amounts so that no species is overdrawn, then moves the water and its heat. */
#ifndef WSM5_APPLY_H
#define WSM5_APPLY_H

#include "physics/microphysics/wsm/apply.h"

LANE_FN lane cloud_loss(const wsm_amounts *a) {
    return a->aut + a->racw + a->sacw;
}

LANE_FN lane ice_loss(const wsm_amounts *a) {
    return (a->saut + a->saci) - (a->igen + a->idep);
}

/* The cloud that snow collects becomes rain where it is `warm`, and snow elsewhere. */
LANE_FN lane rain_loss(const wsm_amounts *a, lane_mask warm) {
    return -((a->aut + a->racw) + (a->revp + lane_keep(warm, a->sacw)));
}

LANE_FN lane snow_loss(const wsm_amounts *a, lane_mask warm) {
    return -((a->sdep + a->saut) + (a->saci + lane_keep(lane_not(warm), a->sacw)));
}

/* Rain and snow need no scaling here: each has only one loss, which is limited to what it holds. */
LANE_FN void limit_amounts(const wsm_coefficients *co, mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const lane of_cloud = affordable_share(c->qc, LANE(co->tiny), cloud_loss(a));
    const lane of_ice = affordable_share(c->qi, LANE(co->tiny), ice_loss(a));
    a->aut *= of_cloud;
    a->racw *= of_cloud;
    a->sacw *= of_cloud;
    a->saut *= of_ice;
    a->saci *= of_ice;
    a->igen *= of_ice;
    a->idep *= of_ice;
}

LANE_FN void apply_amounts(const wsm_coefficients *co, mp_cell *c, bool conserve) {
    const wsm_amounts *a = &c->amount;
    const lane_mask warm = is_warm(co, c);
    if (WANTS_RATES(c->place.is_wanted))
        note_shared_amounts(co, c, a->sacw);
    const lane cloud = apply_loss(c, CLOUD, &c->qc, cloud_loss(a));
    const lane rain = apply_loss(c, RAIN, &c->qr, rain_loss(a, warm));
    const lane ice = apply_loss(c, ICE, &c->qi, ice_loss(a));
    const lane snow = apply_loss(c, SNOW, &c->qs, snow_loss(a, warm));
    const lane deposited = a->idep + a->sdep + a->igen;
    const lane riming_heat = (co->l_sublimation - c->lv) * lane_keep(lane_not(warm), a->sacw);
    release_heat(c, lane_fma(deposited, co->l_sublimation, lane_fma(c->lv, a->revp, riming_heat)));
    apply_vapour_loss(c, a->revp + deposited, (cloud + rain) + (ice + snow), conserve);
}

#endif
