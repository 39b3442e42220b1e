/* A scheme on a GPU: a thread to a column, and a warp to 32 columns that are neighbours in memory.
 * The build includes this once for each scheme, with SCHEME_NAME and SCHEME_KERNEL defined. */
#include "gpu/cuda/launch.cuh"

#define LANE_CUDA
#include "base/common.h"
#include SCHEME_KERNEL

/* The kernels bear their scheme's name, for profilers. */
#define PASTE(a, b) a##b
#define NAMED(scheme, suffix) PASTE(scheme, suffix)
#define STEPS NAMED(SCHEME_NAME, _steps)
#define DIAGNOSTICS NAMED(SCHEME_NAME, _diagnostics)

static_assert((int)GPU_THREADS >= (int)GPU_MAX_BLOCK_THREADS, "any tuned block must fit");

/* A longer launch could trip the watchdog of a GPU that drives a display. */
enum { SUBSTEPS_PER_LAUNCH = 16 };

/* A call may have any number of steps, so a wait allows for it at the speed of one core. */
static const double SLOWEST_CELL_SECONDS = 2e-8;

/* The workspace starts with a counter, on a 256-byte line of its own. */
enum { COUNTER_FLOATS = 64 };

typedef struct microphysics_launch {
    microphysics_call call;
    unsigned long long *next_column;
    float *work; /* ordered warp, level, array, lane */
    size_t warp_floats;
    bool has_rates;
} microphysics_launch;

DEVICE_FN size_t column_count(const microphysics_call *call) {
    return (size_t)call->grid.nx * (size_t)call->grid.ny;
}

DEVICE_FN mp_column column_number(const microphysics_call *call, size_t index, float *work) {
    const size_t y = index / (size_t)call->grid.nx;
    return column_at(call, (ptrdiff_t)(index - y * (size_t)call->grid.nx), (ptrdiff_t)y, work);
}

DEVICE_FN size_t global_thread() {
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Only as many warps run as the GPU holds at once, which bounds the workspace. A stormy column
 * costs ten clear ones, so each warp takes its next columns from a counter when it is free. */
static __global__ void __launch_bounds__(GPU_THREADS, 1)
    STEPS(const __grid_constant__ microphysics_launch launch) {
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
            mp_tile tile = {column_number(&launch.call, first + in_warp, work), 1, 0, 0};
            tile.first.has_rates = launch.has_rates;
            for (int step = 0; step < launch.call.steps; step++)
                step_tile(&tile);
        }
    }
}

static __global__ void DIAGNOSTICS(const __grid_constant__ microphysics_call call) {
    if (global_thread() >= column_count(&call))
        return;
    const mp_column column = column_number(&call, global_thread(), NULL);
    write_diagnostics(&column);
}

static void load(gpu_device *device) {
    cudaFuncAttributes attributes;
    CUDA_CALL(device, cudaFuncGetAttributes, &attributes, STEPS);
    CUDA_CALL(device, cudaFuncGetAttributes, &attributes, DIAGNOSTICS);
}

static unsigned blocks_for_every_column(const microphysics_call *call, int block_threads) {
    return (unsigned)CEIL_DIV(grid_columns(&call->grid), (size_t)block_threads);
}

static unsigned blocks_at_once(gpu_device *device, const microphysics_call *call,
                               int block_threads) {
    int per_multiprocessor = 1;
    CUDA_CALL(device, cudaOccupancyMaxActiveBlocksPerMultiprocessor, &per_multiprocessor, STEPS,
              block_threads, 0);
    const unsigned most = (unsigned)(GREATER(per_multiprocessor, 1) * device->multiprocessors);
    return LESSER(blocks_for_every_column(call, block_threads), most);
}

static size_t workspace(gpu_device *device, const microphysics_call *call, int block_threads) {
    const size_t threads =
        (size_t)blocks_at_once(device, call, block_threads) * (size_t)block_threads;
    return COUNTER_FLOATS + threads * work_lanes(call, 1);
}

static void queue(gpu_device *device, const microphysics_call *call, const gpu_launch *launch) {
    const int stream = launch->stream;
    device->streams[stream].allowance +=
        SLOWEST_CELL_SECONDS * (double)grid_cells(&call->grid) * call->steps * call->substeps;
    const int threads = launch->block_threads;
    const unsigned blocks = blocks_at_once(device, call, launch->block_threads);
    microphysics_launch argument = {*call, (unsigned long long *)launch->workspace,
                                    launch->workspace + COUNTER_FLOATS,
                                    GPU_WARP * work_lanes(call, 1), microphysics_has_rates(call)};
    for (int left = call->steps; left > 0; left -= argument.call.steps) {
        argument.call.steps = LESSER(left, CEIL_DIV(SUBSTEPS_PER_LAUNCH, call->substeps));
        cuda_clear(device, argument.next_column, sizeof *argument.next_column, stream);
        cuda_launch(device, STEPS, blocks, threads, stream, argument);
    }
    if (microphysics_has_diagnostics(call))
        cuda_launch(device, DIAGNOSTICS, blocks_for_every_column(call, launch->block_threads),
                    threads, stream, *call);
}

extern "C" const cuda_scheme NAMED(SCHEME_NAME, _cuda) = {load, workspace, queue};
