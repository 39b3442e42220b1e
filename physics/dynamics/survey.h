/* What is kept or reported of whole columns. Results are planes. */
#ifndef DYNAMICS_SURVEY_H
#define DYNAMICS_SURVEY_H

#include "physics/dynamics/moist_air.h"
#include "physics/dynamics/vorticity.h"

/* Stands for any larger Courant number, and for NaN. */
#define WILD_COURANT 1e30f

/* Air that is colder than the sounding by more than this, in K, belongs to a cold pool. */
#define COLD_POOL_DEFICIT 1.0f

/* The layer of the updraft helicity, in metres above the ground. */
#define HELICITY_BOTTOM 2000.0f
#define HELICITY_TOP 5000.0f

typedef struct column_peak {
    lane value, level;
} column_peak;

LANE_FN column_peak with_level(column_peak peak, grid_point s, lane x) {
    const lane_mask is_higher = lane_gt(x, peak.value);
    const column_peak higher = {lane_select(is_higher, x, peak.value),
                                lane_select(is_higher, (float)s.k, peak.level)};
    return higher;
}

/* Through the low face. Air that only climbs with its level crosses none. */
LANE_FN lane crossing_rate(grid_point s, int axis) {
    if (!OVER_TERRAIN || axis != AXIS_Z)
        return wind(s, axis) * metric(s, axis, PER_GAP);
    return is_lowest(s) ? LANE(0.0f) : wind_flux(s, axis) * per_mass(s, axis);
}

LANE_FN lane cells_per_second(grid_point s, int axis) {
    const lane rate = lane_abs(crossing_rate(s, axis));
    return lane_select(lane_lt(rate, WILD_COURANT), rate, WILD_COURANT);
}

/* Between the centres around a face that has cells below and above it. */
LANE_FN lane per_level_gap(grid_point s) {
    return OVER_TERRAIN ? 2.0f / (width(before(s, AXIS_Z), AXIS_Z) + width(s, AXIS_Z))
                        : metric(s, AXIS_Z, PER_GAP);
}

/* out[0] = the w that would cross the levels as fast, if they lay as over flat ground. It is for
 * the faces between two cells, and parcels move by it. */
LANE_FN void find_level_wind(grid_point s) {
    const lane thinning = per_level_gap(s) / metric(s, AXIS_Z, PER_GAP);
    put(0, s, thinning * wind_flux(s, AXIS_Z) / face_weight(s, AXIS_Z));
}

/* Across the wind, on the edge at the low faces. `up` is the wind's gradient along z nearby. */
LANE_FN lane gradient_on_edge(grid_point s, int of, lane up) {
    const int along = AXIS_Y - of;
    lane change = rise(s.call->air.wind[of], s, along);
    if (OVER_TERRAIN)
        change = lane_fma(up, height_of(before(s, along), of) - height_of(s, of), change);
    return change * metric(s, along, PER_GAP);
}

LANE_FN lane vorticity_on_edge(grid_point s, const lane *up) {
    return gradient_on_edge(s, AXIS_Y, up[AXIS_Y]) - gradient_on_edge(s, AXIS_X, up[AXIS_X]);
}

/* dv/dx - du/dy at constant height, as the mean of the cell's four edges. */
LANE_FN lane mean_vorticity(grid_point s) {
    const lane up[] = {OVER_TERRAIN ? vertical_gradient(s, AXIS_X) : LANE(0.0f),
                       OVER_TERRAIN ? vertical_gradient(s, AXIS_Y) : LANE(0.0f)};
    const grid_point north = after(s, AXIS_Y);
    return 0.25f * ((vorticity_on_edge(s, up) + vorticity_on_edge(after(s, AXIS_X), up)) +
                    (vorticity_on_edge(north, up) + vorticity_on_edge(after(north, AXIS_X), up)));
}

/* Of the cell's part of the helicity's layer. */
LANE_FN lane helicity_depth(grid_point s) {
    if (!OVER_TERRAIN)
        return LANE(profile(s, BASE_HELICITY_DEPTH));
    const lane low = base(s, BASE_HEIGHT) - base(moved(s, AXIS_Z, -s.k), BASE_HEIGHT);
    return lane_positive(lane_min(low + width(s, AXIS_Z), HELICITY_TOP) -
                         lane_max(low, HELICITY_BOTTOM));
}

/* Adds the cell's part of the column's updraft helicity (Kain and others 2008). */
LANE_FN lane with_helicity(lane helicity, grid_point s) {
    const lane depth = helicity_depth(s);
    if (!lane_any(lane_gt(depth, 0.0f)))
        return helicity;
    return lane_fma(depth, mean_vorticity(s) * lane_positive(wind_at_centre(s, AXIS_Z)), helicity);
}

LANE_FN lane speed_over_ground(grid_point s) {
    const lane u = wind_at_centre(s, AXIS_X) + changing(s, FRAME_U),
               v = wind_at_centre(s, AXIS_Y) + changing(s, FRAME_V);
    return lane_sqrt(u * u + v * v);
}

