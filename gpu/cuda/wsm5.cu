/* WSM5 on a GPU: a thread to a column, and a warp to 32 columns that are neighbours in memory. */
#include "gpu/cuda/launch.cuh"

#define LANE_CUDA
#include "base/common.h"
#include "physics/microphysics/wsm5/radar.h"
#include "physics/microphysics/wsm5/radii.h"
#include "physics/microphysics/wsm5/step.h"

/* A longer launch could trip the watchdog of a GPU that drives a display. */
enum { SUBSTEPS_PER_LAUNCH = 16 };

/* A call may have any number of steps, so a wait allows for it at the speed of one core. */
static const double SLOWEST_CELL_SECONDS = 2e-8;

/* The workspace starts with a counter, on a 256-byte line of its own. */
enum { COUNTER_FLOATS = 64 };

typedef struct wsm5_launch {
    wsm5_call call;
    unsigned long long *next_column;
    float *work; /* ordered warp, level, array, lane */
    size_t warp_floats;
} wsm5_launch;

DEVICE_FN size_t column_count(const wsm5_call *call) {
    return (size_t)call->grid.nx * (size_t)call->grid.ny;
}

DEVICE_FN wsm5_column column_number(const wsm5_call *call, size_t index, float *work) {
    const size_t y = index / (size_t)call->grid.nx;
    return column_at(call, (ptrdiff_t)(index - y * (size_t)call->grid.nx), (ptrdiff_t)y, work);
}

DEVICE_FN size_t global_thread() {
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Only as many warps run as the GPU holds at once, which bounds the workspace. A stormy column
 * costs ten clear ones, so each warp takes its next columns from a counter when it is free. */
static __global__ void wsm5_steps(const __grid_constant__ wsm5_launch launch) {
    const unsigned in_warp = threadIdx.x % GPU_WARP;
    float *work = launch.work + global_thread() / GPU_WARP * launch.warp_floats + in_warp;
    for (;;) {
        unsigned long long first = 0;
        if (in_warp == 0)
            first = atomicAdd(launch.next_column, (unsigned long long)GPU_WARP);
        first = __shfl_sync(0xffffffffU, first, 0);
        if (first >= column_count(&launch.call))
            return;
        if (first + in_warp < column_count(&launch.call)) {
            const wsm5_tile tile = {column_number(&launch.call, first + in_warp, work), 1, NULL, 0,
                                    0};
            for (int step = 0; step < launch.call.steps; step++)
                step_tile(&tile);
        }
    }
}

static __global__ void wsm5_diagnostics(const __grid_constant__ wsm5_call call) {
    if (global_thread() >= column_count(&call))
        return;
    const wsm5_column column = column_number(&call, global_thread(), NULL);
    if (call.array[WSM5_REFLECTIVITY])
        write_reflectivity(&column);
    write_radii(&column);
}

void cuda_wsm5_load(gpu_device *device) {
    cudaFuncAttributes attributes;
    CUDA_CALL(device, cudaFuncGetAttributes, &attributes, wsm5_steps);
    CUDA_CALL(device, cudaFuncGetAttributes, &attributes, wsm5_diagnostics);
}

static unsigned blocks_for_every_column(const wsm5_call *call, int block_threads) {
    return (unsigned)CEIL_DIV(grid_columns(&call->grid), (size_t)block_threads);
}

static unsigned blocks_at_once(gpu_device *device, const wsm5_call *call, int block_threads) {
    int per_multiprocessor = 1;
    CUDA_CALL(device, cudaOccupancyMaxActiveBlocksPerMultiprocessor, &per_multiprocessor,
              wsm5_steps, block_threads, 0);
    const unsigned most = (unsigned)(GREATER(per_multiprocessor, 1) * device->multiprocessors);
    return LESSER(blocks_for_every_column(call, block_threads), most);
}

size_t cuda_wsm5_workspace(gpu_device *device, const wsm5_call *call, int block_threads) {
    const size_t threads =
        (size_t)blocks_at_once(device, call, block_threads) * (size_t)block_threads;
    return COUNTER_FLOATS + threads * wsm5_work_lanes(call, 1);
}

void cuda_wsm5(gpu_device *device, const wsm5_call *call, const gpu_launch *launch) {
    const int stream = launch->stream;
    device->streams[stream].allowance +=
        SLOWEST_CELL_SECONDS * (double)grid_cells(&call->grid) * call->steps * call->substeps;
    const int threads = launch->block_threads;
    const unsigned blocks = blocks_at_once(device, call, launch->block_threads);
    wsm5_launch argument = {*call, (unsigned long long *)launch->workspace,
                            launch->workspace + COUNTER_FLOATS,
                            GPU_WARP * wsm5_work_lanes(call, 1)};
    for (int left = call->steps; left > 0; left -= argument.call.steps) {
        argument.call.steps = LESSER(left, CEIL_DIV(SUBSTEPS_PER_LAUNCH, call->substeps));
        CUDA_QUEUE(device, stream, cudaMemsetAsync, argument.next_column, 0,
                   sizeof *argument.next_column);
        CUDA_LAUNCH(device, wsm5_steps, blocks, threads, stream, argument);
    }
    if (wsm5_has_diagnostics(call))
        CUDA_LAUNCH(device, wsm5_diagnostics, blocks_for_every_column(call, launch->block_threads),
                    threads, stream, *call);
}
