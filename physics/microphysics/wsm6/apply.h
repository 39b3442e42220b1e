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

LANE_FN void limit_cloud_and_ice(const wsm_coefficients *co, mp_cell *c) {
    wsm_amounts *a = &c->amount;
    const lane of_cloud = affordable_share(c->qc, LANE(co->tiny), cloud_loss(a));
    const lane of_ice = affordable_share(c->qi, LANE(co->tiny), ice_loss(a));
    a->aut *= of_cloud, a->racw *= of_cloud, a->sacw *= of_cloud;
    a->saut *= of_ice, a->raci *= of_ice, a->saci *= of_ice, a->gaci *= of_ice;
    a->igen *= of_ice, a->idep *= of_ice;
}

/* Warm rain, and cold graupel, have only one loss, which is limited to what they hold. */
LANE_FN void limit_precipitation(const wsm_coefficients *co, mp_cell *c, destinations to) {
    wsm_amounts *a = &c->amount;
    const lane of_rain = affordable_share(c->qr, LANE(co->tiny), rain_loss(a, to));
    a->iacr *= of_rain, a->sacr *= of_rain, a->gacr *= of_rain;
    a->aut *= of_rain, a->racw *= of_rain, a->revp *= of_rain;

    const lane least = lane_select(to.warm, Q_TRACE, co->tiny);
    const lane of_snow = affordable_share(c->qs, least, snow_loss(a, to));
    a->gaut *= of_snow, a->racs *= of_snow, a->sdep *= of_snow, a->saut *= of_snow;
    a->saci *= of_snow, a->iacr *= of_snow, a->raci *= of_snow, a->sacr *= of_snow;
    a->seml *= of_snow, a->sevp *= of_snow;
    a->sacw *= lane_select(to.warm, 1.0f, of_snow);

    const lane of_graupel = affordable_share(c->qg, least, a->geml + a->gevp);
    a->geml *= of_graupel, a->gevp *= of_graupel;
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
    if (RARELY(c->place.is_wanted))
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
