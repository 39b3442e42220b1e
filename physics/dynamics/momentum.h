/* The winds of a stage, before the pressure is brought up to date. */
#ifndef DYNAMICS_MOMENTUM_H
#define DYNAMICS_MOMENTUM_H

#include "physics/dynamics/advection.h"
#include "physics/dynamics/moist_air.h"

/* Of the gravity waves that leave through an open side, in m/s. */
#define WAVE_SPEED 25.0f

LANE_FN lane buoyancy(grid_point s) {
    const lane density_theta =
        density_theta_of(value(s.call->air.theta, s), vapour(s), all_water(s));
    return (density_theta - base(s, BASE_DENSITY_THETA)) * buoyancy_per_kelvin(s);
}

LANE_FN lane buoyancy_at_face(grid_point s) {
    const lane own = buoyancy(s),
               below = is_cached(s, AXIS_Z) ? *s.cache->buoyancy : buoyancy(before(s, AXIS_Z));
    if (is_cached(s, AXIS_Z))
        *s.cache->buoyancy++ = own;
    return between_levels(s, below, own);
}

LANE_FN lane body_force(grid_point s, int axis) {
    const float coriolis = s.grid->settings.coriolis;
    if (axis == AXIS_Z)
        return buoyancy_at_face(s);
    if (coriolis == 0.0f)
        return LANE(0.0f);
    const int other = BASE_V - axis;
    const lane calm = OVER_TERRAIN ? crossing(base_array(s.grid, other), s, axis) : base(s, other);
    return coriolis * (axis == AXIS_X ? crosswind(s, axis) - calm : calm - crosswind(s, axis));
}

/* out[0] = start + dt (advection + body force - grad pressure), from `air`. */
LANE_FN void predict_wind(grid_point s, int axis) {
    const dynamics_call *call = s.call;
    prefetch_advection(s);
    if (axis == AXIS_X) { /* the first of the three */
        prefetch(call->air.wind[AXIS_Y], s, 3);
        prefetch(call->air.wind[AXIS_Z], s, 3);
        prefetch(call->pressure, s, 0);
    }
    if (axis == AXIS_Z) {
        prefetch_air(s);
        prefetch_base(s, BASE_DENSITY_THETA, 0);
    }
    const lane force = less_gradient(body_force(s, axis), call->pressure, s, axis);
    const lane rate = with_advection(force, wind_of(s, axis), s);
    put(0, s, lane_fma(call->dt, rate, value(call->start, s)));
}

/* out[0] = start + scale, as when the grid changes its velocity. */
LANE_FN void shift_wind(grid_point s) {
    put(0, s, value(s.call->start, s) + s.call->scale);
}

/* out[0] = start + scale in */
LANE_FN void add_scaled(grid_point s) {
    if (OVER_TERRAIN) {
        prefetch(s.call->in, s, 0);
        prefetch(s.call->start, s, 0);
        prefetch(s.call->out[0], s, 0);
    }
    put(0, s, lane_fma(s.call->scale, value(s.call->in, s), value(s.call->start, s)));
}

/* The cell just inside a face on the domain's side. */
LANE_FN grid_point inside(grid_point s) {
    return s.call->outward > 0 ? before(s, s.call->axis) : s;
}

/* The wind through an open side, du/dt = -(u + c) du/dn (Klemp and Wilhelmson 1978). */
LANE_FN void radiate(grid_point s) {
    const dynamics_call *call = s.call;
    const lane own = wind(s, call->axis);
    const lane inner = wind(moved(s, call->axis, -call->outward), call->axis);
    const lane speed = lane_positive(lane_fma((float)call->outward, own, WAVE_SPEED));
    const lane rate = lane_min(speed * metric(inside(s), call->axis, PER_WIDTH), 1.0f / call->step);
    put(0, s, lane_fma(call->dt * rate, inner - own, value(call->start, s)));
}

#endif
