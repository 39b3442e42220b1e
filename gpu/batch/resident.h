/* A batch's factors on the GPU. All of this is for the thread that has the GPU, and a failure of
 * the GPU, or a lack of its memory, is PILEUS_ERROR_DEVICE. */
#ifndef GPU_BATCH_RESIDENT_H
#define GPU_BATCH_RESIDENT_H

#include "gpu/batch/kernels.h"
#include "gpu/context.h"
#include "linalg/batch/host.h"

enum { MOST_BANDS = 2 * KERNEL_WIDTHS };

/* All zeros hold nothing. */
typedef struct batch_resident {
    gpu_buffer factors;                 /* with the index and the workspace */
    gpu_buffer spoilt;                  /* pinned */
    gpu_buffer vectors, pinned_vectors; /* through which host arrays pass */
    int *chore_start;                   /* see gpu_batch_call */
    gpu_batch_call call;
    int band_count;
    batch_band bands[MOST_BANDS];
} batch_resident;

/* Release it even after a failure. */
pileus_status resident_load(pileus_context *context, const batch_host *host,
                            batch_resident *resident, pileus_error *error);
void resident_release(pileus_context *context, batch_resident *resident);

/* Solves one right side for each member, on the GPU and the host. A difference is a GPU fault. */
pileus_status resident_check(pileus_context *context, batch_host *host, batch_resident *resident,
                             pileus_error *error);

/* Marks solutions that are not finite in `host`. A failure leaves host arrays as they were. */
pileus_status resident_solve(pileus_context *context, batch_host *host, batch_resident *resident,
                             const pileus_batch_system *system, pileus_error *error);

#endif
