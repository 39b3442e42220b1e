/* The stages of a sub-step that both schemes take a batch of cells through. */
#ifndef WSM_PROCESSES_H
#define WSM_PROCESSES_H

#include "physics/microphysics/wsm/cold_rates.h"
#include "physics/microphysics/wsm/phase_changes.h"

#include "physics/microphysics/common/batch.h"

/* Only rain and what melts need sw, which is si from the triple point up. It would take far more
 * than 10 g/kg of cloud, as it froze, to warm the air past T0. */
LANE_FN bool needs_own_water_saturation(const wsm_coefficients *co, const mp_cell *c) {
    return lane_any((lane_gt(c->qr, 0.0f) | is_warm(co, c) IF_GRAUPEL(| lane_gt(c->qc, 1e-2f))) &
                    lane_lt(c->t, co->saturation.t_triple));
}

LANE_FN void find_water_saturation(const wsm_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells)
        c->log_saturation = log_saturation_over_water(&co->saturation, c->t);
    FOR_EACH_CELL (c, *cells)
        c->sw = saturation_mixing_ratio(&co->saturation, c->log_saturation, c->p);
}

LANE_FN void find_saturation(const wsm_coefficients *co, const cell_list *cells) {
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

LANE_FN bool has_supercooled_liquid(const mp_cell *c) {
    return lane_any(lane_gt(c->supercooling, 0.0f) & lane_gt(c->qc + c->qr, 0.0f));
}

LANE_FN void describe_warm_snow(const wsm_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells) {
        c->inverse_mu = inverse_viscosity(c->t);
        c->inverse_psi = inverse_diffusivity(c->t, c->p);
        c->snow_log_size = snow_log_size(co, c->rho * c->qs, lane_gt(c->qs, Q_TRACE), LANE(0.0f));
    }
    FOR_EACH_CELL (c, *cells) {
        c->ventilation = ventilation(co, c);
        c->snow = spectrum_of(&co->snow, c->snow_log_size);
    }
}

/* The scheme's own. melt_precipitation() may use what describe_warm_snow() finds. */
LANE_FN void melt_precipitation(const wsm_coefficients *co, const cell_list *cells);

LANE_FN void melt_and_freeze(const wsm_coefficients *co, const cell_list *cells) {
    cell_list melting, freezing;
    melting.count = freezing.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->qr_unmelted = c->qr;
        c->supercooling = co->t_melt - c->t;
        const bool melts = lane_any(lane_lt(c->supercooling, 0.0f) &
                                    lane_gt(c->qs + c->qi IF_GRAUPEL(+c->qg), 0.0f));
        list_if(&melting, c, melts);
        list_if(&freezing, c, !melts & has_supercooled_liquid(c));
    }
    describe_warm_snow(co, &melting);
    melt_precipitation(co, &melting);
    FOR_EACH_CELL (c, melting) {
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

LANE_FN void list_species(const wsm_coefficients *co, mp_cell *c, species_lists *lists) {
    const bool has_ice = lane_any(is_cold(co, c) & lane_gt(c->qi, 0.0f));
    const bool has_snow = lane_any(lane_gt(c->qs, 0.0f));
    list_if(&lists->rainy, c, lane_any(lane_gt(c->qr, 0.0f)));
    list_if(&lists->dense, c, lane_any(cloud_converts(co, c)));
    list_if(&lists->icy, c, has_ice);
    list_if(&lists->snowy, c, has_snow);
    list_if(&lists->snowy_and_icy, c, has_snow & has_ice);
}

LANE_FN void clear_amounts(mp_cell *c) {
    wsm_amounts *a = &c->amount;
    a->aut = a->racw = a->sacw = a->revp = a->saci = LANE(0.0f);
    a->idep = a->sdep = a->igen = a->saut = LANE(0.0f);
#if HAS_GRAUPEL
    a->gdep = a->gaci = a->raci = a->iacr = a->sacr = a->gacr = LANE(0.0f);
    a->racs = a->gaut = a->seml = a->geml = a->sevp = a->gevp = LANE(0.0f);
#endif
    c->spent = lane_lt(LANE(1.0f), 0.0f);
}

/* Arithmetic bounds these loops, which leaves room in them for the listing and clearing. */
LANE_FN void find_transport(const wsm_coefficients *co, const cell_list *cells,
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
        c->ventilation = ventilation(co, c);
        c->ice_drive = diffusive_drive(co, c, LANE(co->l_sublimation), c->si);
    }
}

LANE_FN void find_rain_amounts(const wsm_coefficients *co, const species_lists *lists) {
    FOR_EACH_CELL (c, lists->rainy) {
        c->rain = spectrum_of_fourth(
            &co->rain, size_fourth(&co->rain, c->rho * c->qr, lane_gt(c->qr, Q_TRACE)));
        c->water_drive = diffusive_drive(co, c, c->lv, c->sw);
    }
    FOR_EACH_CELL (c, lists->rainy) {
        c->amount.racw = rain_collects_cloud(co, c);
        c->amount.revp = rain_evaporation(co, c);
    }
    FOR_EACH_CELL (c, lists->dense)
        c->amount.aut = autoconversion(co, c);
}

LANE_FN void describe_ice(const wsm_coefficients *co, const species_lists *lists) {
    FOR_EACH_CELL (c, lists->icy) {
        c->ice = ice_crystals_of(c->rho * c->qi);
        c->amount.saut = ice_aggregation(co, c);
    }
}

LANE_FN void find_snow_growth(const wsm_coefficients *co, const species_lists *lists) {
    FOR_EACH_CELL (c, lists->snowy) {
        const lane log_intercept = snow_log_intercept(co, c->t);
        c->snow_log_size =
            snow_log_size(co, c->rho * c->qs, lane_gt(c->qs, Q_TRACE), log_intercept);
        c->snow_intercept = lane_exp2(log_intercept);
    }
    FOR_EACH_CELL (c, lists->snowy)
        c->snow = spectrum_of(&co->snow, c->snow_log_size);
    FOR_EACH_CELL (c, lists->snowy)
        c->amount.sdep = snow_deposition(co, c);
}

LANE_FN void find_new_ice(const wsm_coefficients *co, const cell_list *cells) {
    LIST_WHERE(supersaturated, *cells, ice_nucleates(co, c));
    FOR_EACH_CELL (c, supersaturated)
        c->amount.igen = ice_nucleation(co, c);
}

LANE_FN void adjust_to_saturation(const wsm_coefficients *co, const cell_list *cells,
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

#endif
