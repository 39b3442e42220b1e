/* Scales the amounts so that no species is overdrawn, then moves the water and its heat. Above T0
 * the cold amounts are 0, as are sacr and gacr by now, and below it the melting ones are. */
#ifndef WSM6_APPLY_H
#define WSM6_APPLY_H

#include "physics/microphysics/wsm/apply.h"

/* Where the products of collisions go, from the state before any amount is applied. */
typedef struct destinations {
    lane_mask warm;       /* collected cloud is shed as rain */
    lane_mask light_rain; /* ice and rain make snow, and elsewhere graupel */
    lane_mask light_both; /* snow and rain make snow */
} destinations;

LANE_FN destinations destinations_of(const wsm_coefficients *co, const mp_cell *c) {
    const lane_mask light_rain = lane_lt(c->qr, 1e-4f);
    const destinations to = {is_warm(co, c), light_rain,
                             (lane_mask)(light_rain & lane_lt(c->qs, 1e-4f))};
    return to;
}

/* Snow and graupel each get this much. */
LANE_FN lane rime(const wsm_amounts *a, destinations to) {
    return lane_keep(lane_not(to.warm), a->sacw);
}

LANE_FN lane cloud_loss(const wsm_amounts *a) {
    return (a->aut + a->racw) + (a->sacw + a->sacw);
}

LANE_FN lane ice_loss(const wsm_amounts *a) {
    return ((a->saut + a->raci) + (a->saci + a->gaci)) - (a->igen + a->idep);
}

LANE_FN lane frozen_rain(const wsm_amounts *a) {
    return a->iacr + a->sacr + a->gacr;
}

LANE_FN lane rain_loss(const wsm_amounts *a, destinations to) {
    const lane from_melting = lane_keep(to.warm, a->sacw + a->sacw) + (a->seml + a->geml);
    return frozen_rain(a) - ((a->aut + a->racw) + (a->revp + from_melting));
}

LANE_FN lane snow_loss(const wsm_amounts *a, destinations to) {
    const lane from_rain =
        lane_keep(to.light_rain, a->iacr + a->raci) + lane_select(to.light_both, a->sacr, -a->racs);
    return (a->gaut + (a->seml + a->sevp)) -
           (((a->sdep + a->saut) + (a->saci + rime(a, to))) + from_rain);
}

LANE_FN lane graupel_loss(const wsm_amounts *a, destinations to) {
    const lane from_rain = a->gacr + lane_keep(lane_not(to.light_rain), a->iacr + a->raci) +
                           lane_keep(lane_not(to.light_both), a->sacr + a->racs);
    return (a->geml + a->gevp) - (((a->gdep + a->gaut) + (a->gaci + rime(a, to))) + from_rain);
}

LANE_FN void limit_cloud(const wsm_coefficients *co, mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const lane share = affordable_share(c->qc, LANE(co->tiny), cloud_loss(a));
    a->aut *= share, a->racw *= share, a->sacw *= share;
}

LANE_FN void limit_ice(const wsm_coefficients *co, mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const lane share = affordable_share(c->qi, LANE(co->tiny), ice_loss(a));
    a->saut *= share, a->raci *= share, a->saci *= share, a->gaci *= share;
    a->igen *= share, a->idep *= share;
}

/* Warm rain has only one loss, which is limited to what it holds. */
LANE_FN void limit_rain(const wsm_coefficients *co, mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const lane share =
        affordable_share(c->qr, LANE(co->tiny), rain_loss(a, destinations_of(co, c)));
    a->iacr *= share, a->sacr *= share, a->gacr *= share;
    a->aut *= share, a->racw *= share, a->revp *= share;
}

