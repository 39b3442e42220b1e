#include "linalg/factor/assembly.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

enum {
    LINE = 64,
    SLAB_CHUNKS = 16,       /* for each thread, between releases of pages */
    CHUNK_VALUES = 1 << 14, /* are cleared and summed while they are in the cache */
    LEAST_TASK_VALUES = 1 << 17,
    LEAST_PACKED_AWAY = 1 << 16, /* values */
    TASKS_PER_THREAD = 4,
    ENTRIES_AHEAD = 48,
    LEAST_MEAN_RUN = 4
};

static size_t head_bytes(const lu_front *shape) {
    const size_t ints = (size_t)shape->summed + (size_t)shape->columns + 4 * (size_t)shape->order;
    return ROUND_UP(sizeof(lu_update) + ints * sizeof(int), LINE);
}

static size_t panel_columns(const lu_front *shape, int panel_width) {
    return (size_t)(shape->summed <= panel_width ? shape->summed : 2 * panel_width);
}

size_t front_bytes(const lu_front *shape, int panel_width) {
    const size_t columns = panel_columns(shape, panel_width) + (size_t)shape->columns;
    return head_bytes(shape) + columns * (size_t)padded_stride(shape->order) * sizeof(double);
}

pileus_status front_open(open_front *open) {
    lu_front *front = &open->front;
    const size_t bytes = front_bytes(front, open->panel_width);
    job_make_room(open->worker->job, bytes);
    open->memory = memory_allocate(bytes, 1, &open->worker->error);
    if (!open->memory)
        return PILEUS_ERROR_MEMORY;
    open->memory->bytes = bytes;
    job_count_bytes(open->worker->job, (int64_t)bytes);

    front->row_ids = (int *)(open->memory + 1);
    front->column_ids = front->row_ids + front->summed;
    open->border_column = front->column_ids + front->summed_columns;
    open->row_place = front->column_ids + front->columns;
    open->column_place = open->row_place + front->order;
    open->runs = (row_run *)(open->column_place + front->order);

    const size_t panels = panel_columns(front, open->panel_width);
    front->stride = padded_stride(front->order);
    open->panel_values[0] = (double *)open->memory + head_bytes(front) / sizeof(double);
    open->panel_values[1] = open->panel_values[0] + (ptrdiff_t)(panels / 2) * front->stride;
    front->values = open->panel_values[0] + (ptrdiff_t)panels * front->stride;
    return PILEUS_OK;
}

void front_abandon(const open_front *open) {
    job_free_update(open->worker->job, open->memory);
}

static void find_runs(front_piece *piece, row_run *runs) {
    int count = 0;
    for (int i = 0; i < piece->rows; i++) {
        if (i == 0 || piece->row_place[i] != piece->row_place[i - 1] + 1)
            runs[count++] = (row_run){piece->row_place[i], 0};
        runs[count - 1].count++;
    }
    piece->runs = count * LEAST_MEAN_RUN <= piece->rows ? runs : NULL;
    piece->run_count = count;
}

static void clear_columns(const lu_front *front, int first, int end) {
    memset(front->values + first * front->stride, 0,
           (size_t)(end - first) * (size_t)front->stride * sizeof(double));
}

/* For a first piece, whose columns' places rise, it also clears the front's columns up to these. */
static void add_columns(const open_front *open, front_piece piece, int first, int end,
                        bool is_first) {
    const int *place = piece.column_place;
    if (is_first)
        clear_columns(&open->front, first > 0 ? place[first - 1] + 1 : 0,
                      end < piece.columns ? place[end - 1] + 1 : open->front.columns);
    piece.values += first * piece.stride;
    piece.column_place += first;
    piece.columns = end - first;
    open->worker->job->kernels->add_piece(&open->front, &piece);
}

static void add_chunks(const open_front *open, front_piece piece, int first, int end,
                       bool is_first) {
    const int chunk = (int)CEIL_DIV(CHUNK_VALUES, open->front.stride);
    for (int from = first; from < end; from += chunk)
        add_columns(open, piece, from, LESSER(from + chunk, end), is_first);
}

