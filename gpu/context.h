/* The inside of a context. */
#ifndef GPU_CONTEXT_H
#define GPU_CONTEXT_H

#include <pthread.h>

#include "gpu/backend.h"
#include "gpu/microphysics/sample.h"

/* Chosen from cache sizes, the compiler's report and the latency of PCIe; not measured. */
#define DEFAULT_TUNING                                                                             \
    ((pileus_tuning){                                                                              \
        .tile_columns = 128, .block_threads = 128, .chunk_cells = 1 << 19, .streams = 4})

typedef struct gpu_buffer {
    void *memory;
    size_t bytes;
    gpu_memory kind;
} gpu_buffer;

/* A stream's buffers. They only grow, so that repeated calls allocate nothing. */
typedef struct gpu_slot {
    gpu_buffer arrays, workspace, staging, canary, canary_staging;
    column_sample sample; /* of the chunk in this slot */
} gpu_slot;

typedef enum gpu_shortage { NONE_SHORT, DEVICE_SHORT, PINNED_SHORT } gpu_shortage;

/* The pinned pieces through which context_upload() and context_download() copy. */
enum { TRANSFER_PIECES = 3, TRANSFER_PIECE_BYTES = 16 << 20 };
typedef struct gpu_staging {
    gpu_buffer buffer;
    size_t piece_bytes; /* at most */
    gpu_mark *copied[TRANSFER_PIECES];
} gpu_staging;

typedef struct registered_array {
    const float *first;
    size_t count;
    struct registered_array *next;
} registered_array;

/* See gpu/microphysics/canary.h. */
typedef struct gpu_canary {
    microphysics_call call;
    float *memory;
} gpu_canary;

struct pileus_context {
    pileus_options options; /* with the defaults resolved */
    int slowdown;           /* above 1, it imitates a device that many times slower */
    const gpu_backend *backend;
    gpu_device *device; /* NULL if none was opened */
    gpu_info info;
    gpu_canary canaries[MOST_SCHEMES]; /* in the order of scheme_at() */

    pthread_mutex_t lock; /* of the device, and of the members below */
    bool gpu_usable;
    size_t device_bytes; /* held now */
    uint64_t seed;       /* of the samples */
    gpu_staging staging;
    gpu_slot slots[GPU_MAX_STREAMS];
    registered_array *registered;
};

/* For --slowdown, after work that took `seconds`: keeps the thread busy until the slower device
 * would have finished, and returns that device's time. */
double context_slow_down(const pileus_context *context, double seconds);

microphysics_host context_host(const pileus_context *context);

/* Locks the GPU for this thread, until it leaves. False, with no lock, if no GPU can be used. */
bool context_enter_gpu(pileus_context *context);
void context_leave_gpu(pileus_context *context);

/* Locks the GPU even if it has failed, so that its memory can be released. */
void context_lock_gpu(pileus_context *context);

/* Leaves the GPU, and passes on the status of the work, with its cause. But a context that is
 * PILEUS_DEVICE_AUTO answers PILEUS_ERROR_DEVICE by falling back: it gives a notice, moves to the
 * host for good and returns PILEUS_OK. */
pileus_status context_leave_after(pileus_context *context, pileus_status status,
                                  const pileus_error *cause, pileus_error *error);

/* Enters the GPU, if it is in use, and leaves as after its failure. `cause` may be `error`. */
pileus_status context_give_up_gpu(pileus_context *context, const pileus_error *cause,
                                  pileus_error *error);

/* Moves the context to the host for good, with no notice. */
void context_retire_gpu(pileus_context *context);

/* The rest are for the thread that has entered the GPU. */

/* Makes the buffer hold at least that much, forgetting its contents. False if memory is short. */
bool context_reserve_bytes(pileus_context *context, gpu_buffer *buffer, size_t bytes);
bool context_reserve(pileus_context *context, gpu_buffer *buffer, size_t floats);
void context_release(pileus_context *context, gpu_buffer *buffer);
void context_release_slots(pileus_context *context);

/* About how much more the device and gpu_memory_limit allow. */
size_t context_spare_bytes(pileus_context *context);

/* Whether `first` to `last` lie within one registered array. */
bool context_is_registered(const pileus_context *context, const float *first, const float *last);

/* Copies of any size between ordinary host memory and the device, through pinned pieces: the host's
 * threads fill or empty one piece while the others travel.
 *
 * A copy comes after the work that is queued on its stream, and is complete when it returns. False
 * means that the device has failed, or that no memory could be pinned: transfer_failure() says
 * which. A failed download has written only pieces that arrived whole. */
bool context_upload(pileus_context *context, void *to, const void *from, size_t bytes, int stream);
bool context_download(pileus_context *context, void *to, const void *from, size_t bytes,
                      int stream);

/* Host memory, and its place in bytes from the start of a buffer on the device. */
typedef struct host_span {
    void *memory;
    size_t at, bytes;
} host_span;

/* The spans are in rising order of `at`, and do not overlap. The gaps between them are copied too,
 * so an upload leaves rubbish in them. */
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
