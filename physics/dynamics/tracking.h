/* The updrafts by which a storm is found and followed. */
#ifndef DYNAMICS_TRACKING_H
#define DYNAMICS_TRACKING_H

#include "physics/dynamics/survey.h"

/* A mesocyclone with this vorticity doubles an updraft's weight, in 1/s. */
#define TELLING_VORTICITY 0.002f

/* out[] = the updraft planes. The weight is the column's mean updraft, squared. It is raised
 * if the updraft turns in the sense of `scale`, 1 or -1, from 2 to 5 km, and lowered otherwise. */
LANE_FN void find_updrafts(grid_point s) {
    lane strongest = LANE(0.0f), mean = LANE(0.0f), helicity = LANE(0.0f), lift = LANE(1.0f);
    lane whole = LANE(OVER_TERRAIN ? 0.0f : 1.0f); /* of the cells' shares */
    for (grid_point cell = s; cell.k < s.grid->nz; cell = after(cell, AXIS_Z)) {
        const lane w = lane_positive(wind_at_centre(cell, AXIS_Z));
        strongest = lane_max(strongest, w);
        const lane share = base(cell, OVER_TERRAIN ? BASE_MASS : BASE_MASS_SHARE);
        mean = lane_fma(share, w, mean);
        if (OVER_TERRAIN)
            whole += share;
        helicity = with_helicity(helicity, cell);
        lift = lane_fma(helicity_depth(cell), w, lift);
    }
    mean = mean / whole;
    const lane spin = s.call->scale * helicity / (TELLING_VORTICITY * lift);
    const lane favour = (1.0f + lane_positive(spin)) / (1.0f + lane_positive(-spin));
    put(STRONGEST_UPDRAFT, in_plane(s), strongest);
    put(UPDRAFT_WEIGHT, in_plane(s), mean * mean * favour);
}

#endif
