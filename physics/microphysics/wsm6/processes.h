/* The order of WSM6's processes within a cell. */
#ifndef WSM6_PROCESSES_H
#define WSM6_PROCESSES_H

#include "physics/microphysics/wsm/processes.h"
#include "physics/microphysics/wsm6/apply.h"
#include "physics/microphysics/wsm6/collisions.h"
#include "physics/microphysics/wsm6/graupel.h"

LANE_FN void melt_precipitation(const wsm_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells) {
        describe_graupel(co, c);
        melt_snow(co, c);
    }
    FOR_EACH_CELL (c, *cells)
        melt_graupel(co, c);
}

/* The cells of a batch with graupel, with snow or graupel, with much snow, and with cloud. */
typedef struct graupel_lists {
    cell_list graupel, frozen, converting, cloudy;
} graupel_lists;

LANE_FN bool holds(lane q) {
    return lane_any(lane_gt(q, 0.0f));
}

LANE_FN void list_graupel(const wsm_coefficients *co, const cell_list *cells,
                          graupel_lists *lists) {
    lists->graupel.count = lists->frozen.count = lists->converting.count = lists->cloudy.count = 0;
    FOR_EACH_CELL (c, *cells) {
        c->frozen_speed = LANE(0.0f);
        list_if(&lists->cloudy, c, holds(c->qc));
        list_if(&lists->graupel, c, holds(c->qg));
        list_if(&lists->frozen, c, holds(c->qs + c->qg));
        list_if(&lists->converting, c, lane_any(snow_converts(co, c)));
    }
}

LANE_FN void find_ice_growth(const wsm_coefficients *co, const species_lists *lists) {
    describe_ice(co, lists);
    FOR_EACH_CELL (c, lists->icy) {
        c->ice_number = lane_exp2(c->ice.log_number);
        c->ice_diameter = lane_exp2(ice_log_capped_diameter(c->ice));
        c->ice_speed = ice_speed(co, ice_log_capped_diameter(c->ice));
        c->sticking = ice_sticking(co, c);
    }
    FOR_EACH_CELL (c, lists->icy)
        c->amount.idep = ice_deposition(co, c, c->ice_number * c->ice_diameter);
}

/* Snow and graupel share their speed, as a mean by mass. */
LANE_FN void find_frozen_growth(const wsm_coefficients *co, const species_lists *lists,
                                const graupel_lists *more) {
    find_snow_growth(co, lists);
    FOR_EACH_CELL (c, lists->snowy)
        c->frozen_speed = c->qs * mean_speed(&co->snow, c->snow, c->factor);
    FOR_EACH_CELL (c, more->graupel)
        describe_graupel(co, c);
    FOR_EACH_CELL (c, more->graupel) {
        c->frozen_speed += c->qg * mean_speed(&co->graupel, c->graupel, c->factor);
        c->amount.gdep = graupel_deposition(co, c);
    }
    FOR_EACH_CELL (c, more->frozen)
        c->frozen_speed = mean_by_mass(co, c, c->frozen_speed);
    FOR_EACH_CELL (c, more->converting)
        c->amount.gaut = snow_conversion(co, c);
}

/* Each of the two collects the mean by mass of what they would collect alone. */
LANE_FN void find_riming(const wsm_coefficients *co, const graupel_lists *more) {
    LIST_WHERE(by_snow, more->cloudy, lane_gt(c->qs, Q_TRACE));
    LIST_WHERE(by_graupel, more->cloudy, lane_gt(c->qg, Q_TRACE));
    FOR_EACH_CELL (c, by_snow)
        c->amount.sacw = c->qs * snow_collects_cloud(co, c);
    FOR_EACH_CELL (c, by_graupel)
        c->amount.sacw += c->qg * graupel_collects_cloud(co, c);
    FOR_EACH_CELL (c, more->cloudy)
        c->amount.sacw = mean_by_mass(co, c, c->amount.sacw);
}

