/* Where a storm's arrays lie and its kernels run: a context's GPU, or else the host's cores. Work
 * is done in order. The first failure is kept for workplace_finish(), and work after it may be left
 * undone, so that ranks can keep in step until they all know. One thread uses a workplace. */
#ifndef GPU_WORKPLACE_H
#define GPU_WORKPLACE_H

#include "gpu/context.h"
#include "physics/dynamics/copies.h"

enum { WORKPLACE_PHASES = 16, WORKPLACE_IDLE = WORKPLACE_PHASES - 1, WORKPLACE_STAMPS = 96 };

enum { WORKPLACE_CALLS = 64 }; /* in one list */

typedef struct workplace {
    pileus_context *context;
    bool on_gpu;
    pileus_status status;
    pileus_error failure;
    float *rehearsal; /* an array for the results of the context's repeats */
    gpu_buffer wsm5_work;
    unsigned allocations; /* so far */

    int phase;
    double phase_began; /* on the host */
    int stamps, phase_before[WORKPLACE_STAMPS];
    gpu_mark *stamp[WORKPLACE_STAMPS];
    double seconds[WORKPLACE_PHASES]; /* by the device's clock, up to the last finish */
} workplace;

void workplace_open(workplace *place, pileus_context *context, bool on_gpu);
void workplace_close(workplace *place);

/* Zeroed. The host can also reach pinned memory, after a wait. A GPU that lacks the memory has
 * failed. Releasing accepts an empty buffer. */
pileus_status workplace_allocate(workplace *place, gpu_buffer *buffer, size_t bytes,
                                 gpu_memory kind);
void workplace_release(workplace *place, gpu_buffer *buffer);

/* From and to any memory of the host. They are complete on return. */
void workplace_upload(workplace *place, void *to, const void *from, size_t bytes);
void workplace_download(workplace *place, void *to, const void *from, size_t bytes);

/* Each call counts for its own phase. See dynamics_host_run() for what it may use of the others'.
 */
void workplace_run(workplace *place, const dynamics_call *calls, int count);
void workplace_copy(workplace *place, const copy_call *call);
void workplace_wsm5(workplace *place, const wsm5_call *call);

/* After workplace_wsm5() has written a sparse scalar, in the range of `call`. */
void workplace_find_clear_air(workplace *place, const dynamics_call *call, float *field);

/* Keeps a failure that was met elsewhere, unless there is one already. */
void workplace_note(workplace *place, pileus_status status, const pileus_error *cause);

/* The time from here on counts for `phase`. */
void workplace_phase(workplace *place, int phase);
void workplace_wait(workplace *place);

/* Waits, and brings `seconds` up to date. A failure of the GPU is PILEUS_ERROR_DEVICE. */
pileus_status workplace_finish(workplace *place, pileus_error *error);

#endif
