/* What is applied to the scalars once a step, ahead of the stages: eddy fluxes, the surface's, and
 * damping. */
#ifndef DYNAMICS_MIXING_H
#define DYNAMICS_MIXING_H

#include "physics/dynamics/damping.h"
#include "physics/dynamics/eddies.h"
#include "physics/dynamics/ranges.h"

/* Of a cell's amount, or of its difference from a neighbour, the most that one face passes in a
 * step over terrain. Six faces then leave some. */
#define MOST_MIXED 0.16f

/* What the fluxes must respect. Over flat ground, the caps on the eddies see to it. */
typedef enum mixing_bound { UNBOUNDED, STAYS_POSITIVE, STAYS_IN_RANGE } mixing_bound;

/* The sum of K in the two cells around the low face. */
LANE_FN lane eddy_pair(const float *k, grid_point s, int axis) {
    return value(k, before(s, axis)) + value(k, s);
}

/* Over terrain, the cost of fluxes that are all zero is worth saving. Smagorinsky's eddies vanish
 * together wherever the air is stable, and the host looks for that. */
LANE_FN bool has_eddies(grid_point s) {
    if (!OVER_TERRAIN)
        return true;
    const mixing_scheme scheme = s.grid->settings.mixing.scheme;
#ifndef LANE_CUDA_STENCILS
    if (scheme == MIXING_SMAGORINSKY) {
        const float *k = s.call->eddies[1];
        lane_bits nearby = lane_to_bits(value(k, s));
        if (lane_any_bits(nearby))
            return true;
        UNROLLED_FOR (int row = 0; row < 9; row++) {
            const grid_point middle = moved(moved(s, AXIS_Y, row % 3 - 1), AXIS_Z, row / 3 - 1);
            nearby |= lane_to_bits(value(k, middle)) | bits_at_distance(k, middle, AXIS_X, 1);
        }
        return lane_any_bits(nearby);
    }
#endif
    return scheme != MIXING_NONE;
}

/* What a flux from the ground does to the lowest point of a field that lies `on` those places. */
LANE_FN lane from_ground(grid_point s, int on, lane flux) {
    return flux * base_on(s, on, BASE_FACE_DENSITY) * ground_area(s, on) *
           (per_extent(s, CENTRES, AXIS_Z) * per_mass(s, on));
}

/* With no branch, the compiler finds what the many fluxes around a cell have in common. */
LANE_FN lane departure_rise(grid_point s, int along) {
    const dynamics_call *call = s.call;
    if (!OVER_TERRAIN)
        return rise(call->in, s, along);
    const int from = call->scalar.base == BASE_QV ? BASE_QV : BASE_THETA;
    return lane_fma(-(float)call->scalar.has_profile, rise(base_array(s.grid, from), s, along),
                    rise(call->in, s, along));
}

/* Nothing mixes through the ground, so that face counts as having no rise. */
LANE_FN lane mixing_owed_to_slope(grid_point s, int along) {
    return is_lowest(s) ? LANE(0.0f)
                        : owed_to_slope(s, along, departure_rise(before(s, along), AXIS_Z),
                                        departure_rise(s, AXIS_Z));
}

/* 2 rho K dq/dx or dq/dy, at constant height. */
LANE_FN lane twice_diffusion_across(grid_point s, int along) {
    const lane k = eddy_pair(s.call->eddies[0], s, along);
    if (!OVER_TERRAIN)
        return k * departure_rise(s, along) * per_gap(s, along);
    const lane owed =
        mixing_owed_to_slope(s, along) + mixing_owed_to_slope(after(s, AXIS_Z), along);
    return by_mass(s, along, k * lane_fma(departure_rise(s, along), per_gap(s, along), -owed));
}

LANE_FN lane twice_conductance(grid_point s) {
    return eddy_pair(s.call->eddies[1], s, AXIS_Z) * by_mass(s, AXIS_Z, per_gap(s, AXIS_Z));
}

/* The part of a low side's flux that goes with one level's face, which owes `climb` to the slope.
 */
LANE_FN lane diffusion_beside(grid_point side, int along, lane climb) {
    return by_mass(side, along, eddy_pair(side.call->eddies[0], side, along)) *
           lane_fma(departure_rise(side, along), per_gap(side, along), -climb);
}

LANE_FN lane diffusion_on_edge(grid_point edge, int along, lane rise_up) {
    const lane climb = 2.0f * tilt(edge, along) * rise_up;
    return tilt(edge, along) * (diffusion_beside(before(edge, AXIS_Z), along, climb) +
                                diffusion_beside(edge, along, climb));
}

LANE_FN lane sloping_diffusion(grid_point s, int along) {
    const lane rise_up = departure_rise(s, AXIS_Z);
    return diffusion_on_edge(s, along, rise_up) +
           diffusion_on_edge(after(s, along), along, rise_up);
}

/* Twice the flux against the low face's axis. A sloping level also lets some of the horizontal
 * fluxes pass. Each pair of a side and a level that meet has its own gradient, as in the triads of
 * Griffies and others (1998). That makes the operator symmetric, so it only ever smooths. */
