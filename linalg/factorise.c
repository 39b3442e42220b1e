/* The solver's second step: the device's subtrees, the host's fronts, the shared ones, and then
 * the verdict on the factors. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "linalg/factor/schedule.h"
#include "linalg/forecast.h"
#include "linalg/matrix.h"
#include "linalg/ranks/shared_front.h"
#include "linalg/solve/condition.h"
#include "linalg/solver.h"

static const double CAREFUL_THRESHOLD = 0.5;

/* Factors of a scaled matrix with a larger entry have lost half their digits. */
static const double UNSTABLE_GROWTH = 1e8;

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
static pileus_status attempt(pileus_lu *lu, const pileus_sparse *matrix, bool *redo,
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
        .device = lu->device.state && lu->device.begin(lu->device.state) ? &lu->device : NULL,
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

static pileus_status judge_condition(pileus_lu *lu, const pileus_sparse *matrix,
                                     pileus_error *error) {
    const double started = timer_now();
    pileus_lu_report *report = &lu->report;
    TRY(condition_estimate(&lu->sweeper, matrix, lu->analysis.column_weight, &report->condition,
                           error));
    report->estimate.seconds += timer_now() - started;
    report->estimate.gpu_share = lu->sweeper.gpu_share;
    if (report->condition >= PILEUS_LU_MAX_CONDITION && !lu->options.accept_ill_conditioned)
        return FAIL(error, PILEUS_ERROR_SINGULAR,
                    "the matrix is singular to working precision: after scaling, its condition "
                    "estimate is %.2g",
                    report->condition);
    return PILEUS_OK;
}

/* It leaves what factors there are after a failure too. */
static pileus_status factor_and_judge(pileus_lu *lu, const pileus_sparse *matrix,
                                      pileus_error *error) {
    const lu_group *all = solver_ranks(lu);
    lu->report.condition = 0.0;
    TRY(group_agree(all, check_memory(lu, error), error));
    TRY(group_agree(all, analysis_rescale(&lu->analysis, matrix, error), error));
    for (bool redo = true; redo;)
        TRY(attempt(lu, matrix, &redo, error));
    TRY(solver_adopt_factors(lu, error));
    report_work(lu);
    return lu->options.skip_condition ? PILEUS_OK : judge_condition(lu, matrix, error);
}

/* Of U, apart from its diagonal. The rectangle of a shared block may be unfilled after a lack of
 * memory, but not after a zero pivot. */
static bool has_grown(const pileus_lu *lu) {
    bool grown = false;
    for (int s = 0; s < lu->factors.count; s++)
        for (int64_t b = 0; b < lu->factors.segments[s].count; b++) {
            const lu_block *block = &lu->factors.segments[s].blocks[b];
            size_t diagonal = 0, column = (size_t)block->pivots;
            for (size_t k = 0; k < block_side_values(block); k++)
                if (k == diagonal && column > 0)
                    diagonal += column--;
                else
                    grown |= !(fabs(block->values[SIDE_U][k]) < UNSTABLE_GROWTH);
        }
    return group_max(solver_ranks(lu), grown) > 0.0;
}

pileus_status solver_refactor_carefully(pileus_lu *lu, const pileus_sparse *matrix,
                                        pileus_error *error) {
    lu->report.refactored_carefully = true;
    lu->value_hash = matrix_value_hash(matrix);
    pileus_status status = solver_analyse(lu, matrix, true, error);
    THEN(status, factor_and_judge(lu, matrix, error));
    if (status != PILEUS_OK)
        solver_drop_factors(lu);
    return status;
}

pileus_status pileus_lu_factor(pileus_lu *lu, const pileus_sparse *matrix, pileus_error *error) {
    const double started = timer_now();
    if (!lu || !lu->is_analysed)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver %s",
                    lu ? "has analysed no matrix yet" : "is NULL");
    TRY(solver_check_matrix(lu, matrix, error));
    const uint64_t hash = matrix_value_hash(matrix);
    TRY(solver_check_same(lu, hash, error));
    lu->value_hash = hash;
    lu->report.refactored_carefully = false;
    lu->report.estimate = (pileus_lu_phase){0};
    pileus_status status = factor_and_judge(lu, matrix, error);
    /* Unstable factors can make a sound matrix look singular. */
    const bool is_doubtful =
        status == PILEUS_ERROR_SINGULAR || (status == PILEUS_OK && lu->report.condition > 1e11);
    if (is_doubtful && !lu->is_careful && has_grown(lu))
        status = solver_refactor_carefully(lu, matrix, error);
    if (status != PILEUS_OK)
        solver_drop_factors(lu);
    lu->report.factor.seconds = timer_now() - started - lu->report.estimate.seconds;
    return status;
}
