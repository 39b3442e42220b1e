/* The wind's gradients at constant height and its vorticity, at the centres of the domain's cells.
 * They read the winds up to two cells away. They have no meaning in the halo beyond a side that is
 * not periodic. */
#ifndef DYNAMICS_VORTICITY_H
#define DYNAMICS_VORTICITY_H

#include "physics/dynamics/slopes.h"

/* The wind along an axis, or over terrain the height of its points. Both are differenced alike, so
 * a wind that is linear in height has no horizontal gradient on any ground. */
typedef struct on_wind_points {
    int axis;
    bool is_height;
} on_wind_points;

LANE_FN lane at_point(grid_point s, on_wind_points q) {
    return q.is_height ? height_of(s, q.axis) : wind(s, q.axis);
}

LANE_FN lane at_centre(grid_point s, on_wind_points q) {
    return 0.5f * (at_point(s, q) + at_point(after(s, q.axis), q));
}

/* Between the centres on either side of a face. Both are zero unless the domain has those cells. */
typedef struct face_slope {
    lane slope, per_gap;
} face_slope;

LANE_FN face_slope slope_at_face(grid_point s, on_wind_points q, int along) {
    face_slope face = {LANE(0.0f), LANE(0.0f)};
    if (along == AXIS_Z && (s.k <= 0 || s.k >= s.grid->nz))
        return face;
    face.per_gap = metric(s, along, PER_INNER_GAP);
    face.slope = (at_centre(s, q) - at_centre(before(s, along), q)) * face.per_gap;
    return face;
}

/* A parabola through three centres has the slopes of the two faces between them. This is how much
 * its slope changes from the middle of one gap to the centre that the gaps share. */
LANE_FN lane bend_towards(face_slope from, face_slope to) {
    return (to.slope - from.slope) * (to.per_gap / lane_max(from.per_gap + to.per_gap, 1e-30f));
}

/* Along the grid, as that lies over flat ground. Across the wind, it is the slope of the parabola
 * through the cell and its two nearest neighbours, which is of second order on any grid. At the
 * ground, the lid, a wall or an open side, both neighbours lie on one side. */
LANE_FN lane slope_at_centre(grid_point s, on_wind_points q, int along) {
    const grid_point next = after(s, along);
    if (q.axis == along)
        return (at_point(next, q) - at_point(s, q)) * metric(s, along, PER_WIDTH);
    const face_slope low = slope_at_face(s, q, along), high = slope_at_face(next, q, along);
    const lane_mask is_first = lane_le(low.per_gap, 0.0f), is_last = lane_le(high.per_gap, 0.0f);
    lane slope = low.slope + bend_towards(low, high);
    if (lane_any(is_first)) {
        const face_slope beyond = slope_at_face(after(next, along), q, along);
        slope = lane_select(is_first, high.slope - bend_towards(high, beyond), slope);
    }
    if (lane_any(is_last)) {
        const face_slope beyond = slope_at_face(before(s, along), q, along);
        slope = lane_select(is_last, low.slope - bend_towards(low, beyond), slope);
    }
    return slope;
}

/* Of the wind along `of`, by the chain rule. */
LANE_FN lane gradient_at_centre(grid_point s, int of, int along) {
    const on_wind_points speed = {of, false}, height = {of, true};
    if (!OVER_TERRAIN)
        return slope_at_centre(s, speed, along);
    const lane up = slope_at_centre(s, speed, AXIS_Z) / slope_at_centre(s, height, AXIS_Z);
    if (along == AXIS_Z)
        return up;
    return lane_fma(-up, slope_at_centre(s, height, along), slope_at_centre(s, speed, along));
}

/* The part of the wind's curl that points along `axis`. Adding 0 gives a zero one sign. */
LANE_FN lane vorticity_at_centre(grid_point s, int axis) {
    const int a = (axis + 1) % AXES, b = (axis + 2) % AXES;
    return (gradient_at_centre(s, b, a) - gradient_at_centre(s, a, b)) + 0.0f;
}

/* Of horizontal vorticity into the vertical. */
LANE_FN lane vorticity_tilting(grid_point s) {
    return gradient_at_centre(s, AXIS_X, AXIS_Z) * gradient_at_centre(s, AXIS_Z, AXIS_Y) -
           gradient_at_centre(s, AXIS_Y, AXIS_Z) * gradient_at_centre(s, AXIS_Z, AXIS_X);
}

/* Of vertical vorticity, with the Earth's, by horizontal convergence. */
LANE_FN lane vorticity_stretching(grid_point s) {
    const lane divergence =
        gradient_at_centre(s, AXIS_X, AXIS_X) + gradient_at_centre(s, AXIS_Y, AXIS_Y);
    return -(vorticity_at_centre(s, AXIS_Z) + s.grid->settings.coriolis) * divergence;
}

#endif
