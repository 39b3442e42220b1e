/* The owner of each strip of summed columns factors it as a panel and broadcasts it, while all are
 * still applying the panel before. At the end the rows of U go to their panel's owner, so that each
 * block is whole on one rank. */
#include "linalg/ranks/shared_front.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "linalg/factor/panel.h"
#include "linalg/factor/trailing.h"
#include "linalg/ranks/exchange.h"

/* All that the other ranks need of a panel, besides its values. */
typedef struct panel_message {
    int pivots;
    int swaps[MOST_BLOCK_PIVOTS], column_ids[MOST_BLOCK_PIVOTS];
} panel_message;

/* This rank's part of a panel's rows of U. */
typedef struct upper_part {
    int columns, *ids;
    double *values;
} upper_part;

typedef struct pipeline {
    shared_front *shared;
    int turns;
    lu_segment *segments; /* these two have one for each turn */
    upper_part *parts;
    lu_panel panels[2];
    panel_message message[2];
    MPI_Request requests[2];
    double flops;
} pipeline;

/* Each rank should have several strips, to stay busy as the front shrinks. */
int shared_panel_width(int ranks, int own) {
    return LESSER(GREATER(own / (4 * ranks) / 8 * 8, 32), 128);
}

static int owner_of(const pipeline *line, int turn) {
    return line->shared->owner[turn * line->shared->open.panel_width];
}

/* The columns that this rank offers in that turn. */
static int offered_in(const pipeline *line, int turn) {
    const open_front *open = &line->shared->open;
    if (turn == line->turns || owner_of(line, turn) != line->shared->group->rank)
        return 0;
    return LESSER(open->panel_width, open->front.summed - turn * open->panel_width);
}

/* Everything is claimed before the first panel, so that no rank can fail amid the broadcasts. A
 * turn has the most rows and columns left if no pivot is found before it; those pages that it does
 * not need, it never touches. */
static pileus_status claim_memory(pipeline *line) {
    const open_front *open = &line->shared->open;
    lu_job *job = open->worker->job;
    pileus_error *error = &open->worker->error;
    const size_t width = (size_t)open->panel_width, columns = (size_t)open->front.columns;
    TRY(factors_add_segments(job->progress.factors, line->turns, &line->segments, error));
    TRY(ALLOCATE(line->parts, line->turns, error));
    TRY(ALLOCATE_UNSET(line->parts[0].ids, (size_t)line->turns * columns, error));
    TRY(ALLOCATE_UNSET(line->parts[0].values, (size_t)open->front.summed * columns, error));
    for (int turn = 0; turn < line->turns; turn++) {
        lu_segment *segment = &line->segments[turn];
        segment->is_shared = true;
        segment->depth = line->shared->mapping->homes[open->node].depth;
        segment->owner = owner_of(line, turn);
        TRY(ALLOCATE_UNSET(segment->pivot_ids[SIDE_L], width, error));
        TRY(ALLOCATE_UNSET(segment->pivot_ids[SIDE_U], width, error));
    }
    return PILEUS_OK;
}

static void start_broadcast(pipeline *line, int turn) {
    const open_front *open = &line->shared->open;
    const int offered = offered_in(line, turn), owner = owner_of(line, turn);
    const int width = LESSER(open->panel_width, open->front.summed - turn * open->panel_width);
    lu_panel *panel = &line->panels[turn % 2];
    panel_message *message = &line->message[turn % 2];
    panel_begin(panel, open, turn);
    panel_factor(panel, open, offered);
    message->pivots = panel->pivots;
    for (int k = 0; k < panel->pivots; k++) {
        message->swaps[k] = panel->swaps[k];
        message->column_ids[k] = open->front.column_ids[open->tried_columns + panel->chosen[k]];
    }
    MPI_Comm comm = line->shared->group->comm;
    MPI_Ibcast(message, (int)sizeof *message, MPI_BYTE, owner, comm, &line->requests[0]);
    MPI_Ibcast(panel->values, (int)(panel->stride * width), MPI_DOUBLE, owner, comm,
               &line->requests[1]);
}

