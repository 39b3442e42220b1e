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
    const lane per_gap = metric(s, along, PER_INNER_GAP);
    const face_slope face = {(at_centre(s, q) - at_centre(before(s, along), q)) * per_gap, per_gap};
    return face;
}

/* A parabola through three centres has the slopes of the two faces between them. This is how much
 * its slope changes from the middle of one gap to the centre that the gaps share. */
LANE_FN lane bend_towards(face_slope from, face_slope to) {
    return (to.slope - from.slope) * (to.per_gap / lane_max(from.per_gap + to.per_gap, 1e-30f));
}

/* Along x or y, on the level. Across the wind, it is the slope of the parabola through the cell and
 * its two nearest neighbours, which is of second order on any grid. At a wall or an open side, both
 * neighbours lie on one side. */
LANE_FN lane slope_along_level(grid_point s, on_wind_points q, int along) {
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

/* The same up the column, for u or v, and with the levels as they lie over flat ground. */
LANE_FN lane slope_up_column(grid_point s, on_wind_points q) {
    const int inward = (s.k == 0) - (s.k == s.grid->nz - 1);
    const grid_point middle = moved(s, AXIS_Z, inward);
    const face_slope low = slope_at_face(middle, q, AXIS_Z),
                     high = slope_at_face(after(middle, AXIS_Z), q, AXIS_Z);
    if (inward < 0)
        return high.slope - bend_towards(high, low);
    return inward > 0 ? low.slope - bend_towards(low, high) : low.slope + bend_towards(low, high);
}

/* Of the wind along `of`. */
LANE_FN lane vertical_gradient(grid_point s, int of) {
    const on_wind_points speed = {of, false};
    if (of == AXIS_Z)
        return rise(s.call->air.wind[of], after(s, of), of) * per_width(s, of);
    const lane slope = slope_up_column(s, speed);
    if (!OVER_TERRAIN)
        return slope;
    const on_wind_points height = {of, true};
    return slope / slope_up_column(s, height);
}

/* At constant height. Only terrain needs the vertical gradient, `up`. */
LANE_FN lane horizontal_gradient(grid_point s, int of, int along, lane up) {
    const on_wind_points speed = {of, false};
    const lane slope = slope_along_level(s, speed, along);
    if (!OVER_TERRAIN)
        return slope;
    const on_wind_points height = {of, true};
    return lane_fma(-up, slope_along_level(s, height, along), slope);
}

/* Adding 0 gives a zero one sign. */
LANE_FN lane vertical_vorticity(grid_point s) {
    return (horizontal_gradient(s, AXIS_Y, AXIS_X, vertical_gradient(s, AXIS_Y)) -
            horizontal_gradient(s, AXIS_X, AXIS_Y, vertical_gradient(s, AXIS_X))) +
           0.0f;
}

/* Each gradient is a long stencil, so it is found once, and only if some output needs it. */
LANE_FN void find_gradients(grid_point s, int of, lane *gradient) {
    float *const *out = s.call->out;
    gradient[AXIS_Z] = vertical_gradient(s, of);
    UNROLLED_FOR (int along = AXIS_X; along <= AXIS_Y; along++) {
        const int across = AXIS_X + AXIS_Y + AXIS_Z - of - along;
        const bool is_wanted = (of != along && out[X_VORTICITY + across]) ||
                               out[of == AXIS_Z ? VORTICITY_TILTING : VORTICITY_STRETCHING];
        gradient[along] =
            is_wanted ? horizontal_gradient(s, of, along, gradient[AXIS_Z]) : LANE(0.0f);
    }
}

LANE_FN void put_if_wanted(int diagnostic, grid_point s, lane x) {
    if (s.call->out[diagnostic])
        put(diagnostic, s, x + 0.0f);
}

/* The curl, the tilting of horizontal vorticity into the vertical, and the stretching of vertical
 * vorticity, with the Earth's, by horizontal convergence. */
LANE_FN void put_vorticities(grid_point s) {
    lane du[AXES], dv[AXES], dw[AXES];
    find_gradients(s, AXIS_X, du);
    find_gradients(s, AXIS_Y, dv);
    find_gradients(s, AXIS_Z, dw);
    const lane vertical = dv[AXIS_X] - du[AXIS_Y];
    put_if_wanted(X_VORTICITY, s, dw[AXIS_Y] - dv[AXIS_Z]);
    put_if_wanted(Y_VORTICITY, s, du[AXIS_Z] - dw[AXIS_X]);
    put_if_wanted(Z_VORTICITY, s, vertical);
    put_if_wanted(VORTICITY_TILTING, s, du[AXIS_Z] * dw[AXIS_Y] - dv[AXIS_Z] * dw[AXIS_X]);
    put_if_wanted(VORTICITY_STRETCHING, s,
                  -(vertical + s.grid->settings.coriolis) * (du[AXIS_X] + dv[AXIS_Y]));
}

#endif
