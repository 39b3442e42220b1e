/* A lane of neighbouring columns in a call's arrays, with its workspace, and a tile of lanes. */
#ifndef COMMON_COLUMN_H
#define COMMON_COLUMN_H

#include "base/common.h"
#include "physics/microphysics/common/lookahead.h"

#if LANE_WIDTH > 1
#include "base/lane_pack.h"
#endif

typedef struct mp_column {
    const microphysics_call *call;
    ptrdiff_t lowest;  /* the first column's element in the arrays of cells */
    ptrdiff_t surface; /* and in the surface arrays */
    ptrdiff_t stride_z;
    int nz;
    int borrowed; /* this many of the first columns are the previous lane's, and are not written */
    bool has_rates; /* microphysics_has_rates() */
    float *work;
    tile_lookahead *next; /* on the host */
} mp_column;

LANE_FN mp_column column_at(const microphysics_call *call, ptrdiff_t x, ptrdiff_t y, float *work) {
    const pileus_grid *grid = &call->grid;
    mp_column column;
    column.call = call;
    column.lowest = grid->offset + x * grid->stride_x + y * grid->stride_y;
    column.surface = grid->surface_offset + x * grid->surface_stride_x + y * grid->surface_stride_y;
    column.stride_z = grid->stride_z;
    column.nz = grid->nz;
    column.borrowed = 0;
    column.has_rates = false;
    column.work = work;
    column.next = NULL;
    return column;
}

enum { TILE_GROUPS = LANE_WIDTH == 1 ? 1 : 128 / LANE_WIDTH };

/* A tile: up to TILE_GROUPS lanes of columns that lie side by side in memory. */
typedef struct mp_tile {
    mp_column first;
    int groups;
    int overlap;       /* columns by which the last lane is moved back, to end with the row */
    ptrdiff_t to_next; /* elements from here to the tile that is likely to follow */
} mp_tile;

/* The columns `group` lanes further along x. They share the workspace. */
LANE_FN mp_column tile_column(const mp_tile *tile, int group) {
    mp_column column = tile->first;
    column.borrowed = group == tile->groups - 1 ? tile->overlap : 0;
    column.lowest += group * LANE_WIDTH - column.borrowed;
    column.surface += group * LANE_WIDTH - column.borrowed;
    return column;
}

/* That lane as a tile of its own. */
LANE_FN mp_tile tile_part(const mp_tile *tile, int group) {
    mp_tile part = *tile;
    part.first.lowest += group * LANE_WIDTH;
    part.first.surface += group * LANE_WIDTH;
    part.groups = 1;
    part.overlap = group == tile->groups - 1 ? tile->overlap : 0;
    return part;
}

/* Inclusive. An empty one has low above every layer, and high below. */
typedef struct layer_range {
    int low, high;
} layer_range;

LANE_FN layer_range no_layers(int nz) {
    const layer_range none = {nz, -1};
    return none;
}

LANE_FN bool range_is_empty(layer_range range) {
    return range.low > range.high;
}

LANE_FN layer_range range_covering(layer_range a, layer_range b) {
    const layer_range both = {LESSER(a.low, b.low), GREATER(a.high, b.high)};
    return both;
}

LANE_FN float *column_cell(const mp_column *column, int array, int k) {
    return column->call->array[array] + (column->lowest + k * column->stride_z);
}

LANE_FN lane column_load(const mp_column *column, int array, int k) {
    return lane_load(column_cell(column, array, k));
}

LANE_FN void column_store_at(const mp_column *column, float *to, lane value) {
#if LANE_WIDTH > 1
    if (column->borrowed)
        value = lane_select(lane_mask_of(ALL_LANES << column->borrowed), value, lane_load(to));
#endif
    (void)column;
    lane_store(to, value);
}

LANE_FN void column_store(const mp_column *column, int array, int k, lane value) {
    column_store_at(column, column_cell(column, array, k), value);
}

LANE_FN lane column_temperature(const mp_column *column, int k) {
    return column_load(column, MP_THETA, k) * column_load(column, MP_EXNER, k);
}

/* Dry air in the layer, kg/m2. */
LANE_FN lane column_air_mass(const mp_column *column, int k) {
    return column_load(column, MP_DENSITY, k) * column_load(column, MP_THICKNESS, k);
}

LANE_FN lane *column_work_lane(const mp_column *column, ptrdiff_t index) {
    return (lane *)(column->work + index * LANE_PITCH);
}

/* These do nothing where the call lacks the array. */
LANE_FN void store_surface(const mp_column *column, int array, lane value) {
    if (column->call->array[array])
        column_store_at(column, column->call->array[array] + column->surface, value);
}

LANE_FN void add_to_surface(const mp_column *column, int array, lane value) {
    if (column->call->array[array])
        store_surface(column, array,
                      lane_load(column->call->array[array] + column->surface) + value);
}

#endif
