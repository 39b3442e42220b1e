/* The pressure iteration's sums and maxima, so that only their totals cross to the host. A warp
 * takes 32 columns of a row at a time, and each of its threads keeps one bin of each sum. */
#include "base/common.h"
#include "gpu/cuda/launch.cuh"
#include "physics/dynamics/pressure/reduction.h"

/* Each warp ends with a few atomic operations on the same totals, so more would only queue. */
enum { BLOCK_THREADS = 128, BLOCKS_PER_MULTIPROCESSOR = 4 };
enum { BLOCK_WARPS = BLOCK_THREADS / GPU_WARP, TOTALS = sizeof(reduction_totals) / 8 };

static const unsigned WHOLE_WARP = 0xffffffffU;
static_assert((int)SUM_BINS == (int)GPU_WARP, "a thread keeps a bin");

/* The loads of all the values travel together. */
DEVICE_FN void reduce_column(const reduction_call &call, int i, int j, float *column) {
    for (int block = 0; block < call.blocks; block++)
        UNROLLED for (int value = 0; value < REDUCED_VALUES; value++) {
            if (value >= call.first)
                column[value] =
                    with_partial(value, column[value],
                                 __ldg(lowest_partials(&call, value, j) + i + block * call.stride));
        }
}

/* What the warp's columns add to this thread's bin. */
DEVICE_FN unsigned long long own_share(float column, int lane) {
    const binned_term own = term_of(column);
    unsigned long long share = 0;
    UNROLLED for (int from = 0; from < GPU_WARP; from++) {
        const unsigned long long term = __shfl_sync(WHOLE_WARP, own.amount << 8 | own.bin, from);
        share += (int)(term & 0xffU) == lane ? (unsigned long long)((long long)term >> 8) : 0;
    }
    return share;
}

DEVICE_FN unsigned long long greatest_in_warp(unsigned long long own) {
    UNROLLED for (int flip = GPU_WARP / 2; flip > 0; flip /= 2) {
        const unsigned long long other = __shfl_xor_sync(WHOLE_WARP, own, flip);
        own = GREATER(own, other);
    }
    return own;
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    reduce_columns(const __grid_constant__ reduction_call call) {
    const int lane = (int)threadIdx.x % GPU_WARP, strips = CEIL_DIV(call.nx, GPU_WARP);
    unsigned long long kept[REDUCED_VALUES] = {};
    for (int strip = (int)(blockIdx.x * BLOCK_WARPS + threadIdx.x / GPU_WARP);
         strip < strips * call.ny; strip += (int)gridDim.x * BLOCK_WARPS) {
        const int i = strip % strips * GPU_WARP + lane, j = strip / strips;
        float column[REDUCED_VALUES] = {};
        if (i < call.nx)
            reduce_column(call, i, j, column);
        UNROLLED for (int value = 0; value < REDUCED_VALUES; value++) {
            if (value >= REDUCED_SUMS && i < call.nx)
                kept[value] = GREATER(kept[value], peak_of(&call, column[value], i, j));
            else if (value < REDUCED_SUMS && value >= call.first)
                kept[value] += own_share(column[value], lane);
        }
    }
    UNROLLED for (int value = 0; value < REDUCED_SUMS; value++) {
        if (kept[value] != 0)
            atomicAdd(&call.running->bin[value][lane], kept[value]);
    }
    UNROLLED for (int value = REDUCED_SUMS; value < REDUCED_VALUES; value++) {
        const unsigned long long peak = greatest_in_warp(kept[value]);
        if (lane == 0)
            atomicMax(&call.running->peak[value - REDUCED_SUMS], peak);
    }
}

/* As a kernel this is part of the same graph, which a copy would not be. */
static __global__ void __launch_bounds__(TOTALS)
    hand_over_totals(const __grid_constant__ reduction_call call) {
    unsigned long long *running = (unsigned long long *)call.running + threadIdx.x;
    ((unsigned long long *)call.totals)[threadIdx.x] = *running;
    *running = 0;
}

void cuda_reduce(gpu_device *device, const reduction_call *call, int stream) {
    const int blocks = LESSER(CEIL_DIV(CEIL_DIV(call->nx, GPU_WARP) * call->ny, BLOCK_WARPS),
                              BLOCKS_PER_MULTIPROCESSOR * device->multiprocessors);
    cuda_launch(device, reduce_columns, GREATER(blocks, 1), BLOCK_THREADS, stream, *call);
    cuda_launch(device, hand_over_totals, 1, TOTALS, stream, *call);
}
