/* The order of the processes that act within a cell. */
#ifndef WSM5_PROCESSES_H
#define WSM5_PROCESSES_H

#include "physics/microphysics/wsm5/apply.h"
#include "physics/microphysics/wsm5/batch.h"
#include "physics/microphysics/wsm5/cold_rates.h"
#include "physics/microphysics/wsm5/phase_changes.h"

/* Only rain needs sw, which is si from the triple point up. Snow can melt to rain above T0. */
LANE_FN bool needs_own_water_saturation(const wsm5_coefficients *co, const wsm5_cell *c) {
    return lane_any((lane_gt(c->qr, 0.0f) | lane_gt(c->t, co->t_melt)) &
                    lane_lt(c->t, co->saturation.t_triple));
}

LANE_FN void find_water_saturation(const wsm5_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells)
        c->log_saturation = log_saturation_over_water(&co->saturation, c->t);
    FOR_EACH_CELL (c, *cells)
        c->sw = saturation_mixing_ratio(&co->saturation, c->log_saturation, c->p);
}

LANE_FN void find_saturation(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list supercooled;
    supercooled.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->inverse_rho = 1.0f / c->rho;
        c->log_saturation = log_saturation_over_ice(&co->saturation, c->t);
        list_if(&supercooled, c, needs_own_water_saturation(co, c));
    }
    FOR_EACH_CELL (c, *cells) {
        c->factor = density_factor(co, c->inverse_rho);
        c->sw = c->si = saturation_mixing_ratio(&co->saturation, c->log_saturation, c->p);
    }
    find_water_saturation(co, &supercooled);
}

LANE_FN bool has_supercooled_liquid(const wsm5_cell *c) {
    return lane_any(lane_gt(c->supercooling, 0.0f) & lane_gt(c->qc + c->qr, 0.0f));
}

LANE_FN void describe_warm_snow(const wsm5_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells) {
        c->inverse_mu = inverse_viscosity(c->t);
        c->inverse_psi = inverse_diffusivity(c->t, c->p);
        c->snow_log_size = snow_log_size(co, c->rho * c->qs, lane_gt(c->qs, Q_TRACE), LANE(0.0f));
    }
    FOR_EACH_CELL (c, *cells) {
        c->ventilation = ventilation(co, c->inverse_mu, c->inverse_psi, c->factor);
        c->snow = spectrum_of(c->snow_log_size, SNOW_B);
    }
}

LANE_FN void melt_and_freeze(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list melting, freezing;
    melting.count = freezing.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->qr_unmelted = c->qr;
        c->supercooling = co->t_melt - c->t;
        const bool melts = lane_any(lane_lt(c->supercooling, 0.0f) & lane_gt(c->qs + c->qi, 0.0f));
        list_if(&melting, c, melts);
        list_if(&freezing, c, !melts & has_supercooled_liquid(c));
    }
    describe_warm_snow(co, &melting);
    FOR_EACH_CELL (c, melting) {
        melt_snow(co, c);
        c->supercooling = co->t_melt - c->t;
        melt_ice(co, c);
        list_if(&freezing, c, has_supercooled_liquid(c));
    }
    FOR_EACH_CELL (c, freezing)
        freeze_liquid(co, c);
}

/* The cells of a batch that hold each species, after melting and freezing. */
typedef struct species_lists {
    cell_list rainy, dense, icy, snowy, snowy_and_icy;
} species_lists;

LANE_FN void list_species(const wsm5_coefficients *co, wsm5_cell *c, species_lists *lists) {
    const bool has_ice = lane_any(is_cold(co, c) & lane_gt(c->qi, 0.0f));
    const bool has_snow = lane_any(lane_gt(c->qs, 0.0f));
    list_if(&lists->rainy, c, lane_any(lane_gt(c->qr, 0.0f)));
    list_if(&lists->dense, c, lane_any(cloud_converts(co, c)));
    list_if(&lists->icy, c, has_ice);
    list_if(&lists->snowy, c, has_snow);
    list_if(&lists->snowy_and_icy, c, has_snow & has_ice);
}

LANE_FN void clear_amounts(wsm5_cell *c) {
    wsm5_amounts *a = &c->amount;
    a->aut = a->racw = a->sacw = a->revp = a->saci = LANE(0.0f);
    a->idep = a->sdep = a->igen = a->saut = LANE(0.0f);
    c->spent = lane_lt(LANE(1.0f), 0.0f);
}

