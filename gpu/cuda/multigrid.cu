/* The passes of the pressure's multigrid. A block has a tile, and a thread one of its columns. */
#define LANE_CUDA
#include "gpu/cuda/launch.cuh"
#include "physics/dynamics/multigrid/kernels.h"

enum { BLOCKS_A_MULTIPROCESSOR = 4 };

/* The turns are unrolled, so that a thread's kept rows are registers. */
template <multigrid_pass PASS>
static __global__ void __launch_bounds__(STRIP_COLUMNS, BLOCKS_A_MULTIPROCESSOR)
    sweep_tiles(const __grid_constant__ multigrid_call call) {
    __shared__ shared_rows rows;
    const int column = (int)threadIdx.x;
    for (int at = column; at < (int)(sizeof rows / sizeof(float)); at += (int)blockDim.x)
        ((float *)&rows)[at] = 0.0f;
    multigrid_tile tile = tile_of(&call, PASS, (int)blockIdx.x);
    const bool has_column = column < tile.columns;
    lane_march own = {};
    if (has_column)
        begin_march(&call, PASS, &tile, &own, column);
    __syncthreads();
    for (int first = 0; first < tile.rows; first += KEPT_ROWS) {
        UNROLLED for (int slot = 0; slot < KEPT_ROWS; slot++) {
            if (first + slot == tile.rows)
                return;
            const march_turn turn = begin_turn(&call, PASS, &tile, first + slot, slot);
            if (has_column) {
                UNROLLED for (int sweep = 0; sweep <= last_sweep(PASS); sweep++) {
                    sweep_lane(&call, PASS, &tile, &turn, &rows, &own, column, sweep);
                }
            }
            __syncthreads();
            if (PASS == PASS_DOWN && turn.is_kept)
                gather_coarse_row(&call, &tile, &turn, &rows, column);
        }
    }
}

void cuda_multigrid(gpu_device *device, const multigrid_call *call, int stream) {
    multigrid_call cut = *call;
    const int tiles = multigrid_cut(&cut, BLOCKS_A_MULTIPROCESSOR * device->multiprocessors);
    const int columns = CEIL_DIV(cut.x.high - cut.x.low, cut.strips) + 2 * TILE_MARGIN;
    cuda_launch(device, cut.pass == PASS_UP ? sweep_tiles<PASS_UP> : sweep_tiles<PASS_DOWN>, tiles,
                ROUND_UP(columns, GPU_WARP), stream, cut);
}
