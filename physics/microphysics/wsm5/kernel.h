/* One step of a tile. Fall-out touches neither the temperature nor the vapour, so it can come
 * first, and the rest of a sub-step is then one pass over the cells. */
#ifndef WSM5_KERNEL_H
#define WSM5_KERNEL_H

#include "physics/microphysics/common/fill.h"
#include "physics/microphysics/wsm5/fallout.h"
#include "physics/microphysics/wsm5/radar.h"
#include "physics/microphysics/wsm5/radii.h"

/* Each has survey_tile() and transform_water(). */
#if LANE_WIDTH == 1
#include "physics/microphysics/wsm5/visit_each.h"
#else
#include "physics/microphysics/wsm5/visit_packed.h"
#endif

/* What has landed in this step, in mm. */
typedef struct landed_water {
    lane all, frozen;
} landed_water;

LANE_FN void precipitate(const mp_column *column, occupied_layers *occupied, landed_water *landed) {
    const lane rain = fall_out(column, WSM5_QR, occupied->rain, &occupied->active);
    const lane snow = fall_out(column, WSM5_QS, occupied->snow, &occupied->active);
    const lane frozen = snow + fall_out(column, WSM5_QI, occupied->ice, &occupied->active);
    landed->all += rain + frozen;
    landed->frozen += frozen;
}

LANE_FN void record_precipitation(const mp_column *column, const landed_water *landed) {
    add_to_surface(column, WSM5_PRECIPITATION, landed->all);
    add_to_surface(column, WSM5_SNOWFALL, landed->frozen);
    store_surface(column, WSM5_STEP_PRECIPITATION, landed->all);
    store_surface(column, WSM5_STEP_SNOWFALL, landed->frozen);
    store_surface(column, WSM5_FROZEN_FRACTION, landed->frozen / (landed->all + 1e-12f));
}

LANE_FN void step_tile(const mp_tile *tile) {
    const microphysics_call *call = tile->first.call;
    landed_water landed[TILE_GROUPS];
    for (int group = 0; group < tile->groups; group++) {
        const mp_column column = tile_column(tile, group);
        landed[group].all = landed[group].frozen = LANE(0.0f);
        if (call->conserve)
            fill_negative_water(&column, WSM5_SPECIES);
    }
    if (call->substeps > 1)
        keep_incoming_state(tile);
    for (int substep = 0; substep < call->substeps; substep++) {
        occupied_layers occupied[TILE_GROUPS];
        survey_tile(tile, occupied);
        for (int group = 0; group < tile->groups; group++) {
            const mp_column column = tile_column(tile, group);
            precipitate(&column, &occupied[group], &landed[group]);
        }
        transform_water(tile, occupied);
    }
    for (int group = 0; group < tile->groups; group++) {
        const mp_column column = tile_column(tile, group);
        record_precipitation(&column, &landed[group]);
    }
}

LANE_FN void write_diagnostics(const mp_column *column) {
    if (column->call->array[MP_REFLECTIVITY])
        write_reflectivity(column);
    write_radii(column);
}

#endif
