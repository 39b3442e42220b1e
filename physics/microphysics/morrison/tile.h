/* What the scheme keeps about a lane of columns during a step, and how it loads and stores cells.
 */
#ifndef MORRISON_TILE_H
#define MORRISON_TILE_H

#include "physics/microphysics/morrison/cell.h"

#include "physics/microphysics/common/cell_view.h"

enum { EARLY_FALLERS = 0 };

LANE_FN const saturation_law *saturation_bound(const microphysics_call *call) {
    return &coefficients_of(call)->bound;
}

/* The workspace has these lanes for each level. The processes write those before LAST_KEPT. */
enum {
    MASS_SPEEDS = FIRST_KEPT, /* of each species from the cloud on */
    NUMBER_SPEEDS = MASS_SPEEDS + CONDENSATES,
    FITTED_DROPLETS = NUMBER_SPEEDS + CONDENSATES,
    DROPLETS,
    MARKED,
    LAST_KEPT = MARKED,

    INCOMING_T,
    INCOMING_QV,
    AIR_MASS, /* kg/m2, by the density in which water is conserved */
    INVERSE_AIR_MASS,
    INVERSE_THICKNESS,
    FALLING_MASS,
    FALLING_NUMBER,
    LEVEL_LANES = FALLING_NUMBER + 1 - FIRST_KEPT
};
enum { KEPT_ROWS = LAST_KEPT + 1 - FIRST_KEPT, WRITES_KEPT_ROWS = true };

LANE_FN bool reads_kept_rows(const microphysics_call *call) {
    (void)call;
    return false;
}

LANE_FN lane *level_lane(const mp_column *column, int row, int k) {
    return column_work_lane(column, (ptrdiff_t)k * LEVEL_LANES + row - FIRST_KEPT);
}

/* One lane of columns is stepped at a time, so the groups share the workspace. */
LANE_FN lane *kept_lane(const mp_tile *tile, int group, int k, int row) {
    (void)group;
    return level_lane(&tile->first, row, k);
}

LANE_FN void load_cell(const microphysics_call *call, cell_view view, mp_cell *c) {
    (void)call;
    c->t = view_temperature(view);
    c->p = view_load(view, MP_PRESSURE);
    UNROLLED_FOR (int s = VAPOUR; s <= GRAUPEL; s++) {
        c->q[s] = view_load(view, MP_QV + s);
        c->n[s] = s >= RAIN ? view_load(view, NUMBER_ARRAY(s)) : LANE(0.0f);
    }
    freeze_constants(c, c->t, c->q[VAPOUR]);
}

/* Adding 0 leaves no -0, so it does not matter which processes a cell has skipped. */
LANE_FN void store_cell(cell_view view, const mp_cell *c) {
    view_store_air(view, c->t, c->q[VAPOUR]);
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++) {
        view_store_amount(view, MP_QV + s, c->q[s] + 0.0f);
        if (s >= RAIN)
            view_store_amount(view, NUMBER_ARRAY(s), c->n[s] + 0.0f);
        view_store(view, MASS_SPEEDS + s - CLOUD, c->falls[s].mass);
        view_store(view, NUMBER_SPEEDS + s - CLOUD, c->falls[s].number);
    }
    view_store(view, FITTED_DROPLETS, c->fitted_droplets);
    view_store(view, DROPLETS, c->n[CLOUD]);
    view_store(view, MARKED, c->marked);
}

#endif