static void receive_panel(pipeline *line, int turn) {
    open_front *open = &line->shared->open;
    lu_panel *panel = &line->panels[turn % 2];
    const panel_message *message = &line->message[turn % 2];
    lu_segment *segment = &line->segments[turn];
    MPI_Waitall(2, line->requests, MPI_STATUSES_IGNORE);
    const size_t bytes = (size_t)message->pivots * sizeof(int);
    segment->pivot_count = panel->pivots = message->pivots;
    memcpy(panel->swaps, message->swaps, bytes);
    const int offered = offered_in(line, turn);
    if (panel->pivots < offered)
        trailing_leave_device(open);
    if (offered > 0)
        panel_retire_columns(panel, open, offered);
    panel_retire_rows(panel, open);
    memcpy(segment->pivot_ids[SIDE_L], open->front.row_ids + panel->first_row, bytes);
    memcpy(segment->pivot_ids[SIDE_U], message->column_ids, bytes);
}

/* All but U's rectangle and its ids. The ranks' columns come in no common order, so the block lists
 * its border itself. */
static pileus_status begin_block(const pipeline *line, int turn) {
    const open_front *open = &line->shared->open;
    const lu_panel *panel = &line->panels[turn % 2];
    lu_segment *segment = &line->segments[turn];
    lu_block *block = NULL;
    TRY(segment_add_block(segment, (lu_block){.pivots = panel->pivots, .listed = panel->rows},
                          &block, &open->worker->error));
    job_count_bytes(open->worker->job, (int64_t)segment->bytes);
    for (int i = 0, row = panel->first_row; i < panel->rows; i++, row++)
        block->ids[i] = row < open->front.summed ? open->front.row_ids[row]
                                                 : open_border(open)[row - open->front.summed];
    memcpy(block_ids(block, SIDE_U), segment->pivot_ids[SIDE_U],
           (size_t)panel->pivots * sizeof(int));
    panel_store(panel, block);
    return PILEUS_OK;
}

static void list_columns(const pipeline *line, int turn) {
    const open_front *open = &line->shared->open;
    const lu_front *front = &open->front;
    upper_part *part = &line->parts[turn];
    if (turn > 0) {
        const upper_part *before = part - 1;
        part->ids = before->ids + before->columns;
        part->values =
            before->values + (ptrdiff_t)before->columns * line->segments[turn - 1].pivot_count;
    }
    for (int c = open->done_columns; c < front->columns; c++)
        part->ids[part->columns++] =
            c < front->summed_columns
                ? front->column_ids[c]
                : open_border(open)[open->border_column[c - front->summed_columns]];
}

/* A rank that cannot store a block goes on with the broadcasts, and tells the others afterwards. */
static pileus_status eliminate(pipeline *line) {
    open_front *open = &line->shared->open;
    pileus_status status = PILEUS_OK;
    start_broadcast(line, 0);
    for (int turn = 0; turn < line->turns; turn++) {
        const lu_panel *panel = &line->panels[turn % 2];
        receive_panel(line, turn);
        const double started = timer_now();
        list_columns(line, turn);
        const trailing_update update = {
            open, panel, line->parts[turn].values, offered_in(line, turn + 1), line->requests, 2};
        trailing_begin(&update);
        if (turn + 1 < line->turns)
            start_broadcast(line, turn + 1);
        if (offered_in(line, turn) > 0 && panel->pivots > 0) {
            THEN(status, begin_block(line, turn));
            line->flops += (panel->rows - panel->pivots / 3.0) * panel->pivots * panel->pivots;
        }
        trailing_finish(&update);
        line->flops +=
            (2.0 * panel->rows - panel->pivots) * panel->pivots * line->parts[turn].columns;
        job_slow_down(open->worker->job, started);
    }
    return status;
}

/* Gives how many columns that rank had. */
static int receive_upper(const lu_group *group, int rank, const lu_block *block, int filled) {
    const int rest = block_rest(block);
    MPI_Status arrival;
    MPI_Datatype rows;
    int columns = 0;
    MPI_Recv(block_ids(block, SIDE_U) + block->pivots + filled, rest - filled, MPI_INT, rank, 0,
             group->comm, &arrival);
    MPI_Get_count(&arrival, MPI_INT, &columns);
    MPI_Type_vector(block->pivots, columns, rest, MPI_DOUBLE, &rows);
    MPI_Type_commit(&rows);
    MPI_Recv(block->values[SIDE_U] + triangle_values(block->pivots) + filled, 1, rows, rank, 0,
             group->comm, MPI_STATUS_IGNORE);
    MPI_Type_free(&rows);
    return columns;
}

