/* The dynamics on a GPU: a thread to a cell, a warp to 32 cells of a row, and a block to rows that
 * lie one above the other, whose stencils overlap in its cache. */
#include "gpu/cuda/launch.cuh"

#define LANE_CUDA
#include "physics/dynamics/copies.h"
#include "physics/dynamics/kernels.h"

enum { BLOCK_ROWS = 8, BLOCK_THREADS = BLOCK_ROWS * GPU_WARP, COPIED_PER_THREAD = 8 };

static __host__ __device__ __forceinline__ unsigned extent(const dynamics_call &call, int axis) {
    return (unsigned)(call.range.high[axis] - call.range.low[axis]);
}

/* False for a thread beyond the range. */
DEVICE_FN bool find_point(const dynamics_call &call, grid_point *s) {
    const unsigned tiles = CEIL_DIV(extent(call, AXIS_X), GPU_WARP), levels = extent(call, AXIS_Z);
    const unsigned i = blockIdx.x % tiles * GPU_WARP + threadIdx.x % GPU_WARP;
    const unsigned row = blockIdx.x / tiles * BLOCK_ROWS + threadIdx.x / GPU_WARP;
    const int *low = call.range.low;
    *s = point_at(&call, low[AXIS_X] + (int)i, low[AXIS_Y] + (int)(row / levels),
                  low[AXIS_Z] + (int)(row % levels));
    return i < extent(call, AXIS_X) && row / levels < extent(call, AXIS_Y);
}

/* All of a warp takes the same branch. The usual one has no further branches, so all its loads can
 * be issued first. */
#define DEFINE_KERNEL(name, work, ...)                                                             \
    static __global__ void __launch_bounds__(BLOCK_THREADS)                                        \
        dynamics_##name(const __grid_constant__ dynamics_call call) {                              \
        grid_point s;                                                                              \
        if (!find_point(call, &s))                                                                 \
            return;                                                                                \
        if ((name) < RADIATE && row_is_usual(&call, s.k)) {                                        \
            s.is_usual = true;                                                                     \
            (work);                                                                                \
        } else {                                                                                   \
            (work);                                                                                \
        }                                                                                          \
    }
DYNAMICS_KERNELS(DEFINE_KERNEL)

#define LIST_KERNEL(name, work, ...) dynamics_##name,
static void (*const KERNELS[])(dynamics_call) = {DYNAMICS_KERNELS(LIST_KERNEL)};

void cuda_dynamics(gpu_device *device, const dynamics_call *call, int stream) {
    const unsigned rows = extent(*call, AXIS_Y) * extent(*call, AXIS_Z);
    const int64_t blocks =
        (int64_t)CEIL_DIV(extent(*call, AXIS_X), GPU_WARP) * CEIL_DIV(rows, BLOCK_ROWS);
    if (blocks > 0)
        CUDA_LAUNCH(device, KERNELS[call->kernel], blocks, BLOCK_THREADS, stream, *call);
}

/* The last copy that starts at or before `cell`. */
DEVICE_FN int copy_holding(const copy_call &call, size_t cell) {
    int first = 0;
    for (int end = call.count; end - first > 1;) {
        const int middle = (first + end) / 2;
        if (call.copies[middle].cells_before <= cell)
            first = middle;
        else
            end = middle;
    }
    return first;
}

typedef struct copied_cell {
    float *to;
    float value;
} copied_cell;

DEVICE_FN copied_cell fetch_cell(const copy_call &call, const box_copy &copy, size_t cell) {
    const size_t row = cell / (size_t)copy.count[AXIS_X];
    const ptrdiff_t i = (ptrdiff_t)(cell - row * (size_t)copy.count[AXIS_X]);
    const ptrdiff_t j = (unsigned)row / (unsigned)copy.count[AXIS_Z];
    const ptrdiff_t k = (unsigned)row % (unsigned)copy.count[AXIS_Z];
    const ptrdiff_t *to = copy.to_stride, *from = copy.from_stride;
    return {&call.to[copy.to_array][copy.to_at + i + j * to[AXIS_Y] + k * to[AXIS_Z]],
            copy.sign * call.from[copy.from_array][copy.from_at + i * from[AXIS_X] +
                                                   j * from[AXIS_Y] + k * from[AXIS_Z]]};
}

/* Cells are taken in the order of a message, so that a warp's accesses to one coalesce. A thread's
 * loads all come first, because each may cross the bus. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    copy_boxes(const __grid_constant__ copy_call call) {
    size_t cell = (size_t)blockIdx.x * BLOCK_THREADS * COPIED_PER_THREAD + threadIdx.x;
    int c = copy_holding(call, cell);
    copied_cell fetched[COPIED_PER_THREAD] = {};
    UNROLLED_BLOCK for (int n = 0; n < COPIED_PER_THREAD; n++, cell += BLOCK_THREADS) {
        while (c + 1 < call.count && call.copies[c + 1].cells_before <= cell)
            c++;
        if (cell < call.cells)
            fetched[n] = fetch_cell(call, call.copies[c], cell - call.copies[c].cells_before);
    }
    UNROLLED_BLOCK for (int n = 0; n < COPIED_PER_THREAD; n++) {
        if (fetched[n].to)
            *fetched[n].to = fetched[n].value;
    }
}

void cuda_copy_boxes(gpu_device *device, const copy_call *call, int stream) {
    const int64_t blocks =
        CEIL_DIV((int64_t)call->cells, (int64_t)BLOCK_THREADS * COPIED_PER_THREAD);
    if (blocks > 0)
        CUDA_LAUNCH(device, copy_boxes, blocks, BLOCK_THREADS, stream, *call);
}
