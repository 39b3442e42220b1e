/* The device interface on the CUDA runtime. */
#include <stdint.h>

#include "base/common.h"
#include "base/status.h"
#include "gpu/cuda/device.h"

enum { MOST_PITCH = INT32_MAX }; /* bytes from row to row in one copy, on every GPU */

static void *allocate(gpu_device *device, size_t bytes, gpu_memory kind) {
    if (device->error != cudaSuccess)
        return NULL;
    void *memory = NULL;
    const cudaError_t result = kind == GPU_MEMORY_DEVICE
                                   ? CUDA_WATCHED(cudaMalloc, &memory, bytes)
                                   : CUDA_WATCHED(cudaMallocHost, &memory, bytes);
    if (result != cudaErrorMemoryAllocation)
        cuda_note(device, result, kind == GPU_MEMORY_DEVICE ? "cudaMalloc" : "cudaMallocHost");
    return result == cudaSuccess ? memory : NULL;
}

/* CUDA does not promise to wait for queued work before it frees memory, so this waits first. A hung
 * device keeps its memory, so that it can harm nothing if it wakes up. */
static void release(gpu_device *device, void *memory, gpu_memory kind) {
    const bool is_idle = cuda_await_all(device);
    cuda_forget_graphs(device); /* they may point into this memory */
    if (is_idle)
        cuda_note(device,
                  kind == GPU_MEMORY_DEVICE ? CUDA_WATCHED(cudaFree, memory)
                                            : CUDA_WATCHED(cudaFreeHost, memory),
                  "cudaFree");
}

static size_t free_bytes(gpu_device *device) {
    size_t available = 0, total = 0;
    CUDA_CALL(device, cudaMemGetInfo, &available, &total);
    return device->error == cudaSuccess ? available : 0;
}

static bool is_page_locked(const float *array) {
    struct cudaPointerAttributes attributes;
    return CUDA_WATCHED(cudaPointerGetAttributes, &attributes, array) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

static gpu_pinning pin(gpu_device *device, const float *array, size_t floats, pileus_error *error) {
    const cudaError_t result = device->is_hung
                                   ? device->error
                                   : CUDA_WATCHED(cudaHostRegister, (void *)array,
                                                  floats * sizeof *array, cudaHostRegisterDefault);
    if (result == cudaSuccess)
        return GPU_PINNED;
    if (result == cudaErrorHostMemoryAlreadyRegistered || is_page_locked(array))
        return GPU_PINNED_BY_ANOTHER;
    error_set(error, "GPU %d could not page-lock the array: %s", device->index,
              cudaGetErrorString(result));
    return GPU_NOT_PINNED;
}

static void unpin(gpu_device *device, const float *array) {
    if (cuda_await_all(device))
        cuda_note(device, CUDA_WATCHED(cudaHostUnregister, (void *)array), "cudaHostUnregister");
}

/* A failed device answers "managed", which every caller accepts. The caller's work then fails. */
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
    CUDA_QUEUE(device, stream, cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault);
}

typedef struct byte_range {
    void *first;
    size_t bytes;
} byte_range;

static cudaError_t clear_range(const void *arguments, cudaStream_t stream) {
    const byte_range *range = arguments;
    return cudaMemsetAsync(range->first, 0, range->bytes, stream);
}

void cuda_clear(gpu_device *device, void *memory, size_t bytes, int stream) {
    if (!cuda_record(device, stream, clear_range, &(byte_range){memory, bytes}, sizeof(byte_range)))
        CUDA_QUEUE(device, stream, cudaMemsetAsync, memory, 0, bytes);
}

static void copy_async(gpu_device *device, const strided_copy *copy, int stream) {
    const int first = copy->to_stride[0] == 1 && copy->from_stride[0] == 1;
    const size_t width = (size_t)(first ? copy->count[0] : 1) * sizeof(float);
    const ptrdiff_t *to = copy->to_stride + first, *from = copy->from_stride + first;
    if (copy->count[first] == 1 || (size_t)GREATER(to[0], from[0]) * sizeof(float) > MOST_PITCH) {
        for (ptrdiff_t plane = 0; plane < copy->count[first + 1]; plane++)
            for (ptrdiff_t row = 0; row < copy->count[first]; row++)
                copy_bytes(device, copy->to + plane * to[1] + row * to[0],
                           copy->from + plane * from[1] + row * from[0], width, stream);
        return;
    }
    const struct cudaMemcpy3DParms box = {
        .dstPtr = pitched(copy->to, copy, copy->to_stride, first),
        .srcPtr = pitched(copy->from, copy, copy->from_stride, first),
        .extent = {width, (size_t)copy->count[first], (size_t)copy->count[first + 1]},
        .kind = cudaMemcpyDefault};
    CUDA_QUEUE(device, stream, cudaMemcpy3DAsync, &box);
}

