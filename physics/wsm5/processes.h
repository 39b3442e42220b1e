/* The order of the processes that act within a cell. */
#ifndef WSM5_PROCESSES_H
#define WSM5_PROCESSES_H

#include "physics/wsm5/apply.h"
#include "physics/wsm5/batch.h"
#include "physics/wsm5/cold_rates.h"
#include "physics/wsm5/phase_changes.h"

/* Only rain needs sw, which is si from the triple point up. Snow can melt to rain above T0. */
LANE_FN bool needs_own_water_saturation(const wsm5_coefficients *co, const wsm5_cell *c) {
    return lane_any((lane_gt(c->qr, 0.0f) | lane_gt(c->t, co->t_melt)) &
                    lane_lt(c->t, co->t_triple));
}

LANE_FN void find_water_saturation(const wsm5_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells)
        c->log_saturation = log_saturation_over_water(co, c->t);
    FOR_EACH_CELL (c, *cells)
        c->sw = saturation_mixing_ratio(co, c->log_saturation, c->p);
}

LANE_FN void find_saturation(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list supercooled;
    supercooled.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->inverse_rho = 1.0f / c->rho;
        c->factor = density_factor(co, c->inverse_rho);
        c->log_saturation = log_saturation_over_ice(co, c->t);
        list_if(&supercooled, c, needs_own_water_saturation(co, c));
    }
    FOR_EACH_CELL (c, *cells)
        c->sw = c->si = saturation_mixing_ratio(co, c->log_saturation, c->p);
    find_water_saturation(co, &supercooled);
}

LANE_FN void melt_and_freeze(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list melting, freezing;
    melting.count = freezing.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->qr_unmelted = c->qr;
        list_if(&melting, c, lane_any(snow_melts(co, c)));
    }
    FOR_EACH_CELL (c, melting)
        melt_snow(co, c);
    FOR_EACH_CELL (c, *cells) {
        c->supercooling = co->t_melt - c->t;
        melt_ice(co, c);
        list_if(&freezing, c,
                lane_any(lane_gt(c->supercooling, 0.0f) & lane_gt(c->qc + c->qr, 0.0f)));
    }
    FOR_EACH_CELL (c, freezing)
        freeze_liquid(co, c);
}

LANE_FN void find_transport(const wsm5_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells) {
        c->inverse_mu = inverse_viscosity(c->t);
        c->inverse_psi = inverse_diffusivity(c->t, c->p);
    }
    FOR_EACH_CELL (c, *cells) {
        c->ventilation = ventilation(co, c->inverse_mu, c->inverse_psi, c->factor);
        c->ice_drive = diffusive_drive(co, c, LANE(co->l_sublimation), c->si);
    }
}

LANE_FN void find_rain_amounts(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list rainy, dense;
    rainy.count = dense.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->amount.aut = c->amount.racw = c->amount.revp = LANE(0.0f);
        list_if(&rainy, c, lane_any(lane_gt(c->qr, 0.0f)));
        list_if(&dense, c, lane_any(cloud_converts(co, c)));
    }
    FOR_EACH_CELL (c, rainy) {
        const lane fourth = rain_size_fourth(co, c->rho * c->qr, lane_gt(c->qr, Q_TRACE));
        c->rain.size = lane_sqrt(lane_sqrt(fourth));
        c->rain.size_b = lane_pow(fourth, RAIN_B / 4.0f);
        c->water_drive = diffusive_drive(co, c, c->lv, c->sw);
    }
    FOR_EACH_CELL (c, rainy) {

        c->amount.racw = rain_collects_cloud(co, c);
        c->amount.revp = rain_evaporation(co, c);
    }
    FOR_EACH_CELL (c, dense)
        c->amount.aut = autoconversion(co, c);
}

LANE_FN bool has_cold_ice(const wsm5_coefficients *co, const wsm5_cell *c) {
    return lane_any(is_cold(co, c) & lane_gt(c->qi, 0.0f));
}

LANE_FN void find_ice_amounts(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list icy;
    icy.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->spent = lane_lt(LANE(1.0f), 0.0f);
        c->amount.idep = c->amount.saut = LANE(0.0f);
        c->has_ice = has_cold_ice(co, c);
        list_if(&icy, c, c->has_ice);
    }
    FOR_EACH_CELL (c, icy) {
        c->ice = ice_crystals_of(c->rho * c->qi);
        c->amount.saut = ice_aggregation(co, c);
    }
    FOR_EACH_CELL (c, icy)
        c->amount.idep = ice_deposition(co, c);
}

LANE_FN void find_snow_amounts(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list snowy, also_icy;
    snowy.count = also_icy.count = 0;
    FOR_EACH_CELL (c, *cells) {
        const bool has_snow = lane_any(lane_gt(c->qs, 0.0f));
        c->amount.sacw = c->amount.saci = c->amount.sdep = LANE(0.0f);
        list_if(&snowy, c, has_snow);
        list_if(&also_icy, c, has_snow & c->has_ice);
    }
    FOR_EACH_CELL (c, snowy) {
        const lane log_intercept = snow_log_intercept(co, c->t);
        c->snow_log_size =
            snow_log_size(co, c->rho * c->qs, lane_gt(c->qs, Q_TRACE), log_intercept);
        c->snow_intercept = lane_exp2(log_intercept);
    }
    FOR_EACH_CELL (c, snowy) {
        c->snow = spectrum_of(c->snow_log_size, SNOW_B);
        c->amount.sacw = snow_collects_cloud(co, c);
    }
    FOR_EACH_CELL (c, snowy)
        c->amount.sdep = snow_deposition(co, c);
    FOR_EACH_CELL (c, also_icy)
        c->amount.saci = snow_collects_ice(co, c);
}

LANE_FN void find_new_ice(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list supersaturated;
    supersaturated.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->amount.igen = LANE(0.0f);
        list_if(&supersaturated, c, lane_any(ice_nucleates(co, c)));
    }
    FOR_EACH_CELL (c, supersaturated)
        c->amount.igen = ice_nucleation(co, c);
}

LANE_FN void adjust_to_saturation(const wsm5_coefficients *co, const cell_list *cells,
                                  bool conserve) {
    cell_list condensing;
    condensing.count = 0;
    FOR_EACH_CELL (c, *cells)
        list_if(&condensing, c,
                lane_any(lane_gt(c->qc, 0.0f)) ||
                    lane_any(may_be_saturated_over_water(co, c->t, c->p, c->qv)));
    find_water_saturation(co, &condensing);
    FOR_EACH_CELL (c, condensing)
        condense(co, c, c->sw);
    FOR_EACH_CELL (c, *cells)
        remove_specks(co, c, conserve);
}

LANE_FN void advance_cells(const wsm5_coefficients *co, const cell_list *cells, bool conserve) {
    find_saturation(co, cells);
    melt_and_freeze(co, cells);
    find_transport(co, cells);
    find_rain_amounts(co, cells);
    find_ice_amounts(co, cells);
    find_snow_amounts(co, cells);
    find_new_ice(co, cells);
    FOR_EACH_CELL (c, *cells) {
        limit_amounts(co, c);
        apply_amounts(co, c, conserve);
    }
    adjust_to_saturation(co, cells, conserve);
}

#endif
