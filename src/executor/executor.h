/* Where a storm's arrays lie and its kernels run: a context's GPU, or else the host's cores. Work
 * is done in order. The first failure is kept for executor_finish(), and work after it may be left
 * undone, so that ranks can keep in step until they all know. One thread uses an executor. */
#ifndef EXECUTOR_EXECUTOR_H
#define EXECUTOR_EXECUTOR_H

#include "gpu/context.h"
#include "physics/dynamics/copies.h"

enum { EXECUTOR_PHASES = 16, EXECUTOR_IDLE = EXECUTOR_PHASES - 1, EXECUTOR_STAMPS = 96 };

enum { EXECUTOR_CALLS = 64 }; /* in one list */

typedef struct executor {
    pileus_context *context;
    bool on_gpu;
    pileus_status status;
    pileus_error failure;
    float *rehearsal; /* an array for the results of the context's repeats */
    gpu_buffer microphysics_work;
    unsigned allocations; /* so far */

    int phase;
    double phase_began; /* on the host */
    int stamps, phase_before[EXECUTOR_STAMPS];
    gpu_mark *stamp[EXECUTOR_STAMPS];
    double seconds[EXECUTOR_PHASES]; /* by the device's clock, up to the last finish */
} executor;

void executor_open(executor *place, pileus_context *context, bool on_gpu);
void executor_close(executor *place);

/* Zeroed. The host can also reach pinned memory, after a wait. A GPU that lacks the memory has
 * failed. Releasing accepts an empty buffer. */
pileus_status executor_allocate(executor *place, gpu_buffer *buffer, size_t bytes, gpu_memory kind);
void executor_release(executor *place, gpu_buffer *buffer);

/* From and to any memory of the host. They are complete on return. */
void executor_upload(executor *place, void *to, const void *from, size_t bytes);
void executor_download(executor *place, void *to, const void *from, size_t bytes);

/* Each call counts for its own phase. See dynamics_host_run() for what it may use of the others'.
 */
void executor_run(executor *place, const dynamics_call *calls, int count);
void executor_copy(executor *place, const copy_call *call);
void executor_microphysics(executor *place, const microphysics_call *call);

/* After executor_microphysics() has written a sparse scalar, in the range of `call`. */
void executor_find_clear_air(executor *place, const dynamics_call *call, float *field);

/* Keeps a failure that was met elsewhere, unless there is one already. */
void executor_note(executor *place, pileus_status status, const pileus_error *cause);

/* The time from here on counts for `phase`. */
void executor_phase(executor *place, int phase);
void executor_wait(executor *place);

/* Waits, and brings `seconds` up to date. A failure of the GPU is PILEUS_ERROR_DEVICE. */
pileus_status executor_finish(executor *place, pileus_error *error);

#endif