/* Snow has so many losses, and so seldom runs out, that it pays to look first. */
LANE_FN void limit_snow(const wsm_coefficients *co, mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const destinations to = destinations_of(co, c);
    const lane loss = snow_loss(a, to);
    if (!lane_any(lane_gt(loss, c->qs)))
        return;
    const lane share = affordable_share(c->qs, lane_select(to.warm, Q_TRACE, co->tiny), loss);
    a->gaut *= share, a->racs *= share, a->sdep *= share, a->saut *= share, a->saci *= share;
    a->iacr *= share, a->raci *= share, a->sacr *= share, a->seml *= share, a->sevp *= share;
    a->sacw *= lane_select(to.warm, 1.0f, share);
}

/* Cold graupel has only one loss, like warm rain. */
LANE_FN void limit_melting_graupel(mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const lane share = affordable_share(c->qg, LANE(Q_TRACE), a->geml + a->gevp);
    a->geml *= share, a->gevp *= share;
}

LANE_FN void note_amounts(const wsm_coefficients *co, const mp_cell *c, destinations to) {
    const wsm_amounts *a = &c->amount;
    const lane lf = co->l_sublimation - c->lv;
    const lane_mask heavy_rain = lane_not(to.light_rain), heavy_either = lane_not(to.light_both);
    note_shared_amounts(co, c, a->sacw + a->sacw);
    note_amount(&c->place, RATE_GAUT, a->gaut);
    note_amount(&c->place, RATE_GACI, a->gaci);
    note_amount(&c->place, RATE_RACI_S, lane_keep(to.light_rain, a->raci));
    note_amount(&c->place, RATE_RACI_G, lane_keep(heavy_rain, a->raci));
    note_amount(&c->place, RATE_RACS, lane_keep(heavy_either, a->racs));
    note_with_heat(c, RATE_GDEP, a->gdep, LANE(co->l_sublimation));
    note_with_heat(c, RATE_GACW, rime(a, to), lf);
    note_with_heat(c, RATE_GACR, a->gacr, lf);
    note_with_heat(c, RATE_IACR_S, lane_keep(to.light_rain, a->iacr), lf);
    note_with_heat(c, RATE_IACR_G, lane_keep(heavy_rain, a->iacr), lf);
    note_with_heat(c, RATE_SACR_S, lane_keep(to.light_both, a->sacr), lf);
    note_with_heat(c, RATE_SACR_G, lane_keep(heavy_either, a->sacr), lf);
    note_with_heat(c, RATE_SEML, a->seml, -lf);
    note_with_heat(c, RATE_GEML, a->geml, -lf);
    note_with_heat(c, RATE_SEVP, a->sevp, -c->lv);
    note_with_heat(c, RATE_GEVP, a->gevp, -c->lv);
}

LANE_FN void apply_amounts(const wsm_coefficients *co, mp_cell *c, bool conserve) {
    const wsm_amounts *a = &c->amount;
    const destinations to = destinations_of(co, c);
    if (WANTS_RATES(c->place.is_wanted))
        note_amounts(co, c, to);
    const lane cloud = apply_loss(c, CLOUD, &c->qc, cloud_loss(a));
    const lane rain = apply_loss(c, RAIN, &c->qr, rain_loss(a, to));
    const lane ice = apply_loss(c, ICE, &c->qi, ice_loss(a));
    const lane snow = apply_loss(c, SNOW, &c->qs, snow_loss(a, to));
    const lane graupel = apply_loss(c, GRAUPEL, &c->qg, graupel_loss(a, to));
    const lane condensed = a->revp - (a->sevp + a->gevp);
    const lane deposited = (a->idep + a->sdep) + (a->gdep + a->igen);
    const lane frozen = lane_fma(rime(a, to), 2.0f, frozen_rain(a)) - (a->seml + a->geml);
    release_heat(c, lane_fma(deposited, co->l_sublimation,
                             lane_fma(c->lv, condensed, (co->l_sublimation - c->lv) * frozen)));
    apply_vapour_loss(c, condensed + deposited, (cloud + rain) + (ice + snow) + graupel, conserve);
}

#endif
