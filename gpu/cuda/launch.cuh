/* Every launch goes through this macro, so that the tests can compile the kernels for the host. */
#ifndef GPU_CUDA_LAUNCH_CUH
#define GPU_CUDA_LAUNCH_CUH

#include <cuda_runtime.h>

#include "gpu/cuda/device.h"

/* A kernel takes one struct. Unlike <<<>>>, this returns the launch's own error, and no other. */
template <typename Argument>
static cudaError_t launch_kernel(void (*kernel)(Argument), unsigned blocks, unsigned threads,
                                 cudaStream_t stream, Argument argument) {
    void *arguments[] = {&argument};
    return cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), arguments, 0, stream);
}

#define CUDA_LAUNCH(device, kernel, blocks, threads, stream, argument)                             \
    CUDA_CALL(device, launch_kernel, kernel, blocks, threads, stream, argument)

#endif
