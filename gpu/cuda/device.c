/* Finding, opening and closing CUDA's devices. */
#include "gpu/cuda/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

pileus_status cuda_count(int *devices, pileus_error *error) {
    *devices = 0; /* a failure leaves it untouched */
    const cudaError_t result = cudaGetDeviceCount(devices);
    if (result == cudaSuccess && *devices > 0)
        return PILEUS_OK;
    *devices = 0;
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0 || result == cudaErrorStubLibrary)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "no NVIDIA driver is installed");
    if (result == cudaErrorInsufficientDriver)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE,
                    "the NVIDIA driver serves CUDA %d.%d, and this build needs CUDA %d; update the "
                    "driver, or build with an older toolkit",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return FAIL(error, PILEUS_ERROR_NO_DEVICE, "%s",
                cudaGetErrorString(result == cudaSuccess ? cudaErrorNoDevice : result));
}

static void format_uuid(const char *bytes, char *text) {
    text += sprintf(text, "GPU");
    for (int i = 0; i < 16; i++) {
        const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        text += sprintf(text, starts_group ? "-%02x" : "%02x", (unsigned char)bytes[i]);
    }
}

pileus_status cuda_describe(int index, gpu_info *info, pileus_error *error) {
    struct cudaDeviceProp properties;
    const cudaError_t result = cudaGetDeviceProperties(&properties, index);
    if (result != cudaSuccess)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "GPU %d does not answer: %s", index,
                    cudaGetErrorString(result));
    *info = (gpu_info){.major = properties.major,
                       .minor = properties.minor,
                       .multiprocessors = properties.multiProcessorCount,
                       .memory = properties.totalGlobalMem,
                       .simulated = strstr(properties.name, "simulated") != NULL};
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    format_uuid(properties.uuid.bytes, info->uuid);
    cudaDriverGetVersion(&info->driver_version);
    return PILEUS_OK;
}

/* Clean-up goes on after a failure too, so these calls are not made through CUDA_CALL. */
void cuda_close(gpu_device *device) {
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        if (device->streams[s])
            cudaStreamDestroy(device->streams[s]);
    if (device->clock_start)
        cudaEventDestroy(device->clock_start);
    if (device->clock_stop)
        cudaEventDestroy(device->clock_stop);
    free(device);
}

void cuda_bind(gpu_device *device) {
    cuda_note(device, cudaSetDevice(device->index), "cudaSetDevice");
}

static void append_remedy(const gpu_device *device, pileus_error *error) {
    if (device->error == cudaErrorDevicesUnavailable)
        error_append(error, "; in exclusive-process mode a GPU serves one process, so start one "
                            "rank for each, or use MPS");
    if (device->error != cudaErrorNoKernelImageForDevice &&
        device->error != cudaErrorUnsupportedPtxVersion)
        return;
    int major = 0, minor = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device->index);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device->index);
    error_append(error, "; build with -DCMAKE_CUDA_ARCHITECTURES=%d%d", major, minor);
}

/* The streams are blocking ones: they follow the caller's work on the default stream, and an event
 * on the default stream follows all of theirs. */
pileus_status cuda_open(int index, gpu_device **opened, pileus_error *error) {
    gpu_device *device = NULL;
    TRY(ALLOCATE(device, 1, error));
    device->index = index;
    cuda_bind(device);
    CUDA_CALL(device, cudaDeviceGetAttribute, &device->multiprocessors,
              cudaDevAttrMultiProcessorCount, index);
    for (int s = 0; s < GPU_MAX_STREAMS; s++)
        CUDA_CALL(device, cudaStreamCreate, &device->streams[s]);
    int lowest = 0, highest = 0;
    CUDA_CALL(device, cudaDeviceGetStreamPriorityRange, &lowest, &highest);
    CUDA_CALL(device, cudaStreamCreateWithPriority, &device->streams[GPU_URGENT_STREAM],
              cudaStreamDefault, highest);
    CUDA_CALL(device, cudaEventCreate, &device->clock_start);
    CUDA_CALL(device, cudaEventCreate, &device->clock_stop);
    cuda_wsm5_load(device);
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
