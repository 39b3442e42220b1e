/* The order of the processes that act within a cell before the fall-out: stages 1 to 7. */
#ifndef MORRISON_PROCESSES_H
#define MORRISON_PROCESSES_H

#include "physics/microphysics/morrison/apply.h"
#include "physics/microphysics/morrison/cold_rates.h"
#include "physics/microphysics/morrison/collisions.h"
#include "physics/microphysics/morrison/deposition.h"
#include "physics/microphysics/morrison/tidy.h"

#include "physics/microphysics/common/batch.h"

/* The ratios to saturation are those from before the tidying. */
LANE_FN void classify(const morrison_coefficients *co, mp_cell *c) {
    const lane qv = c->incoming_qv;
    const lane condensate = (c->q[CLOUD] + c->q[RAIN]) + (c->q[ICE] + c->q[SNOW]) + c->q[GRAUPEL];
    c->warm = lane_ge(c->t, T_MELT);
    c->busy = lane_gt(condensate, 0.0f) | lane_ge(qv, 0.999f * lane_select(c->warm, c->sw, c->si));
    c->nucleates = is_cold(c) & (lane_ge(qv, 1.08f * c->si) |
                                 (lane_ge(qv, 0.999f * c->sw) & lane_le(c->t, 265.15f)));
    c->n[CLOUD] = c->fitted_droplets = lane_keep(c->busy, co->droplet_number / c->rho);
    c->marked = LANE(0.0f);
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++)
        c->falls[s].mass = c->falls[s].number = LANE(0.0f);
}

LANE_FN void prepare(const morrison_coefficients *co, const cell_list *cells, bool conserve,
                     cell_list *busy) {
    FOR_EACH_CELL (c, *cells)
        find_saturation(c);
    busy->count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->incoming_qv = c->q[VAPOUR];
        tidy(c, conserve);
        classify(co, c);
        list_if(busy, c, lane_any(c->busy));
    }
}

LANE_FN void clear_rates(mp_cell *c) {
    UNROLLED_FOR (int process = 0; process < AMOUNTS; process++)
        c->amount[process] = LANE(0.0f);
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++)
        c->gained[s] = c->of[s].number = c->of[s].per_mass = c->of[s].surface = LANE(0.0f);
    c->large_share = LANE(0.0f);
}

/* G (qv - s) dt, where G = rho psi/(1 + L^2 s/(cp Rv T^2)). */
LANE_FN lane diffusive_drive(const morrison_coefficients *co, const mp_cell *c, lane heat,
                             lane saturation) {
    const lane rv_t2 = R_VAPOUR * c->t * c->t;
    return (co->dt * c->rho * rv_t2) * (c->q[VAPOUR] - saturation) /
           (c->inverse_psi * lane_fma(heat * heat * c->inverse_cp, saturation, rv_t2));
}

LANE_FN void find_transport(const morrison_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells) {
        clear_rates(c);
        c->inverse_mu = inverse_viscosity(c->t);
        c->inverse_psi = inverse_diffusivity(c->t, c->p);
        c->log_thinness = lane_log2(RHO_STANDARD / c->rho);
    }
    FOR_EACH_CELL (c, *cells) {
        c->ventilation = ventilation_factor(c->rho, c->inverse_mu, c->inverse_psi);
        c->factor = lane_exp2(0.54f * c->log_thinness);
        c->ice_factor = lane_exp2(0.35f * c->log_thinness);
        c->water_drive = diffusive_drive(co, c, c->lv, c->sw);
        c->ice_drive = diffusive_drive(co, c, c->lv + LF, c->si);
    }
}

LANE_FN lane_mask melts_at_once(const mp_cell *c, int species) {
    return c->warm & lane_lt(c->q[species], 1e-6f) & has(c, species, Q_TINY);
}

LANE_FN void melt_small_amounts(const cell_list *cells) {
    LIST_WHERE(melting, *cells, melts_at_once(c, SNOW) | melts_at_once(c, GRAUPEL));
    FOR_EACH_CELL (c, melting) {
        const lane_mask snow = melts_at_once(c, SNOW), graupel = melts_at_once(c, GRAUPEL);
        change_phase(c, RATE_SMLT, SNOW, RAIN, lane_keep(snow, c->q[SNOW]));
        change_phase(c, RATE_GMLT, GRAUPEL, RAIN, lane_keep(graupel, c->q[GRAUPEL]));
        join_numbers(c, NRATE_SMLT, SNOW, RAIN, snow);
        join_numbers(c, NRATE_GMLT, GRAUPEL, RAIN, graupel);
    }
}

