/* The solver's second step: the device's subtrees, the host's fronts, the shared ones, and then
 * the condition. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "linalg/audit.h"
#include "linalg/factor/schedule.h"
#include "linalg/forecast.h"
#include "linalg/ranks/shared_front.h"
#include "linalg/solve/condition.h"
#include "linalg/solver.h"

static const double CAREFUL_THRESHOLD = 0.5;

static pileus_status begin_job(const pileus_lu *lu, lu_job *job) {
    lu_progress *progress = &job->progress;
    const int count = lu->analysis.tree.count;
    TRY(ALLOCATE(progress->is_pending, count, &job->error));
    progress->updates = memory_zeroed((size_t)count, sizeof(lu_update *), &job->error);
    if (!progress->updates)
        return PILEUS_ERROR_MEMORY;
    for (int f = 0; f < count; f++)
        progress->is_pending[f] = lu->mapping.homes[f].ranks == 1 &&
                                  home_has(lu->mapping.homes[f], solver_ranks(lu)->rank);
    if (!job->device)
        return PILEUS_OK;
    TRY(job->device->factor_subtrees(job->device->state, progress, &job->error));
    for (int s = 0; s < lu->factors.count; s++)
        job_count_bytes(job, (int64_t)lu->factors.segments[s].bytes);
    for (int f = 0; f < count; f++)
        job_count_bytes(job, progress->updates[f] ? (int64_t)progress->updates[f]->bytes : 0);
    return PILEUS_OK;
}

static void end_job(lu_job *job) {
    for (int f = 0; job->progress.updates && f < job->progress.analysis->tree.count; f++)
        job_drop_update(job, f);
    free(job->progress.updates);
    free(job->progress.is_pending);
}

/* A device's fault explains any other failure on any rank, so it is asked about first. */
static pileus_status attempt(pileus_lu *lu, const pileus_sparse *matrix, bool on_host, bool *redo,
                             pileus_error *error) {
    const lu_group *all = solver_ranks(lu);
    const double threshold =
        GREATER(lu->options.pivot_threshold, lu->is_careful ? CAREFUL_THRESHOLD : 0.0);
    solver_drop_factors(lu);
    memset(lu->report.by_size, 0, sizeof lu->report.by_size);
    lu_job job = {
        .progress = {.analysis = &lu->analysis,
                     .values = matrix->value,
                     .threshold = threshold,
                     .factors = &lu->factors,
                     .by_size = lu->report.by_size},
        .host = lu->host,
        .kernels = front_kernels_for(lu->host.isa),
        .device =
            !on_host && lu->device.state && lu->device.begin(lu->device.state) ? &lu->device : NULL,
        .times_fronts = lu->options.time_fronts,
        .factor_bytes = (double)lu->report.predicted_entries * sizeof(double) / all->size};
    const thread_counts threads = dense_stop_threads();
    job.status = begin_job(lu, &job);
    if (job.status == PILEUS_OK)
        schedule_factor_pending(&job);
    shared_fronts_factor(&job, &lu->ranks, &lu->mapping);
    dense_restore_threads(threads);
    *redo = false;
    const pileus_status fault =
        job.device ? job.device->end(job.device->state, redo, error) : PILEUS_OK;
    end_job(&job);
    TRY(group_agree(all, fault, error));
    *redo = group_max(all, *redo) > 0.0;
    double delayed = (double)job.delayed_pivots;
    group_sum(all, &delayed, 1, EVERY_RANK);
    lu->report.delayed_pivots = (int64_t)delayed;
    lu->report.peak_bytes = forecast_fixed_bytes(lu) + (double)job.peak_bytes;
    const pileus_status status = group_agree(all, job.status, &job.error);
    return *redo || status == PILEUS_OK ? PILEUS_OK : FAIL(error, status, "%s", job.error.message);
}

