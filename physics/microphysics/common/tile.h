/* A tile: up to TILE_GROUPS lanes of columns that lie side by side in memory. */
#ifndef COMMON_TILE_H
#define COMMON_TILE_H

#include "physics/microphysics/common/column.h"

enum { TILE_GROUPS = LANE_WIDTH == 1 ? 1 : 128 / LANE_WIDTH };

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

#endif
