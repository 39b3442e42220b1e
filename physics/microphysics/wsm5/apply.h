/* Scales the amounts so that no species is overdrawn, then moves the water and its heat. */
#ifndef WSM5_APPLY_H
#define WSM5_APPLY_H

#include "physics/microphysics/wsm5/cell.h"

LANE_FN lane cloud_loss(const wsm5_amounts *a) {
    return a->aut + a->racw + a->sacw;
}

LANE_FN lane ice_loss(const wsm5_amounts *a) {
    return (a->saut + a->saci) - (a->igen + a->idep);
}

/* The cloud that snow collects becomes rain where it is `warm`, and snow elsewhere. */
LANE_FN lane rain_loss(const wsm5_amounts *a, lane_mask warm) {
    return -((a->aut + a->racw) + (a->revp + lane_keep(warm, a->sacw)));
}

LANE_FN lane snow_loss(const wsm5_amounts *a, lane_mask warm) {
    return -((a->sdep + a->saut) + (a->saci + lane_keep(lane_not(warm), a->sacw)));
}

/* The share of its `loss` that a species can afford: exactly 1 unless it would be overdrawn. */
LANE_FN lane affordable_share(const wsm5_coefficients *co, lane q, lane loss) {
    const lane available = lane_max(q, co->tiny);
    return available / lane_max(loss, available);
}

/* Rain and snow need no scaling here: each has only one loss, which is limited to what it holds. */
LANE_FN void limit_amounts(const wsm5_coefficients *co, wsm5_cell *c) {
    wsm5_amounts *a = &c->amount;
    const lane of_cloud = affordable_share(co, c->qc, cloud_loss(a));
    const lane of_ice = affordable_share(co, c->qi, ice_loss(a));
    a->aut *= of_cloud;
    a->racw *= of_cloud;
    a->sacw *= of_cloud;
    a->saut *= of_ice;
    a->saci *= of_ice;
    a->igen *= of_ice;
    a->idep *= of_ice;
}

/* To conserve water, the vapour pays for what the others really gained, floors included. */
LANE_FN void apply_amounts(const wsm5_coefficients *co, wsm5_cell *c, bool conserve) {
    const wsm5_amounts *a = &c->amount;
    const lane_mask warm = lane_gt(c->t, co->t_melt);
    const lane qc = lane_positive(c->qc - cloud_loss(a));
    const lane qi = lane_positive(c->qi - ice_loss(a));
    const lane qr = lane_positive(c->qr - rain_loss(a, warm));
    const lane qs = lane_positive(c->qs - snow_loss(a, warm));
    const lane deposited = a->idep + a->sdep + a->igen;
    const lane riming_heat = (co->l_sublimation - c->lv) * lane_keep(lane_not(warm), a->sacw);
    release_heat(c, lane_fma(deposited, co->l_sublimation, lane_fma(c->lv, a->revp, riming_heat)));
    c->qv -= conserve ? ((qc - c->qc) + (qr - c->qr)) + ((qi - c->qi) + (qs - c->qs))
                      : a->revp + deposited;
    c->qc = qc;
    c->qi = qi;
    c->qr = qr;
    c->qs = qs;
}

#endif
