/* The build defines the lane type, and KERNEL_NAME as the name of this copy. */
#include <string.h>

#include "physics/dynamics/multigrid/host.h"
#include "physics/dynamics/multigrid/kernels.h"

/* The lanes take each turn one after another, and all their work stays in the first cache. */
static inline __attribute__((always_inline)) void sweep_tile(const multigrid_call *call,
                                                             multigrid_pass pass, int number) {
    multigrid_tile tile = tile_of(call, pass, number);
    _Alignas(lane) shared_rows rows = {0};
    lane_march lanes[STRIP_COLUMNS / LANE_WIDTH];
    memset(lanes, 0, sizeof lanes);
    const int count = CEIL_DIV(tile.columns, LANE_WIDTH), last = last_sweep(pass);
    for (int n = 0; n < count; n++)
        begin_march(call, pass, &tile, &lanes[n], n * LANE_WIDTH);
    for (int row = 0; row < tile.rows; row++) {
        const march_turn turn = begin_turn(call, pass, &tile, row, row % KEPT_ROWS);
        UNROLLED_FOR (int sweep = 0; sweep <= last; sweep++) {
            for (int n = 0; n < count; n++)
                sweep_lane(call, pass, &tile, &turn, &rows, &lanes[n], n * LANE_WIDTH, sweep);
        }
        for (int n = 0; n < count && pass == PASS_DOWN && turn.is_kept; n++)
            gather_coarse_row(call, &tile, &turn, &rows, n * LANE_WIDTH);
    }
}

/* No store can reach a local copy of the call, so the compiler need not load its members again. */
void KERNEL_NAME(const multigrid_call *given, int tile) {
    const multigrid_call call = *given;
    if (call.pass == PASS_UP)
        sweep_tile(&call, PASS_UP, tile);
    else
        sweep_tile(&call, PASS_DOWN, tile);
}
