/* Copies of any size between ordinary host memory and the device, through pinned pieces: the host's
 * threads fill or empty one piece while the others travel. For the thread that has the GPU.
 *
 * A copy comes after the work that is queued on its stream, and is complete when it returns. False
 * means that the device has failed, or that no memory could be pinned: transfer_failure() says
 * which. A failed download has written only pieces that arrived whole. */
#ifndef GPU_TRANSFER_H
#define GPU_TRANSFER_H

#include "gpu/context.h"

bool context_upload(pileus_context *context, void *to, const void *from, size_t bytes, int stream);
bool context_download(pileus_context *context, void *to, const void *from, size_t bytes,
                      int stream);

/* Host memory, and its place in bytes from the start of a buffer on the device. */
typedef struct host_span {
    void *memory;
    size_t at, bytes;
} host_span;

/* The places rise, and do not overlap. The gaps between them travel too, and an upload leaves
 * rubbish in them. */
typedef struct span_list {
    const host_span *spans;
    size_t count;
} span_list;

bool context_upload_spans(pileus_context *context, void *buffer, span_list list, int stream);
bool context_download_spans(pileus_context *context, const void *buffer, span_list list,
                            int stream);

/* After a copy gave false: waits for the device, and gives PILEUS_ERROR_DEVICE with the cause. */
pileus_status transfer_failure(pileus_context *context, pileus_error *error);

#endif
