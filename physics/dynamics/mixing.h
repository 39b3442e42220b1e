/* What is applied once a step, ahead of the stages: eddy fluxes, the surface's, and damping. */
#ifndef DYNAMICS_MIXING_H
#define DYNAMICS_MIXING_H

#include "physics/dynamics/eddies.h"
#include "physics/dynamics/ranges.h"

/* The sum of K in the two cells around the low face. */
LANE_FN lane eddy_pair(const float *k, grid_point s, int axis) {
    return value(k, before(s, axis)) + value(k, s);
}

/* What a flux from the ground does to the lowest layer. */
LANE_FN lane from_ground(grid_point s, lane flux) {
    return by_mass(s, AXIS_Z, flux) * metric(s, AXIS_Z, PER_MASS);
}

/* 2 rho K dq/dn */
LANE_FN lane twice_diffusion(grid_point s, int along) {
    const dynamics_call *call = s.call;
    const lane k = eddy_pair(call->eddies[along == AXIS_Z], s, along);
    return k * mixed_rise(call->in, s, along, (int)call->scalar.base) *
           by_mass(s, along, metric(s, along, PER_GAP));
}

LANE_FN lane add_diffusion(lane rate, grid_point s, int along) {
    return lane_fma(twice_diffusion(after(s, along), along) - twice_diffusion(s, along),
                    metric(s, along, PER_MASS), rate);
}

/* out[0] = in + dt (mixing + source) */
LANE_FN void mix_scalar(grid_point s) {
    const dynamics_call *call = s.call;
    const scalar_traits *traits = &call->scalar;
    prefetch(call->in, s, 1);
    prefetch(call->out[0], s, 0);
    const lane own = value(call->in, s);
    lane rate = LANE(0.0f);
    if (traits->has_profile || lane_any_bits(bits_within_one(call->in, s))) {
        rate = add_diffusion(add_diffusion(rate, s, AXIS_X), s, AXIS_Y);
        rate = add_diffusion(rate, s, AXIS_Z) * (0.5f * traits->diffusivity_scale);
    }
    if (is_lowest(s))
        rate += from_ground(s, LANE(traits->surface_flux));
    if (call->source)
        rate += value(call->source, s);
    if (traits->is_damped)
        rate = lane_fma(profile(s, BASE_DAMPING), profile(s, (int)traits->base) - own, rate);
    const lane result = lane_fma(call->dt, rate, own);
    put(0, s, traits->is_positive ? without_traces(result) : result);
}

/* The eddies' caps go by each cell's own depth. Where a thin layer lies on a thick one, this cap on
 * the share of its air that one face exchanges in a step keeps the thin one within its range. */
#define MOST_EXCHANGED 0.18f

LANE_FN lane twice_capped_diffusion(grid_point s) {
    const lane conductance =
        eddy_pair(s.call->eddies[1], s, AXIS_Z) * by_mass(s, AXIS_Z, metric(s, AXIS_Z, PER_GAP));
    const lane most = (2.0f * MOST_EXCHANGED / s.call->dt) *
                      lane_min(profile(s, BASE_MASS), profile(before(s, AXIS_Z), BASE_MASS));
    const bool is_constant = s.grid->settings.mixing.scheme == MIXING_CONSTANT;
    return (is_constant ? conductance : lane_min(conductance, most)) * rise(s.call->in, s, AXIS_Z);
}

/* out[0] = in + dt mixing, within the range around the cell. */
LANE_FN void mix_tracer(grid_point s) {
    const dynamics_call *call = s.call;
    prefetch(call->in, s, 1);
    prefetch(call->out[0], s, 0);
    lane result = LANE(0.0f);
    if (lane_any_bits(bits_within_one(call->in, s))) {
        const lane across = add_diffusion(add_diffusion(LANE(0.0f), s, AXIS_X), s, AXIS_Y);
        const lane twice_rate =
            lane_fma(twice_capped_diffusion(after(s, AXIS_Z)) - twice_capped_diffusion(s),
                     metric(s, AXIS_Z, PER_MASS), across);
        result = kept_within(range_around(call->in, s),
                             lane_fma(0.5f * call->dt, twice_rate, value(call->in, s)));
    }
    put(0, s, result);
}

/* rho K D, on the low side of the volume around the wind's point. */
LANE_FN lane stress(grid_point s, int of, int along) {
    const float *k = s.call->eddies[of == AXIS_Z || along == AXIS_Z];
    if (of == along) {
        const grid_point cell = before(s, along);
        return (along == AXIS_Z ? 2.0f * profile(cell, BASE_DENSITY) : 2.0f) * value(k, cell) *
               stretching(cell, along);
    }
    const lane k_sum = eddy_pair(k, before(s, along), of) + eddy_pair(k, s, of);
    return by_mass(s, along, LANE(0.25f)) * k_sum * shear(s, of, along);
}

LANE_FN lane add_stress(lane rate, grid_point s, int of, int along) {
    return lane_fma(stress(after(s, along), of, along) - stress(s, of, along),
                    metric(s, along, of == along ? PER_FACE_MASS : PER_MASS), rate);
}

typedef struct ground_wind {
    lane own, speed;
} ground_wind;

/* Where the wind along `axis` lies. */
LANE_FN ground_wind wind_over_ground(grid_point s, int axis) {
    const lane own = wind(s, axis) + changing(s, FRAME_U + axis);
    const lane cross = crosswind(s, axis) + changing(s, FRAME_V - axis);
    const ground_wind air = {own, lane_sqrt(squared(own) + squared(cross))};
    return air;
}

/* C_d |U| U */
LANE_FN lane surface_stress(grid_point s, int axis) {
    const ground_wind air = wind_over_ground(s, axis);
    return s.grid->settings.surface.drag * air.speed * air.own;
}

/* out[0] = the wind of `air` + dt mixing */
LANE_FN void mix_wind(grid_point s, int axis) {
    prefetch(s.call->in, s, 1);
    prefetch(s.call->out[0], s, 0);
    const lane own = wind(s, axis);
    lane rate = axis == AXIS_Z ? -profile(s, BASE_FACE_DAMPING) * own
                               : profile(s, BASE_DAMPING) * (profile(s, BASE_U + axis) - own);
    rate = add_stress(rate, s, axis, AXIS_X);
    rate = add_stress(rate, s, axis, AXIS_Y);
    rate = add_stress(rate, s, axis, AXIS_Z);
    if (axis != AXIS_Z && is_lowest(s) && s.grid->settings.surface.drag != 0.0f)
        rate -= from_ground(s, surface_stress(s, axis));
    put(0, s, lane_fma(s.call->dt, rate, own));
}

#endif
