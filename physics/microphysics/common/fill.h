/* Removes negative water from a column without changing the column's total. The water is the vapour
 * and the scheme's first `rows` rows. What each gains goes to the rates from `first_rate` on,
 * unless that is NO_ARRAY. */
#ifndef COMMON_FILL_H
#define COMMON_FILL_H

#include "physics/microphysics/common/rates.h"

LANE_FN bool has_negative_water(const mp_column *column, int rows) {
    lane least = LANE(0.0f);
    for (int k = 0; k < column->nz; k++)
        for (int species = MP_QV; species < MP_ROWS + rows; species++)
            least = lane_min(least, column_load(column, species, k));
    return lane_any(lane_lt(least, 0.0f));
}

/* Where there is a `debt`, clips the species and takes from what is `held` in proportion. */
LANE_FN void pay_debt(const mp_column *column, int species, int first_rate, lane debt, lane held) {
    const lane_mask owes = lane_gt(debt, 0.0f);
    if (!lane_any(owes))
        return;
    const lane share = lane_select(lane_lt(debt, held), debt / held, 1.0f);
    for (int k = 0; k < column->nz; k++) {
        const lane q = column_load(column, species, k),
                   kept = lane_keeping_nan(lane_positive(q), q);
        const lane left = lane_select(owes, lane_fma(-share, kept, kept), q);
        column_store(column, species, k, left);
        if (first_rate != NO_ARRAY)
            note_in_layer(column, first_rate + species - MP_QV, k, left - q);
    }
}

/* Each species fills its own holes. What it cannot fill is taken from all the water that is left.
 * A column whose total is negative ends up dry. */
LANE_FN void fill_negative_water(const mp_column *column, int rows, int first_rate) {
    if (!has_negative_water(column, rows))
        return;
    lane unpaid = LANE(0.0f), left = LANE(0.0f);
    for (int species = MP_QV; species < MP_ROWS + rows; species++) {
        lane debt = LANE(0.0f), held = LANE(0.0f);
        for (int k = 0; k < column->nz; k++) {
            const lane mass = column_load(column, species, k) * column_air_mass(column, k);
            debt += lane_positive(-mass);
            held += lane_positive(mass);
        }
        pay_debt(column, species, first_rate, debt, held);
        unpaid += lane_positive(debt - held);
        left += lane_positive(held - debt);
    }
    for (int species = MP_QV; species < MP_ROWS + rows; species++)
        pay_debt(column, species, first_rate, unpaid, left);
}

#endif
