/* Simulated copies and fills. */
#include <string.h>

#include "tests/sim/watch.h"

static const double LINK_BYTES_PER_SECOND = 1e10;

static char *row_of(struct cudaPitchedPtr side, size_t y, size_t z) {
    return (char *)side.ptr + (z * side.ysize + y) * side.pitch;
}

static void copy_row(const sim_operation *copy, size_t y, size_t z, size_t width) {
    char *to = row_of(copy->box.dstPtr, y, z);
    watch_range(to, width, true);
    if (!copy->box.srcPtr.ptr) {
        memset(to, copy->value, width);
        return;
    }
    const char *from = row_of(copy->box.srcPtr, y, z);
    watch_range(from, width, false);
    memcpy(to, from, width);
}

/* A copy that fails has moved half of each row. */
double sim_run_copy(sim_device *device, const sim_operation *copy) {
    const struct cudaExtent extent = copy->box.extent;
    const size_t bytes = extent.width * extent.height * extent.depth;
    const bool is_upload = copy->engine == SIM_UPLOAD;
    sim_counts *counts = &device->counts;
    bool fails = false;
    if (copy->engine != SIM_COMPUTE) {
        *(is_upload ? &counts->uploaded_bytes : &counts->downloaded_bytes) += bytes;
        fails = sim_count_and_fail(device, is_upload ? &counts->uploads : &counts->downloads);
    }
    for (size_t z = 0; z < extent.depth; z++)
        for (size_t y = 0; y < extent.height; y++)
            copy_row(copy, y, z, fails ? extent.width / 2 : extent.width);
    return (double)bytes / (LINK_BYTES_PER_SECOND * (copy->engine == SIM_COMPUTE ? 10.0 : 1.0));
}

static bool has_valid_pitch(struct cudaPitchedPtr side, struct cudaExtent extent) {
    return side.pitch >= extent.width && side.pitch < 1UL << 31 && side.ysize >= extent.height;
}

static sim_memory side_kind(const sim_device *device, struct cudaPitchedPtr side,
                            struct cudaExtent extent) {
    const size_t last_row = (extent.depth - 1) * side.ysize + extent.height - 1;
    return sim_memory_kind(device, side.ptr, last_row * side.pitch + extent.width);
}

static cudaError_t queue_copy(const struct cudaMemcpy3DParms *box, cudaStream_t stream) {
    sim_device *device = sim_enter();
    if (box->kind != cudaMemcpyDefault)
        return sim_leave(device, cudaErrorInvalidValue);
    const sim_memory to = side_kind(device, box->dstPtr, box->extent),
                     from = side_kind(device, box->srcPtr, box->extent);
    if (to == SIM_PAGEABLE || from == SIM_PAGEABLE)
        sim_misuse("an asynchronous copy of pageable memory, which would not overlap");
    if (to == SIM_PINNED || from == SIM_PINNED)
        device->counts.staged_bytes += box->extent.width * box->extent.height * box->extent.depth;
    const sim_engine engine = to != SIM_DEVICE     ? SIM_DOWNLOAD
                              : from != SIM_DEVICE ? SIM_UPLOAD
                                                   : SIM_COMPUTE;
    sim_queue(device, stream, &(sim_operation){.task = SIM_COPY, .engine = engine, .box = *box});
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream) {
    if (has_valid_pitch(box->dstPtr, box->extent) && has_valid_pitch(box->srcPtr, box->extent))
        return queue_copy(box, stream);
    return sim_leave(sim_enter(), cudaErrorInvalidPitchValue);
}

static struct cudaMemcpy3DParms one_row(void *to, const void *from, size_t bytes) {
    return (struct cudaMemcpy3DParms){.srcPtr = {(void *)from, bytes, bytes, 1},
                                      .dstPtr = {to, bytes, bytes, 1},
                                      .extent = {bytes, 1, 1}};
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    if ((uintptr_t)to < (uintptr_t)from + bytes && (uintptr_t)from < (uintptr_t)to + bytes)
        sim_misuse("a copy overlaps its source");
    struct cudaMemcpy3DParms box = one_row(to, from, bytes);
    box.kind = kind;
    return queue_copy(&box, stream);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    sim_device *device = sim_enter();
    if (sim_memory_kind(device, to, bytes) != SIM_DEVICE)
        sim_misuse("cudaMemsetAsync on host memory");
    sim_queue(device, stream,
              &(sim_operation){.task = SIM_COPY, .box = one_row(to, NULL, bytes), .value = value});
    return sim_leave(device, cudaSuccess);
}
