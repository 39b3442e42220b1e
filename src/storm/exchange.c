#include "src/storm/exchange.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/storm/model.h"

/* Messages between two ranks keep their order, so all exchanges can share it. */
enum { EXCHANGE_TAG = 5 };

static pileus_status prepare_gear(exchange_gear *gear, const exchange_half *half, executor *place) {
    const size_t bytes = (size_t)half->copy_count * sizeof(box_copy);
    pileus_error cause;
    gear->requests = memory_zeroed((size_t)half->message_count, sizeof(MPI_Request), &cause);
    executor_note(place, gear->requests ? PILEUS_OK : PILEUS_ERROR_MEMORY, &cause);
    TRY(executor_allocate(place, &gear->copies, bytes, GPU_MEMORY_DEVICE));
    executor_upload(place, gear->copies.memory, half->copies, bytes);
    return executor_allocate(place, &gear->messages, half->floats * sizeof(float),
                             GPU_MEMORY_PINNED);
}

pileus_status exchange_create(box_exchange *exchange, executor *place, const storm_case *storm,
                              const rank_team *team, const exchange_request *request) {
    *exchange = (box_exchange){.place = place, .team = team, .request = *request};
    MPI_Type_contiguous(MESSAGE_LINE, MPI_FLOAT, &exchange->line);
    MPI_Type_commit(&exchange->line);
    pileus_error cause;
    executor_note(place, exchange_plan_create(&exchange->plan, storm, team, request, &cause),
                  &cause);
    TRY(place->status);
    TRY(prepare_gear(&exchange->leaving, &exchange->plan.leaving, place));
    return prepare_gear(&exchange->arriving, &exchange->plan.arriving, place);
}

static void await_messages(exchange_gear *gear, executor *place) {
    if (gear->pending == 0)
        return;
    executor_phase(place, PHASE_WAITING);
    MPI_Waitall(gear->pending, gear->requests, MPI_STATUSES_IGNORE);
    gear->pending = 0;
}

static void free_gear(exchange_gear *gear, executor *place) {
    MPI_Waitall(gear->pending, gear->requests, MPI_STATUSES_IGNORE);
    executor_release(place, &gear->copies);
    executor_release(place, &gear->messages);
    free(gear->requests);
}

void exchange_free(box_exchange *exchange) {
    if (!exchange->place)
        return;
    free_gear(&exchange->leaving, exchange->place);
    free_gear(&exchange->arriving, exchange->place);
    exchange_plan_free(&exchange->plan);
    MPI_Type_free(&exchange->line);
    *exchange = (box_exchange){0};
}

static copy_call copies_of(const exchange_half *half, const exchange_gear *gear) {
    copy_call call = {gear->copies.memory, half->copy_count, half->cells, {0}, {0}};
    call.from[MESSAGE_ARRAY] = call.to[MESSAGE_ARRAY] = gear->messages.memory;
    return call;
}

static void post_messages(box_exchange *exchange) {
    const exchange_half *in = &exchange->plan.arriving, *out = &exchange->plan.leaving;
    float *received = exchange->arriving.messages.memory;
    const float *sent = exchange->leaving.messages.memory;
    for (const exchange_message *m = in->messages; m < in->messages + in->message_count; m++)
        MPI_Irecv(received + m->at, (int)(m->floats / MESSAGE_LINE), exchange->line, m->rank,
                  EXCHANGE_TAG, exchange->team->all,
                  &exchange->arriving.requests[exchange->arriving.pending++]);
    for (const exchange_message *m = out->messages; m < out->messages + out->message_count; m++)
        MPI_Isend(sent + m->at, (int)(m->floats / MESSAGE_LINE), exchange->line, m->rank,
                  EXCHANGE_TAG, exchange->team->all,
                  &exchange->leaving.requests[exchange->leaving.pending++]);
    /* Takes in what ranks that are ahead have sent, so that they need not wait for the finish. */
    int are_all_in = 0;
    MPI_Testall(exchange->arriving.pending, exchange->arriving.requests, &are_all_in,
                MPI_STATUSES_IGNORE);
}

void exchange_own_rows(const box_exchange *exchange, int field, dynamics_call *call) {
    const exchange_half *own = &exchange->plan.own_rows;
    call->range.low[AXIS_Y] = call->range.high[AXIS_Y] = 0;
    for (const box_copy *copy = own->copies; copy < own->copies + own->copy_count; copy++) {
        if (exchange->request.fields[copy->to_array] != field)
            continue;
        call->copies = call->copies ? call->copies : copy;
        call->copy_count++;
        call->range.low[AXIS_Y] = LESSER(call->range.low[AXIS_Y], copy->first_row);
        call->range.high[AXIS_Y] =
            GREATER(call->range.high[AXIS_Y], copy->first_row + copy->count[AXIS_Y]);
    }
}

/* The last time's sends are awaited only now, when their memory is needed. */
void exchange_start(box_exchange *exchange, float *const *from, float *const *to) {
    copy_call packing = copies_of(&exchange->plan.leaving, &exchange->leaving);
    exchange->unpacking = copies_of(&exchange->plan.arriving, &exchange->arriving);
    for (int a = 0; a < exchange->request.field_count; a++) {
        packing.from[a] = from[a];
        packing.to[a] = exchange->unpacking.to[a] = to[a];
    }
    await_messages(&exchange->leaving, exchange->place);
    executor_phase(exchange->place, PHASE_HALOS);
    executor_copy(exchange->place, &packing);
    exchange->is_under_way =
        exchange->plan.leaving.message_count + exchange->plan.arriving.message_count;
    if (!exchange->is_under_way)
        return;
    executor_wait(exchange->place);
    post_messages(exchange);
}

void exchange_start_halos(box_exchange *exchange, const grid_array *fields) {
    float *arrays[CARRIED_FIELDS] = {0};
    for (int a = 0; a < exchange->request.field_count; a++)
        arrays[a] = fields[exchange->request.fields[a]].at;
    exchange_start(exchange, arrays, arrays);
}

/* MPI need move a message on only while its sender is in a call. So a transpose ends its sends too:
 * otherwise another rank might wait for them until this one had done its next work. */
void exchange_finish(box_exchange *exchange) {
    if (!exchange->is_under_way)
        return;
    exchange->is_under_way = false;
    await_messages(&exchange->arriving, exchange->place);
    if (exchange->request.from.of_modes || exchange->request.to.of_modes)
        await_messages(&exchange->leaving, exchange->place);
    executor_phase(exchange->place, PHASE_HALOS);
    executor_copy(exchange->place, &exchange->unpacking);
}
