/* An open CUDA device, as the module's host code and its launches share it. */
#ifndef GPU_CUDA_DEVICE_H
#define GPU_CUDA_DEVICE_H

#include <cuda_runtime_api.h>

#include "gpu/backend.h"

struct gpu_device {
    int index, multiprocessors;
    cudaStream_t streams[GPU_STREAM_COUNT];
    cudaEvent_t clock_start, clock_stop;
    cudaError_t error; /* the first */
    const char *failure, *failed_call;
};

#ifdef __cplusplus
extern "C" {
#endif

static inline void cuda_note(gpu_device *device, cudaError_t result, const char *call) {
    if (result == cudaSuccess || device->error != cudaSuccess)
        return;
    device->error = result;
    device->failure = cudaGetErrorString(result);
    device->failed_call = call;
}

/* The members of gpu_backend. */
pileus_status cuda_count(int *devices, pileus_error *error);
pileus_status cuda_describe(int index, gpu_info *info, pileus_error *error);
pileus_status cuda_open(int index, gpu_device **opened, pileus_error *error);
void cuda_close(gpu_device *device);
void cuda_bind(gpu_device *device);

/* Loads the kernels now, while there is memory for them. Fails if none suits this GPU. */
void cuda_wsm5_load(gpu_device *device);
size_t cuda_wsm5_workspace(gpu_device *device, const wsm5_call *call, int block_threads);
void cuda_wsm5(gpu_device *device, const wsm5_call *call, const gpu_launch *launch);

void cuda_batch(gpu_device *device, const gpu_batch_call *call, int stream);

void cuda_dynamics(gpu_device *device, const dynamics_call *call, int stream);
void cuda_copy_boxes(gpu_device *device, const copy_call *call, int stream);

extern const gpu_lu_kernels cuda_lu_kernels;

#ifdef __cplusplus
}
#endif

/* Makes a runtime call unless the device has failed already. */
#define CUDA_CALL(device, function, ...)                                                           \
    cuda_note(device, (device)->error == cudaSuccess ? function(__VA_ARGS__) : cudaSuccess,        \
              #function)

#endif
