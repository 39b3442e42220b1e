/* A front that the device holds while the host factors its panels. The updates go on one stream
 * and the copies on another, so the host fetches and factors the next panel while the device still
 * applies the last. */
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/lu/state.h"

/* Columns that a panel was applied to. Their rows of U wait in the front for the download. */
typedef struct queued_target {
    panel_target target;
    int first_row, pivots;
} queued_target;

/* The memory is reused from front to front. Panels alternate between two slots, each of which holds
 * the swaps and then the columns. */
struct held_front {
    gpu_buffer memory; /* starts with the front */
    ptrdiff_t stride;
    size_t slot_at[2], upper_at;
    int slot;
    bool uses_blas;
    host_span *spans;
    int queued;
    queued_target targets[MOST_STRETCHES]; /* target t ends at the mark of stretch t */
};

enum { SWAP_BYTES = MOST_BLOCK_PIVOTS * sizeof(int), FIRST_SLOT_MARK = 0 };

void held_free(lu_device_state *state) {
    if (!state->held)
        return;
    state_release(state, &state->held->memory);
    free(state->held->spans);
    free(state->held);
    state->held = NULL;
}

bool held_is_wanted(lu_device_state *state, int order, int pivots) {
    return order > MOST_SMALL_ORDER && !state->fault.message[0] &&
           pileus_context_uses_gpu(state->context) &&
           (state_takes_all(state) || rates_favour_holding(&state->rates, order, pivots));
}

/* Enters the GPU, unless a fault has already spoilt the front. */
static bool enter(lu_device_state *state) {
    if (state->fault.message[0])
        return false;
    if (context_enter_gpu(state->context))
        return true;
    error_set(&state->fault, "another call found it faulty");
    return false;
}

static void leave(lu_device_state *state, bool copied) {
    if (!copied)
        transfer_failure(state->context, &state->fault);
    context_leave_gpu(state->context);
}

/* A host matrix, and where it lies in the device's buffer. */
typedef struct column_layout {
    double *values;
    ptrdiff_t stride, device_stride;
    size_t at;
    int rows, columns;
} column_layout;

static span_list spans_of(host_span *spans, column_layout layout) {
    for (ptrdiff_t j = 0; j < layout.columns; j++)
        spans[j] = (host_span){layout.values + j * layout.stride,
                               layout.at + (size_t)(j * layout.device_stride) * sizeof(double),
                               (size_t)layout.rows * sizeof(double)};
    return (span_list){spans, (size_t)layout.columns};
}

/* If memory is short, the kept factors are dropped: they only save the solve an upload. */
static bool make_room(lu_device_state *state, const lu_front *front) {
    if (!state->held && ALLOCATE(state->held, 1, NULL) != PILEUS_OK)
        return false;
    held_front *held = state->held;
    free(held->spans);
    if (ALLOCATE_UNSET(held->spans, GREATER(front->columns, MOST_BLOCK_PIVOTS + 1), NULL) !=
        PILEUS_OK)
        return false;
    held->stride = sector_stride(front->order);
    held->uses_blas = state_uses_blas(state, front->order);
    const size_t column = (size_t)held->stride * sizeof(double), columns = (size_t)front->columns;
    const size_t pivots = (size_t)LESSER(front->summed, MOST_BLOCK_PIVOTS);
    size_t bytes = column * columns;
    for (int slot = 0; slot < 2; slot++)
        held->slot_at[slot] = take_bytes(&bytes, SWAP_BYTES + column * pivots);
    held->upper_at = take_bytes(&bytes, columns * pivots * sizeof(double));
    if (state_reserve(state, &held->memory, bytes))
        return true;
    if (context_spare_bytes(state->context) + state->kept.store.bytes >= bytes)
        state_drop_kept(state);
    return state_reserve(state, &held->memory, bytes);
}

bool held_take(lu_device_state *state, const lu_front *front) {
    if (state->fault.message[0] || !context_enter_gpu(state->context))
        return false;
    bool is_held = make_room(state, front);
    if (is_held) {
        const held_front *held = state->held;
        const column_layout whole = {front->values, front->stride, held->stride, 0,
                                     front->order,  front->columns};
        is_held = context_upload_spans(state->context, held->memory.memory,
                                       spans_of(held->spans, whole), MAIN_STREAM);
    }
    state->has_worked |= is_held;
    context_leave_gpu(state->context);
    return is_held;
}

