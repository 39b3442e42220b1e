/* Copies between ordinary host memory and the device, through the context's pinned pieces. */
#include <string.h>

#include "base/common.h"
#include "base/status.h"
#include "gpu/context.h"

enum { BYTES_PER_TASK = 256 << 10 };

typedef struct transfer {
    pileus_context *context;
    char *buffer; /* on the device */
    span_list list;
    int stream;
    bool is_upload;
    size_t first, end; /* of the places that the spans cover */
} transfer;

static size_t first_span_ending_after(span_list list, size_t at) {
    size_t low = 0, high = list.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (list.spans[middle].at + list.spans[middle].bytes > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Copies the device's bytes from `first` to before `end`, between the spans and `pinned`. */
static void copy_range(const transfer *job, char *pinned, size_t first, size_t end) {
    for (size_t s = first_span_ending_after(job->list, first);
         s < job->list.count && job->list.spans[s].at < end; s++) {
        const host_span *span = &job->list.spans[s];
        const size_t from = GREATER(first, span->at), to = LESSER(end, span->at + span->bytes);
        if (to == from)
            continue;
        char *host = (char *)span->memory + (from - span->at), *staged = pinned + (from - first);
        memcpy(job->is_upload ? staged : host, job->is_upload ? host : staged, to - from);
    }
}

typedef struct piece {
    char *pinned;
    size_t first, bytes;
    gpu_mark *copied;
} piece;

static piece piece_of(const transfer *job, size_t index) {
    const gpu_staging *staging = &job->context->staging;
    const size_t slot = index % TRANSFER_PIECES, first = job->first + index * staging->piece_bytes;
    return (piece){(char *)staging->buffer.memory + slot * staging->piece_bytes, first,
                   LESSER(staging->piece_bytes, job->end - first), staging->copied[slot]};
}

static void copy_on_host(const transfer *job, piece part) {
    const size_t tasks = CEIL_DIV(part.bytes, BYTES_PER_TASK);
#pragma omp parallel for schedule(static) num_threads(job->context->options.threads) if (tasks > 1)
    for (size_t task = 0; task < tasks; task++) {
        const size_t at = task * BYTES_PER_TASK;
        copy_range(job, part.pinned + at, part.first + at,
                   part.first + LESSER(at + BYTES_PER_TASK, part.bytes));
    }
}

static void send(const transfer *job, piece part) {
    const pileus_context *context = job->context;
    char *there = job->buffer + part.first;
    if (job->is_upload)
        copy_on_host(job, part);
    context->backend->copy_bytes(context->device, job->is_upload ? there : part.pinned,
                                 job->is_upload ? part.pinned : there, part.bytes, job->stream);
    context->backend->set_mark(context->device, part.copied, job->stream);
}

static bool receive(const transfer *job, piece part) {
    if (!job->context->backend->wait_for_mark(job->context->device, part.copied))
        return false;
    if (!job->is_upload)
        copy_on_host(job, part);
    return true;
}

/* Pinning is slow, so the buffer grows eightfold at a time. */
static bool prepare_staging(pileus_context *context, size_t bytes) {
    gpu_staging *staging = &context->staging;
    for (int slot = 0; slot < TRANSFER_PIECES; slot++)
        if (!staging->copied[slot])
            staging->copied[slot] = context->backend->create_mark(context->device);
    size_t size = 64 << 10;
    while (size < bytes)
        size *= 8;
    return context_reserve_bytes(context, &staging->buffer,
                                 LESSER(size, TRANSFER_PIECES * staging->piece_bytes));
}

static bool run(transfer job) {
    if (job.list.count == 0)
        return true;
    const host_span *last = &job.list.spans[job.list.count - 1];
    job.first = job.list.spans[0].at;
    job.end = last->at + last->bytes;
    const size_t pieces = CEIL_DIV(job.end - job.first, job.context->staging.piece_bytes);
    if (!prepare_staging(job.context, job.end - job.first))
        return false;
    for (size_t index = 0; index < pieces + TRANSFER_PIECES; index++) {
        if (index >= TRANSFER_PIECES && !receive(&job, piece_of(&job, index - TRANSFER_PIECES)))
            return false;
        if (index < pieces)
            send(&job, piece_of(&job, index));
    }
    return true;
}

bool context_upload_spans(pileus_context *context, void *buffer, span_list list, int stream) {
    return run((transfer){
        .context = context, .buffer = buffer, .list = list, .stream = stream, .is_upload = true});
}

bool context_download_spans(pileus_context *context, const void *buffer, span_list list,
                            int stream) {
    return run(
        (transfer){.context = context, .buffer = (char *)buffer, .list = list, .stream = stream});
}

bool context_upload(pileus_context *context, void *to, const void *from, size_t bytes, int stream) {
    const host_span whole = {(void *)from, 0, bytes};
    return context_upload_spans(context, to, (span_list){&whole, 1}, stream);
}

bool context_download(pileus_context *context, void *to, const void *from, size_t bytes,
                      int stream) {
    const host_span whole = {to, 0, bytes};
    return context_download_spans(context, from, (span_list){&whole, 1}, stream);
}

pileus_status transfer_failure(pileus_context *context, pileus_error *error) {
    TRY(context->backend->wait(context->device, GPU_ALL_STREAMS, error));
    return FAIL(error, PILEUS_ERROR_DEVICE, "no host memory could be page-locked for its copies");
}
