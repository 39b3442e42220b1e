/* What the schemes keep about a tile during a step, and how they load and store its cells. */
#ifndef WSM_TILE_H
#define WSM_TILE_H

#include "physics/microphysics/wsm/cell.h"

#include "physics/microphysics/common/cell_view.h"
#include "physics/microphysics/common/fallout.h"

enum { EARLY_FALLERS = CONDENSATES - 1 };

LANE_FN const saturation_law *saturation_bound(const microphysics_call *call) {
    return &coefficients_of(call)->saturation;
}

/* After the fall-out's own lanes, WSM6 has these for each level. */
enum { GRAUPEL_MASS, GRAUPEL_SIZE, GRAUPEL_SHARE, MOVING_FACTOR, GRAUPEL_LANES };
#define COLUMN_LANES(nz) (FALLOUT_LANES(nz) + (ptrdiff_t)HAS_GRAUPEL * GRAUPEL_LANES * (nz))

/* With sub-steps, the incoming temperature and vapour of each cell wait in the workspace. */
enum { INCOMING_T = FIRST_KEPT, INCOMING_QV, KEPT_ROWS = 2, WRITES_KEPT_ROWS = false };

LANE_FN bool reads_kept_rows(const microphysics_call *call) {
    return call->substeps > 1;
}

LANE_FN lane *kept_lane(const mp_tile *tile, int group, int k, int row) {
    const int slot = KEPT_ROWS * (k * tile->groups + group) + row - FIRST_KEPT;
    return column_work_lane(&tile->first, COLUMN_LANES(tile->first.nz) + slot);
}

LANE_FN void keep_incoming_state(const mp_tile *tile) {
    for (int k = 0; k < tile->first.nz; k++)
        for (int group = 0; group < tile->groups; group++) {
            const mp_column column = tile_column(tile, group);
            *kept_lane(tile, group, k, INCOMING_T) = column_temperature(&column, k);
            *kept_lane(tile, group, k, INCOMING_QV) = column_load(&column, MP_QV, k);
        }
}

LANE_FN void load_cell(const microphysics_call *call, cell_view view, mp_cell *c) {
    const lane t = view_temperature(view), qv = view_load(view, MP_QV), qc = view_load(view, MP_QC);
    c->t = t;
    c->qv = qv;
    c->p = view_load(view, MP_PRESSURE);
    c->rho = view_load(view, MP_DENSITY);
    c->qc = lane_positive(qc);
    c->qr = view_load(view, MP_QR);
    c->qi = view_load(view, MP_QI);
    c->qs = view_load(view, MP_QS);
    IF_GRAUPEL(c->qg = view_load(view, MP_QG));
    note_amount(&c->place, RATE_FIX_QC, lane_positive(-qc));
    if (reads_kept_rows(call))
        freeze_heat_constants(coefficients_of(call), c, view_load(view, INCOMING_T),
                              view_load(view, INCOMING_QV));
    else
        freeze_heat_constants(coefficients_of(call), c, t, qv);
}

LANE_FN void store_cell(cell_view view, const mp_cell *c) {
    view_store_air(view, c->t, c->qv);
    view_store_amount(view, MP_QC, c->qc);
    view_store_amount(view, MP_QR, c->qr);
    view_store_amount(view, MP_QI, c->qi);
    view_store_amount(view, MP_QS, c->qs);
    IF_GRAUPEL(view_store_amount(view, MP_QG, c->qg));
}

#endif
