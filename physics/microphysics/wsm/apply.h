/* The rules by which both schemes limit the amounts of a sub-step, and apply them. */
#ifndef WSM_APPLY_H
#define WSM_APPLY_H

#include "physics/microphysics/wsm/cell.h"

/* The share of its `loss` that a species can afford: exactly 1 unless it would be overdrawn. */
LANE_FN lane affordable_share(lane q, lane least, lane loss) {
    const lane available = lane_max(q, least);
    return available / lane_max(loss, available);
}

/* Takes `loss` from *q, as far as zero, and returns what it gained. */
LANE_FN lane apply_loss(mp_cell *c, int species, lane *q, lane loss) {
    const lane before = *q;
    *q = lane_positive(before - loss);
    note_amount(&c->place, RATE_FIX_QV + species, lane_positive(loss - before));
    return *q - before;
}

/* To conserve water, the vapour pays for what the others really `gained`, floors included. */
LANE_FN void apply_vapour_loss(mp_cell *c, lane loss, lane gained, bool conserve) {
    c->qv -= conserve ? gained : loss;
    if (conserve)
        note_amount(&c->place, RATE_FIX_QV, loss - gained);
}

/* The cloud that snow and graupel `collect` is shed as rain where it is warm. */
LANE_FN void note_shared_amounts(const wsm_coefficients *co, const mp_cell *c, lane collected) {
    const wsm_amounts *a = &c->amount;
    const lane_mask warm = is_warm(co, c);
    note_amount(&c->place, RATE_AUT, a->aut);
    note_amount(&c->place, RATE_RACW, a->racw);
    note_amount(&c->place, RATE_SHED, lane_keep(warm, collected));
    note_amount(&c->place, RATE_SAUT, a->saut);
    note_amount(&c->place, RATE_SACI, a->saci);
    note_with_heat(c, RATE_SACW, lane_keep(lane_not(warm), a->sacw), co->l_sublimation - c->lv);
    note_with_heat(c, RATE_REVP, a->revp, c->lv);
    note_with_heat(c, RATE_IGEN, a->igen, LANE(co->l_sublimation));
    note_with_heat(c, RATE_IDEP, a->idep, LANE(co->l_sublimation));
    note_with_heat(c, RATE_SDEP, a->sdep, LANE(co->l_sublimation));
}

#endif
