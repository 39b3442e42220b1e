/* Tidying, which starts and ends a step: traces evaporate in dry air, and specks vanish. */
#ifndef MORRISON_TIDY_H
#define MORRISON_TIDY_H

#include "physics/microphysics/morrison/cell.h"
#include "physics/microphysics/morrison/saturation.h"

LANE_FN void find_saturation(mp_cell *c) {
    const lane over_water = pressure_over_water(c->t, c->p);
    c->sw = mixing_ratio_at(over_water, c->p);
    c->si = mixing_ratio_at(pressure_over_ice(c->t, over_water), c->p);
}

/* Only these need the saturation. */
LANE_FN bool has_traces(const mp_cell *c) {
    lane traces = LANE(0.0f);
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++)
        traces += lane_keep(lane_lt(c->q[s], Q_TRACE), lane_abs(c->q[s]));
    return lane_any(lane_gt(traces, 0.0f));
}

LANE_FN void note_tidying(const mp_cell *c, int species, lane evaporated, lane dropped) {
    const int rate = species == RAIN   ? RATE_REVP
                     : species == ICE  ? RATE_ISUB
                     : species == SNOW ? RATE_SSUB
                                       : RATE_GSUB;
    if (species == CLOUD)
        note_with_heat(c, RATE_COND, VAPOUR, CLOUD, -evaporated);
    else
        note_with_heat(c, rate, species, VAPOUR, evaporated);
    note_amount(&c->place, RATE_FIX_QV + species, -dropped);
}

/* Returns what evaporates, which includes the specks if water is conserved. */
LANE_FN lane tidy_species(mp_cell *c, int species, lane_mask dry, bool conserve) {
    const lane q = c->q[species];
    const lane_mask gone = lane_lt(q, lane_select(dry, Q_TRACE, Q_TINY));
    const lane removed = lane_keep(gone, q);
    const lane evaporated = conserve ? removed : lane_keep(dry, removed);
    c->q[species] = lane_keep(lane_not(gone), q);
    replace_number(c, species, lane_keep(lane_not(gone), c->n[species]));
    if (WANTS_RATES(c->place.is_wanted))
        note_tidying(c, species, evaporated, removed - evaporated);
    return evaporated;
}

LANE_FN void tidy(mp_cell *c, bool conserve) {
    const lane_mask dry = lane_lt(c->q[VAPOUR], 0.9f * c->sw);
    const lane_mask dry_for_ice = lane_lt(c->q[VAPOUR], 0.9f * c->si);
    lane liquid = tidy_species(c, CLOUD, dry, conserve),
         frozen = tidy_species(c, ICE, dry_for_ice, conserve);
    liquid += tidy_species(c, RAIN, dry, conserve);
    frozen += tidy_species(c, SNOW, dry_for_ice, conserve);
    frozen += tidy_species(c, GRAUPEL, dry_for_ice, conserve);
    c->q[VAPOUR] += liquid + frozen;
    c->t -= lane_fma(c->lv, liquid + frozen, LF * frozen) * c->inverse_cp;
}

#endif
