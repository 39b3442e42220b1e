/* The host's first pass over a tile, which is the only one that reads clear, unsaturated air. */
#ifndef WSM5_SURVEY_H
#define WSM5_SURVEY_H

#include "base/lane_pack.h"
#include "physics/microphysics/wsm5/tile.h"

enum { PREFETCH_LEVELS = 2 };

/* Negative values and -0 count too, because the scheme clears them. */
LANE_FN uint16_t lanes_holding(float *const *array, int species, ptrdiff_t at) {
    return (uint16_t)lane_set_nonzero(lane_to_bits(lane_load(array[species] + at)));
}

LANE_FN uint16_t moist_lanes(const microphysics_call *call, ptrdiff_t at) {
    float *const *array = call->array;
    const lane t = lane_load(array[MP_THETA] + at) * lane_load(array[MP_EXNER] + at);
    const lane_mask saturated =
        may_be_saturated_at_all(&coefficients_of(call)->saturation, t,
                                lane_load(array[MP_PRESSURE] + at), lane_load(array[MP_QV] + at));
    return (uint16_t)(lanes_holding(array, WSM5_QC, at) | lane_set_of(saturated));
}

/* The loop has no branch that depends on a load. Levels lie too far apart for the hardware to
 * prefetch them, so the loop does, and goes on into the next tile. */
LANE_FN void mark_cells(const mp_tile *tile) {
    const mp_column *first = &tile->first;
    /* No store can change a copy, so it stays in registers. */
    const microphysics_call call = *first->call;
    const int last = (tile->groups - 1) * LANE_WIDTH - tile->overlap;
    wsm5_marks *marks = tile_marks(tile);
    for (int k = 0; k < first->nz; k++) {
        const ptrdiff_t level = first->lowest + k * first->stride_z;
        const ptrdiff_t ahead =
            PREFETCH_LEVELS * first->stride_z +
            (k + PREFETCH_LEVELS < first->nz ? 0 : tile->to_next - first->nz * first->stride_z);
        for (int group = 0; group < tile->groups; group++, marks++) {
            const ptrdiff_t at = level + LESSER(group * LANE_WIDTH, last);
            if (group * LANE_WIDTH % CACHE_LINE_FLOATS == 0)
                prefetch_state(call.array, WSM5_SPECIES, at + ahead);
            marks->moist = moist_lanes(&call, at);
            marks->rain = lanes_holding(call.array, WSM5_QR, at);
            marks->snow = lanes_holding(call.array, WSM5_QS, at);
            marks->ice = lanes_holding(call.array, WSM5_QI, at);
        }
    }
}

LANE_FN occupied_layers marked_layers(const mp_tile *tile, int group) {
    const mp_column column = tile_column(tile, group);
    occupied_layers found = no_layers(column.nz);
    for (int k = 0; k < column.nz; k++) {
        const wsm5_marks marks = tile_marks(tile)[k * tile->groups + group];
        if (!(marks.moist | marks.rain | marks.snow | marks.ice))
            continue;
        prefetch_air_mass(column.call->array, column.lowest + k * column.stride_z + LANE_WIDTH - 1);
        raise_range_if(&found.active, k, true);
        raise_range_if(&found.rain, k, marks.rain >> column.borrowed);
        raise_range_if(&found.snow, k, marks.snow >> column.borrowed);
        raise_range_if(&found.ice, k, marks.ice >> column.borrowed);
    }
    return found;
}

LANE_FN void survey_tile(const mp_tile *tile, occupied_layers *occupied) {
    mark_cells(tile);
    for (int group = 0; group < TILE_GROUPS; group++)
        occupied[group] =
            group < tile->groups ? marked_layers(tile, group) : no_layers(tile->first.nz);
}

#endif
