/* The layers that draw the flow back to the sounding, under the lid and at the sides. */
#ifndef DYNAMICS_DAMPING_H
#define DYNAMICS_DAMPING_H

#include "physics/dynamics/slopes.h"

LANE_FN lane side_damping(grid_point s, int on, int along) {
    const lane own = metric(s, along, SIDE_DAMPING);
    return on == along ? at_face(s, on, metric(before(s, on), on, SIDE_DAMPING), own) : own;
}

/* Of a field that lies `on` those places. Where layers meet, the greater rate holds. */
LANE_FN lane damping_rate(grid_point s, int on) {
    const lane top = base_on(s, on, on == AXIS_Z ? BASE_FACE_DAMPING : BASE_DAMPING);
    if (!s.grid->damps_sides)
        return top;
    return lane_max(top, lane_max(side_damping(s, on, AXIS_X), side_damping(s, on, AXIS_Y)));
}

#endif
