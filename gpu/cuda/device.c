/* Opening and closing CUDA's devices. */
#include "gpu/cuda/device.h"

#include <stdlib.h>

#include "base/memory.h"

static void destroy_event(cudaEvent_t event) {
    if (event)
        (void)CUDA_WATCHED(cudaEventDestroy, event);
}

/* Clean-up goes on after a failure too, so these calls are not made through CUDA_CALL. None of them
 * waits for the device. */
void cuda_close(gpu_device *device) {
    for (cuda_stream *s = device->streams; s < device->streams + GPU_STREAM_COUNT; s++) {
        if (s->handle)
            (void)CUDA_WATCHED(cudaStreamDestroy, s->handle);
        destroy_event(s->pace);
    }
    destroy_event(device->clock_start);
    destroy_event(device->clock_stop);
    destroy_event(device->all_done);
    free(device);
}

void cuda_bind(gpu_device *device) {
    cuda_note(device, CUDA_WATCHED(cudaSetDevice, device->index), "cudaSetDevice");
}

static void append_remedy(const gpu_device *device, pileus_error *error) {
    if (device->error == cudaErrorDevicesUnavailable)
        error_append(error, "; in exclusive-process mode a GPU serves one process, so start one "
                            "rank for each, or use MPS");
    if (device->error != cudaErrorNoKernelImageForDevice &&
        device->error != cudaErrorUnsupportedPtxVersion)
        return;
    int major = 0, minor = 0;
    (void)CUDA_WATCHED(cudaDeviceGetAttribute, &major, cudaDevAttrComputeCapabilityMajor,
                       device->index);
    (void)CUDA_WATCHED(cudaDeviceGetAttribute, &minor, cudaDevAttrComputeCapabilityMinor,
                       device->index);
    error_append(error, "; build with -DCMAKE_CUDA_ARCHITECTURES=%d%d", major, minor);
}

/* The streams are blocking ones: they follow the caller's work on the default stream, and an event
 * on the default stream follows all of theirs. */
static void create_streams(gpu_device *device) {
    for (int s = 0; s < GPU_MAX_STREAMS; s++)
        CUDA_CALL(device, cudaStreamCreate, &device->streams[s].handle);
    int lowest = 0, highest = 0;
    CUDA_CALL(device, cudaDeviceGetStreamPriorityRange, &lowest, &highest);
    CUDA_CALL(device, cudaStreamCreateWithPriority, &device->streams[GPU_URGENT_STREAM].handle,
              cudaStreamDefault, highest);
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        CUDA_CALL(device, cudaEventCreateWithFlags, &device->streams[s].pace,
                  cudaEventDisableTiming);
}

pileus_status cuda_open(int index, double timeout, gpu_device **opened, pileus_error *error) {
    gpu_device *device = NULL;
    TRY(ALLOCATE(device, 1, error));
    device->index = index;
    device->timeout = timeout;
    cuda_bind(device);
    CUDA_CALL(device, cudaEventCreateWithFlags, &device->all_done, cudaEventDisableTiming);
    cuda_await_all(device); /* loading kernels would wait for one that another context left hung */
    CUDA_CALL(device, cudaDeviceGetAttribute, &device->multiprocessors,
              cudaDevAttrMultiProcessorCount, index);
    create_streams(device);
    CUDA_CALL(device, cudaEventCreate, &device->clock_start);
    CUDA_CALL(device, cudaEventCreate, &device->clock_stop);
    cuda_load_schemes(device);
    if (device->error == cudaSuccess) {
        *opened = device;
        return PILEUS_OK;
    }
    error_set(error, "GPU %d did not open: %s (in %s)", index, device->failure,
              device->failed_call);
    append_remedy(device, error);
    cuda_close(device);
    return PILEUS_ERROR_NO_DEVICE;
}
