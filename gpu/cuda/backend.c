/* The device interface on the CUDA runtime. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "gpu/cuda/device.h"

static pileus_status count(int *devices, pileus_error *error) {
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
                    "the NVIDIA driver serves CUDA %d.%d, and this build needs CUDA %d",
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

static pileus_status describe(int index, gpu_info *info, pileus_error *error) {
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
static void close_device(gpu_device *device) {
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        if (device->streams[s])
            cudaStreamDestroy(device->streams[s]);
    if (device->clock_start)
        cudaEventDestroy(device->clock_start);
    if (device->clock_stop)
        cudaEventDestroy(device->clock_stop);
    free(device);
}

static void bind(gpu_device *device) {
    cuda_note(device, cudaSetDevice(device->index), "cudaSetDevice");
}

/* The streams are blocking ones: they follow the caller's work on the default stream, and an event
 * on the default stream follows all of theirs. */
static pileus_status open_device(int index, gpu_device **opened, pileus_error *error) {
    gpu_device *device = NULL;
    TRY(ALLOCATE(device, 1, error));
    device->index = index;
    bind(device);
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
    error_set(error, "GPU %d did not open: %s (in %s)", index, cudaGetErrorString(device->error),
              device->failed_call);
    close_device(device);
    return PILEUS_ERROR_NO_DEVICE;
}

static void *allocate(gpu_device *device, size_t bytes, gpu_memory kind) {
    if (device->error != cudaSuccess)
        return NULL;
    void *memory = NULL;
    const cudaError_t result =
        kind == GPU_MEMORY_DEVICE ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes);
    if (result != cudaErrorMemoryAllocation)
        cuda_note(device, result, kind == GPU_MEMORY_DEVICE ? "cudaMalloc" : "cudaMallocHost");
    return result == cudaSuccess ? memory : NULL;
}

static void release(gpu_device *device, void *memory, gpu_memory kind) {
    cuda_note(device, kind == GPU_MEMORY_DEVICE ? cudaFree(memory) : cudaFreeHost(memory),
              "cudaFree");
}

static size_t free_bytes(gpu_device *device) {
    size_t available = 0, total = 0;
    CUDA_CALL(device, cudaMemGetInfo, &available, &total);
    return device->error == cudaSuccess ? available : 0;
}

static bool pin(gpu_device *device, const float *array, size_t floats, pileus_error *error) {
    const cudaError_t result =
        cudaHostRegister((void *)array, floats * sizeof *array, cudaHostRegisterDefault);
    if (result != cudaSuccess)
        error_set(error, "GPU %d could not page-lock the array: %s", device->index,
                  cudaGetErrorString(result));
    return result == cudaSuccess;
}

static void unpin(gpu_device *device, const float *array) {
    cuda_note(device, cudaHostUnregister((void *)array), "cudaHostUnregister");
}

/* A failed device cannot tell. It answers "managed", which suits any call, and that then fails. */
static gpu_place locate(gpu_device *device, const float *array) {
    struct cudaPointerAttributes attributes = {.type = cudaMemoryTypeManaged};
    CUDA_CALL(device, cudaPointerGetAttributes, &attributes, array);
    if (device->error != cudaSuccess || attributes.type == cudaMemoryTypeManaged)
        return GPU_MANAGED;
    if (attributes.type != cudaMemoryTypeDevice)
        return GPU_ON_HOST;
    return attributes.device == device->index ? GPU_ON_DEVICE : GPU_ON_ANOTHER;
}

/* `first` is the axis of the rows: 1 after a contiguous axis 0, or 0 if rows are single floats. */
static struct cudaPitchedPtr pitched(const float *data, const strided_copy *copy,
                                     const ptrdiff_t *stride, int first) {
    const size_t row = (size_t)stride[first] * sizeof *data;
    const ptrdiff_t rows =
        copy->count[first + 1] > 1 ? stride[first + 1] / stride[first] : copy->count[first];
    return (struct cudaPitchedPtr){
        .ptr = (void *)data, .pitch = row, .xsize = row, .ysize = (size_t)rows};
}

static void copy_bytes(gpu_device *device, void *to, const void *from, size_t bytes, int stream) {
    CUDA_CALL(device, cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, device->streams[stream]);
}

static void clear(gpu_device *device, void *memory, size_t bytes, int stream) {
    CUDA_CALL(device, cudaMemsetAsync, memory, 0, bytes, device->streams[stream]);
}

