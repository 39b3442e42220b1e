/* On several ranks, y is the sum of all the ranks' y. A shared segment's owner collects that sum at
 * its pivots on the way up, and hands out their x on the way down. */
#include "linalg/solve/sweeps.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* Smaller factors are solved before the threads would wake. */
static const double LEAST_THREADED_BYTES = 2e6;

void sweeper_free(lu_sweeper *sweeper) {
    free(sweeper->lane_start);
    free(sweeper->slot_of);
    free(sweeper->owns[SIDE_L]);
    free(sweeper->room);
    *sweeper = (lu_sweeper){0};
}

static void note_block(lu_sweeper *sweeper, const lu_segment *segment, const lu_block *block) {
    sweeper->largest_block = GREATER(sweeper->largest_block, block->listed + block->border_count);
    for (int side = 0; side < SIDES && sweeper->owns[side]; side++)
        for (int k = 0; k < block->pivots; k++)
            sweeper->owns[side][block_ids(block, side)[k]] = true;
    if (!sweeper->slot_of || segment->subtrees_end == 0)
        return;
    for (int i = block->border_count - 1; i >= 0 && block->border[i] >= segment->subtrees_end; i--)
        if (sweeper->slot_of[block->border[i]] < 0) {
            sweeper->slot_of[block->border[i]] = sweeper->spill_count;
            sweeper->spilled_ids[sweeper->spill_count++] = block->border[i];
        }
}

static pileus_status cut_lanes(lu_sweeper *sweeper, pileus_error *error) {
    const lu_factors *factors = sweeper->factors;
    double all = 0.0, local = 0.0, whole = 0.0, before = 0.0;
    for (int s = 0; s < factors->count; s++) {
        const double bytes = (double)factors->segments[s].bytes;
        all += bytes;
        local += factors->segments[s].is_shared ? 0.0 : bytes;
        whole += factors->segments[s].subtrees_end > 0 ? bytes : 0.0;
    }
    sweeper->local_share = all > 0.0 ? local / all : 0.0;
    sweeper->lanes = whole >= LEAST_THREADED_BYTES ? sweeper->host.threads : 1;
    TRY(ALLOCATE(sweeper->lane_start, sweeper->lanes + 1, error));
    for (int lane = 1, s = 0; lane <= sweeper->lanes; lane++) {
        for (; s < factors->count; s++) {
            const double bytes =
                factors->segments[s].subtrees_end > 0 ? (double)factors->segments[s].bytes : 0.0;
            if (lane < sweeper->lanes && before + bytes / 2 > whole * lane / sweeper->lanes)
                break;
            before += bytes;
        }
        sweeper->lane_start[lane] = s;
    }
    return PILEUS_OK;
}

pileus_status sweeper_prepare(lu_sweeper *sweeper, pileus_error *error) {
    const int64_t n = sweeper->numbering->n;
    TRY(cut_lanes(sweeper, error));
    if (sweeper->lanes > 1) {
        TRY(ALLOCATE_UNSET(sweeper->slot_of, 2 * n, error));
        memset(sweeper->slot_of, -1, (size_t)n * sizeof(int));
        sweeper->spilled_ids = sweeper->slot_of + n;
    }
    if (sweeper->ranks->depths > 1) {
        TRY(ALLOCATE(sweeper->owns[SIDE_L], SIDES * n, error));
        sweeper->owns[SIDE_U] = sweeper->owns[SIDE_L] + n;
    }
    for (int s = 0; s < sweeper->factors->count; s++) {
        const lu_segment *segment = &sweeper->factors->segments[s];
        sweeper->largest_shared = GREATER(sweeper->largest_shared, segment->pivot_count);
        for (int64_t b = 0; b < segment->count; b++)
            note_block(sweeper, segment, &segment->blocks[b]);
    }
    return PILEUS_OK;
}

/* The room holds y, x, the shared pivots' message, and each lane's work and spill. */
static size_t lane_values(const lu_sweeper *sweeper) {
    return ROUND_UP((size_t)sweeper->largest_block + (size_t)sweeper->spill_count, 8) +
           2 * (size_t)WORK_MARGIN;
}

