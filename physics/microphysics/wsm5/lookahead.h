/* Arithmetic bounds the fall-out, and memory the first pass over a tile. So on the host the
 * fall-out asks for the next tile, a cache line of each array at a time. */
#ifndef WSM5_LOOKAHEAD_H
#define WSM5_LOOKAHEAD_H

#include "base/lane.h"
#include "physics/microphysics/wsm5/call.h"

enum { CACHE_LINE_FLOATS = 16 };

typedef struct tile_lookahead {
    ptrdiff_t level; /* the element at which the level starts */
    int x, columns, levels_left;
} tile_lookahead;

/* What is read even of clear air. */
LANE_FN void prefetch_state(float *const *array, ptrdiff_t at) {
    lane_prefetch(array[WSM5_THETA], at);
    lane_prefetch(array[WSM5_EXNER], at);
    lane_prefetch(array[WSM5_PRESSURE], at);
    lane_prefetch(array[WSM5_QV], at);
    lane_prefetch(array[WSM5_QC], at);
    lane_prefetch(array[WSM5_QR], at);
    lane_prefetch(array[WSM5_QI], at);
    lane_prefetch(array[WSM5_QS], at);
}

LANE_FN void prefetch_air_mass(float *const *array, ptrdiff_t at) {
    lane_prefetch(array[WSM5_DENSITY], at);
    lane_prefetch(array[WSM5_THICKNESS], at);
}

LANE_FN void look_ahead(const wsm5_call *call, tile_lookahead *next) {
    if (LANE_WIDTH == 1 || next->levels_left == 0)
        return;
    prefetch_state(call->array, next->level + next->x);
    prefetch_air_mass(call->array, next->level + next->x);
    next->x += CACHE_LINE_FLOATS;
    if (next->x >= next->columns) {
        next->x = 0;
        next->level += call->grid.stride_z;
        next->levels_left--;
    }
}

#endif
