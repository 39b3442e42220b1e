/* Between a kernel that is compiled for the host and the simulated device that runs it. */
#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#include <stdint.h>

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sim_index {
    unsigned x, y, z;
} sim_index;

typedef struct sim_kernel {
    void (*run)(const void *closure); /* one thread */
    const void *closure;
    size_t closure_bytes;
    sim_index grid, block;
} sim_kernel;

/* Of the thread that is running. Only one runs at a time. */
extern sim_index threadIdx, blockIdx, blockDim, gridDim;

/* Operations done so far, which is what the simulated clock follows. */
extern uint64_t sim_work;

cudaError_t sim_launch(const sim_kernel *kernel, cudaStream_t stream);
void sim_block_barrier(void);

/* Waits for the threads of `mask`, then gives the value that each of the warp's 32 brought. */
const uint64_t *sim_warp_exchange(unsigned mask, uint64_t value);

#ifdef __cplusplus
}
#endif

#endif
