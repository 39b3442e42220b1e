/* One step of a tile. Each lane of columns goes through its processes, its fall-out and the finish
 * in turn, so that what it keeps between them stays in the cache. */
#ifndef MORRISON_KERNEL_H
#define MORRISON_KERNEL_H

#include "physics/microphysics/morrison/tile.h"

#include "physics/microphysics/common/fill.h"
#include "physics/microphysics/common/radar.h"
#include "physics/microphysics/morrison/finish.h"
#include "physics/microphysics/morrison/processes.h"

#include "physics/microphysics/common/visit.h"

enum { GPU_THREADS = 384 }; /* 168 registers each */

static inline size_t work_lanes(const microphysics_call *call, int groups) {
    return (size_t)LEVEL_LANES * (size_t)call->grid.nz + survey_lanes(call->grid.nz, groups);
}

/* The tile is one lane. */
LANE_FN landed_water step_columns(const mp_tile *tile, const occupied_layers *occupied) {
    const mp_column column = tile_column(tile, 0);
    layer_range active = occupied->active;
    if (range_is_empty(active))
        return nothing_landed();
    prepare_layers(&column, active.high);
    transform_water(tile, occupied);
    const landed_water landed = precipitate(&column, &active);
    for (int k = active.low; k <= active.high; k++)
        finish_layer(&column, k);
    return landed;
}

LANE_FN void step_tile(const mp_tile *tile) {
    for (int group = 0; group < tile->groups && tile->first.call->conserve; group++) {
        const mp_column column = tile_column(tile, group);
        fill_negative_water(&column, CONDENSATES, RATE_FIX_QV);
    }
    occupied_layers occupied[TILE_GROUPS];
    survey_tile(tile, level_lane(&tile->first, FIRST_KEPT, tile->first.nz), occupied);
    for (int group = 0; group < tile->groups; group++) {
        const mp_tile part = tile_part(tile, group);
        const mp_column column = tile_column(tile, group);
        const landed_water landed = step_columns(&part, &occupied[group]);
        record_precipitation(&column, &landed);
    }
}

/* The number is fitted first, because the wind may have changed it since the last step. */
LANE_FN radar_target radar_target_of(const mp_column *column, int species, int k, lane rho,
                                     lane q) {
    const particle_law *law = law_of(coefficients_of(column->call), species);
    const lane per_mass = fitted_per_mass(law, q, column_load(column, NUMBER_ARRAY(species), k));
    const lane size = lane_exp2(log_size(law->log_volume, per_mass));
    const radar_target target = {1e3f * size, rho * q * per_mass / size, law->density};
    return target;
}

#include "physics/microphysics/common/reflectivity.h"

LANE_FN void write_diagnostics(const mp_column *column) {
    write_reflectivity(column);
}

#endif
