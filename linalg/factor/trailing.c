#include "linalg/factor/trailing.h"

#include <omp.h>

#include "base/common.h"
#include "base/timer.h"

/* BLAS packs L anew for each tile, which narrow ones do not repay. */
enum { LEAST_TILE = 96, TILES_PER_THREAD = 3, TILE_MULTIPLE = 24 };
static const double LEAST_SHARED_FLOPS = 4e6;

void trailing_try_device(open_front *open) {
    const lu_device *device = open->worker->may_use_device ? open->worker->job->device : NULL;
    open->is_held = open->was_held =
        device && open->front.columns > 0 &&
        device->wants_front(device->state, open->front.order, open->front.summed) &&
        device->hold_front(device->state, &open->front);
}

void trailing_leave_device(open_front *open) {
    const lu_device *device = open->worker->job->device;
    const int left = open->front.columns - open->done_columns;
    if (!open->is_held)
        return;
    if (left > 0 && open->done_rows < open->front.order)
        device->fetch_columns(device->state, &open->front, open->done_rows, open->done_columns,
                              left);
    device->release_front(device->state);
    open->is_held = false;
}

static panel_target target_of(const trailing_update *update, int first, int end) {
    const open_front *open = update->open;
    return (panel_target){first, end - first, update->upper + first - open->done_columns,
                          open->front.columns - open->done_columns};
}

static void update_tile(const trailing_update *update, int first, int end) {
    const lu_front *front = &update->open->front;
    const lu_panel *panel = update->panel;
    const front_kernels *kernels = update->open->worker->job->kernels;
    const panel_target target = target_of(update, first, end);
    if (first == end)
        return;
    kernels->find_upper(front, panel, target);
    dense_subtract_product(
        kernels,
        &(dense_product){panel->rows - panel->pivots, target.count, panel->pivots,
                         front->values + panel->first_row + panel->pivots + first * front->stride,
                         panel->values + panel->pivots, target.upper, front->stride, panel->stride,
                         target.upper_stride, 1});
}

/* MPI moves a message only while it is being called. */
static void update_tile_and_poll(const trailing_update *update, int first, int end) {
    int done = 0;
    update_tile(update, first, end);
    if (update->request_count > 0 && omp_get_thread_num() == 0)
        MPI_Testall(update->request_count, update->requests, &done, MPI_STATUSES_IGNORE);
}

static bool uses_tasks(const trailing_update *update) {
    const open_front *open = update->open;
    return open->worker->job->host.threads > 1 &&
           2.0 * update->panel->rows * update->panel->pivots *
                   (open->front.columns - open->done_columns) >=
               LEAST_SHARED_FLOPS;
}

/* The tiles depend on the sizes alone, so a repeated run has the same bits. */
static void update_columns(const trailing_update *update, int first, int end) {
    const bool as_tasks = uses_tasks(update);
    if (!as_tasks && update->request_count == 0) {
        update_tile(update, first, end);
        return;
    }
    const int tiles = TILES_PER_THREAD * update->open->worker->job->host.threads;
    const int width = GREATER(ROUND_UP(CEIL_DIV(end - first, tiles), TILE_MULTIPLE), LEAST_TILE);
    for (int from = first; from < end; from += width) {
#pragma omp task if (as_tasks)
        update_tile_and_poll(update, from, LESSER(from + width, end));
    }
}

static void update_others(const trailing_update *update) {
    const open_front *open = update->open;
    update_columns(update, open->done_columns, open->tried_columns);
    update_columns(update, open->tried_columns + update->ahead, open->front.columns);
}

/* A held front has no failed columns. */
static void begin_on_device(const trailing_update *update) {
    open_front *open = update->open;
    const lu_device *device = open->worker->job->device;
    const int first = open->done_columns, split = first + update->ahead, end = open->front.columns;
    if (first < split)
        device->apply_panel(device->state, update->panel, target_of(update, first, split), true);
    if (split < end)
        device->apply_panel(device->state, update->panel, target_of(update, split, end),
                            first == split);
    if (first < split)
        device->fetch_columns(device->state, &open->front, open->done_rows, first, update->ahead);
}

void trailing_begin(const trailing_update *update) {
    const open_front *open = update->open;
    if (update->panel->pivots == 0) {
        trailing_leave_device(update->open);
    } else if (open->is_held) {
        begin_on_device(update);
    } else {
        if (uses_tasks(update))
            update_others(update);
        update_tile(update, open->tried_columns, open->tried_columns + update->ahead);
    }
}

void trailing_finish(const trailing_update *update) {
    if (update->panel->pivots == 0 || update->open->is_held)
        return;
    if (uses_tasks(update)) {
#pragma omp taskwait
    } else {
        update_others(update);
    }
}

void trailing_tally(const open_front *open, double flops, double started) {
    pileus_lu_size_class *size = &open->worker->by_size[size_class_of(open->front.order)];
    const double seconds = open->worker->job->times_fronts ? timer_now() - started : 0.0;
    *(open->was_held ? &size->gpu_fronts : &size->host_fronts) += 1;
    *(open->was_held ? &size->gpu_flops : &size->host_flops) += flops;
    *(open->was_held ? &size->gpu_seconds : &size->host_seconds) += seconds;
}