static void add_slab(const open_front *open, front_piece piece, int first, int end, bool is_first) {
    const int threads = open->worker->job->host.threads;
    if (threads == 1 || (int64_t)piece.rows * (end - first) < LEAST_TASK_VALUES) {
        add_chunks(open, piece, first, end, is_first);
        return;
    }
    const int part = CEIL_DIV(end - first, TASKS_PER_THREAD * threads);
#pragma omp taskgroup
    for (int from = first; from < end; from += part) {
#pragma omp task
        add_chunks(open, piece, from, LESSER(from + part, end), is_first);
    }
}

/* The first piece's pages go as fast as the front's come. */
void front_add_piece(const open_front *open, front_piece piece, bool is_first) {
    const lu_job *job = open->worker->job;
    if (piece.rows >= 4 * LEAST_MEAN_RUN)
        find_runs(&piece, open->runs);
    if (!is_first || !job_releases(job, (size_t)(piece.stride * piece.columns) * sizeof(double))) {
        add_slab(open, piece, 0, piece.columns, is_first);
        return;
    }
    const int slab =
        (int)CEIL_DIV(CHUNK_VALUES, open->front.stride) * SLAB_CHUNKS * job->host.threads;
    for (int first = 0, end = 0; first < piece.columns; first = end) {
        end = first + LESSER(slab, piece.columns - first);
        add_slab(open, piece, first, end, true);
        memory_release_pages(piece.values, piece.values + (end - 1) * piece.stride);
    }
}

void front_clear(const open_front *open) {
    const lu_front *front = &open->front;
    const int threads = open->worker->job->host.threads;
    if (threads == 1 || front->stride * front->columns < LEAST_TASK_VALUES) {
        clear_columns(front, 0, front->columns);
        return;
    }
    const int part = CEIL_DIV(front->columns, TASKS_PER_THREAD * threads);
#pragma omp taskgroup
    for (int from = 0; from < front->columns; from += part) {
#pragma omp task
        clear_columns(front, from, LESSER(from + part, front->columns));
    }
}

void front_add_entries(const open_front *open, const int *local_column) {
    const lu_progress *progress = &open->worker->job->progress;
    const lu_analysis *analysis = progress->analysis;
    const lu_node *node = open_node(open);
    const int own = node->own, delayed = open->front.summed - own;
    const lu_entry *last = analysis->entries.list + analysis->entries.start[analysis->tree.count];
    const lu_entry *end = analysis->entries.list + analysis->entries.start[open->node + 1];
    for (const lu_entry *entry = analysis->entries.list + analysis->entries.start[open->node];
         entry < end; entry++) {
        if (entry + ENTRIES_AHEAD < last) /* the caller's values lie in another order */
            __builtin_prefetch(&progress->values[entry[ENTRIES_AHEAD].source]);
        const int row = entry->row + (entry->row >= own) * delayed;
        int column = entry->column + (entry->column >= own) * delayed;
        column = local_column ? local_column[column] : column;
        if (column >= 0)
            open->front.values[row + column * open->front.stride] +=
                entry_scaled(analysis, node, entry, progress->values);
    }
}

/* `listed` is how many summed rows have their ids so far. Gives how many do afterwards. */
static int add_child(const open_front *open, int child, int listed, bool is_first) {
    const lu_progress *progress = &open->worker->job->progress;
    const lu_tree *tree = &progress->analysis->tree;
    const lu_update *update = progress->updates[child];
    const int *place = tree->place + tree->nodes[child].border_at;
    const int delayed = update->delayed_rows, order = delayed + update->border_columns;
    if (open->front.summed > open_node(open)->own) {
        for (int k = 0; k < delayed; k++) {
            open->row_place[k] = listed + k;
            open->front.row_ids[listed + k] = update->row_ids[k];
            open->front.column_ids[listed + k] = update->column_ids[k];
        }
        for (int k = delayed; k < order; k++)
            open->row_place[k] = open_place(open, place[k - delayed]);
        place = open->row_place;
    }
    front_add_piece(
        open, (front_piece){update->values, update->stride, order, order, place, place, NULL, 0},
        is_first);
    return listed + delayed;
}

