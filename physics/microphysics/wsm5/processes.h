/* The processes that are WSM5's own, and the order of them all. */
#ifndef WSM5_PROCESSES_H
#define WSM5_PROCESSES_H

#include "physics/microphysics/wsm/processes.h"
#include "physics/microphysics/wsm5/apply.h"

LANE_FN void melt_precipitation(const wsm_coefficients *co, const cell_list *cells) {
    FOR_EACH_CELL (c, *cells)
        melt_snow(co, c);
}

LANE_FN lane snow_collects_cloud(const wsm_coefficients *co, const mp_cell *c) {
    return swept_cloud(co, c, c->snow, c->qs, co->snow.sweep * c->snow_intercept);
}

/* (pi/4) qi E N0s G |Vs - Vi| (2 Ss^3 + 2 d Ss^2 + d^2 Ss) */
LANE_FN lane snow_collects_ice(const wsm_coefficients *co, const mp_cell *c) {
    const lane_mask collects = is_cold(co, c) & lane_gt(c->qs, Q_TRACE) & lane_gt(c->qi, co->tiny);
    const lane log_diameter = ice_log_capped_diameter(c->ice);
    const lane closing_speed =
        lane_abs(mean_speed(&co->snow, c->snow, c->factor) - ice_speed(co, log_diameter));
    const lane area =
        ice_sweep(co->snow.area * c->snow_intercept, c->snow.size, lane_exp2(log_diameter));
    return lane_keep(collects, area * c->qi * ice_sticking(co, c) * closing_speed);
}

LANE_FN void find_amounts(const wsm_coefficients *co, const cell_list *cells) {
    species_lists lists;
    find_transport(co, cells, &lists);
    find_rain_amounts(co, &lists);
    describe_ice(co, &lists);
    FOR_EACH_CELL (c, lists.icy)
        c->amount.idep = ice_deposition(co, c, lane_exp2(c->ice.log_diameter + c->ice.log_number));
    find_snow_growth(co, &lists);
    FOR_EACH_CELL (c, lists.snowy)
        c->amount.sacw = snow_collects_cloud(co, c);
    FOR_EACH_CELL (c, lists.snowy_and_icy)
        c->amount.saci = snow_collects_ice(co, c);
    find_new_ice(co, cells);
}

LANE_FN void advance_cells(const microphysics_call *call, const cell_list *cells) {
    const wsm_coefficients *co = coefficients_of(call);
    const bool conserve = call->conserve;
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