LANE_FN lane twice_diffusion(grid_point s, int along) {
    if (along != AXIS_Z)
        return twice_diffusion_across(s, along);
    if (OVER_TERRAIN && !is_usual(s) && (s.k == 0 || s.k == s.grid->nz))
        return LANE(0.0f);
    const dynamics_call *call = s.call;
    const lane upright = eddy_pair(call->eddies[1], s, along) *
                         mixed_rise(call->in, s, (int)call->scalar.base) *
                         by_mass(s, along, per_gap(s, along));
    if (!OVER_TERRAIN)
        return upright;
    lane sloping = sloping_diffusion(s, AXIS_X);
    if (!is_two_dimensional(s))
        sloping += sloping_diffusion(s, AXIS_Y);
    return lane_fma(-0.5f, sloping, upright);
}

/* Twice the flux that takes MOST_MIXED of a cell's air in a step. */
LANE_FN lane most_mixed(grid_point s, int along) {
    const float rate = 2.0f * MOST_MIXED / (s.call->dt * s.call->scalar.diffusivity_scale);
    return rate * base(s, BASE_MASS) * (along == AXIS_Z ? LANE(1.0f) : width(s, along));
}

/* A constant viscosity has no cap, so its own flux along z is always allowed. */
LANE_FN lane bounded_diffusion(grid_point s, int along, mixing_bound bound) {
    const lane flux = twice_diffusion(s, along);
    if (!OVER_TERRAIN || bound == UNBOUNDED)
        return flux;
    const float *in = s.call->in;
    const grid_point low = before(s, along);
    if (bound == STAYS_POSITIVE)
        return lane_clamp(flux, -most_mixed(low, along) * value(in, low),
                          most_mixed(s, along) * value(in, s));
    lane most = lane_min(most_mixed(low, along), most_mixed(s, along));
    if (along == AXIS_Z && s.grid->settings.mixing.scheme == MIXING_CONSTANT)
        most = lane_max(most, twice_conductance(s));
    most = most * rise(in, s, along);
    return lane_clamp(flux, lane_min(most, 0.0f), lane_max(most, 0.0f));
}

LANE_FN lane add_diffusion(lane sum, grid_point s, int along, mixing_bound bound) {
    if (OVER_TERRAIN && along == AXIS_Y && is_two_dimensional(s))
        return sum;
    return lane_fma(bounded_diffusion(after(s, along), along, bound) -
                        bounded_diffusion(s, along, bound),
                    per_extent(s, CENTRES, along), sum);
}

LANE_FN lane diffusion_across(grid_point s, mixing_bound bound) {
    return add_diffusion(add_diffusion(LANE(0.0f), s, AXIS_X, bound), s, AXIS_Y, bound);
}

/* out[0] = in + dt (mixing + source). No bounded flux leaves a cell that holds nothing. */
LANE_FN void mix_scalar(grid_point s) {
    const dynamics_call *call = s.call;
    const scalar_traits *traits = &call->scalar;
    const mixing_bound bound = traits->is_positive ? STAYS_POSITIVE : UNBOUNDED;
    prefetch(call->in, s, 1);
    prefetch(call->out[0], s, 0);
    if (traits->has_profile)
        prefetch_base(s, (int)traits->base, 1);
    if (traits->is_damped) { /* the first of the scalars */
        prefetch_base(s, BASE_TILT_X, 0);
        prefetch_base(s, BASE_TILT_Y, 1);
    }
    const lane own = value(call->in, s);
    lane rate = LANE(0.0f);
    if (has_eddies(s) && (traits->has_profile || lane_any_bits(bits_within_one(call->in, s))))
        rate = add_diffusion(diffusion_across(s, bound), s, AXIS_Z, bound) *
               (0.5f * traits->diffusivity_scale * per_mass(s, CENTRES));
    if (is_lowest(s))
        rate += from_ground(s, CENTRES, LANE(traits->surface_flux));
    if (call->source)
        rate += value(call->source, s);
    if (traits->is_damped)
        rate = lane_fma(damping_rate(s, CENTRES), base(s, (int)traits->base) - own, rate);
    const lane result = lane_fma(call->dt, rate, own);
    put(0, s, traits->is_positive ? without_traces(result) : result);
}

/* The eddies' caps go by each cell's own depth. Where a thin layer lies on a thick one, this cap on
 * the share of its air that one face exchanges in a step keeps the thin one within its range. */
#define MOST_EXCHANGED 0.18f

LANE_FN lane twice_capped_diffusion(grid_point s) {
    if (OVER_TERRAIN)
        return bounded_diffusion(s, AXIS_Z, STAYS_IN_RANGE);
    const lane conductance = twice_conductance(s);
    const lane most = (2.0f * MOST_EXCHANGED / s.call->dt) *
                      lane_min(base(s, BASE_MASS), base(before(s, AXIS_Z), BASE_MASS));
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
        const lane twice_gain =
            lane_fma(twice_capped_diffusion(after(s, AXIS_Z)) - twice_capped_diffusion(s),
                     per_extent(s, CENTRES, AXIS_Z), diffusion_across(s, STAYS_IN_RANGE));
        result = kept_within(
            range_around(call->in, s),
            lane_fma(0.5f * call->dt, twice_gain * per_mass(s, CENTRES), value(call->in, s)));
    }
    put(0, s, result);
}

#endif
