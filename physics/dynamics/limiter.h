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

/* All are rates. */
typedef struct cell_budget {
    lane gain, upwind_gain, corrections_out;
} cell_budget;

LANE_FN cell_budget add_to_budget(cell_budget sum, spot s, int along) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane low = upwind_flux(s, along), high = upwind_flux(after(s, along), along);
    const lane leaving = lane_max(low - flux.low, 0.0f) + lane_max(flux.high - high, 0.0f);
    const lane per_mass = metric(s, along, PER_MASS);
    sum.gain = lane_fma(flux.low - flux.high, per_mass, sum.gain);
    sum.upwind_gain = lane_fma(low - high, per_mass, sum.upwind_gain);
    sum.corrections_out = lane_fma(leaving, per_mass, sum.corrections_out);
    return sum;
}

/* out[0] = start + dt advection(in), which stands where no cut is near. out[1] = the cut: the share
 * of its outgoing corrections that the cell cannot afford. */
LANE_FN void find_cuts(spot s) {
    foresee_advection(s);
    foresee(s.call->out[1], s, 0);
    lane result = LANE(0.0f), cut = LANE(0.0f);
    if (!is_all_clear(s, bits_within_one(s.call->start, s))) {
        const lane start = value(s.call->start, s);
        cell_budget sum = {LANE(0.0f), LANE(0.0f), LANE(0.0f)};
        sum = add_to_budget(sum, s, AXIS_X);
        if (!is_flat(s))
            sum = add_to_budget(sum, s, AXIS_Y);
        sum = add_to_budget(sum, s, AXIS_Z);
        result = without_traces(lane_fma(s.call->dt, sum.gain, start));
        const lane left = lane_positive(lane_fma(s.call->dt, sum.upwind_gain, start));
        const lane wanted = s.call->dt * sum.corrections_out;
        const lane_mask is_short = lane_gt(wanted, left);
        if (lane_any(is_short))
            cut = lane_keep(is_short, (wanted - left) / wanted);
    }
    put(0, s, result);
    put(1, s, cut);
}

LANE_FN lane cut_flux(spot s, int along, lane flux) {
    const lane correction = flux - upwind_flux(s, along);
    return lane_fma(-upstream(s.call->cuts, s, along, correction), correction, flux);
}

LANE_FN lane add_with_cuts(lane rate, spot s, int along) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane gain = cut_flux(s, along, flux.low) - cut_flux(after(s, along), along, flux.high);
    return lane_fma(gain, metric(s, along, PER_MASS), rate);
}

/* Works out[0] out again where `cuts` has any. Elsewhere that would give the same. */
LANE_FN void apply_cuts(spot s) {
    foresee(s.call->cuts, s, 1);
    if (!lane_any_bits(bits_within_one(s.call->cuts, s)))
        return;
    foresee_advection(s);
    lane rate = add_with_cuts(LANE(0.0f), s, AXIS_X);
    if (!is_flat(s))
        rate = add_with_cuts(rate, s, AXIS_Y);
    rate = add_with_cuts(rate, s, AXIS_Z);
    put(0, s, without_traces(lane_fma(s.call->dt, rate, value(s.call->start, s))));
}

#endif