static double *front_at(const held_front *held, int row, int column) {
    return (double *)held->memory.memory + row + column * held->stride;
}

static bool download_upper(lu_device_state *state) {
    held_front *held = state->held;
    const int count = held->queued;
    held->queued = 0;
    for (const queued_target *done = held->targets; done < held->targets + count; done++) {
        const panel_target *target = &done->target;
        const lu_transposition turned = {buffer_at(&held->memory, held->upper_at),
                                         front_at(held, done->first_row, target->first),
                                         held->stride, done->pivots, target->count};
        const column_layout upper = {target->upper,  target->upper_stride, target->count,
                                     held->upper_at, target->count,        done->pivots};
        state->gpu->lu->transpose(state->device, &turned, MAIN_STREAM);
        if (!context_download_spans(state->context, held->memory.memory,
                                    spans_of(held->spans, upper), MAIN_STREAM))
            return false;
    }
    return true;
}

static bool upload_panel(lu_device_state *state, const lu_panel *panel) {
    held_front *held = state->held;
    state_set_mark(state, FIRST_SLOT_MARK + held->slot, MAIN_STREAM);
    held->slot = 1 - held->slot;
    state_follow_mark(state, FIRST_SLOT_MARK + held->slot, COPY_STREAM);
    const size_t at = held->slot_at[held->slot];
    held->spans[0] = (host_span){(void *)panel->swaps, at, (size_t)panel->pivots * sizeof(int)};
    spans_of(held->spans + 1, (column_layout){panel->values, panel->stride, held->stride,
                                              at + SWAP_BYTES, panel->rows, panel->pivots});
    return context_upload_spans(state->context, held->memory.memory,
                                (span_list){held->spans, (size_t)panel->pivots + 1}, COPY_STREAM);
}

static void queue_target(lu_device_state *state, const lu_panel *panel, panel_target target) {
    held_front *held = state->held;
    const size_t at = held->slot_at[held->slot];
    const elimination_set set = {
        .count = 1,
        .single = {.panel = buffer_at(&held->memory, at + SWAP_BYTES),
                   .target = front_at(held, panel->first_row, target.first),
                   .panel_stride = held->stride,
                   .stride = held->stride,
                   .swaps = buffer_at(&held->memory, at),
                   .pivots = panel->pivots,
                   .rows = panel->rows,
                   .columns = target.count},
        .most_rows = panel->rows - panel->pivots,
        .most_columns = target.count};
    state->gpu->lu->solve_rows(state->device, &set, MAIN_STREAM);
    if (held->uses_blas)
        state_update_by_blas(state, &set.single, MAIN_STREAM);
    else
        state->gpu->lu->update(state->device, &set, MAIN_STREAM);
    state_set_mark(state, FIRST_STRETCH_MARK + held->queued, MAIN_STREAM);
    held->targets[held->queued++] = (queued_target){target, panel->first_row, panel->pivots};
}

void held_apply_panel(lu_device_state *state, const lu_panel *panel, panel_target target,
                      bool first_target) {
    if (panel->pivots == 0 || !enter(state))
        return;
    const bool copied = (state->held->queued < MOST_STRETCHES || download_upper(state)) &&
                        (!first_target || upload_panel(state, panel));
    if (copied && target.count > 0)
        queue_target(state, panel, target);
    leave(state, copied);
}

void held_fetch_columns(lu_device_state *state, lu_front *front, int first_row, int first,
                        int count) {
    if (count == 0 || first_row == front->order || !enter(state))
        return;
    const held_front *held = state->held;
    for (int t = held->queued - 1; t >= 0; t--) {
        const panel_target *target = &held->targets[t].target;
        if (target->first < first + count && first < target->first + target->count) {
            state_follow_mark(state, FIRST_STRETCH_MARK + t, COPY_STREAM);
            break;
        }
    }
    const column_layout wanted = {front->values + first_row + first * front->stride,
                                  front->stride,
                                  held->stride,
                                  (size_t)(first_row + first * held->stride) * sizeof(double),
                                  front->order - first_row,
                                  count};
    leave(state, context_download_spans(state->context, held->memory.memory,
                                        spans_of(held->spans, wanted), COPY_STREAM));
}

void held_release(lu_device_state *state) {
    if (state->held && enter(state))
        leave(state, download_upper(state));
}
