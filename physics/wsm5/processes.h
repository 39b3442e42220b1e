/* The order of the processes that act within a cell. */
#ifndef WSM5_PROCESSES_H
#define WSM5_PROCESSES_H

#include "physics/wsm5/apply.h"
#include "physics/wsm5/cold_rates.h"
#include "physics/wsm5/phase_changes.h"

/* A cell's processes form one long chain of dependent operations, and a processor looks only a few
 * dozen operations ahead. So each short link is taken through a whole batch of cells, which lets
 * their chains overlap. On a GPU the batch is one cell, and the loops vanish. */
typedef struct cell_batch {
    wsm5_cell *cells;
    int count;
    float h;
    bool conserve;
} cell_batch;

/* NOLINTBEGIN(bugprone-macro-parentheses): `c` is being declared. */
#if LANE_WIDTH == 1
enum { BATCH_CELLS = 1 };
#define FOR_EACH_CELL(c, batch) for (wsm5_cell *c = (batch).cells; (c) != NULL; (c) = NULL)
#else
enum { BATCH_CELLS = 8 };
#define FOR_EACH_CELL(c, batch)                                                                    \
    for (wsm5_cell *c = (batch).cells; (c) < (batch).cells + (batch).count; (c)++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* Only rain needs sw, which is si from the triple point up. Snow can melt to rain above T0. */
LANE_FN bool needs_own_water_saturation(const wsm5_cell *c) {
    return lane_any((lane_gt(c->qr, 0.0f) | lane_gt(c->t, T_MELT)) & lane_lt(c->t, T_TRIPLE));
}

LANE_FN void find_saturation(cell_batch batch) {
    FOR_EACH_CELL (c, batch) {
        c->factor = density_factor(c->rho);
        c->log_saturation = log_saturation_over_ice(c->t);
    }
    FOR_EACH_CELL (c, batch)
        c->sw = c->si = saturation_mixing_ratio(c->log_saturation, c->p);
    FOR_EACH_CELL (c, batch)
        if (needs_own_water_saturation(c))
            c->sw = saturation_mixing_ratio(log_saturation_over_water(c->t), c->p);
}

LANE_FN void find_transport(cell_batch batch) {
    FOR_EACH_CELL (c, batch) {
        c->inverse_mu = inverse_viscosity(c->t);
        c->inverse_psi = inverse_diffusivity(c->t, c->p);
    }
    FOR_EACH_CELL (c, batch) {
        c->ventilation = ventilation(c->inverse_mu, c->inverse_psi, c->factor);
        c->ice_drive = diffusive_drive(c, LANE(L_SUBLIMATION), c->si);
        c->has_rain = lane_any(lane_gt(c->qr, 0.0f));
        c->has_ice = lane_any(is_cold(c) & lane_gt(c->qi, 0.0f));
        c->has_snow = lane_any(lane_gt(c->qs, 0.0f));
    }
}

LANE_FN void find_rain_amounts(cell_batch batch) {
    FOR_EACH_CELL (c, batch) {
        c->amount.racw = c->amount.revp = LANE(0.0f);
        if (c->has_rain) {
            c->rain_log_size = rain_log_size(c->rho * c->qr, lane_gt(c->qr, Q_TRACE));
            c->water_drive = diffusive_drive(c, c->lv, c->sw);
        }
    }
    FOR_EACH_CELL (c, batch)
        if (c->has_rain) {
            c->rain = spectrum_of(c->rain_log_size, RAIN_B);
            c->amount.racw = rain_collects_cloud(c, batch.h);
            c->amount.revp = rain_evaporation(c, batch.h);
        }
    FOR_EACH_CELL (c, batch)
        c->amount.aut = autoconversion(c, batch.h);
}

LANE_FN void find_ice_amounts(cell_batch batch) {
    FOR_EACH_CELL (c, batch) {
        c->spent = lane_lt(LANE(1.0f), 0.0f);
        c->amount.idep = c->amount.saut = LANE(0.0f);
        if (c->has_ice) {
            c->ice = ice_crystals_of(c->rho * c->qi);
            c->amount.saut = ice_aggregation(c);
        }
    }
    FOR_EACH_CELL (c, batch)
        if (c->has_ice)
            c->amount.idep = ice_deposition(c, batch.h);
}

LANE_FN void find_snow_amounts(cell_batch batch) {
    FOR_EACH_CELL (c, batch) {
        c->amount.sacw = c->amount.saci = c->amount.sdep = LANE(0.0f);
        if (c->has_snow) {
            const lane log_intercept = snow_log_intercept(c->t);
            c->snow_log_size =
                snow_log_size(c->rho * c->qs, lane_gt(c->qs, Q_TRACE), log_intercept);
            c->snow_intercept = lane_exp2(log_intercept);
        }
    }
    FOR_EACH_CELL (c, batch)
        if (c->has_snow) {
            c->snow = spectrum_of(c->snow_log_size, SNOW_B);
            c->amount.sacw = snow_collects_cloud(c, batch.h);
        }
    FOR_EACH_CELL (c, batch)
        if (c->has_snow) {
            c->amount.sdep = snow_deposition(c, batch.h);
            if (c->has_ice)
                c->amount.saci = snow_collects_ice(c, batch.h);
        }
}

LANE_FN void adjust_to_saturation(cell_batch batch) {
    FOR_EACH_CELL (c, batch) {
        c->condenses = may_condense(c);
        if (c->condenses)
            c->log_saturation = log_saturation_over_water(c->t);
    }
    FOR_EACH_CELL (c, batch)
        if (c->condenses)
            c->sw = saturation_mixing_ratio(c->log_saturation, c->p);
    FOR_EACH_CELL (c, batch) {
        if (c->condenses)
            condense(c, c->sw);
        remove_specks(c, batch.conserve);
    }
}

LANE_FN void advance_cells(cell_batch batch) {
    find_saturation(batch);
    FOR_EACH_CELL (c, batch)
        melt_snow(c, batch.h);
    FOR_EACH_CELL (c, batch)
        freeze_and_melt(c, batch.h);
    find_transport(batch);
    find_rain_amounts(batch);
    find_ice_amounts(batch);
    find_snow_amounts(batch);
    FOR_EACH_CELL (c, batch)
        c->amount.igen = ice_nucleation(c);
    FOR_EACH_CELL (c, batch)
        limit_amounts(c);
    FOR_EACH_CELL (c, batch)
        apply_amounts(c, batch.conserve);
    adjust_to_saturation(batch);
}

#endif