pileus_status front_assemble(open_front *open, lu_worker *worker, int node, int panel_width) {
    lu_job *job = worker->job;
    const lu_node *nodes = job->progress.analysis->tree.nodes;
    const int own = nodes[node].own;
    int summed = own, largest = NO_NODE;
    for (int c = nodes[node].first_child; c != NO_NODE; c = nodes[c].next_sibling) {
        summed += job->progress.updates[c]->delayed_rows;
        largest = largest == NO_NODE || nodes[c].border >= nodes[largest].border ? c : largest;
    }
    const int order = summed + nodes[node].border;
    *open = (open_front){
        .worker = worker,
        .node = node,
        .front = {.order = order, .summed = summed, .columns = order, .summed_columns = summed},
        .panel_width = panel_width};
    TRY(front_open(open));
    open->border_column = NULL;
    for (int k = 0; k < own; k++)
        open->front.row_ids[k] = open->front.column_ids[k] = nodes[node].first + k;
    if (largest != NO_NODE && summed == own) {
        add_child(open, largest, own, true);
        job_drop_update(job, largest);
    } else {
        front_clear(open);
    }
    for (int c = nodes[node].first_child, listed = own; c != NO_NODE; c = nodes[c].next_sibling) {
        if (job->progress.updates[c])
            listed = add_child(open, c, listed, false);
        job_drop_update(job, c);
    }
    front_add_entries(open, NULL);
    return PILEUS_OK;
}

/* Moves the update's columns together at the front's end, over the rows that gave pivots. */
static void pack_update(const lu_front *front, lu_update *update, int rows, int columns) {
    double *to = front->values + front->columns * front->stride;
    for (int c = columns - 1; c >= 0; c--) {
        to -= rows;
        memmove(to, update->values + c * update->stride, (size_t)rows * sizeof *to);
    }
    update->values = to;
    update->stride = rows;
}

/* The pages before a large update go back to the system while it waits. */
static void release_dead_pages(const open_front *open) {
    lu_job *job = open->worker->job;
    lu_update *update = open->memory;
    const int columns = open->front.columns - open->done_columns;
    if (!job_releases(job, update->bytes))
        return;
    if ((int64_t)open->done_rows * columns >= LEAST_PACKED_AWAY)
        pack_update(&open->front, update, open->front.order - open->done_rows, columns);
    const size_t bytes = memory_release_pages(open->panel_values[0], update->values);
    job_count_bytes(job, -(int64_t)update->bytes);
    update->bytes -= bytes;
    job_count_bytes(job, (int64_t)update->bytes);
}

pileus_status front_close(const open_front *open) {
    const lu_front *front = &open->front;
    lu_job *job = open->worker->job;
    const int delayed = front->summed - open->done_rows;
    if (open_node(open)->parent == NO_NODE) {
        const int row =
            delayed ? job->progress.analysis->numbering.row[front->row_ids[open->done_rows]] : 0;
        front_abandon(open);
        return delayed ? FAIL(&open->worker->error, PILEUS_ERROR_SINGULAR,
                              "the matrix is singular: row %d (from 1) is a combination of other "
                              "rows, and leaves a zero pivot",
                              row + 1)
                       : PILEUS_OK;
    }
    if (front->summed_columns > open->done_columns)
        job->delayed_pivots += front->summed_columns - open->done_columns;
    *open->memory =
        (lu_update){.values = front->values + open->done_rows + open->done_columns * front->stride,
                    .stride = front->stride,
                    .delayed_rows = delayed,
                    .delayed_columns = front->summed_columns - open->done_columns,
                    .border_columns = front->columns - front->summed_columns,
                    .row_ids = front->row_ids + open->done_rows,
                    .column_ids = front->column_ids + open->done_columns,
                    .border_column = open->border_column,
                    .bytes = open->memory->bytes};
    release_dead_pages(open);
    job->progress.updates[open->node] = open->memory;
    return PILEUS_OK;
}
