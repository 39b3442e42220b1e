/* Queues a turn's kernels. The host learns about the pivots only after all the kernels have run. */
#include "gpu/lu/turn.h"

/* A level's jobs from one group up to, and not with, another. */
static job_batch batch_of(const lu_turn *turn, int level, int first_group, int end_group) {
    const int first = turn_group_start(turn, level, first_group);
    const int end = turn_group_start(turn, level, end_group);
    job_batch batch = {.jobs = turn->work.memory,
                       .first = first,
                       .count = end - first,
                       .threshold = turn->progress->threshold};
    for (const front_job *job = turn->jobs + first; job < turn->jobs + end; job++) {
        batch.most_order = GREATER(batch.most_order, job->order);
        batch.most_own = GREATER(batch.most_own, job->own);
        batch.most_entries = GREATER(batch.most_entries, job->entry_count);
    }
    return batch;
}

static elimination_set set_of(const lu_turn *turn, const job_batch *batch, job_stage stage,
                              int first) {
    elimination_set set = {
        .jobs = batch->jobs + batch->first, .count = batch->count, .stage = stage, .first = first};
    for (int j = 0; j < batch->count; j++) {
        const lu_elimination work = job_elimination(&turn->jobs[batch->first + j], stage, first);
        set.most_rows = GREATER(set.most_rows, work.rows - work.pivots);
        set.most_columns = GREATER(set.most_columns, work.columns);
    }
    return set;
}

static void queue_panel(const lu_device_state *state, const lu_turn *turn, const job_batch *batch,
                        int panel, int stream) {
    const gpu_lu_kernels *kernels = state->gpu->lu;
    const int end = LESSER(batch->most_own, panel + MOST_BLOCK_PIVOTS);
    for (int first = panel; first < end; first += STEP_PIVOTS) {
        const elimination_set set = set_of(turn, batch, STAGE_STEP, first);
        kernels->factor_step(state->device, batch, first, stream);
        kernels->solve_rows(state->device, &set, stream);
        kernels->update(state->device, &set, stream);
    }
}

static void join_main(const lu_device_state *state, int first_stream, int streams) {
    for (int stream = first_stream; stream < first_stream + streams; stream++) {
        state_set_mark(state, stream, stream);
        state_follow_mark(state, stream, MAIN_STREAM);
    }
}

/* The main stream updates only the next panel, and factors that while the rest is updated beside
 * it. */
static void queue_blas_updates(const lu_device_state *state, const lu_turn *turn,
                               const job_batch *batch, int panel) {
    state_set_mark(state, PANEL_MARK, MAIN_STREAM);
    for (int j = 0; j < batch->count; j++) {
        const front_job *job = &turn->jobs[batch->first + j];
        if (j < BLAS_STREAMS)
            state_follow_mark(state, PANEL_MARK, j);
        if (panel >= job->own)
            continue;
        lu_elimination next = job_elimination(job, STAGE_PANEL, panel), rest = next;
        next.columns = LESSER(job->own - panel - next.pivots, MOST_BLOCK_PIVOTS);
        rest.columns -= next.columns;
        rest.target += next.columns * rest.stride;
        state_update_by_blas(state, &next, MAIN_STREAM);
        state_update_by_blas(state, &rest, j % BLAS_STREAMS);
    }
}

/* With cuBLAS, the stream is the main one. */
static void queue_batch(const lu_device_state *state, lu_turn *turn, const job_batch *batch,
                        bool uses_blas, int stream) {
    const gpu_lu_kernels *kernels = state->gpu->lu;
    turn->launches += front_launches(batch->most_order, batch->most_own);
    if (batch->most_order <= MOST_SMALL_ORDER) {
        kernels->factor_small(state->device, batch, stream);
        return;
    }
    const int blas_streams = uses_blas ? LESSER(batch->count, BLAS_STREAMS) : 0;
    kernels->assemble(state->device, batch, stream);
    for (int panel = 0; panel < batch->most_own; panel += MOST_BLOCK_PIVOTS) {
        const elimination_set set = set_of(turn, batch, STAGE_PANEL, panel);
        queue_panel(state, turn, batch, panel, stream);
        join_main(state, 0, panel > 0 ? blas_streams : 0);
        kernels->solve_rows(state->device, &set, stream);
        if (uses_blas)
            queue_blas_updates(state, turn, batch, panel);
        else
            kernels->update(state->device, &set, stream);
    }
    kernels->pack(state->device, batch, stream);
    join_main(state, 0, blas_streams);
}

/* Each class alone, so that its time is its own. */
static void time_level(const lu_device_state *state, lu_turn *turn, int level, int blas_groups) {
    for (int group = 0; group < CLASSES; group++) {
        const job_batch batch = batch_of(turn, level, group, group + 1);
        if (batch.count == 0)
            continue;
        state->gpu->start_clock(state->device);
        queue_batch(state, turn, &batch, group < blas_groups, MAIN_STREAM);
        turn->seconds[CLASSES - 1 - group] += state->gpu->stop_clock(state->device);
    }
}

/* The largest fronts go on the main stream: all that use cuBLAS, or else one class. Each smaller
 * class is a batch on a side stream. */
static void queue_level(const lu_device_state *state, lu_turn *turn, int level, int blas_groups) {
    int group = blas_groups, batches = 0;
    while (turn_group_start(turn, level, group) == turn_group_start(turn, level, 0))
        group++;
    const job_batch largest = batch_of(turn, level, 0, group);
    const bool uses_blas = group == blas_groups;
    for (; group < CLASSES; group++) {
        const job_batch batch = batch_of(turn, level, group, group + 1);
        const int stream = BLAS_STREAMS + batches % BATCH_STREAMS;
        if (batch.count == 0)
            continue;
        if (batches++ == 0)
            state_set_mark(state, LEVEL_MARK, MAIN_STREAM);
        state_follow_mark(state, LEVEL_MARK, stream);
        queue_batch(state, turn, &batch, false, stream);
    }
    queue_batch(state, turn, &largest, uses_blas, MAIN_STREAM);
    join_main(state, BLAS_STREAMS, LESSER(batches, BATCH_STREAMS));
}

/* Ends a stretch if the level has passed the next even share of the factors. */
static void mark_stretch(const lu_device_state *state, lu_turn *turn, int level) {
    const int end = turn_group_start(turn, level + 1, 0);
    const size_t before = turn->places[turn_group_start(turn, level, 0)].packed,
                 after = turn->places[end].packed, total = turn->places[turn->count].packed;
    if (after * MOST_STRETCHES / total == before * MOST_STRETCHES / total)
        return;
    state_set_mark(state, FIRST_STRETCH_MARK + turn->stretches, MAIN_STREAM);
    turn->stretch_launches[turn->stretches] = turn->launches;
    turn->stretch_end[turn->stretches++] = end;
}

void turn_queue_level(const lu_device_state *state, lu_turn *turn, int level) {
    const int blas_groups = state->blas ? CLASSES - rates_first_cublas_class(&state->rates) : 0;
    for (int repeat = 0; repeat < state->context->slowdown; repeat++)
        if (state->times_fronts)
            time_level(state, turn, level, blas_groups);
        else
            queue_level(state, turn, level, blas_groups);
    mark_stretch(state, turn, level);
}
