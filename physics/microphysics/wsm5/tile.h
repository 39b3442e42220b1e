/* A tile: up to TILE_GROUPS lanes of columns that lie side by side in memory. */
#ifndef WSM5_TILE_H
#define WSM5_TILE_H

#include "physics/microphysics/wsm5/cell.h"
#include "physics/microphysics/wsm5/column.h"

enum { TILE_GROUPS = LANE_WIDTH == 1 ? 1 : 128 / LANE_WIDTH };

typedef struct wsm5_tile {
    wsm5_column first;
    int groups;
    wsm5_marks *marks; /* on the host, one for each lane and level */
    int overlap;       /* columns by which the last lane is moved back, to end with the row */
    ptrdiff_t to_next; /* elements from here to the tile that is likely to follow */
} wsm5_tile;

/* The layers of a lane of columns that hold each species, and those where any process may act. */
typedef struct occupied_layers {
    layer_range rain, snow, ice, active;
} occupied_layers;

/* The columns `group` lanes further along x. They share the workspace. */
LANE_FN wsm5_column tile_column(const wsm5_tile *tile, int group) {
    wsm5_column column = tile->first;
    column.borrowed = group == tile->groups - 1 ? tile->overlap : 0;
    column.lowest += group * LANE_WIDTH - column.borrowed;
    column.surface += group * LANE_WIDTH - column.borrowed;
    return column;
}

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
LANE_FN lane *incoming_state(const wsm5_tile *tile, int group, int k, int which) {
    const int slot = 2 * (k * tile->groups + group) + which;
    return column_work(&tile->first, slot, tile->first.nz + WSM5_WORK_MARGIN);
}

LANE_FN void keep_incoming_state(const wsm5_tile *tile) {
    for (int k = 0; k < tile->first.nz; k++)
        for (int group = 0; group < tile->groups; group++) {
            const wsm5_column column = tile_column(tile, group);
            *incoming_state(tile, group, k, 0) = column_temperature(&column, k);
            *incoming_state(tile, group, k, 1) = column_load(&column, WSM5_QV, k);
        }
}

#endif