static size_t lanes_start(const lu_sweeper *sweeper) {
    return 2 * (size_t)sweeper->numbering->n + (size_t)sweeper->largest_shared;
}

static pileus_status make_room(lu_sweeper *sweeper, int vectors, pileus_error *error) {
    if (sweeper->room_vectors >= vectors)
        return PILEUS_OK;
    free(sweeper->room);
    sweeper->room_vectors = 0;
    const size_t each = lanes_start(sweeper) + (size_t)sweeper->lanes * lane_values(sweeper);
    TRY(ALLOCATE_UNSET(sweeper->room, each * (size_t)vectors, error));
    sweeper->room_vectors = vectors;
    return PILEUS_OK;
}

static sweep_run lane_run(const lu_sweeper *sweeper, const lu_vectors *vectors, int lane) {
    const size_t count = (size_t)vectors->count;
    double *work =
        sweeper->room + (lanes_start(sweeper) + (size_t)lane * lane_values(sweeper)) * count;
    return (sweep_run){.vectors = *vectors,
                       .work = work,
                       .threads = 1,
                       .spill_from = INT_MAX,
                       .slot_of = sweeper->slot_of,
                       .spill = work + (size_t)sweeper->largest_block * count + WORK_MARGIN};
}

static void sweep_segment(const lu_sweeper *sweeper, sweep_run run, const lu_segment *segment,
                          bool forward) {
    const sweep_kernels *kernels = sweep_kernels_for(sweeper->host.isa);
    run.blocks = segment->blocks;
    run.count = segment->count;
    (forward ? kernels->forward : kernels->backward)(&run);
}

static void sweep_subtrees(const lu_sweeper *sweeper, const lu_vectors *vectors, bool forward) {
    const int count = vectors->count;
#pragma omp parallel for num_threads(sweeper->lanes)
    for (int lane = 0; lane < sweeper->lanes; lane++) {
        sweep_run run = lane_run(sweeper, vectors, lane);
        memset(run.spill, 0, (size_t)sweeper->spill_count * (size_t)count * sizeof(double));
        const int first = sweeper->lane_start[lane], end = sweeper->lane_start[lane + 1];
        for (int k = first; k < end; k++) {
            const lu_segment *segment =
                &sweeper->factors->segments[forward ? k : first + end - 1 - k];
            run.spill_from = sweeper->lanes > 1 ? segment->subtrees_end : INT_MAX;
            if (segment->subtrees_end > 0)
                sweep_segment(sweeper, run, segment, forward);
        }
    }
    for (int lane = 0; lane < sweeper->lanes && forward; lane++) {
        const double *spill = lane_run(sweeper, vectors, lane).spill;
        for (int slot = 0; slot < sweeper->spill_count; slot++)
            for (int v = 0; v < count; v++)
                vectors->y[(ptrdiff_t)sweeper->spilled_ids[slot] * count + v] += *spill++;
    }
}

/* Between the vector, at the segment's pivots on that side, and the message. */
static void copy_pivots(const lu_segment *segment, int side, const lu_vectors *vectors,
                        bool packing) {
    const size_t count = (size_t)vectors->count;
    double *vector = side == vectors->forward_side ? vectors->y : vectors->x;
    double *message = vectors->x + (size_t)vectors->n * count;
    for (int k = 0; k < segment->pivot_count; k++, message += count) {
        double *at = vector + (size_t)segment->pivot_ids[side][k] * count;
        memcpy(packing ? message : at, packing ? at : message, count * sizeof(double));
    }
}

static void pass_pivots(const lu_sweeper *sweeper, const lu_segment *segment,
                        const lu_vectors *vectors, bool forward) {
    const lu_group *group = &sweeper->ranks->at[segment->depth];
    const int side = forward ? vectors->forward_side : SIDES - 1 - vectors->forward_side;
    const size_t count = (size_t)segment->pivot_count * (size_t)vectors->count;
    double *message = vectors->x + (size_t)vectors->n * (size_t)vectors->count;
    if (forward || segment->owner == group->rank)
        copy_pivots(segment, side, vectors, true);
    if (forward)
        group_sum(group, message, count, segment->owner);
    else
        group_broadcast(group, message, count * sizeof(double), segment->owner);
    copy_pivots(segment, side, vectors, false);
}

