/* The updrafts by which a storm is found and followed. */
#ifndef DYNAMICS_TRACKING_H
#define DYNAMICS_TRACKING_H

#include "physics/dynamics/survey.h"

/* A mesocyclone with this vorticity doubles an updraft's weight, in 1/s. */
#define TELLING_VORTICITY 0.002f

/* The vorticity of the rising air from 2 to 5 km, in the sense of `scale`, over the telling one. */
LANE_FN lane updraft_spin(grid_point s) {
    lane helicity = LANE(0.0f), lift = LANE(1.0f);
    for (; s.k < s.grid->nz; s = after(s, AXIS_Z)) {
        lift = lane_fma(helicity_depth(s), lane_positive(wind_at_centre(s, AXIS_Z)), lift);
        helicity = with_helicity(helicity, s);
    }
    return s.call->scale * helicity / (TELLING_VORTICITY * lift);
}

/* out[] = the updraft planes. The weight is the column's mean updraft, squared. It is raised
 * if the updraft turns in the sense of `scale`, 1 or -1, from 2 to 5 km, and lowered otherwise. */
LANE_FN void find_updrafts(grid_point s) {
    const lane spin = updraft_spin(s);
    const lane favour = (1.0f + lane_positive(spin)) / (1.0f + lane_positive(-spin));
    lane strongest = LANE(0.0f), mean = LANE(0.0f), whole = LANE(0.0f);
    for (grid_point cell = s; cell.k < s.grid->nz; cell = after(cell, AXIS_Z)) {
        const lane w = lane_positive(wind_at_centre(cell, AXIS_Z)),
                   share = base(cell, OVER_TERRAIN ? BASE_MASS : BASE_MASS_SHARE);
        strongest = lane_max(strongest, w);
        mean = lane_fma(share, w, mean);
        whole += share;
    }
    if (OVER_TERRAIN) /* flat ground's shares add up to 1 */
        mean = mean / whole;
    put(STRONGEST_UPDRAFT, in_plane(s), strongest);
    put(UPDRAFT_WEIGHT, in_plane(s), mean * mean * favour);
}

#endif
