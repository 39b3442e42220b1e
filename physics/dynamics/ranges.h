/* The range of an amount around a cell, which a monotonic process may not leave. */
#ifndef DYNAMICS_RANGES_H
#define DYNAMICS_RANGES_H

#include "physics/dynamics/point.h"

typedef struct amount_range {
    lane least, greatest;
} amount_range;

LANE_FN amount_range widened(amount_range range, amount_range more) {
    range.least = lane_min(range.least, more.least);
    range.greatest = lane_max(range.greatest, more.greatest);
    return range;
}

LANE_FN amount_range range_at(const float *field, grid_point s) {
    const amount_range range = {value(field, s), value(field, s)};
    return range;
}

LANE_FN amount_range range_beside(const float *field, grid_point s, int axis) {
    return widened(range_at(field, before(s, axis)), range_at(field, after(s, axis)));
}

/* Of the cell and the six that touch it, but not of the zeros beyond the ground and the lid. */
LANE_FN amount_range range_around(const float *field, grid_point s) {
    amount_range range = widened(range_beside(field, s, AXIS_X), range_beside(field, s, AXIS_Y));
    if (!is_lowest(s))
        range = widened(range, range_at(field, before(s, AXIS_Z)));
    if (is_usual(s) || s.k + 1 < s.grid->nz)
        range = widened(range, range_at(field, after(s, AXIS_Z)));
    return widened(range, range_at(field, s));
}

/* Takes off what rounding, and the divergence that rounding leaves in the wind, have put beyond the
 * range. Adding 0 turns -0 into 0. */
LANE_FN lane kept_within(amount_range range, lane amount) {
    amount = without_traces(amount);
    amount = lane_select(lane_lt(amount, range.least), range.least, amount);
    return lane_select(lane_gt(amount, range.greatest), range.greatest + 0.0f, amount);
}

#endif
