/* Every launch goes through this macro, so that the tests can compile the kernels for the host. */
#ifndef GPU_CUDA_LAUNCH_CUH
#define GPU_CUDA_LAUNCH_CUH

#include <cuda_runtime.h>
#include <stdint.h>

#include "gpu/cuda/device.h"

#define DEVICE_FN static __device__ __forceinline__

/* A kernel takes one struct. Unlike <<<>>>, this returns the launch's own error, and no other. */
template <typename Argument>
static cudaError_t launch_kernel(void (*kernel)(Argument), int64_t blocks, int threads,
                                 Argument argument, cudaStream_t stream) {
    if (blocks > INT32_MAX)
        return cudaErrorInvalidConfiguration;
    void *arguments[] = {&argument};
    return cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3((unsigned)threads), arguments, 0,
                            stream);
}

#define CUDA_LAUNCH(device, kernel, blocks, threads, stream, argument)                             \
    CUDA_QUEUE(device, stream, launch_kernel, kernel, blocks, threads, argument)

#endif
