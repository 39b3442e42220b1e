#include "src/executor/executor.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/timer.h"
#include "physics/dynamics/multigrid/host.h"
#include "src/executor/on_gpu.h"

void executor_open(executor *place, pileus_context *context) {
    *place = (executor){.context = context,
                        .on_gpu = pileus_context_uses_gpu(context),
                        .host = {context->options.isa, context->options.threads},
                        .phase = PHASE_IDLE};
}

void executor_close(executor *place) {
    executor_release(place, &place->microphysics_work);
    for (int s = 0; s < MOST_STAMPS; s++)
        executor_release_mark(place, place->stamp[s]);
    *place = (executor){.phase = PHASE_IDLE};
}

void executor_note(executor *place, pileus_status status) {
    if (place->status != PILEUS_OK || status == PILEUS_OK)
        return;
    place->status = status;
    place->failure = place->cause;
}

static bool reserve_on_gpu(executor *place, gpu_buffer *buffer, size_t bytes) {
    bool reserved = false;
    ON_GPU(place, reserved = context_reserve_bytes(place->context, buffer, bytes));
    if (reserved)
        return true;
    executor_wait(place);
    error_set(&place->cause,
              buffer->kind == GPU_MEMORY_PINNED
                  ? "too little host memory could be page-locked for the storm's messages"
                  : "it has too little free memory for its part of the storm");
    executor_note(place, PILEUS_ERROR_DEVICE);
    return false;
}

pileus_status executor_allocate(executor *place, gpu_buffer *buffer, size_t bytes,
                                gpu_memory kind) {
    *buffer = (gpu_buffer){.kind = kind};
    place->allocations++;
    if (!place->on_gpu) {
        executor_note(place, ASSIGN_MEMORY(buffer->memory, memory_zeroed(bytes, 1, &place->cause)));
        buffer->bytes = buffer->memory ? bytes : 0;
    } else if (bytes > 0 && reserve_on_gpu(place, buffer, bytes)) {
        if (kind == GPU_MEMORY_PINNED)
            memset(buffer->memory, 0, bytes);
        else
            ON_GPU(place, gpu->clear(device, buffer->memory, bytes, COMPUTE_STREAM));
    }
    return place->status;
}

void executor_release(executor *place, gpu_buffer *buffer) {
    if (place->on_gpu)
        ON_GPU(place, context_release(place->context, buffer));
    else
        free(buffer->memory);
    *buffer = (gpu_buffer){0};
}

static void check_transfer(executor *place, bool done) {
    if (!done)
        executor_note(place, transfer_failure(place->context, &place->cause));
}

void executor_upload(executor *place, void *to, const void *from, size_t bytes) {
    place->host_bytes += bytes;
    if (bytes > 0 && place->on_gpu)
        ON_GPU(place, check_transfer(
                          place, context_upload(place->context, to, from, bytes, COMPUTE_STREAM)));
    else if (bytes > 0 && to != from)
        memcpy(to, from, bytes);
}

void executor_download(executor *place, void *to, const void *from, size_t bytes) {
    place->host_bytes += bytes;
    if (bytes > 0 && place->on_gpu)
        ON_GPU(place, check_transfer(place, context_download(place->context, to, from, bytes,
                                                             COMPUTE_STREAM)));
    else if (bytes > 0 && to != from)
        memcpy(to, from, bytes);
}

/* The calls take turns, so they share the whole time as the first thread's was shared. */
static void run_on_host(executor *place, dynamics_pass pass) {
    const int count = pass.count;
    double seconds[MOST_PASS_CALLS] = {0}, sum = 0.0;
    executor_phase(place, PHASE_IDLE);
    const double began = timer_now();
    dynamics_host_run(place->host, pass, seconds);
    const double whole = context_slow_down(place->context, timer_now() - began);
    for (int c = 0; c < count; c++)
        sum += seconds[c];
    for (int c = 0; c < count; c++)
        place->seconds[pass.call[c]->phase] += whole * (sum > 0.0 ? seconds[c] / sum : 1.0 / count);
}

