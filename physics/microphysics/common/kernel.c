/* The build defines the lane type, SCHEME_KERNEL as a scheme's kernel.h, and KERNEL_NAME as the
 * name of this copy. */
#include "physics/microphysics/common/host.h"
#include "physics/microphysics/common/rates.h"

#include SCHEME_KERNEL

static void advance(const microphysics_call *call, column_strip strip, float *work) {
    const int groups = CEIL_DIV(strip.columns, LANE_WIDTH);
    mp_tile tile = {column_at(call, strip.x, strip.y, work), groups,
                    groups * LANE_WIDTH - strip.columns, strip.to_next};
    tile_lookahead next = {tile.first.lowest + strip.to_next, 0, strip.columns, tile.first.nz};
    tile.first.next = &next;
    tile.first.has_rates = WANTS_RATES(true) && microphysics_has_rates(call);
    for (int step = 0; step < call->steps; step++)
        step_tile(&tile);
    if (!microphysics_has_diagnostics(call))
        return;
    for (int group = 0; group < tile.groups; group++) {
        const mp_column column = tile_column(&tile, group);
        write_diagnostics(&column);
    }
}

extern const host_kernel KERNEL_NAME;
const host_kernel KERNEL_NAME = {LANE_WIDTH, TILE_GROUPS, work_lanes, advance};
