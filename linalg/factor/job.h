/* What the threads of one factorisation share, and what each task has to itself. */
#ifndef FACTOR_JOB_H
#define FACTOR_JOB_H

#include <stdatomic.h>

#include "linalg/dense/kernels.h"

typedef struct lu_job {
    lu_progress progress;
    lu_host host;
    const front_kernels *kernels;
    const lu_device *device; /* NULL if the host does it all */
    bool times_fronts;
    double factor_bytes; /* about, on this rank */

    _Atomic int64_t bytes, peak_bytes; /* of fronts and factors */
    _Atomic int64_t delayed_pivots;
    _Atomic pileus_status status; /* the first failure, which stops the other tasks */
    pileus_error error;
} lu_job;

typedef struct lu_worker {
    lu_job *job;
    lu_segment *segment; /* that gets its blocks */
    bool may_use_device;
    pileus_lu_size_class by_size[PILEUS_LU_SIZE_CLASSES];
    pileus_error error;
} lu_worker;

/* Counts memory that is taken, or if negative given back. */
void job_count_bytes(lu_job *job, int64_t bytes);

/* A front that is large beside the factors gives its pages back to the system as they fall out of
 * use. The others are left to malloc, which uses their pages again at no cost. */
static inline bool job_releases(const lu_job *job, size_t bytes) {
    return (double)bytes >= job->factor_bytes / 32;
}

/* Before one of the few fronts that set the peak, malloc gives back what the small ones left. */
void job_make_room(const lu_job *job, size_t bytes);

/* Either may have none to free. */
void job_free_update(lu_job *job, lu_update *update);
void job_drop_update(lu_job *job, int node);

/* Takes as much longer as the host's `repeats` ask, over work that began at `started`. */
void job_slow_down(const lu_job *job, double started);

/* Adds the worker's counts to the job's, and its failure, if it is the first. */
void worker_finish(const lu_worker *worker, pileus_status status);

#endif