static gpu_mark *create_mark(gpu_device *device) {
    cudaEvent_t event = NULL;
    CUDA_CALL(device, cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
    return (gpu_mark *)event;
}

static void destroy_mark(gpu_mark *mark) {
    if (mark)
        (void)CUDA_WATCHED(cudaEventDestroy, (cudaEvent_t)mark);
}

static void set_mark(gpu_device *device, gpu_mark *mark, int stream) {
    CUDA_QUEUE(device, stream, cudaEventRecord, (cudaEvent_t)mark);
}

static void follow_mark(gpu_device *device, gpu_mark *mark, int stream) {
    cudaStream_t handle = cuda_queue(device, stream);
    CUDA_CALL(device, cudaStreamWaitEvent, handle, (cudaEvent_t)mark, 0);
}

static gpu_progress poll_mark(gpu_device *device, gpu_mark *mark) {
    const cudaError_t result = device->error == cudaSuccess
                                   ? CUDA_WATCHED(cudaEventQuery, (cudaEvent_t)mark)
                                   : device->error;
    if (result == cudaErrorNotReady)
        return GPU_BUSY;
    cuda_note(device, result, "cudaEventQuery");
    return result == cudaSuccess ? GPU_DONE : GPU_FAILED;
}

static bool wait_for_mark(gpu_device *device, gpu_mark *mark) {
    cuda_await_event(device, (cudaEvent_t)mark);
    return device->error == cudaSuccess;
}

static pileus_status wait(gpu_device *device, int stream, pileus_error *error) {
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        if (s == stream || stream == GPU_ALL_STREAMS)
            cuda_await_stream(device, s);
    if (device->error == cudaSuccess)
        return PILEUS_OK;
    for (int s = 0; s < GPU_STREAM_COUNT; s++)
        cuda_await_stream(device, s);
    return FAIL(error, PILEUS_ERROR_DEVICE, "%s (in %s)", device->failure, device->failed_call);
}

static void start_clock(gpu_device *device) {
    CUDA_CALL(device, cudaEventRecord, device->clock_start, NULL);
}

static gpu_mark *create_timed_mark(gpu_device *device) {
    cudaEvent_t event = NULL;
    CUDA_CALL(device, cudaEventCreate, &event);
    return (gpu_mark *)event;
}

/* Without the flag, a captured event only orders work within its graph, and has no time. */
static cudaError_t stamp_in_graph(const void *event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(*(const cudaEvent_t *)event, stream, cudaEventRecordExternal);
}

static void set_timed_mark(gpu_device *device, gpu_mark *mark, int stream) {
    if (!cuda_record(device, stream, stamp_in_graph, &(cudaEvent_t){(cudaEvent_t)mark},
                     sizeof(cudaEvent_t)))
        set_mark(device, mark, stream);
}

static gpu_counts counts(const gpu_device *device) {
    return device->counts;
}

static double seconds_between(gpu_device *device, gpu_mark *earlier, gpu_mark *later) {
    float milliseconds = 0.0f;
    cuda_await_event(device, (cudaEvent_t)later);
    CUDA_CALL(device, cudaEventElapsedTime, &milliseconds, (cudaEvent_t)earlier,
              (cudaEvent_t)later);
    return 1e-3 * (double)milliseconds;
}

static double stop_clock(gpu_device *device) {
    CUDA_CALL(device, cudaEventRecord, device->clock_stop, NULL);
    return seconds_between(device, (gpu_mark *)device->clock_start, (gpu_mark *)device->clock_stop);
}

PILEUS_API extern const gpu_backend pileus_gpu_backend;
const gpu_backend pileus_gpu_backend = {
    .version = PILEUS_VERSION,
    .activity = cuda_activity,
    .set_activity = cuda_begin_call,
    .count = cuda_count,
    .describe = cuda_describe,
    .open = cuda_open,
    .close = cuda_close,
    .bind = cuda_bind,
    .allocate = allocate,
    .release = release,
    .free_bytes = free_bytes,
    .pin = pin,
    .unpin = unpin,
    .locate = locate,
    .copy = copy_async,
    .copy_bytes = copy_bytes,
    .clear = cuda_clear,
    .set_recording = cuda_set_recording,
    .counts = counts,
    .create_mark = create_mark,
    .destroy_mark = destroy_mark,
    .set_mark = set_mark,
    .follow_mark = follow_mark,
    .wait_for_mark = wait_for_mark,
    .poll_mark = poll_mark,
    .wait = wait,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .create_timed_mark = create_timed_mark,
    .set_timed_mark = set_timed_mark,
    .seconds_between = seconds_between,
    .microphysics_workspace = cuda_microphysics_workspace,
    .microphysics = cuda_microphysics,
    .lu = &cuda_lu_kernels,
    .batch = cuda_batch,
    .multigrid = cuda_multigrid,
    .dynamics = cuda_dynamics,
    .copy_boxes = cuda_copy_boxes,
    .find_peak = cuda_find_peak,
    .lay = cuda_lay,
    .parcels = cuda_parcels,
    .reduce = cuda_reduce,
};
