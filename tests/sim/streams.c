/* Simulated streams, events and the clock. A device has one engine for kernels and one for each
 * direction of copying; work starts when both its stream and its engine are free. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/state.h"

static const double LATENCY = 5e-6, SECONDS_PER_OPERATION = 2e-9, LINK_BYTES_PER_SECOND = 1e10;

/* All the work of a stream up to its `ticket`th operation. */
typedef struct stream_point {
    long stream, ticket;
} stream_point;

typedef struct operation {
    stream_point awaited; /* with a ticket, the operation does nothing but wait for that */
    sim_engine engine;
    struct cudaMemcpy3DParms box; /* with no source, fills with `value` */
    int value;
    sim_kernel kernel;
    struct operation *next;
    max_align_t closure[];
} operation;

struct sim_stream {
    sim_device *device;
    operation *first, **last;
    long number, queued, done;
    double free_at;
    struct sim_stream *next;
};

struct sim_event {
    double at;
    bool recorded, awaited, untimed;
    stream_point point; /* of an untimed one, which leaves the work before it put off */
};

static double run_kernel(sim_device *device, const sim_kernel *kernel) {
    sim_work = 0;
    sim_run_kernel(kernel);
    sim_count_and_fail(device, &device->counts.kernels);
    const double slowed = device->counts.kernels >= device->slow_from ? device->slow_factor : 1.0;
    return (double)sim_work * SECONDS_PER_OPERATION * slowed / device->speed;
}

/* A copy that fails has moved half of each row. */
static double run_copy(sim_device *device, const operation *op) {
    const struct cudaMemcpy3DParms *box = &op->box;
    const size_t bytes = box->extent.width * box->extent.height * box->extent.depth;
    sim_counts *counts = &device->counts;
    bool fails = false;
    if (op->engine != SIM_COMPUTE) {
        *(op->engine == SIM_UPLOAD ? &counts->uploaded_bytes : &counts->downloaded_bytes) += bytes;
        fails = sim_count_and_fail(device, op->engine == SIM_UPLOAD ? &counts->uploads
                                                                    : &counts->downloads);
    }
    const size_t width = fails ? box->extent.width / 2 : box->extent.width;
    for (size_t z = 0; z < box->extent.depth; z++)
        for (size_t y = 0; y < box->extent.height; y++) {
            char *to = (char *)box->dstPtr.ptr + (z * box->dstPtr.ysize + y) * box->dstPtr.pitch;
            if (box->srcPtr.ptr)
                memcpy(to,
                       (const char *)box->srcPtr.ptr +
                           (z * box->srcPtr.ysize + y) * box->srcPtr.pitch,
                       width);
            else
                memset(to, op->value, width);
        }
    return (double)bytes / (LINK_BYTES_PER_SECOND * (op->engine == SIM_COMPUTE ? 10.0 : 1.0));
}

static void run_operation(struct sim_stream *stream, const operation *op) {
    sim_device *device = stream->device;
    const double seconds =
        LATENCY + (op->kernel.run ? run_kernel(device, &op->kernel) : run_copy(device, op));
    const double start =
        fmax(fmax(stream->free_at, device->barrier_at), device->engine_free_at[op->engine]);
    stream->free_at = device->engine_free_at[op->engine] = start + seconds;
    device->counts.busy_seconds += seconds;
    device->counts.seconds = fmax(device->counts.seconds, stream->free_at);
}

static void run_until(struct sim_stream *stream, long ticket);

/* Gives the time by which the point is reached. A stream that is gone has done all its work. */
static double reach(const sim_device *device, stream_point point) {
    for (struct sim_stream *stream = device->streams; stream; stream = stream->next)
        if (stream->number == point.stream) {
            run_until(stream, point.ticket);
            return stream->free_at;
        }
    return 0.0;
}

/* What a stream will wait for next goes before the stream's own work, as it may on a GPU. So it
 * shows if that should have waited in turn. */
static void run_next_awaited(const struct sim_stream *stream, long ticket) {
    const operation *op = stream->first;
    for (long at = stream->done; at < ticket; at++, op = op->next)
        if (op->awaited.ticket > 0) {
            reach(stream->device, op->awaited);
            return;
        }
}

static void run_until(struct sim_stream *stream, long ticket) {
    run_next_awaited(stream, ticket);
    while (stream->done < ticket) {
        operation *op = stream->first;
        const bool waits = op->awaited.ticket > 0;
        if (waits)
            stream->free_at = fmax(reach(stream->device, op->awaited), stream->free_at);
        else if (stream->device->error == cudaSuccess)
            run_operation(stream, op);
        stream->first = op->next;
        stream->done++;
        free(op);
        if (waits)
            run_next_awaited(stream, ticket);
    }
    if (!stream->first)
        stream->last = &stream->first;
}

static void drain_stream(struct sim_stream *stream) {
    if (!stream->first)
        return;
    sim_expose_memory(stream->device, true);
    run_until(stream, stream->queued);
    sim_expose_memory(stream->device, false);
}

void sim_drain(sim_device *device) {
    for (struct sim_stream *stream = device->streams; stream; stream = stream->next)
        drain_stream(stream);
    device->barrier_at = device->counts.seconds;
}

/* Work on the default stream follows all other work, and is done at once. */
static void queue(sim_device *device, cudaStream_t stream, const operation *op) {
    struct sim_stream standard = {.device = device, .last = &standard.first};
    if (!stream)
        sim_drain(device);
    else if (stream->device != device)
        sim_misuse("a stream is used while another device is current");
    operation *copy = malloc(sizeof *copy + op->kernel.closure_bytes);
    if (!copy)
        sim_misuse("the host is out of memory");
    *copy = *op;
    if (op->kernel.run)
        copy->kernel.closure = memcpy(copy->closure, op->kernel.closure, op->kernel.closure_bytes);
    struct sim_stream *target = stream ? stream : &standard;
    *target->last = copy;
    target->last = &copy->next;
    target->queued++;
    drain_stream(&standard);
}

