/* The last stage of an amount, by flux-corrected transport. A flux is a first-order upwind flux
 * plus a correction, which the two cells may cut down.
 *
 * To stay positive (Skamarock 2006), a cell cuts the corrections that leave it, until they take no
 * more than the upwind fluxes of `start` leave there. To be monotonic (Zalesak 1979; Wang,
 * Skamarock and Feingold 2009), it also cuts those that enter, and stays within the range around
 * it. Its upwind fluxes are then those of two half steps, from `start` and from `source`. They make
 * no new extreme until twice a cell's air leaves it in a step, which no stable flow does. */
#ifndef DYNAMICS_LIMITER_H
#define DYNAMICS_LIMITER_H

#include "physics/dynamics/advection.h"
#include "physics/dynamics/ranges.h"

typedef enum limiter_kind { POSITIVE, MONOTONIC } limiter_kind;

/* Of the cell from which the flux through the low face comes. */
LANE_FN lane upstream(const float *field, grid_point s, int along, lane flux) {
    return lane_select(lane_gt(flux, 0.0f), value(field, before(s, along)), value(field, s));
}

LANE_FN lane upwind_flux(grid_point s, int along, limiter_kind kind) {
    const lane carried_by = mass_flux(s, along);
    const lane first = upstream(s.call->start, s, along, carried_by);
    if (kind == POSITIVE)
        return carried_by * first;
    return carried_by * (0.5f * (first + upstream(s.call->source, s, along, carried_by)));
}

LANE_FN lane add_upwind(lane rate, grid_point s, int along) {
    return lane_fma(upwind_flux(s, along, POSITIVE) - upwind_flux(after(s, along), along, POSITIVE),
                    per_extent(s, CENTRES, along), rate);
}

/* out[0] = start + dt upwind(start) */
LANE_FN void step_upwind(grid_point s) {
    const float *start = s.call->start;
    prefetch(start, s, 1);
    prefetch(s.call->out[0], s, 0);
    lane result = LANE(0.0f);
    if (lane_any_bits(bits_within_one(start, s))) {
        lane rate = add_upwind(LANE(0.0f), s, AXIS_X);
        if (!is_two_dimensional(s))
            rate = add_upwind(rate, s, AXIS_Y);
        rate = add_upwind(rate, s, AXIS_Z) * per_mass(s, CENTRES);
        result = kept_within(range_around(start, s), lane_fma(s.call->dt, rate, value(start, s)));
    }
    put(0, s, result);
}

LANE_FN amount_range allowed_range(grid_point s) {
    return widened(range_around(s.call->start, s), range_around(s.call->source, s));
}

/* The step over the cell's mass, which turns a sum of fluxes into an amount. */
LANE_FN lane step_per_mass(grid_point s) {
    return s.call->dt * per_mass(s, CENTRES);
}

LANE_FN lane advected_amount(grid_point s, lane rate, limiter_kind kind) {
    const lane result = lane_fma(step_per_mass(s), rate, value(s.call->start, s));
    return kind == POSITIVE ? without_traces(result) : kept_within(allowed_range(s), result);
}

/* All are sums of fluxes. */
typedef struct cell_budget {
    lane gain, upwind_gain, corrections_out, corrections_in;
} cell_budget;

LANE_FN cell_budget add_to_budget(cell_budget sum, grid_point s, int along, limiter_kind kind) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane low = upwind_flux(s, along, kind), high = upwind_flux(after(s, along), along, kind);
    const lane leaving = lane_max(low - flux.low, 0.0f) + lane_max(flux.high - high, 0.0f);
    const lane entering = lane_max(flux.low - low, 0.0f) + lane_max(high - flux.high, 0.0f);
    const lane share = per_extent(s, CENTRES, along);
    sum.gain = lane_fma(flux.low - flux.high, share, sum.gain);
    sum.upwind_gain = lane_fma(low - high, share, sum.upwind_gain);
    sum.corrections_out = lane_fma(leaving, share, sum.corrections_out);
    sum.corrections_in = lane_fma(entering, share, sum.corrections_in);
    return sum;
}

/* The share of what is wanted for which there is no room. */
LANE_FN lane cut_for(lane wanted, lane room) {
    const lane_mask is_short = lane_gt(wanted, room);
    return lane_any(is_short) ? lane_keep(is_short, (wanted - room) / wanted) : LANE(0.0f);
}

