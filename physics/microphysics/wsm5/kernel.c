/* The build defines the lane type, and KERNEL_NAME as the name of this copy. */
#include "physics/microphysics/wsm5/kernel.h"

#include "physics/microphysics/wsm5/radar.h"
#include "physics/microphysics/wsm5/radii.h"
#include "physics/microphysics/wsm5/step.h"

static void advance(const wsm5_call *call, wsm5_strip strip, wsm5_scratch scratch) {
    const int groups = CEIL_DIV(strip.columns, LANE_WIDTH);
    wsm5_tile tile = {column_at(call, strip.x, strip.y, scratch.work), groups, scratch.marks,
                      groups * LANE_WIDTH - strip.columns, strip.to_next};
    tile_lookahead next = {tile.first.lowest + strip.to_next, 0, strip.columns, tile.first.nz};
    tile.first.next = &next;
    for (int step = 0; step < call->steps; step++)
        step_tile(&tile);
    if (!wsm5_has_diagnostics(call))
        return;
    for (int group = 0; group < tile.groups; group++) {
        const wsm5_column column = tile_column(&tile, group);
        if (call->array[WSM5_REFLECTIVITY])
            write_reflectivity(&column);
        write_radii(&column);
    }
}

extern const wsm5_kernel KERNEL_NAME;
const wsm5_kernel KERNEL_NAME = {LANE_WIDTH, TILE_GROUPS, advance};