static bool is_valid_side(struct cudaPitchedPtr side, struct cudaExtent extent) {
    return side.pitch >= extent.width && side.ysize >= extent.height &&
           (extent.height == 1 || side.pitch < 1UL << 31);
}

static sim_memory side_kind(const sim_device *device, struct cudaPitchedPtr side,
                            struct cudaExtent extent) {
    const size_t last_row = (extent.depth - 1) * side.ysize + extent.height - 1;
    return sim_memory_kind(device, side.ptr, last_row * side.pitch + extent.width);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream) {
    sim_device *device = sim_enter();
    if (!is_valid_side(box->dstPtr, box->extent) || !is_valid_side(box->srcPtr, box->extent))
        sim_misuse("a copy's pitch or height is too small for its extent");
    const sim_memory to = side_kind(device, box->dstPtr, box->extent),
                     from = side_kind(device, box->srcPtr, box->extent);
    if (stream && (to == SIM_PAGEABLE || from == SIM_PAGEABLE))
        sim_misuse("an asynchronous copy of pageable memory, which would not overlap");
    if (to == SIM_PINNED || from == SIM_PINNED)
        device->counts.staged_bytes += box->extent.width * box->extent.height * box->extent.depth;
    const sim_engine engine = to != SIM_DEVICE     ? SIM_DOWNLOAD
                              : from != SIM_DEVICE ? SIM_UPLOAD
                                                   : SIM_COMPUTE;
    queue(device, stream, &(operation){.engine = engine, .box = *box});
    return sim_leave(device, cudaSuccess);
}

static struct cudaMemcpy3DParms one_row(void *to, const void *from, size_t bytes) {
    return (struct cudaMemcpy3DParms){
        {(void *)from, bytes, bytes, 1}, {to, bytes, bytes, 1}, {bytes, 1, 1}, cudaMemcpyDefault};
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    const struct cudaMemcpy3DParms box = one_row(to, from, bytes);
    return kind == cudaMemcpyDefault ? cudaMemcpy3DAsync(&box, stream) : cudaErrorInvalidValue;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return cudaMemcpyAsync(to, from, bytes, kind, NULL);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    sim_device *device = sim_enter();
    if (sim_memory_kind(device, to, bytes) != SIM_DEVICE)
        sim_misuse("cudaMemsetAsync on host memory");
    queue(device, stream, &(operation){.box = one_row(to, NULL, bytes), .value = value});
    return sim_leave(device, cudaSuccess);
}

cudaError_t sim_launch(const sim_kernel *kernel, cudaStream_t stream) {
    sim_device *device = sim_enter();
    const sim_index grid = kernel->grid, block = kernel->block;
    const uint64_t threads = (uint64_t)block.x * block.y * block.z;
    if (threads == 0 || threads > 1024 || block.z > 64 || grid.x == 0 || grid.x >= 1U << 31 ||
        grid.y == 0 || grid.y > 65535 || grid.z == 0 || grid.z > 65535)
        return sim_leave(device, cudaErrorInvalidConfiguration);
    queue(device, stream, &(operation){.kernel = *kernel});
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    sim_device *device = sim_enter();
    struct sim_stream *made = device->error == cudaSuccess ? malloc(sizeof *made) : NULL;
    if (!made)
        return sim_leave(device, cudaErrorMemoryAllocation);
    static long streams_made;
    *made = (struct sim_stream){
        .device = device, .last = &made->first, .number = ++streams_made, .next = device->streams};
    *stream = device->streams = made;
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *lowest, int *highest) {
    *lowest = 0;
    *highest = -5;
    return sim_leave(sim_enter(), cudaSuccess);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    (void)priority;
    return flags == cudaStreamDefault ? cudaStreamCreate(stream) : cudaErrorInvalidValue;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    sim_device *device = sim_enter();
    if (event->point.ticket > 0)
        queue(device, stream, &(operation){.awaited = event->point});
    return sim_leave(device, flags == 0 ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    const sim_device *device = sim_enter();
    drain_stream(stream);
    struct sim_stream **link = &stream->device->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    free(stream);
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    sim_enter();
    drain_stream(stream);
    return sim_leave(stream->device, cudaSuccess);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    const sim_device *device = sim_enter();
    *event = device->error == cudaSuccess ? calloc(1, sizeof **event) : NULL;
    return sim_leave(device, *event ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    const cudaError_t result = cudaEventCreate(event);
    if (*event)
        (*event)->untimed = flags == cudaEventDisableTiming;
    return result;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    free(event);
    return sim_leave(sim_enter(), cudaSuccess);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    sim_device *device = sim_enter();
    if (stream && event->untimed) {
        event->point = (stream_point){stream->number, stream->queued};
        return sim_leave(device, cudaSuccess);
    }
    if (stream)
        drain_stream(stream);
    else
        sim_drain(device);
    *event =
        (struct sim_event){.at = stream ? stream->free_at : device->barrier_at, .recorded = true};
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    const sim_device *device = sim_enter();
    event->awaited = true;
    if (event->point.ticket > 0) {
        sim_expose_memory(device, true);
        reach(device, event->point);
        sim_expose_memory(device, false);
    }
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    if (!start->recorded || !stop->recorded || !stop->awaited)
        sim_misuse("the time between events that may not have happened");
    *milliseconds = (float)(1e3 * (stop->at - start->at));
    return sim_leave(sim_enter(), cudaSuccess);
}
