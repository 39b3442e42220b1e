/* The fall-out is limited by arithmetic, and the first pass over a tile by memory. So on the host
 * the fall-out prefetches the next tile, a cache line of each array at a time. */
#ifndef COMMON_LOOKAHEAD_H
#define COMMON_LOOKAHEAD_H

#include "base/lane.h"
#include "physics/microphysics/call.h"

enum { CACHE_LINE_FLOATS = 16 };

typedef struct tile_lookahead {
    ptrdiff_t level; /* the element at which the level starts */
    int x, columns, levels_left;
} tile_lookahead;

/* Prefetches what is read even in clear air, including the scheme's first `species` rows. */
LANE_FN void prefetch_state(float *const *array, int species, ptrdiff_t at) {
    lane_prefetch(array[MP_THETA], at);
    lane_prefetch(array[MP_EXNER], at);
    lane_prefetch(array[MP_PRESSURE], at);
    lane_prefetch(array[MP_QV], at);
    UNROLLED_FOR (int row = 0; row < species; row++)
        lane_prefetch(array[MP_ROWS + row], at);
}

LANE_FN void prefetch_air_mass(float *const *array, ptrdiff_t at) {
    lane_prefetch(array[MP_DENSITY], at);
    lane_prefetch(array[MP_THICKNESS], at);
}

LANE_FN void look_ahead(const microphysics_call *call, int species, tile_lookahead *next) {
    if (LANE_WIDTH == 1 || next->levels_left == 0)
        return;
    prefetch_state(call->array, species, next->level + next->x);
    prefetch_air_mass(call->array, next->level + next->x);
    next->x += CACHE_LINE_FLOATS;
    if (next->x >= next->columns) {
        next->x = 0;
        next->level += call->grid.stride_z;
        next->levels_left--;
    }
}

#endif
