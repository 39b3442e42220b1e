#include "linalg/factor/panel.h"

#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* Columns that get the earlier pivots together, in one product of matrices. */
enum { SHORT_GROUP = 8, TALL_GROUP = 24, LEAST_TALL_ROWS = 400 };

/* Rows of U that are found one by one, between such products. */
enum { TRIANGLE = 8 };

void panel_begin(lu_panel *panel, const open_front *open, int turn) {
    panel->first_row = open->done_rows;
    panel->rows = open->front.order - open->done_rows;
    panel->pivots = 0;
    panel->values = open->panel_values[turn % 2];
    panel->stride = padded_stride(panel->rows);
}

/* Gives the `count` columns that follow the pivots the last two steps of all those pivots. */
static void apply_pivots(const front_kernels *kernels, const lu_panel *panel, int count) {
    const int pivots = panel->pivots;
    const ptrdiff_t stride = panel->stride;
    const double *lower = panel->values;
    double *columns = panel->values + pivots * stride;
    for (int k = 0; k < pivots; k += TRIANGLE) {
        const int end = LESSER(k + TRIANGLE, pivots);
        if (k > 0)
            kernels->subtract_product(&(dense_product){end - k, count, k, columns + k, lower + k,
                                                       columns, stride, stride, 1, stride});
        for (int j = k; j < end - 1; j++)
            for (int i = j + 1; i < end; i++)
                for (int c = 0; c < count; c++)
                    columns[i + c * stride] -= lower[i + j * stride] * columns[j + c * stride];
    }
    if (pivots > 0)
        dense_subtract_product(kernels, &(dense_product){panel->rows - pivots, count, pivots,
                                                         columns + pivots, lower + pivots, columns,
                                                         stride, stride, 1, stride});
}

void panel_factor(lu_panel *panel, const open_front *open, int offered) {
    const lu_front *front = &open->front;
    const lu_job *job = open->worker->job;
    const int width = panel->rows >= LEAST_TALL_ROWS ? TALL_GROUP : SHORT_GROUP;
    for (int next = 0; next < offered; next += width) {
        const int count = LESSER(width, offered - next);
        double *group = panel->values + panel->pivots * panel->stride;
        for (int c = 0; c < count; c++) {
            double *column = group + c * panel->stride;
            memcpy(column,
                   front->values + panel->first_row +
                       (open->tried_columns + next + c) * front->stride,
                   (size_t)panel->rows * sizeof *column);
            for (int k = 0; k < panel->pivots; k++)
                if (panel->swaps[k] != k)
                    SWAP(double, column[k], column[panel->swaps[k]]);
        }
        apply_pivots(job->kernels, panel, count);
        job->kernels->pivot_group(
            panel,
            (column_group){count, next, front->summed - panel->first_row, job->progress.threshold});
    }
}

void panel_retire_columns(const lu_panel *panel, open_front *open, int offered) {
    const lu_front *front = &open->front;
    const int first = open->tried_columns, end = first + offered;
    if (end - open->done_columns > panel->pivots) {
        int pivot_ids[MOST_BLOCK_PIVOTS], k = panel->pivots - 1;
        for (int from = end - 1, to = from; from >= open->done_columns; from--) {
            if (k >= 0 && from == first + panel->chosen[k]) {
                pivot_ids[k--] = front->column_ids[from];
                continue;
            }
            if (to > from)
                memcpy(front->values + to * front->stride, front->values + from * front->stride,
                       (size_t)front->order * sizeof(double));
            front->column_ids[to--] = front->column_ids[from];
        }
        memcpy(front->column_ids + open->done_columns, pivot_ids,
               (size_t)panel->pivots * sizeof(int));
    }
    open->tried_columns = end;
    open->done_columns += panel->pivots;
    if (job_releases(open->worker->job, open->memory->bytes))
        memory_release_pages(front->values, front->values + open->done_columns * front->stride);
}

void panel_retire_rows(const lu_panel *panel, open_front *open) {
    int *ids = open->front.row_ids + panel->first_row;
    for (int k = 0; k < panel->pivots; k++)
        SWAP(int, ids[k], ids[panel->swaps[k]]);
    open->done_rows += panel->pivots;
}

void panel_store(const lu_panel *panel, const lu_block *block) {
    const int pivots = panel->pivots;
    const size_t rest = (size_t)(panel->rows - pivots);
    double *lower = block->values[SIDE_L], *upper = block->values[SIDE_U];
    double *rectangle = lower + triangle_values(pivots);
    for (int k = 0; k < pivots; k++, rectangle += rest) {
        const double *column = panel->values + k * panel->stride;
        *lower++ = 1.0;
        *upper++ = 1.0 / column[k];
        for (int i = k + 1; i < pivots; i++) {
            *lower++ = column[i];
            *upper++ = panel->values[k + i * panel->stride];
        }
        memcpy(rectangle, column + pivots, rest * sizeof *column);
    }
}