static void report_work(pileus_lu *lu) {
    pileus_lu_report *report = &lu->report;
    double host = 0.0, gpu = 0.0;
    for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++) {
        host += report->by_size[c].host_flops;
        gpu += report->by_size[c].gpu_flops;
    }
    report->rank_flops = host + gpu;
    report->factor.gpu_share = gpu > 0.0 ? gpu / (host + gpu) : 0.0;
    report->peak_gpu_bytes = lu->device.state ? lu->device.peak_bytes(lu->device.state) : 0.0;
}

static pileus_status check_memory(const pileus_lu *lu, pileus_error *error) {
    const double limit = (double)lu->options.memory_limit;
    if (limit > 0.0 && lu->report.predicted_bytes > limit)
        return FAIL(error, PILEUS_ERROR_MEMORY,
                    "factoring needs %.3g GB on rank %d, and the limit is %.3g GB; raise it, or "
                    "use more ranks",
                    lu->report.predicted_bytes * 1e-9, solver_ranks(lu)->rank, limit * 1e-9);
    return PILEUS_OK;
}

static pileus_status estimate_condition(pileus_lu *lu, const pileus_sparse *matrix,
                                        pileus_error *error) {
    const double started = timer_now();
    pileus_lu_report *report = &lu->report;
    TRY(condition_estimate(&lu->sweeper, matrix, lu->analysis.column_weight, &report->condition,
                           error));
    report->estimate.gpu_share = lu->sweeper.gpu_share;
    /* The verdict on a doubtful matrix never rests on a device's sweeps. */
    if (report->condition > DOUBTFUL_CONDITION &&
        group_max(solver_ranks(lu), lu->sweeper.gpu_share) > 0.0) {
        lu->sweeper.avoids_device = true;
        const pileus_status status = condition_estimate(
            &lu->sweeper, matrix, lu->analysis.column_weight, &report->condition, error);
        lu->sweeper.avoids_device = false;
        lu->sweeper.gpu_share = report->estimate.gpu_share; /* so that it is audited */
        TRY(status);
    }
    report->estimate.seconds += timer_now() - started;
    return PILEUS_OK;
}

static pileus_status factor_and_estimate(pileus_lu *lu, const pileus_sparse *matrix, bool on_host,
                                         pileus_error *error) {
    lu->report.condition = 0.0;
    for (bool redo = true; redo;)
        TRY(attempt(lu, matrix, on_host, &redo, error));
    TRY(solver_adopt_factors(lu, error));
    report_work(lu);
    lu->sweeper.avoids_device = on_host;
    return lu->options.skip_condition ? PILEUS_OK : estimate_condition(lu, matrix, error);
}

/* Whether a nearly singular matrix leaves a zero pivot is a matter of rounding, so that is laid on
 * a device only if the matrix is known to be sound. */
static pileus_status redo_on_host(pileus_lu *lu, const pileus_sparse *matrix, double of_device,
                                  pileus_error *error) {
    const bool had_factors = lu->is_factored;
    double of_host = INFINITY;
    TRY(factor_and_estimate(lu, matrix, true, error));
    TRY(audit_try(lu, matrix, false, &of_host, error));
    lu->sweeper.avoids_device = false;
    const bool is_sound = !lu->options.skip_condition && lu->report.condition < DOUBTFUL_CONDITION;
    return had_factors || is_sound ? audit_compare(lu, of_device, of_host, error) : PILEUS_OK;
}

/* The trial comes after the estimate, to catch a device that went wrong during that too. */
pileus_status solver_factor(pileus_lu *lu, const pileus_sparse *matrix, pileus_error *error) {
    const lu_group *all = solver_ranks(lu);
    lu->report.condition = 0.0;
    TRY(group_agree(all, check_memory(lu, error), error));
    TRY(group_agree(all, analysis_rescale(&lu->analysis, matrix, error), error));
    const pileus_status status = factor_and_estimate(lu, matrix, false, error);
    if ((status != PILEUS_OK && status != PILEUS_ERROR_SINGULAR) || !audit_is_due(lu))
        return status;
    double of_device = INFINITY;
    if (status == PILEUS_OK)
        TRY(audit_try(lu, matrix, false, &of_device, error));
    return audit_is_sound(of_device) ? PILEUS_OK : redo_on_host(lu, matrix, of_device, error);
}
