/* Results that no step reads: fields that follow from one moment's flow, and the terms of the
 * budget of w. */
#ifndef DYNAMICS_DIAGNOSTICS_H
#define DYNAMICS_DIAGNOSTICS_H

#include "physics/dynamics/damping.h"
#include "physics/dynamics/momentum.h"
#include "physics/dynamics/vorticity.h"

/* Each out[] that is not NULL = that flow_diagnostic of `air`. */
LANE_FN void diagnose(grid_point s) {
    put_vorticities(s);
    if (s.call->out[AIR_BUOYANCY])
        put(AIR_BUOYANCY, s, buoyancy(s));
}

/* In the kernels below, out[] holds the sum of each w_term, or NULL if that is not wanted. */
LANE_FN void tally(grid_point s, int term, lane change) {
    if (s.call->out[term])
        put(term, s, value(s.call->out[term], s) + change);
}

/* `in` is w before the mixing, and `start` is w after it. Where nothing mixes, mix_wind() gives
 * exactly the damped value. */
LANE_FN void tally_mixing(grid_point s) {
    const lane own = value(s.call->in, s);
    const lane damped = lane_fma(s.call->dt, -damping_rate(s, AXIS_Z) * own, own);
    tally(s, W_DAMPING, damped - own);
    tally(s, W_MIXING, value(s.call->start, s) - damped);
}

/* The parts of what predict_wind() adds to w. */
LANE_FN void tally_forces(grid_point s) {
    const dynamics_call *call = s.call;
    if (call->out[W_ADVECTION])
        tally(s, W_ADVECTION, call->dt * with_advection(LANE(0.0f), wind_of(s, AXIS_Z), s));
    if (call->out[W_BUOYANCY])
        tally(s, W_BUOYANCY,
              call->dt * between_levels(s, buoyancy(before(s, AXIS_Z)), buoyancy(s)));
    tally(s, W_PRESSURE, -call->dt * (pressure_rise(call->pressure, s) * per_gap(s, AXIS_Z)));
}

#endif
