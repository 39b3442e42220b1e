/* What the tests of single terms share. */
#ifndef TESTS_STORM_CHANNEL_H
#define TESTS_STORM_CHANNEL_H

#include <math.h>

#include "tests/storm/rig.h"

/* Dry, neutral and still air with no bubble, in a periodic channel. */
#define CHANNEL                                                                                    \
    "symmetric_xs=f symmetric_xe=f periodic_x=t bubble_amplitude=0 e_vert=9 ztop=800 e_we=9 "

static inline double magnitude(field_range range) {
    return fmax(-range.least, range.greatest);
}

static inline void fill(storm_rig *rig, int field, float value) {
    FOR_EACH_POINT (rig, field, x, y, z) {
        *rig_at(rig, field, x, y, z) = value;
    }
}

#endif