static void copy_async(gpu_device *device, const strided_copy *copy, int stream) {
    const int first = copy->to_stride[0] == 1 && copy->from_stride[0] == 1;
    const size_t width = (size_t)(first ? copy->count[0] : 1) * sizeof(float);
    if (copy->count[first] == 1) {
        copy_bytes(device, copy->to, copy->from, width, stream);
        return;
    }
    const struct cudaMemcpy3DParms box = {
        .dstPtr = pitched(copy->to, copy, copy->to_stride, first),
        .srcPtr = pitched(copy->from, copy, copy->from_stride, first),
        .extent = {width, (size_t)copy->count[first], (size_t)copy->count[first + 1]},
        .kind = cudaMemcpyDefault};
    CUDA_CALL(device, cudaMemcpy3DAsync, &box, device->streams[stream]);
}

static gpu_mark *create_mark(gpu_device *device) {
    cudaEvent_t event = NULL;
    CUDA_CALL(device, cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
    return (gpu_mark *)event;
}

static void destroy_mark(gpu_mark *mark) {
    if (mark)
        cudaEventDestroy((cudaEvent_t)mark);
}

static void set_mark(gpu_device *device, gpu_mark *mark, int stream) {
    CUDA_CALL(device, cudaEventRecord, (cudaEvent_t)mark, device->streams[stream]);
}

static void follow_mark(gpu_device *device, gpu_mark *mark, int stream) {
    CUDA_CALL(device, cudaStreamWaitEvent, device->streams[stream], (cudaEvent_t)mark, 0);
}

static bool wait_for_mark(gpu_device *device, gpu_mark *mark) {
    CUDA_CALL(device, cudaEventSynchronize, (cudaEvent_t)mark);
    return device->error == cudaSuccess;
}

static pileus_status wait(gpu_device *device, int stream, pileus_error *error) {
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        if (s == stream || stream == GPU_ALL_STREAMS)
            CUDA_CALL(device, cudaStreamSynchronize, device->streams[s]);
    if (device->error == cudaSuccess)
        return PILEUS_OK;
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        cudaStreamSynchronize(device->streams[s]);
    return FAIL(error, PILEUS_ERROR_DEVICE, "%s (in %s)", cudaGetErrorString(device->error),
                device->failed_call);
}

static void start_clock(gpu_device *device) {
    CUDA_CALL(device, cudaEventRecord, device->clock_start, NULL);
}

static gpu_mark *create_timed_mark(gpu_device *device) {
    cudaEvent_t event = NULL;
    CUDA_CALL(device, cudaEventCreate, &event);
    return (gpu_mark *)event;
}

static double seconds_between(gpu_device *device, gpu_mark *earlier, gpu_mark *later) {
    float milliseconds = 0.0f;
    CUDA_CALL(device, cudaEventSynchronize, (cudaEvent_t)later);
    CUDA_CALL(device, cudaEventElapsedTime, &milliseconds, (cudaEvent_t)earlier,
              (cudaEvent_t)later);
    return 1e-3 * (double)milliseconds;
}

static double stop_clock(gpu_device *device) {
    CUDA_CALL(device, cudaEventRecord, device->clock_stop, NULL);
    return seconds_between(device, (gpu_mark *)device->clock_start, (gpu_mark *)device->clock_stop);
}

static void wsm5(gpu_device *device, const wsm5_call *call, const gpu_launch *launch) {
    nvtxRangePushA("pileus wsm5");
    cuda_wsm5(device, call, launch);
    nvtxRangePop();
}

PILEUS_API extern const gpu_backend pileus_gpu_backend;
const gpu_backend pileus_gpu_backend = {
    .version = PILEUS_VERSION,
    .count = count,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .bind = bind,
    .allocate = allocate,
    .release = release,
    .free_bytes = free_bytes,
    .pin = pin,
    .unpin = unpin,
    .locate = locate,
    .copy = copy_async,
    .copy_bytes = copy_bytes,
    .clear = clear,
    .create_mark = create_mark,
    .destroy_mark = destroy_mark,
    .set_mark = set_mark,
    .follow_mark = follow_mark,
    .wait_for_mark = wait_for_mark,
    .wait = wait,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .create_timed_mark = create_timed_mark,
    .seconds_between = seconds_between,
    .wsm5_workspace = cuda_wsm5_workspace,
    .wsm5 = wsm5,
    .lu = &cuda_lu_kernels,
    .batch = cuda_batch,
    .dynamics = cuda_dynamics,
    .copy_boxes = cuda_copy_boxes,
};
