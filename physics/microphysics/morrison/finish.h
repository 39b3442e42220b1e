/* Stage 9, after the fall-out: large ice becomes snow, ice melts, the last liquid freezes, and the
 * numbers are brought within their limits. */
#ifndef MORRISON_FINISH_H
#define MORRISON_FINISH_H

#include "physics/microphysics/morrison/fallout.h"
#include "physics/microphysics/morrison/particles.h"
#include "physics/microphysics/morrison/tidy.h"

#define T_HOMOGENEOUS 233.15f
#define MOST_CRYSTALS 3e5f /* in a m3 */

LANE_FN void make_snow_of_ice(mp_cell *c, lane_mask marked) {
    const lane amount = lane_keep(marked, c->q[ICE]);
    c->q[ICE] -= amount;
    c->q[SNOW] += amount;
    note_amount(&c->place, RATE_SAUT, amount);
    join_numbers(c, NRATE_SAUT, ICE, SNOW, marked);
}

/* All of a species changes phase where it is present and `where` holds. */
LANE_FN void change_all(mp_cell *c, int rate, int number_rate, int from, int to, lane_mask where) {
    const lane_mask changes = where & has(c, from, Q_TINY);
    if (!lane_any(changes))
        return;
    change_phase(c, rate, from, to, lane_keep(changes, c->q[from]));
    join_numbers(c, number_rate, from, to, changes);
}

LANE_FN void finish_cell(const morrison_coefficients *co, mp_cell *c, lane_mask marked,
                         bool conserve) {
    make_snow_of_ice(c, marked);
    c->sw = c->si = LANE(0.0f);
    if (has_traces(c))
        find_saturation(c);
    tidy(c, conserve);
    change_all(c, RATE_IMLT, NRATE_IMLT, ICE, RAIN, lane_ge(c->t, T_MELT));
    change_all(c, RATE_HFRZ, NRATE_HFRZ, CLOUD, ICE, lane_le(c->t, T_HOMOGENEOUS));
    change_all(c, RATE_RFRZ, NRATE_RFRZ, RAIN, GRAUPEL, lane_le(c->t, T_HOMOGENEOUS));
    UNROLLED_FOR (int s = RAIN; s <= GRAUPEL; s++) {
        const lane fitted = fitted_number(law_of(co, s), c->q[s], c->n[s]);
        replace_number(c, s, s == ICE ? lane_min(fitted, MOST_CRYSTALS / c->rho) : fitted);
    }
}

/* Adding 0 leaves no -0. */
LANE_FN void store_amount(const mp_column *column, int array, int k, lane amount) {
    column_store(column, array, k, lane_keeping_nan(amount + 0.0f, column_load(column, array, k)));
}

LANE_FN void finish_layer(const mp_column *column, int k) {
    mp_cell c;
    lane_bits held = lane_to_bits(LANE(0.0f));
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++) {
        c.q[s] = column_load(column, MP_QV + s, k);
        c.n[s] =
            s == CLOUD ? *level_lane(column, DROPLETS, k) : column_load(column, NUMBER_ARRAY(s), k);
        held |= bits_of_species(column, s, k);
    }
    if (!lane_any_bits(held))
        return;
    const lane theta = column_load(column, MP_THETA, k), exner = column_load(column, MP_EXNER, k);
    const lane qv = column_load(column, MP_QV, k);
    c.t = theta * exner;
    c.p = column_load(column, MP_PRESSURE, k);
    c.q[VAPOUR] = qv;
    c.place = place_in_layer(column, k);
    freeze_constants(&c, *level_lane(column, INCOMING_T, k), *level_lane(column, INCOMING_QV, k));
    finish_cell(coefficients_of(column->call), &c, lane_gt(*level_lane(column, MARKED, k), 0.0f),
                column->call->conserve);
    column_store(column, MP_THETA, k, final_theta(c.t, theta, exner));
    column_store(column, MP_QV, k, final_vapour(c.q[VAPOUR], qv));
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++) {
        store_amount(column, MP_QV + s, k, c.q[s]);
        if (s != CLOUD)
            store_amount(column, NUMBER_ARRAY(s), k, c.n[s]);
    }
}

#endif
