/* What WSM5 keeps about a tile during a step. */
#ifndef WSM5_TILE_H
#define WSM5_TILE_H

#include "physics/microphysics/common/fallout.h"
#include "physics/microphysics/wsm5/arrays.h"
#include "physics/microphysics/wsm5/cell.h"

/* What the host's first look at a lane of cells found, as a bit for each. */
typedef struct wsm5_marks {
    uint16_t moist; /* has cloud, or may be saturated */
    uint16_t rain, snow, ice;
} wsm5_marks;

/* The layers of a lane of columns that hold each species, and those where any process may act. */
typedef struct occupied_layers {
    layer_range rain, snow, ice, active;
} occupied_layers;

LANE_FN occupied_layers no_layers(int nz) {
    const layer_range none = {nz, -1};
    const occupied_layers empty = {none, none, none, none};
    return empty;
}

/* For layers that are visited from the ground up. */
LANE_FN void raise_range_if(layer_range *range, int k, bool wanted) {
    range->low = wanted ? LESSER(range->low, k) : range->low;
    range->high = wanted ? k : range->high;
}

/* With sub-steps, the incoming temperature (0) and vapour (1) of each cell wait in the workspace,
 * after the fall-out's part. */
LANE_FN lane *incoming_state(const mp_tile *tile, int group, int k, int which) {
    const int slot = 2 * (k * tile->groups + group) + which;
    return column_work_lane(&tile->first, FALLOUT_LANES(tile->first.nz) + slot);
}

LANE_FN void keep_incoming_state(const mp_tile *tile) {
    for (int k = 0; k < tile->first.nz; k++)
        for (int group = 0; group < tile->groups; group++) {
            const mp_column column = tile_column(tile, group);
            *incoming_state(tile, group, k, 0) = column_temperature(&column, k);
            *incoming_state(tile, group, k, 1) = column_load(&column, MP_QV, k);
        }
}

/* On the host the marks come last in the workspace, one for each level and lane. */
LANE_FN wsm5_marks *tile_marks(const mp_tile *tile) {
    const int incoming_levels = tile->first.call->substeps > 1 ? tile->first.nz : 0;
    return (wsm5_marks *)incoming_state(tile, 0, incoming_levels, 0);
}

static inline size_t work_lanes(const microphysics_call *call, int groups) {
    const size_t lanes = (size_t)call->grid.nz * (size_t)groups;
    const size_t incoming = call->substeps > 1 ? 2 * lanes : 0;
    const size_t marks = LANE_WIDTH > 1 ? CEIL_DIV(lanes * sizeof(wsm5_marks), sizeof(lane)) : 0;
    return (size_t)FALLOUT_LANES(call->grid.nz) + incoming + marks;
}

#endif
