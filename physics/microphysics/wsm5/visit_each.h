/* How a GPU thread, which has one column, goes through its cells: one by one, in registers. */
#ifndef WSM5_VISIT_EACH_H
#define WSM5_VISIT_EACH_H

#include "physics/microphysics/wsm5/processes.h"
#include "physics/microphysics/wsm5/tile.h"

/* A warp's vote waits for its loads, so several levels are loaded before the first vote. */
enum { SURVEYED_LEVELS = 4 };

/* Negative values and -0 count too: the fall-out is what clears them. */
LANE_FN void survey_tile(const mp_tile *tile, occupied_layers *occupied) {
    const mp_column *column = &tile->first;
    *occupied = no_layers(column->nz);
    for (int first = 0; first < column->nz; first += SURVEYED_LEVELS) {
        lane_bits qr[SURVEYED_LEVELS], qs[SURVEYED_LEVELS], qi[SURVEYED_LEVELS], all = 0;
        for (int n = 0; n < SURVEYED_LEVELS; n++) {
            const int k = LESSER(first + n, column->nz - 1);
            qr[n] = lane_to_bits(column_load(column, WSM5_QR, k));
            qs[n] = lane_to_bits(column_load(column, WSM5_QS, k));
            qi[n] = lane_to_bits(column_load(column, WSM5_QI, k));
            all |= qr[n] | qs[n] | qi[n];
        }
        if (!lane_any_bits(all))
            continue;
        for (int n = 0; n < SURVEYED_LEVELS; n++) {
            const int k = LESSER(first + n, column->nz - 1);
            raise_range_if(&occupied->rain, k, lane_any_bits(qr[n]));
            raise_range_if(&occupied->snow, k, lane_any_bits(qs[n]));
            raise_range_if(&occupied->ice, k, lane_any_bits(qi[n]));
        }
    }
}

/* Returns false, and leaves *c unset, where no process could change anything. */
LANE_FN bool load_active_cell(const mp_tile *tile, int k, wsm5_cell *c) {
    const mp_column *column = &tile->first;
    const wsm5_coefficients *co = coefficients_of(column->call);
    const lane t = column_temperature(column, k), p = column_load(column, MP_PRESSURE, k);
    const lane qv = column_load(column, MP_QV, k), qc = column_load(column, WSM5_QC, k);
    const lane qr = column_load(column, WSM5_QR, k), qi = column_load(column, WSM5_QI, k);
    const lane qs = column_load(column, WSM5_QS, k);
    if (!lane_any_bits(lane_to_bits(qc) | lane_to_bits(qr) | lane_to_bits(qi) | lane_to_bits(qs)) &&
        !lane_any(may_be_saturated_at_all(&co->saturation, t, p, qv)))
        return false;
    c->t = t;
    c->p = p;
    c->rho = column_load(column, MP_DENSITY, k);
    c->qv = qv;
    c->qc = lane_positive(qc);
    c->qr = qr;
    c->qi = qi;
    c->qs = qs;
    if (column->call->substeps > 1)
        freeze_heat_constants(co, c, *incoming_state(tile, 0, k, 0),
                              *incoming_state(tile, 0, k, 1));
    else
        freeze_heat_constants(co, c, t, qv);
    return true;
}

LANE_FN void store_cell(const mp_column *column, int k, const wsm5_cell *c) {
    const lane theta = column_load(column, MP_THETA, k), exner = column_load(column, MP_EXNER, k);
    const lane qv = column_load(column, MP_QV, k), qc = column_load(column, WSM5_QC, k);
    const lane qr = column_load(column, WSM5_QR, k), qi = column_load(column, WSM5_QI, k);
    const lane qs = column_load(column, WSM5_QS, k);
    column_store(column, MP_THETA, k, final_theta(c, theta, exner));
    column_store(column, MP_QV, k, final_vapour(c, qv));
    column_store(column, WSM5_QC, k, lane_keeping_nan(c->qc, qc));
    column_store(column, WSM5_QR, k, lane_keeping_nan(c->qr, qr));
    column_store(column, WSM5_QI, k, lane_keeping_nan(c->qi, qi));
    column_store(column, WSM5_QS, k, lane_keeping_nan(c->qs, qs));
}

/* The survey left the temperature and the vapour unread, so every layer may be active. */
LANE_FN void transform_water(const mp_tile *tile, const occupied_layers *occupied) {
    const mp_column *column = &tile->first;
    (void)occupied;
    for (int k = 0; k < column->nz; k++) {
        wsm5_cell cell;
        const cell_list only = {1, {&cell}};
        if (!load_active_cell(tile, k, &cell))
            continue;
        advance_cells(coefficients_of(column->call), &only, column->call->conserve);
        store_cell(column, k, &cell);
    }
}

#endif
