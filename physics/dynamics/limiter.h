/* The last stage of a positive scalar (Skamarock 2006). A flux is the first-order upwind flux of
 * `start`, plus a correction. Each cell scales down the corrections that leave it, until they take
 * no more than the upwind fluxes leave there. */
#ifndef DYNAMICS_LIMITER_H
#define DYNAMICS_LIMITER_H

#include "physics/dynamics/advection.h"

/* Of the cell from which the flux through the low face comes. */
LANE_FN lane upstream(const float *field, spot s, int along, lane flux) {
    return lane_select(lane_gt(flux, 0.0f), value(field, before(s, along)), value(field, s));
}

LANE_FN lane upwind_flux(spot s, int along) {
    const lane carried_by = mass_flux(s, along);
    return carried_by * upstream(s.call->start, s, along, carried_by);
}

/* Both are rates. */
typedef struct cell_budget {
    lane upwind_gain, corrections_out;
} cell_budget;

LANE_FN cell_budget add_to_budget(cell_budget sum, spot s, int along) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane low = upwind_flux(s, along), high = upwind_flux(after(s, along), along);
    const lane leaving = lane_positive(low - flux.low) + lane_positive(flux.high - high);
    const lane per_mass = metric(s, along, PER_MASS);
    sum.upwind_gain = lane_fma(low - high, per_mass, sum.upwind_gain);
    sum.corrections_out = lane_fma(leaving, per_mass, sum.corrections_out);
    return sum;
}

LANE_FN bool has_any_flux(spot s) {
    return has_any_in_reach(s, bits_within_one(s.call->start, s));
}

/* out[0] = the share of its outgoing corrections that the cell can afford. */
LANE_FN void find_limit(spot s) {
    lane share = LANE(1.0f);
    if (has_any_flux(s)) {
        cell_budget sum = {LANE(0.0f), LANE(0.0f)};
        sum = add_to_budget(sum, s, AXIS_X);
        if (!is_flat(s))
            sum = add_to_budget(sum, s, AXIS_Y);
        sum = add_to_budget(sum, s, AXIS_Z);
        const lane left =
            lane_positive(lane_fma(s.call->dt, sum.upwind_gain, value(s.call->start, s)));
        const lane wanted = s.call->dt * sum.corrections_out;
        const lane_mask is_short = lane_gt(wanted, left);
        if (lane_any(is_short))
            share = lane_select(is_short, left / wanted, share);
    }
    put(0, s, share);
}

LANE_FN lane limited_flux(spot s, int along, lane flux) {
    const lane upwind = upwind_flux(s, along), correction = flux - upwind;
    return lane_fma(upstream(s.call->limit, s, along, correction), correction, upwind);
}

LANE_FN lane add_limited(lane rate, spot s, int along) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane gain =
        limited_flux(s, along, flux.low) - limited_flux(after(s, along), along, flux.high);
    return lane_fma(gain, metric(s, along, PER_MASS), rate);
}

/* out[0] = start + dt advection(in), within the shares in `limit`. */
LANE_FN void advect_limited(spot s) {
    lane result = LANE(0.0f);
    if (has_any_flux(s)) {
        lane rate = add_limited(LANE(0.0f), s, AXIS_X);
        if (!is_flat(s))
            rate = add_limited(rate, s, AXIS_Y);
        rate = add_limited(rate, s, AXIS_Z);
        result = without_traces(lane_fma(s.call->dt, rate, value(s.call->start, s)));
    }
    put(0, s, result);
}

#endif