/* Arithmetic bounds these loops, which leaves room in them for the listing and clearing. */
LANE_FN void find_transport(const wsm5_coefficients *co, const cell_list *cells,
                            species_lists *lists) {
    lists->rainy.count = lists->dense.count = lists->icy.count = 0;
    lists->snowy.count = lists->snowy_and_icy.count = 0;
    FOR_EACH_CELL (c, *cells) {
        list_species(co, c, lists);
        c->inverse_mu = inverse_viscosity(c->t);
        c->inverse_psi = inverse_diffusivity(c->t, c->p);
    }
    FOR_EACH_CELL (c, *cells) {
        clear_amounts(c);
        c->ventilation = ventilation(co, c->inverse_mu, c->inverse_psi, c->factor);
        c->ice_drive = diffusive_drive(co, c, LANE(co->l_sublimation), c->si);
    }
}

LANE_FN void find_rain_amounts(const wsm5_coefficients *co, const species_lists *lists) {
    FOR_EACH_CELL (c, lists->rainy) {
        const lane fourth = rain_size_fourth(co, c->rho * c->qr, lane_gt(c->qr, Q_TRACE));
        c->rain.size = lane_sqrt(lane_sqrt(fourth));
        c->rain.size_b = lane_pow(fourth, RAIN_B / 4.0f);
        c->water_drive = diffusive_drive(co, c, c->lv, c->sw);
    }
    FOR_EACH_CELL (c, lists->rainy) {
        c->amount.racw = rain_collects_cloud(co, c);
        c->amount.revp = rain_evaporation(co, c);
    }
    FOR_EACH_CELL (c, lists->dense)
        c->amount.aut = autoconversion(co, c);
}

LANE_FN void find_ice_amounts(const wsm5_coefficients *co, const species_lists *lists) {
    FOR_EACH_CELL (c, lists->icy) {
        c->ice = ice_crystals_of(c->rho * c->qi);
        c->amount.saut = ice_aggregation(co, c);
    }
    FOR_EACH_CELL (c, lists->icy)
        c->amount.idep = ice_deposition(co, c);
}

LANE_FN void find_snow_amounts(const wsm5_coefficients *co, const species_lists *lists) {
    FOR_EACH_CELL (c, lists->snowy) {
        const lane log_intercept = snow_log_intercept(co, c->t);
        c->snow_log_size =
            snow_log_size(co, c->rho * c->qs, lane_gt(c->qs, Q_TRACE), log_intercept);
        c->snow_intercept = lane_exp2(log_intercept);
    }
    FOR_EACH_CELL (c, lists->snowy) {
        c->snow = spectrum_of(c->snow_log_size, SNOW_B);
        c->amount.sacw = snow_collects_cloud(co, c);
    }
    FOR_EACH_CELL (c, lists->snowy)
        c->amount.sdep = snow_deposition(co, c);
    FOR_EACH_CELL (c, lists->snowy_and_icy)
        c->amount.saci = snow_collects_ice(co, c);
}

LANE_FN void find_new_ice(const wsm5_coefficients *co, const cell_list *cells) {
    cell_list supersaturated;
    supersaturated.count = 0;
    FOR_EACH_CELL (c, *cells)
        list_if(&supersaturated, c, lane_any(ice_nucleates(co, c)));
    FOR_EACH_CELL (c, supersaturated)
        c->amount.igen = ice_nucleation(co, c);
}

LANE_FN void find_amounts(const wsm5_coefficients *co, const cell_list *cells) {
    species_lists lists;
    find_transport(co, cells, &lists);
    find_rain_amounts(co, &lists);
    find_ice_amounts(co, &lists);
    find_snow_amounts(co, &lists);
    find_new_ice(co, cells);
}

LANE_FN void adjust_to_saturation(const wsm5_coefficients *co, const cell_list *cells,
                                  bool conserve) {
    cell_list condensing;
    condensing.count = 0;
    FOR_EACH_CELL (c, *cells)
        list_if(&condensing, c,
                lane_any(lane_gt(c->qc, 0.0f)) ||
                    lane_any(may_be_saturated_over_water(&co->saturation, c->t, c->p, c->qv)));
    find_water_saturation(co, &condensing);
    FOR_EACH_CELL (c, condensing)
        condense(co, c, c->sw);
    FOR_EACH_CELL (c, *cells)
        remove_specks(co, c, conserve);
}

LANE_FN void advance_cells(const wsm5_coefficients *co, const cell_list *cells, bool conserve) {
    find_saturation(co, cells);
    melt_and_freeze(co, cells);
    find_amounts(co, cells);
    FOR_EACH_CELL (c, *cells) {
        limit_amounts(co, c);
        apply_amounts(co, c, conserve);
    }
    adjust_to_saturation(co, cells, conserve);
}

#endif