static void collect_upper(const lu_group *group, const lu_segment *segment,
                          const upper_part *part) {
    const int pivots = segment->pivot_count;
    if (segment->owner != group->rank) {
        MPI_Send(part->ids, part->columns, MPI_INT, segment->owner, 0, group->comm);
        MPI_Send(part->values, part->columns * pivots, MPI_DOUBLE, segment->owner, 0, group->comm);
        return;
    }
    const lu_block *block = segment->blocks;
    double *rectangle = block->values[SIDE_U] + triangle_values(pivots);
    memcpy(block_ids(block, SIDE_U) + pivots, part->ids, (size_t)part->columns * sizeof(int));
    for (int k = 0; k < pivots; k++)
        memcpy(rectangle + (ptrdiff_t)k * block_rest(block),
               part->values + (ptrdiff_t)k * part->columns, (size_t)part->columns * sizeof(double));
    for (int rank = 0, filled = part->columns; rank < group->size; rank++)
        if (rank != group->rank)
            filled += receive_upper(group, rank, block, filled);
}

static pileus_status factor_assembled(shared_front *shared, double started) {
    open_front *open = &shared->open;
    pileus_error *error = &open->worker->error;
    pipeline line = {.shared = shared, .turns = CEIL_DIV(open->front.summed, open->panel_width)};
    const int64_t part_bytes = (int64_t)sizeof(double) * open->front.summed *
                               (open->front.columns - open->front.summed_columns / 2);
    pileus_status status = group_agree(shared->group, claim_memory(&line), error);
    job_count_bytes(open->worker->job, part_bytes);
    if (status == PILEUS_OK) {
        trailing_try_device(open);
        status = eliminate(&line);
        trailing_leave_device(open);
        status = group_agree(shared->group, status, error);
    }
    for (int turn = 0; turn < line.turns && status == PILEUS_OK; turn++)
        if (line.segments[turn].pivot_count > 0)
            collect_upper(shared->group, &line.segments[turn], &line.parts[turn]);
    job_count_bytes(open->worker->job, -part_bytes);
    trailing_tally(open, line.flops, started);
    if (line.parts) {
        free(line.parts[0].ids);
        free(line.parts[0].values);
    }
    free(line.parts);
    return status;
}

static pileus_status factor_shared(shared_front shared) {
    const double started = timer_now();
    pileus_status status = exchange_assemble(&shared);
    THEN(status, factor_assembled(&shared, started));
    free(shared.owner);
    if (status == PILEUS_OK)
        return front_close(&shared.open);
    front_abandon(&shared.open);
    return status;
}

/* The deepest groups come first, since they hold the others' children. */
static void factor_groups(lu_job *job, const lu_ranks *ranks, const lu_mapping *mapping) {
    const lu_tree *tree = &job->progress.analysis->tree;
    lu_worker worker = {.job = job, .may_use_device = true, .error = job->error};
    pileus_status status = job->status;
    int *scratch = NULL;
    THEN(status, ALLOCATE_UNSET(scratch, SIDES * (int64_t)tree->n, &worker.error));
    for (int depth = ranks->depths - 2; depth >= 0; depth--)
        for (int f = 0; f < tree->count; f++) {
            const node_home home = mapping->homes[f];
            if (home.ranks == 1 || home.depth != depth || !home_has(home, ranks->at[0].rank))
                continue;
            const open_front open = {.worker = &worker,
                                     .node = f,
                                     .panel_width =
                                         shared_panel_width(home.ranks, tree->nodes[f].own)};
            status = group_agree(&ranks->at[depth], status, &worker.error);
            THEN(status, factor_shared((shared_front){.open = open,
                                                      .group = &ranks->at[depth],
                                                      .mapping = mapping,
                                                      .place_of = {scratch, scratch + tree->n}}));
        }
    free(scratch);
    worker_finish(&worker, status);
}

void shared_fronts_factor(lu_job *job, const lu_ranks *ranks, const lu_mapping *mapping) {
    if (ranks->depths == 1)
        return;
#pragma omp parallel num_threads(job->host.threads)
#pragma omp master
    factor_groups(job, ranks, mapping);
}