/* Lists the cells that have the species, and finds its spectrum there. */
LANE_FN void fit_species(const morrison_coefficients *co, const cell_list *cells, int species,
                         cell_list *holding) {
    start_list(holding, cells);
    FOR_EACH_CELL (c, *cells)
        list_if(holding, c, lane_any(is_fitted(c, species)));
    FOR_EACH_CELL (c, *holding)
        if (species == CLOUD)
            fit_cloud(co, c);
        else
            fit(co, c, species);
    if (species != CLOUD)
        FOR_EACH_CELL (c, *holding)
            describe(co, c, species);
}

LANE_FN void find_cloud_rates(const morrison_coefficients *co, const cell_list *cells) {
    cell_list cloudy;
    fit_species(co, cells, CLOUD, &cloudy);
    LIST_WHERE(dense, cloudy, has(c, CLOUD, co->cloud_threshold));
    LIST_WHERE(rainy, cloudy, both_have(c, CLOUD, RAIN, Q_TRACE));
    LIST_WHERE(freezing, cloudy, freezes(c, CLOUD));
    FOR_EACH_CELL (c, dense)
        autoconversion(co, c);
    FOR_EACH_CELL (c, rainy)
        rain_collects_cloud(co, c);
    FOR_EACH_CELL (c, freezing)
        cloud_freezes(co, c);
}

LANE_FN void find_ice_rates(const morrison_coefficients *co, const cell_list *cells) {
    cell_list icy;
    fit_species(co, cells, ICE, &icy);
    FOR_EACH_CELL (c, icy) {
        ice_grows_into_snow(co, c);
        collect_cloud(c, IACW, ICE);
    }
}

LANE_FN void find_rain_rates(const morrison_coefficients *co, const cell_list *cells,
                             bool conserve) {
    cell_list rainy;
    fit_species(co, cells, RAIN, &rainy);
    LIST_WHERE(freezing, rainy, freezes(c, RAIN));
    LIST_WHERE(icy, rainy, rain_meets_ice(c));
    FOR_EACH_CELL (c, rainy) {
        drops_collide(co, c);
        rain_evaporates(co, c, conserve);
    }
    FOR_EACH_CELL (c, freezing)
        rain_freezes(co, c);
    FOR_EACH_CELL (c, icy)
        rain_collects_ice(co, c);
}

LANE_FN void find_snow_rates(const morrison_coefficients *co, const cell_list *cells) {
    cell_list snowy;
    fit_species(co, cells, SNOW, &snowy);
    LIST_WHERE(rainy, snowy, both_have(c, RAIN, SNOW, Q_TRACE));
    FOR_EACH_CELL (c, snowy) {
        collect_cloud(c, SACW, SNOW);
        snow_collects_ice(c);
        flakes_merge(co, c);
    }
    FOR_EACH_CELL (c, rainy)
        snow_meets_rain(co, c);
}

LANE_FN void find_graupel_rates(const morrison_coefficients *co, const cell_list *cells) {
    cell_list holding;
    fit_species(co, cells, GRAUPEL, &holding);
    LIST_WHERE(rainy, holding, both_have(c, RAIN, GRAUPEL, Q_TRACE));
    FOR_EACH_CELL (c, holding)
        collect_cloud(c, GACW, GRAUPEL);
    FOR_EACH_CELL (c, rainy)
        graupel_meets_rain(co, c);
}

LANE_FN void find_riming_rates(const morrison_coefficients *co, const cell_list *cells) {
    LIST_WHERE(riming, *cells, rimes_heavily(c));
    LIST_WHERE(snowy, riming, snow_rimes_heavily(c));
    FOR_EACH_CELL (c, riming) {
        rime_splinters(co, c);
        rain_makes_graupel(c);
    }
    FOR_EACH_CELL (c, snowy)
        cloud_makes_graupel(co, c);
}

