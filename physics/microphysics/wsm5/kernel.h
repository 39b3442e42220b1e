/* WSM5's part of the step that it shares with WSM6. */
#ifndef WSM5_KERNEL_H
#define WSM5_KERNEL_H

#include "physics/microphysics/wsm5/arrays.h"

#include "physics/microphysics/wsm/tile.h"

#include "physics/microphysics/wsm/fallout.h"
#include "physics/microphysics/wsm5/processes.h"

enum { GPU_THREADS = 640 }; /* 96 registers each */

LANE_FN void precipitate(const mp_column *column, occupied_layers *occupied, landed_water *landed) {
    const lane rain = fall_out(column, RAIN, occupied);
    const lane snow = fall_out(column, SNOW, occupied);
    const lane frozen = snow + fall_out(column, ICE, occupied);
    landed->all += rain + frozen;
    landed->snow += frozen;
}

#include "physics/microphysics/wsm/kernel.h"

#endif