/* A monotonic amount's two cuts share one float, and so one array and one message. Each is rounded
 * up to whole steps. The float's whole part is the steps of the cut of what enters, and its
 * fraction is half the cut of what leaves. */
#define CUT_STEPS 2048.0f

LANE_FN lane nearest_whole(lane x) {
    return (x + 0x1.8p23f) - 0x1.8p23f;
}

LANE_FN lane joined_cuts(lane entering, lane leaving) {
    return lane_fma(nearest_whole(lane_fma(leaving, CUT_STEPS, 0.5f)), 0.5f / CUT_STEPS,
                    nearest_whole(lane_fma(entering, CUT_STEPS, 0.5f)));
}

LANE_FN lane greater_cut(lane of_giver, lane of_taker) {
    return lane_max(2.0f * (of_giver - nearest_whole(of_giver - 0.25f)),
                    nearest_whole(of_taker - 0.25f) * (1.0f / CUT_STEPS));
}

/* The cell holds back the share `scale` of what the upwind fluxes leave. */
LANE_FN lane limiter_factor(grid_point s, cell_budget sum, limiter_kind kind) {
    const lane dt = step_per_mass(s);
    const lane upwind = lane_fma(dt, sum.upwind_gain, value(s.call->start, s));
    const lane spare = (1.0f - s.call->scale) * lane_positive(upwind);
    if (kind == POSITIVE)
        return cut_for(dt * sum.corrections_out, spare);
    const amount_range range = allowed_range(s);
    return joined_cuts(
        cut_for(dt * sum.corrections_in, lane_positive(range.greatest - upwind)),
        cut_for(dt * sum.corrections_out, lane_min(spare, lane_positive(upwind - range.least))));
}

/* out[0] = start + dt advection(in), which stands where nothing nearby is limited. out[1] = the
 * limiter factor: the cuts of the corrections that the cell cannot afford. */
LANE_FN void find_limiter(grid_point s, limiter_kind kind) {
    prefetch_advection(s);
    prefetch(s.call->out[1], s, 0);
    lane_bits nearby = bits_within_one(s.call->start, s);
    if (kind == MONOTONIC) {
        prefetch(s.call->source, s, 1);
        nearby = nearby | bits_within_one(s.call->source, s);
    }
    lane result = LANE(0.0f), factor = LANE(0.0f);
    if (!is_all_clear(s, nearby)) {
        cell_budget sum = {LANE(0.0f), LANE(0.0f), LANE(0.0f), LANE(0.0f)};
        sum = add_to_budget(sum, s, AXIS_X, kind);
        if (!is_two_dimensional(s))
            sum = add_to_budget(sum, s, AXIS_Y, kind);
        sum = add_to_budget(sum, s, AXIS_Z, kind);
        result = advected_amount(s, sum.gain, kind);
        factor = limiter_factor(s, sum, kind);
    }
    put(0, s, result);
    put(1, s, factor);
}

LANE_FN lane limited_flux(grid_point s, int along, lane flux, limiter_kind kind) {
    const lane correction = flux - upwind_flux(s, along, kind);
    lane cut = upstream(s.call->factors, s, along, correction);
    if (kind == MONOTONIC)
        cut = greater_cut(cut, upstream(s.call->factors, s, along, -correction));
    return lane_fma(-cut, correction, flux);
}

LANE_FN lane add_limited(lane rate, grid_point s, int along, limiter_kind kind) {
    const face_pair flux = fluxes(scalar_of(s), s, along);
    const lane gain = limited_flux(s, along, flux.low, kind) -
                      limited_flux(after(s, along), along, flux.high, kind);
    return lane_fma(gain, per_extent(s, CENTRES, along), rate);
}

/* Computes out[0] again, with limited fluxes, where any of the nearby `factors` is not 0. Elsewhere
 * that would give the same. */
LANE_FN void apply_limiter(grid_point s, limiter_kind kind) {
    prefetch(s.call->factors, s, 1);
    if (!lane_any_bits(bits_within_one(s.call->factors, s)))
        return;
    prefetch_advection(s);
    lane rate = add_limited(LANE(0.0f), s, AXIS_X, kind);
    if (!is_two_dimensional(s))
        rate = add_limited(rate, s, AXIS_Y, kind);
    put(0, s, advected_amount(s, add_limited(rate, s, AXIS_Z, kind), kind));
}

#endif