LANE_FN void extend_swath(grid_point s, int which, lane x) {
    const lane so_far = value(s.call->out[which], in_plane(s));
    put(which, in_plane(s), lane_select(lane_gt(x, so_far), x, so_far));
}

/* out[] = the watch planes, from `air`. The swaths are extended in place. */
LANE_FN void watch_flow(grid_point s) {
    lane updraft = LANE(0.0f), helicity = LANE(0.0f);
    column_peak fastest = {LANE(0.0f), LANE(0.0f)};
    for (grid_point cell = s; cell.k < s.grid->nz; cell = after(cell, AXIS_Z)) {
        for (int axis = 0; axis < AXES; axis++)
            prefetch(s.call->air.wind[axis], cell, 1);
        prefetch_shape(cell, 1);
        prefetch_base(cell, BASE_HEIGHT, 1);
        prefetch_base(cell, BASE_DEPTH, 1);
        lane rate = lane_max(cells_per_second(cell, AXIS_X), cells_per_second(cell, AXIS_Z));
        if (!is_two_dimensional(s))
            rate = lane_max(rate, cells_per_second(cell, AXIS_Y));
        fastest = with_level(fastest, cell, rate);
        updraft = lane_max(updraft, wind(cell, AXIS_Z));
        helicity = with_helicity(helicity, cell);
    }
    extend_swath(s, UPDRAFT_SWATH, updraft);
    extend_swath(s, HELICITY_SWATH, helicity);
    extend_swath(s, WIND_SWATH, speed_over_ground(s));
    put(COURANT, in_plane(s), fastest.value * s.call->step);
    put(LEVEL_OF_COURANT, in_plane(s), fastest.level);
}

/* Sets each plane of out[] that is not NULL to 0. */
LANE_FN void clear_planes(grid_point s) {
    for (int plane = 0; plane < CALL_OUTPUTS; plane++)
        if (s.call->out[plane])
            put(plane, in_plane(s), LANE(0.0f));
}

/* out[] = the extreme planes of weight (in - scalar.base), on the lowest `levels`. The sum is by
 * mass. Adding 0 gives a zero one sign. */
LANE_FN void find_extremes(grid_point s) {
    const dynamics_call *call = s.call;
    lane least = LANE(3e38f), sum = LANE(0.0f);
    column_peak greatest = {LANE(-3e38f), LANE(0.0f)};
    for (grid_point cell = s; cell.k < call->levels; cell = after(cell, AXIS_Z)) {
        const lane x = base(cell, (int)call->weight) *
                       (value(call->in, cell) - base(cell, (int)call->scalar.base));
        least = lane_min(least, x);
        greatest = with_level(greatest, cell, x);
        sum = lane_fma(base(cell, BASE_MASS), x, sum);
    }
    put(LEAST, in_plane(s), least + 0.0f);
    put(GREATEST, in_plane(s), greatest.value + 0.0f);
    put(LEVEL_OF_GREATEST, in_plane(s), greatest.level);
    put(COLUMN_SUM, in_plane(s), sum);
}

/* Above 0 in a cold pool. */
LANE_FN lane chill(grid_point s) {
    return (base(s, BASE_THETA) - value(s.call->air.theta, s)) - COLD_POOL_DEFICIT;
}

/* Of the cold air that touches the ground. Its top is interpolated between the cells' centres. */
LANE_FN lane cold_depth(grid_point s) {
    lane below = chill(s);
    lane depth = lane_keep(lane_gt(below, 0.0f), 0.5f * width(s, AXIS_Z));
    for (; s.k + 1 < s.grid->nz && lane_any(lane_gt(below, 0.0f)); s = after(s, AXIS_Z)) {
        const grid_point next = after(s, AXIS_Z);
        const lane_mask is_cold = lane_gt(below, 0.0f);
        const lane above = chill(next);
        const lane share = lane_select(lane_gt(above, 0.0f), 1.0f, below / (below - above));
        depth += lane_keep(is_cold, share / per_level_gap(next));
        below = lane_keep(is_cold, above);
    }
    return depth + lane_keep(lane_gt(below, 0.0f), 0.5f * width(s, AXIS_Z));
}

/* out[] = the storm planes of `air`. */
LANE_FN void survey_storm(grid_point s) {
    lane helicity = LANE(0.0f);
    for (grid_point cell = s; cell.k < s.grid->nz; cell = after(cell, AXIS_Z))
        helicity = with_helicity(helicity, cell);
    put(COLUMN_HELICITY, in_plane(s), helicity + 0.0f);
    put(LOWEST_VORTICITY, in_plane(s), vertical_vorticity(s));
    put(COLD_DEPTH, in_plane(s), cold_depth(s));
}

/* out[GREATEST] = the highest level where the loads of `air` make a cloud, or -1. */
LANE_FN void find_cloud_top(grid_point s) {
    lane top = LANE(-1.0f);
    for (grid_point cell = s; cell.k < s.grid->nz; cell = after(cell, AXIS_Z))
        top = lane_select(lane_gt(condensate(cell), LEAST_CLOUD), (float)cell.k, top);
    put(GREATEST, in_plane(s), top);
}

#endif
