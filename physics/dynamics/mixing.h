/* What is applied once a step, ahead of the stages: eddy fluxes, the surface's, and damping. */
#ifndef DYNAMICS_MIXING_H
#define DYNAMICS_MIXING_H

#include "physics/dynamics/eddies.h"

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

/* C_d |U| U */
LANE_FN lane surface_stress(grid_point s, int axis) {
    const lane own = wind(s, axis) + changing(s, FRAME_U + axis);
    const lane cross = crosswind(s, axis) + changing(s, FRAME_V - axis);
    return s.grid->settings.surface.drag * lane_sqrt(squared(own) + squared(cross)) * own;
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
