/* WSM6's part of the step that it shares with WSM5. */
#ifndef WSM6_KERNEL_H
#define WSM6_KERNEL_H

#include "physics/microphysics/wsm6/arrays.h"

#include "physics/microphysics/wsm/tile.h"

#include "physics/microphysics/wsm6/fallout.h"
#include "physics/microphysics/wsm6/processes.h"

enum { GPU_THREADS = 512 }; /* 128 registers each */

LANE_FN void precipitate(const mp_column *column, occupied_layers *occupied, landed_water *landed) {
    const lane rain = fall_out(column, RAIN, occupied);
    const snow_and_graupel fallen = fall_out_together(column, occupied);
    const lane snow = fallen.snow + fall_out(column, ICE, occupied);
    landed->snow += snow;
    landed->graupel += fallen.graupel;
    /* Rounding over the sub-steps must not leave the whole less than its parts. */
    const lane all = landed->all + (rain + (snow + fallen.graupel)),
               frozen = landed->snow + landed->graupel;
    landed->all = lane_select(lane_lt(all, frozen), frozen, all);
}

#include "physics/microphysics/wsm/kernel.h"

#endif
