/* What reaches the ground in a step. */
#ifndef COMMON_GROUND_H
#define COMMON_GROUND_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/common/species.h"

/* In mm. Snow includes ice. */
typedef struct landed_water {
    lane all, snow, graupel;
} landed_water;

LANE_FN landed_water nothing_landed(void) {
    const landed_water nothing = {LANE(0.0f), LANE(0.0f), LANE(0.0f)};
    return nothing;
}

LANE_FN void record_precipitation(const mp_column *column, const landed_water *landed) {
    add_to_surface(column, MP_RAINNC, landed->all);
    add_to_surface(column, MP_SNOWNC, landed->snow);
    store_surface(column, MP_RAINNCV, landed->all);
    store_surface(column, MP_SNOWNCV, landed->snow);
    store_surface(column, MP_SR, (landed->snow + landed->graupel) / (landed->all + 1e-12f));
#if HAS_GRAUPEL
    add_to_surface(column, MP_GRAUPELNC, landed->graupel);
    store_surface(column, MP_GRAUPELNCV, landed->graupel);
#endif
}

#endif