LANE_FN void find_vapour_rates(const morrison_coefficients *co, const cell_list *cells) {
    LIST_WHERE(cold, *cells, is_cold(c));
    LIST_WHERE(nucleating, cold, c->nucleates);
    FOR_EACH_CELL (c, nucleating)
        nucleate_ice(co, c);
    FOR_EACH_CELL (c, cold)
        deposit(c);
}

LANE_FN void limit_and_apply(const morrison_coefficients *co, const cell_list *cells,
                             bool conserve) {
    const melting_species snow = {SNOW, SMLT, SEVP, NRATE_SMLT, NRATE_SEVP};
    const melting_species graupel = {GRAUPEL, GMLT, GEVP, NRATE_GMLT, NRATE_GEVP};
    LIST_WHERE(melting, *cells, c->warm & (has(c, SNOW, Q_TRACE) | has(c, GRAUPEL, Q_TRACE)));
    FOR_EACH_CELL (c, melting) {
        melt(co, c, snow, conserve);
        melt(co, c, graupel, conserve);
    }
    FOR_EACH_CELL (c, *cells)
        limit_cloud_ice_and_rain(c, conserve);
    FOR_EACH_CELL (c, *cells)
        limit_snow_and_graupel(c);
    FOR_EACH_CELL (c, *cells)
        apply_vapour_heat_and_numbers(c);
}

/* One Newton step toward saturation over water: (qv - sw)/(1 + Lv^2 sw/(cp Rv T^2)). */
LANE_FN void condense(mp_cell *c) {
    const lane rv_t2 = R_VAPOUR * c->t * c->t;
    const lane wanted =
        (c->q[VAPOUR] - c->sw) * rv_t2 / lane_fma(c->lv * c->lv * c->inverse_cp, c->sw, rv_t2);
    change_phase(c, RATE_COND, VAPOUR, CLOUD,
                 lane_keep(c->busy, lane_max(wanted, -lane_positive(c->q[CLOUD]))));
}

LANE_FN void adjust_to_saturation(const morrison_coefficients *co, const cell_list *cells) {
    LIST_WHERE(condensing, *cells,
               lane_gt(c->q[CLOUD], 0.0f) |
                   may_be_saturated_over_water(&co->bound, c->t, c->p, c->q[VAPOUR]));
    FOR_EACH_CELL (c, condensing)
        c->sw = mixing_ratio_at(pressure_over_water(c->t, c->p), c->p);
    FOR_EACH_CELL (c, condensing)
        condense(c);
}

/* By the size that a fit would give, though the number is left as it is. */
LANE_FN void find_fall_speeds(const morrison_coefficients *co, const cell_list *cells,
                              int species) {
    LIST_WHERE(holding, *cells, has(c, species, Q_TINY));
    if (species == CLOUD) {
        FOR_EACH_CELL (c, holding)
            c->falls[CLOUD] = cloud_speeds(co, c);
        return;
    }
    const particle_law *law = law_of(co, species);
    FOR_EACH_CELL (c, holding)
        c->of[species].size =
            log_size(law->log_volume, fitted_per_mass(law, c->q[species], c->n[species]));
    FOR_EACH_CELL (c, holding)
        c->falls[species] =
            speeds_of(co, c, species, plain_speed(law, species, c->of[species].size));
}

LANE_FN void advance_cells(const microphysics_call *call, const cell_list *cells) {
    const morrison_coefficients *co = coefficients_of(call);
    cell_list busy;
    prepare(co, cells, call->conserve, &busy);
    find_transport(co, &busy);
    melt_small_amounts(&busy);
    find_cloud_rates(co, &busy);
    find_ice_rates(co, &busy);
    find_rain_rates(co, &busy, call->conserve);
    find_snow_rates(co, &busy);
    find_graupel_rates(co, &busy);
    find_riming_rates(co, &busy);
    find_vapour_rates(co, &busy);
    limit_and_apply(co, &busy, call->conserve);
    adjust_to_saturation(co, &busy);
    UNROLLED_FOR (int species = CLOUD; species <= GRAUPEL; species++)
        find_fall_speeds(co, &busy, species);
}

#endif