static void run_on_gpu(executor *place, dynamics_pass pass) {
    for (int phase = 0; phase < PHASE_WAITING; phase++) {
        const dynamics_call *calls[MOST_PASS_CALLS];
        dynamics_pass part = {pass.grid, calls, 0};
        for (int c = 0; c < pass.count; c++)
            if (pass.call[c]->phase == phase)
                calls[part.count++] = pass.call[c];
        if (part.count == 0)
            continue;
        executor_phase(place, (work_phase)phase);
        ON_GPU(place, gpu->dynamics(device, &part, COMPUTE_STREAM));
    }
}

void executor_run_pass(executor *place, dynamics_pass pass) {
    (place->on_gpu ? run_on_gpu : run_on_host)(place, pass);
}

void executor_copy(executor *place, const copy_call *call) {
    if (place->on_gpu)
        ON_GPU(place, gpu->copy_boxes(device, call, COMPUTE_STREAM));
    else
        dynamics_host_copy(place->host.threads, call);
}

static void microphysics_on_gpu(executor *place, const microphysics_call *call) {
    const int threads = place->context->options.tuning.block_threads;
    size_t floats = 0;
    ON_GPU(place, floats = gpu->microphysics_workspace(device, call, threads));
    if (reserve_on_gpu(place, &place->microphysics_work, floats * sizeof(float)))
        ON_GPU(place, gpu->microphysics(
                          device, call,
                          &(gpu_launch){COMPUTE_STREAM, threads, place->microphysics_work.memory}));
}

void executor_microphysics(executor *place, const microphysics_call *call) {
    if (grid_columns(&call->grid) == 0)
        return;
    if (place->on_gpu) {
        microphysics_on_gpu(place, call);
        return;
    }
    const microphysics_host host = context_host(place->context);
    executor_note(place, microphysics_host_run(&host, call, &place->cause));
}

void executor_find_clear_air(executor *place, const dynamics_grid *grid, float *field) {
    if (!place->on_gpu)
        dynamics_host_mark(place->host, grid, (cell_box){.high[AXIS_Y] = grid->ny}, field);
}

void executor_solve(executor *place, const pileus_batch *batch, batch_planes planes) {
    ON_GPU(place, batch_queue_solve(batch, planes, COMPUTE_STREAM));
}

void executor_multigrid(executor *place, const multigrid_call *call) {
    if (place->on_gpu)
        ON_GPU(place, gpu->multigrid(device, call, COMPUTE_STREAM));
    else
        dynamics_host_multigrid(place->host, *call);
}

void executor_find_peak(executor *place, const peak_call *call) {
    if (place->on_gpu)
        ON_GPU(place, gpu->find_peak(device, call, COMPUTE_STREAM));
    else
        find_peak_on_host(call);
    place->host_bytes += sizeof *call->peak;
}

void executor_parcels(executor *place, const parcel_call *call) {
    if (!place->on_gpu) {
        dynamics_host_parcels(place->host, call);
        return;
    }
    if (call->kernel == ADMIT_PARCELS)
        place->host_bytes +=
            sizeof *call->traffic + (size_t)call->traffic->arriving * sizeof *call->crossing;
    ON_GPU(place, gpu->parcels(device, call, COMPUTE_STREAM));
}

/* Of each plane. A cell at which a row and a column cross counts for both. */
static size_t cells_shown(const laying_call *call) {
    if (call->only_looks)
        return (size_t)call->nx * (size_t)call->ny;
    size_t cells = 0;
    for (int link = 0; link < call->nx + call->ny; link++)
        cells += (size_t)__builtin_popcount(call->links[link].left) *
                 (size_t)(link < call->nx ? call->ny : call->nx);
    return cells;
}

void executor_lay(executor *place, const laying_call *call) {
    if (!place->on_gpu) {
        dynamics_host_lay(place->host.threads, call);
        return;
    }
    ON_GPU(place, gpu->lay(device, call, COMPUTE_STREAM));
    place->host_bytes += (size_t)(call->nx + call->ny) * sizeof *call->links +
                         cells_shown(call) * (size_t)call->planes_laid * sizeof(float);
}
