/* The sixth-order filter along x and y, in flux form (Xue 2000; Knievel and others 2007). It goes
 * by cell and not by distance, as advection does. The field lies on the faces along the call's
 * `axis`, or at CENTRES. Over terrain it follows the levels, and acts on the departure from the
 * sounding. */
#ifndef DYNAMICS_FILTER_H
#define DYNAMICS_FILTER_H

#include "physics/dynamics/levels.h"
#include "physics/dynamics/ranges.h"

/* Of a cell's amount, or of its difference from a neighbour, the most that one face passes in a
 * step. Four faces then leave a quarter. The shortest wave at full strength needs only 1/8. */
#define MOST_FILTERED 0.1875f

/* The fifth difference across the low side of the volume around the field's point. */
LANE_FN lane fifth_rise(const float *field, grid_point s, int along) {
    const lane middle = value(field, after(s, along)) - value(field, moved(s, along, -2));
    const lane outer = value(field, moved(s, along, 2)) - value(field, moved(s, along, -3));
    return lane_fma(10.0f, rise(field, s, along), lane_fma(-5.0f, middle, outer));
}

/* The scalars' fluxes are weighed by mass, which conserves them. */
LANE_FN lane filtered_mass(grid_point s) {
    return s.call->axis == CENTRES ? base(s, BASE_MASS) : LANE(1.0f);
}

/* What passes backwards through the low side in a step, times the lesser of the two volumes. An
 * amount's bounds are on its whole value. Adding 0 turns -0 into 0. */
LANE_FN lane filter_flux(grid_point s, int along, bool is_monotonic) {
    const float *in = s.call->in;
    const scalar_traits *traits = &s.call->scalar;
    lane fifth = fifth_rise(in, s, along), first = rise(in, s, along);
    if (OVER_TERRAIN && traits->base != BASE_NOTHING) {
        const float *sounding = base_array(s.grid, (int)traits->base);
        fifth = fifth - fifth_rise(sounding, s, along);
        first = traits->is_positive ? first : first - rise(sounding, s, along);
    }
    lane passed = s.call->scale * fifth;
    if (is_monotonic) {
        const lane most = MOST_FILTERED * first;
        passed = lane_clamp(passed, lane_min(most, 0.0f), lane_max(most, 0.0f)) + 0.0f;
    } else if (traits->is_positive) {
        passed = lane_clamp(passed, -MOST_FILTERED * value(in, before(s, along)),
                            MOST_FILTERED * value(in, s));
    }
    lane volume = metric(s, along, FILTER_WIDTH);
    if (s.call->axis == along)
        volume = lane_max(volume, metric(before(s, along), along, FILTER_WIDTH));
    if (OVER_TERRAIN)
        volume = volume * lane_min(filtered_mass(before(s, along)), filtered_mass(s));
    return passed * volume;
}

LANE_FN lane add_filtering(lane change, grid_point s, int along, bool is_monotonic) {
    return lane_fma(
        filter_flux(after(s, along), along, is_monotonic) - filter_flux(s, along, is_monotonic),
        s.call->axis == along ? metric(s, along, PER_FACE_MASS) : metric(s, along, PER_MASS),
        change);
}

/* out[0] = in + scale (the sixth differences of in) */
LANE_FN void filter(grid_point s, bool is_monotonic) {
    const dynamics_call *call = s.call;
    prefetch(call->in, s, 3);
    prefetch(call->out[0], s, 0);
    lane change = add_filtering(LANE(0.0f), s, AXIS_X, is_monotonic);
    if (!is_two_dimensional(s))
        change = add_filtering(change, s, AXIS_Y, is_monotonic);
    lane result = value(call->in, s) + (OVER_TERRAIN ? change / filtered_mass(s) : change);
    if (call->scalar.is_positive)
        result =
            is_monotonic ? kept_within(range_around(call->in, s), result) : without_traces(result);
    put(0, s, result);
}

#endif
