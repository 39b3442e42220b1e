#include "linalg/factor/job.h"

#include <malloc.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/timer.h"

/* Small fronts add nothing to the peak, and counting them would have the threads fight over it. */
enum { LEAST_COUNTED = 16384 };

/* Trimming walks the whole heap, which a smaller front would not repay. */
enum { LEAST_TRIMMED_FOR = 8 << 20 };

void job_count_bytes(lu_job *job, int64_t bytes) {
    if (llabs(bytes) < LEAST_COUNTED)
        return;
    const int64_t now = atomic_fetch_add(&job->bytes, bytes) + bytes;
    int64_t peak = job->peak_bytes;
    while (now > peak && !atomic_compare_exchange_weak(&job->peak_bytes, &peak, now))
        continue;
}

void job_make_room(const lu_job *job, size_t bytes) {
    if (bytes >= LEAST_TRIMMED_FOR && (double)bytes >= job->factor_bytes / 16)
        malloc_trim(0);
}

void job_free_update(lu_job *job, lu_update *update) {
    if (!update)
        return;
    const size_t bytes = update->bytes;
    job_count_bytes(job, -(int64_t)bytes);
    if (job_releases(job, bytes))
        memory_release_pages(update, (const char *)update + malloc_usable_size(update));
    free(update);
}

void job_drop_update(lu_job *job, int node) {
    job_free_update(job, job->progress.updates[node]);
    job->progress.updates[node] = NULL;
}

void job_slow_down(const lu_job *job, double started) {
    if (job->host.repeats <= 1)
        return;
    const double until = started + (timer_now() - started) * job->host.repeats;
    while (timer_now() < until)
        continue;
}

void worker_finish(const lu_worker *worker, pileus_status status) {
    lu_job *job = worker->job;
#pragma omp critical(pileus_lu_job)
    {
        for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++) {
            pileus_lu_size_class *sum = &job->progress.by_size[c];
            sum->host_fronts += worker->by_size[c].host_fronts;
            sum->host_flops += worker->by_size[c].host_flops;
            sum->host_seconds += worker->by_size[c].host_seconds;
            sum->gpu_fronts += worker->by_size[c].gpu_fronts;
            sum->gpu_flops += worker->by_size[c].gpu_flops;
            sum->gpu_seconds += worker->by_size[c].gpu_seconds;
        }
        if (status != PILEUS_OK && job->status == PILEUS_OK) {
            job->error = worker->error;
            job->status = status;
        }
    }
}