/* The segments that are not whole subtrees: either the shared ones, or the others. */
static void sweep_upper(const lu_sweeper *sweeper, const lu_vectors *vectors, bool shared,
                        bool forward) {
    const lu_factors *factors = sweeper->factors;
    sweep_run run = lane_run(sweeper, vectors, 0);
    run.threads = sweeper->host.threads;
    for (int k = 0; k < factors->count; k++) {
        const lu_segment *segment = &factors->segments[forward ? k : factors->count - 1 - k];
        if (segment->subtrees_end > 0 || segment->is_shared != shared)
            continue;
        if (shared && forward)
            pass_pivots(sweeper, segment, vectors, true);
        sweep_segment(sweeper, run, segment, forward);
        if (shared && !forward)
            pass_pivots(sweeper, segment, vectors, false);
    }
}

static pileus_status sweep_local(lu_sweeper *sweeper, const lu_vectors *vectors, sweep_kind kind,
                                 pileus_error *error) {
    bool done = false;
    if (sweeper->device && !sweeper->avoids_device)
        TRY(sweeper->device->sweep(sweeper->device->state, sweeper->factors, kind, vectors, &done,
                                   error));
    sweeper->gpu_share = done ? sweeper->local_share : 0.0;
    if (!done && kind & SWEEP_FORWARD) {
        sweep_subtrees(sweeper, vectors, true);
        sweep_upper(sweeper, vectors, false, true);
    }
    if (!done && kind & SWEEP_BACKWARD) {
        sweep_upper(sweeper, vectors, false, false);
        sweep_subtrees(sweeper, vectors, false);
    }
    return PILEUS_OK;
}

static void keep_owned(const lu_vectors *vectors, double *values, const bool *owns) {
    for (int id = 0; id < vectors->n; id++)
        for (int v = 0; v < vectors->count && !owns[id]; v++)
            values[(ptrdiff_t)id * vectors->count + v] = 0.0;
}

static pileus_status sweep_on_ranks(lu_sweeper *sweeper, const lu_vectors *vectors,
                                    pileus_error *error) {
    const lu_group *all = &sweeper->ranks->at[0];
    keep_owned(vectors, vectors->y, sweeper->owns[vectors->forward_side]);
    TRY(group_agree(all, sweep_local(sweeper, vectors, SWEEP_FORWARD, error), error));
    sweep_upper(sweeper, vectors, true, true);
    sweep_upper(sweeper, vectors, true, false);
    TRY(group_agree(all, sweep_local(sweeper, vectors, SWEEP_BACKWARD, error), error));
    keep_owned(vectors, vectors->x, sweeper->owns[SIDES - 1 - vectors->forward_side]);
    group_sum(all, vectors->x, (size_t)vectors->n * (size_t)vectors->count, EVERY_RANK);
    return PILEUS_OK;
}

pileus_status sweeper_apply(lu_sweeper *sweeper, const vector_set *set, bool transposed,
                            pileus_error *error) {
    const lu_numbering *names = sweeper->numbering;
    const int n = names->n, count = set->count;
    TRY(group_agree(&sweeper->ranks->at[0], make_room(sweeper, count, error), error));
    const lu_vectors vectors = {n, count, transposed ? SIDE_U : SIDE_L, sweeper->room,
                                sweeper->room + (ptrdiff_t)n * count};
    const int *index[SIDES] = {names->row, names->column};
    const double *scale[SIDES] = {names->row_scale, names->column_scale};
    const int in = vectors.forward_side, out = SIDES - 1 - in;
    for (int v = 0; v < count; v++)
        for (int id = 0; id < n; id++)
            vectors.y[(ptrdiff_t)id * count + v] = set->from[v][index[in][id]] * scale[in][id];
    TRY(sweeper->ranks->depths > 1 ? sweep_on_ranks(sweeper, &vectors, error)
                                   : sweep_local(sweeper, &vectors, SWEEP_BOTH, error));
    for (int v = 0; v < count; v++)
        for (int id = 0; id < n; id++)
            set->to[v][index[out][id]] = vectors.x[(ptrdiff_t)id * count + v] * scale[out][id];
    return PILEUS_OK;
}
