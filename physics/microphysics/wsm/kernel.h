/* One step of a tile. Fall-out touches neither the temperature nor the vapour, so it can come
 * first, and the rest of a sub-step is then one pass over the cells. The scheme defines
 * precipitate() and advance_cells(). */
#ifndef WSM_KERNEL_H
#define WSM_KERNEL_H

#include "physics/microphysics/common/fill.h"
#include "physics/microphysics/common/visit.h"
#include "physics/microphysics/wsm/radar.h"
#include "physics/microphysics/wsm/radii.h"

#include "physics/microphysics/common/reflectivity.h"

static inline size_t work_lanes(const microphysics_call *call, int groups) {
    const int nz = call->grid.nz;
    const size_t kept = call->substeps > 1 ? (size_t)KEPT_ROWS * (size_t)nz * (size_t)groups : 0;
    return (size_t)COLUMN_LANES(nz) + kept + survey_lanes(nz, groups);
}

LANE_FN void step_tile(const mp_tile *tile) {
    const microphysics_call *call = tile->first.call;
    landed_water landed[TILE_GROUPS];
    for (int group = 0; group < tile->groups; group++) {
        const mp_column column = tile_column(tile, group);
        landed[group] = nothing_landed();
        if (call->conserve)
            fill_negative_water(&column, CONDENSATES, RATE_FIX_QV);
    }
    if (reads_kept_rows(call))
        keep_incoming_state(tile);
    lane *after_kept = kept_lane(tile, 0, reads_kept_rows(call) ? tile->first.nz : 0, FIRST_KEPT);
    for (int substep = 0; substep < call->substeps; substep++) {
        occupied_layers occupied[TILE_GROUPS];
        survey_tile(tile, after_kept, occupied);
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
