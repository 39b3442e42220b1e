/* Collisions between two exponential spectra of spheres. */
#ifndef COMMON_COLLISIONS_H
#define COMMON_COLLISIONS_H

#include "base/lane.h"

/* 5 x^2 + 2 x y + y^2/2, for the mass of particles of mean size x that those of size y hit. */
LANE_FN lane overlap(lane x, lane y) {
    return lane_fma(x, lane_fma(x, 5.0f, y + y), 0.5f * y * y);
}

#endif