LANE_FN void find_collisions(const wsm_coefficients *co, const species_lists *lists,
                             const graupel_lists *more) {
    LIST_WHERE(rain_and_ice, lists->rainy, meets_ice(co, c, c->qr));
    LIST_WHERE(rain_and_snow, lists->rainy, lane_gt(lane_min(c->qr, c->qs), Q_TRACE));
    LIST_WHERE(rain_and_graupel, lists->rainy, lane_gt(lane_min(c->qr, c->qg), Q_TRACE));
    LIST_WHERE(graupel_and_ice, more->graupel, meets_ice(co, c, c->qg));
    FOR_EACH_CELL (c, lists->snowy_and_icy)
        c->amount.saci = snow_collects_ice(co, c);
    FOR_EACH_CELL (c, graupel_and_ice)
        c->amount.gaci = graupel_collects_ice(co, c);
    FOR_EACH_CELL (c, rain_and_ice) {
        c->amount.raci = rain_collects_ice(co, c);
        c->amount.iacr = ice_collects_rain(co, c);
    }
    FOR_EACH_CELL (c, rain_and_snow) {
        c->amount.sacr = snow_collects_rain(co, c);
        c->amount.racs = rain_collects_snow(co, c);
    }
    FOR_EACH_CELL (c, rain_and_graupel)
        c->amount.gacr = graupel_collects_rain(co, c);
}

/* Above T0 the collected rain stays rain, and only gives its heat. */
LANE_FN void find_melting(const wsm_coefficients *co, const graupel_lists *more) {
    LIST_WHERE(melting, more->frozen, is_warm(co, c) & lane_gt(c->qs + c->qg, 0.0f));
    FOR_EACH_CELL (c, melting) {
        wsm_amounts *a = &c->amount;
        c->water_drive = diffusive_drive(co, c, c->lv, c->sw);
        a->seml = melting_by_water(co, c, a->sacw + a->sacr, c->qs);
        a->geml = melting_by_water(co, c, a->sacw + a->gacr, c->qg);
        a->sacr = lane_keep(lane_not(is_warm(co, c)), a->sacr);
        a->gacr = lane_keep(lane_not(is_warm(co, c)), a->gacr);
        if (holds(c->qs))
            a->sevp = melting_evaporation(
                co, c, ventilated_surface(&co->snow, c->snow, c->ventilation), c->qs);
        if (holds(c->qg))
            a->gevp = melting_evaporation(co, c, graupel_surface(co, c), c->qg);
        limit_melting_graupel(c);
    }
}

/* Only a species that is present can be overdrawn. */
LANE_FN void limit_amounts(const wsm_coefficients *co, const species_lists *lists,
                           const graupel_lists *more) {
    FOR_EACH_CELL (c, more->cloudy)
        limit_cloud(co, c);
    FOR_EACH_CELL (c, lists->icy)
        limit_ice(co, c);
    FOR_EACH_CELL (c, lists->rainy)
        limit_rain(co, c);
    FOR_EACH_CELL (c, lists->snowy)
        limit_snow(co, c);
}

LANE_FN void find_amounts(const wsm_coefficients *co, const cell_list *cells) {
    species_lists lists;
    graupel_lists more;
    find_transport(co, cells, &lists);
    list_graupel(co, cells, &more);
    find_rain_amounts(co, &lists);
    find_ice_growth(co, &lists);
    find_frozen_growth(co, &lists, &more);
    find_riming(co, &more);
    find_collisions(co, &lists, &more);
    find_melting(co, &more);
    find_new_ice(co, cells);
    limit_amounts(co, &lists, &more);
}

LANE_FN void advance_cells(const microphysics_call *call, const cell_list *cells) {
    const wsm_coefficients *co = coefficients_of(call);
    const bool conserve = call->conserve;
    find_saturation(co, cells);
    melt_and_freeze(co, cells);
    find_amounts(co, cells);
    FOR_EACH_CELL (c, *cells)
        apply_amounts(co, c, conserve);
    adjust_to_saturation(co, cells, conserve);
}

#endif
