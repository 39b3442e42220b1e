/* The heights and slopes of the levels over terrain, for derivatives at constant height. `on` is
 * where a field lies: CENTRES, or the faces along an axis. */
#ifndef DYNAMICS_SLOPES_H
#define DYNAMICS_SLOPES_H

#include "physics/dynamics/levels.h"

/* A base array of columns, at the point's place across them. */
LANE_FN lane base_on(grid_point s, int on, int which) {
    if (!OVER_TERRAIN || on == CENTRES || on == AXIS_Z)
        return base(s, which);
    return 0.5f * (base(before(s, on), which) + base(s, which));
}

LANE_FN lane height_of(grid_point s, int on) {
    const lane low = base_on(s, on, BASE_HEIGHT);
    return on == AXIS_Z ? low : lane_fma(0.5f, base_on(s, on, BASE_DEPTH), low);
}

/* Of the bottom of the volume around the point. */
LANE_FN lane floor_height(grid_point s, int on) {
    return on == AXIS_Z ? height_of(before(s, AXIS_Z), CENTRES) : base_on(s, on, BASE_HEIGHT);
}

LANE_FN lane floor_slope(grid_point s, int on, int along) {
    return (floor_height(after(s, along), on) - floor_height(before(s, along), on)) *
           (0.5f * per_extent(s, on, along));
}

/* The ground's area over that of its map, under a point of the lowest level. */
LANE_FN lane ground_area(grid_point s, int on) {
    if (!OVER_TERRAIN)
        return LANE(1.0f);
    const int across = on == AXIS_Z ? CENTRES : on;
    return lane_sqrt(1.0f + squared(floor_slope(s, across, AXIS_X)) +
                     squared(floor_slope(s, across, AXIS_Y)));
}

/* The levels above and below a cell, or the cell's own where there is none. */
LANE_FN grid_point level_below(grid_point s) {
    return moved(s, AXIS_Z, -!is_lowest(s));
}

LANE_FN grid_point level_above(grid_point s) {
    return moved(s, AXIS_Z, is_usual(s) || s.k + 1 < s.grid->nz);
}

#endif
