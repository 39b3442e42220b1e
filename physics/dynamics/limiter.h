/* The last stage of a positive scalar (Skamarock 2006). A flux is the first-order upwind flux of
 * `start`, plus a correction. Each cell scales down the corrections that leave it, until they take
 * no more than the upwind fluxes leave there. */
#ifndef DYNAMICS_LIMITER_H
#define DYNAMICS_LIMITER_H

#include "physics/dynamics/advection.h"

/* Of the cell from which the flux through the low face comes. */
LANE_FN lane upstream(const float *field, grid_point s, int along, lane flux) {
    return lane_select(lane_gt(flux, 0.0f), value(field, before(s, along)), value(field, s));
}

LANE_FN lane upwind_flux(grid_point s, int along) {
    const lane carried_by = mass_flux(s, along);
    return carried_by * upstream(s.call->start, s, along, carried_by);
}

/* All are rates. */
typedef struct cell_budget {
    lane gain, upwind_gain, corrections_out;
} cell_budget;

LANE_FN cell_budget add_to_budget(cell_budget sum, grid_point s, int along) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane low = upwind_flux(s, along), high = upwind_flux(after(s, along), along);
    const lane leaving = lane_max(low - flux.low, 0.0f) + lane_max(flux.high - high, 0.0f);
    const lane per_mass = metric(s, along, PER_MASS);
    sum.gain = lane_fma(flux.low - flux.high, per_mass, sum.gain);
    sum.upwind_gain = lane_fma(low - high, per_mass, sum.upwind_gain);
    sum.corrections_out = lane_fma(leaving, per_mass, sum.corrections_out);
    return sum;
}

/* out[0] = start + dt advection(in), which stands where nothing nearby is limited. out[1] = the
 * limiter factor: the share of its outgoing corrections that the cell cannot afford. It holds back
 * the share `scale` of what the upwind fluxes leave. */
LANE_FN void find_limiter(grid_point s) {
    prefetch_advection(s);
    prefetch(s.call->out[1], s, 0);
    lane result = LANE(0.0f), factor = LANE(0.0f);
    if (!is_all_clear(s, bits_within_one(s.call->start, s))) {
        const lane start = value(s.call->start, s);
        cell_budget sum = {LANE(0.0f), LANE(0.0f), LANE(0.0f)};
        sum = add_to_budget(sum, s, AXIS_X);
        if (!is_two_dimensional(s))
            sum = add_to_budget(sum, s, AXIS_Y);
        sum = add_to_budget(sum, s, AXIS_Z);
        result = without_traces(lane_fma(s.call->dt, sum.gain, start));
        const lane left =
            (1.0f - s.call->scale) * lane_positive(lane_fma(s.call->dt, sum.upwind_gain, start));
        const lane wanted = s.call->dt * sum.corrections_out;
        const lane_mask is_short = lane_gt(wanted, left);
        if (lane_any(is_short))
            factor = lane_keep(is_short, (wanted - left) / wanted);
    }
    put(0, s, result);
    put(1, s, factor);
}

LANE_FN lane limited_flux(grid_point s, int along, lane flux) {
    const lane correction = flux - upwind_flux(s, along);
    return lane_fma(-upstream(s.call->factors, s, along, correction), correction, flux);
}

LANE_FN lane add_limited(lane rate, grid_point s, int along) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane gain =
        limited_flux(s, along, flux.low) - limited_flux(after(s, along), along, flux.high);
    return lane_fma(gain, metric(s, along, PER_MASS), rate);
}

/* Computes out[0] again, with limited fluxes, where any of the nearby `factors` is not 0. Elsewhere
 * that would give the same. */
LANE_FN void apply_limiter(grid_point s) {
    prefetch(s.call->factors, s, 1);
    if (!lane_any_bits(bits_within_one(s.call->factors, s)))
        return;
    prefetch_advection(s);
    lane rate = add_limited(LANE(0.0f), s, AXIS_X);
    if (!is_two_dimensional(s))
        rate = add_limited(rate, s, AXIS_Y);
    rate = add_limited(rate, s, AXIS_Z);
    put(0, s, without_traces(lane_fma(s.call->dt, rate, value(s.call->start, s))));
}

#endif
