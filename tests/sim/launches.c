/* The limits on a launch. */
#include <string.h>

#include "tests/sim/queue.h"

#ifdef __x86_64__
enum { NO_OP_BYTES = 1 };
#else
enum { NO_OP_BYTES = 4 };
#endif

/* See __launch_bounds__ in cuda_runtime.h. Padding between functions is shorter than a warp. */
static int most_threads(const char *entry) {
    if (!entry)
        return SIM_BLOCK_THREADS;
    const char *last = entry - NO_OP_BYTES;
    ptrdiff_t no_ops = 1;
    while (no_ops < SIM_BLOCK_THREADS &&
           memcmp(last - no_ops * NO_OP_BYTES, last, NO_OP_BYTES) == 0)
        no_ops++;
    return no_ops < SIM_WARP ? SIM_BLOCK_THREADS : (int)no_ops / SIM_WARP * SIM_WARP;
}

cudaError_t sim_load(const void *entry, struct cudaFuncAttributes *attributes) {
    sim_device *device = sim_enter();
    sim_count_and_fail(device, &device->counts.loads);
    attributes->maxThreadsPerBlock = most_threads(entry);
    return sim_leave(device, cudaSuccess);
}

static bool is_within(sim_index size, sim_index most) {
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

cudaError_t sim_launch(const sim_kernel *kernel, cudaStream_t stream) {
    sim_device *device = sim_enter();
    const sim_index block = kernel->block;
    if (!is_within(kernel->grid, (sim_index){INT32_MAX, 65535, 65535}) ||
        !is_within(block, (sim_index){SIM_BLOCK_THREADS, SIM_BLOCK_THREADS, 64}) ||
        block.x * block.y * block.z > (unsigned)most_threads(kernel->entry))
        return sim_leave(device, cudaErrorInvalidConfiguration);
    sim_queue(device, stream, &(sim_operation){.task = SIM_KERNEL, .kernel = *kernel});
    return sim_leave(device, cudaSuccess);
}
