/* Where a storm's arrays lie and its kernels run: a context's GPU, or else the host's cores. Work
 * is done in the order in which it is handed over. The first failure is kept for executor_finish(),
 * and later work may be left undone, so that the ranks can keep in step until they all know of it.
 * One thread uses an executor. */
#ifndef EXECUTOR_EXECUTOR_H
#define EXECUTOR_EXECUTOR_H

#include "gpu/batch/queued.h"
#include "gpu/context.h"
#include "physics/dynamics/cpu/host.h"
#include "physics/dynamics/peak.h"

/* What the time is spent on. */
typedef enum work_phase {
    PHASE_ADVECTION, /* with buoyancy and the Coriolis force */
    PHASE_MIXING,
    PHASE_MICROPHYSICS,
    PHASE_PROJECTION, /* the pressure's work on columns: divergence, transforms and gradient */
    PHASE_MODES,      /* and its sparse solves */
    PHASE_HALOS,      /* packing and boundaries */
    PHASE_SURVEY,     /* swaths, the check of stability, and statistics */
    PHASE_WAITING,    /* for messages, and for the slowest rank */
    PHASE_BALANCING,  /* moves, factoring again, and the host's copies; by the wall clock */
    STORM_PHASES,
    PHASE_IDLE = STORM_PHASES,
    PHASE_ANY_WORK /* of a GPU, in a step whose phases are not timed one by one */
} work_phase;

enum { MOST_STAMPS = 256, MOST_PASS_CALLS = 128 };

/* What a GPU was asked to do. The bytes are those that crossed the bus, in either direction. */
typedef struct work_counts {
    double kernels, launches, host_waits, host_bytes;
} work_counts;

typedef struct executor {
    pileus_context *context; /* NULL if it only allocates and copies, on the host */
    bool on_gpu;
    dynamics_host host;
    pileus_status status;
    pileus_error failure,
        cause; /* the message of the first failure, and room for that of the next */
    gpu_buffer microphysics_work;
    unsigned allocations; /* so far */

    work_phase phase;
    double phase_began; /* on the host */
    int stamps;
    gpu_mark *stamp[MOST_STAMPS]; /* on a GPU, at each change of phase */
    work_phase phase_before[MOST_STAMPS];
    double seconds[PHASE_ANY_WORK + 1]; /* by the device's clock, up to the last finish */

    /* On a GPU. */
    int64_t steps;
    bool is_in_step, times_phases;
    double share[PHASE_WAITING]; /* of the work, in the last step whose phases were timed */
    size_t host_bytes;
} executor;

/* On the context's GPU if it uses one. Closing accepts an executor that is all zeros. */
void executor_open(executor *place, pileus_context *context);
void executor_close(executor *place);

/* For arrays and copies in the host's memory. It needs no closing. */
static inline executor executor_on_host(int threads) {
    return (executor){.host.threads = threads, .phase = PHASE_IDLE};
}

/* Zeroed. The host can also reach pinned memory, after a wait. A GPU that lacks the memory has
 * failed. Releasing accepts an empty buffer. */
pileus_status executor_allocate(executor *place, gpu_buffer *buffer, size_t bytes, gpu_memory kind);
void executor_release(executor *place, gpu_buffer *buffer);

/* From and to any memory of the host. They are complete on return. */
void executor_upload(executor *place, void *to, const void *from, size_t bytes);
void executor_download(executor *place, void *to, const void *from, size_t bytes);

/* On the host, the calls may depend on each other as dynamics_host_run() has it. On a GPU they may
 * not. Each counts for its own phase. */
void executor_run_pass(executor *place, dynamics_pass pass);
void executor_copy(executor *place, const copy_call *call);
void executor_microphysics(executor *place, const microphysics_call *call);
void executor_solve(executor *place, const pileus_batch *batch, batch_planes planes); /* on a GPU */
void executor_multigrid(executor *place, const multigrid_call *call);

/* The result is in pinned memory, after a wait. */
void executor_find_peak(executor *place, const peak_call *call);

/* The call's links and what it shows are in pinned memory, and the GPU's until a wait. */
void executor_lay(executor *place, const laying_call *call);

/* The same holds for what this call has in pinned memory. */
void executor_parcels(executor *place, const parcel_call *call);

/* After anything but a kernel of the dynamics has written a sparse scalar in the grid's cells. */
void executor_find_clear_air(executor *place, const dynamics_grid *grid, float *field);

/* Takes the status of a call whose error was place->cause, and keeps it if it is the first failure.
 */
void executor_note(executor *place, pileus_status status);

/* phases.c. The time from here on counts for `phase`. */
void executor_phase(executor *place, work_phase phase);
void executor_wait(executor *place);

/* The totals are ready on return, unless the GPU has failed. */
void executor_reduce(executor *place, const reduction_call *call);

/* Until the next finish, a GPU's work goes to it as graphs, which it keeps for later steps. Only a
 * few steps have their phases timed, and the others share their time out in the same way. The
 * seconds are zeros by now. */
void executor_begin_step(executor *place);

/* Since the GPU was opened, or zeros on the host. */
work_counts executor_counts(const executor *place);

/* Waits, and brings `seconds` up to date. A failure of the GPU is PILEUS_ERROR_DEVICE. */
pileus_status executor_finish(executor *place, pileus_error *error);

/* streams.c, on a GPU. Kernels go to the first stream, and copies of messages run beside them. */
typedef enum executor_stream { COMPUTE_STREAM, DOWNLOAD_STREAM, UPLOAD_STREAM } executor_stream;

/* Between pinned memory and the device. It is only queued. */
void executor_queue_copy(executor *place, void *to, const void *from, size_t bytes,
                         executor_stream stream);

/* A mark is made when it is first set. Releasing accepts NULL. */
void executor_set_mark(executor *place, gpu_mark **mark, executor_stream stream);
void executor_follow_mark(executor *place, gpu_mark *mark, executor_stream stream);
void executor_release_mark(executor *place, gpu_mark *mark);

/* It never waits. After a failure every mark has passed. */
bool executor_has_passed(executor *place, gpu_mark *mark);

/* Launches what is being held back for a graph, before the host turns to something else. */
void executor_submit(executor *place);

/* column_check.c checks the microphysics on arrays that stay on a GPU: a few columns are copied out
 * before and after a call, and the host steps them again. All zeros hold nothing. */
typedef struct column_check {
    gpu_buffer table, columns;       /* pinned */
    microphysics_call before, after; /* on `columns` */
    column_sample sample;
    bool is_pending;
} column_check;

/* executor_microphysics(), with a check on the columns from (x, y) on. The grid is the same each
 * time. */
void column_check_run(column_check *check, executor *place, const microphysics_call *call, int x,
                      int y);

/* After a wait, and before the next run. A mismatch is the executor's failure. */
void column_check_finish(column_check *check, executor *place);
void column_check_free(column_check *check, executor *place);

#endif
