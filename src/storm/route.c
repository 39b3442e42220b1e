#include "src/storm/route.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/storm/model.h"

/* Messages between two ranks keep their order, so all routes can share it. */
enum { ROUTE_TAG = 5 };

static pileus_status prepare_gear(route_gear *gear, const route_half *half, workplace *place) {
    const size_t bytes = (size_t)half->copy_count * sizeof(box_copy);
    pileus_error cause;
    gear->requests = memory_zeroed((size_t)half->message_count, sizeof(MPI_Request), &cause);
    workplace_note(place, gear->requests ? PILEUS_OK : PILEUS_ERROR_MEMORY, &cause);
    TRY(workplace_allocate(place, &gear->copies, bytes, GPU_MEMORY_DEVICE));
    workplace_upload(place, gear->copies.memory, half->copies, bytes);
    return workplace_allocate(place, &gear->messages, half->floats * sizeof(float),
                              GPU_MEMORY_PINNED);
}

pileus_status route_create(storm_route *route, workplace *place, const storm_case *storm,
                           const rank_team *team, const route_request *request) {
    *route = (storm_route){.place = place, .team = team, .request = *request};
    MPI_Type_contiguous(MESSAGE_LINE, MPI_FLOAT, &route->line);
    MPI_Type_commit(&route->line);
    pileus_error cause;
    workplace_note(place, route_plan_create(&route->plan, storm, team, request, &cause), &cause);
    TRY(place->status);
    TRY(prepare_gear(&route->leaving, &route->plan.leaving, place));
    return prepare_gear(&route->arriving, &route->plan.arriving, place);
}

static void await_messages(route_gear *gear, workplace *place) {
    if (gear->pending == 0)
        return;
    workplace_phase(place, PHASE_WAITING);
    MPI_Waitall(gear->pending, gear->requests, MPI_STATUSES_IGNORE);
    gear->pending = 0;
}

static void free_gear(route_gear *gear, workplace *place) {
    MPI_Waitall(gear->pending, gear->requests, MPI_STATUSES_IGNORE);
    workplace_release(place, &gear->copies);
    workplace_release(place, &gear->messages);
    free(gear->requests);
}

void route_free(storm_route *route) {
    if (!route->place)
        return;
    free_gear(&route->leaving, route->place);
    free_gear(&route->arriving, route->place);
    route_plan_free(&route->plan);
    MPI_Type_free(&route->line);
    *route = (storm_route){0};
}

static copy_call copies_of(const route_half *half, const route_gear *gear) {
    copy_call call = {gear->copies.memory, half->copy_count, half->cells, {0}, {0}};
    call.from[MESSAGE_ARRAY] = call.to[MESSAGE_ARRAY] = gear->messages.memory;
    return call;
}

static void post_messages(storm_route *route) {
    const route_half *in = &route->plan.arriving, *out = &route->plan.leaving;
    float *received = route->arriving.messages.memory;
    const float *sent = route->leaving.messages.memory;
    for (const route_message *m = in->messages; m < in->messages + in->message_count; m++)
        MPI_Irecv(received + m->at, (int)(m->floats / MESSAGE_LINE), route->line, m->rank,
                  ROUTE_TAG, route->team->all,
                  &route->arriving.requests[route->arriving.pending++]);
    for (const route_message *m = out->messages; m < out->messages + out->message_count; m++)
        MPI_Isend(sent + m->at, (int)(m->floats / MESSAGE_LINE), route->line, m->rank, ROUTE_TAG,
                  route->team->all, &route->leaving.requests[route->leaving.pending++]);
    /* Takes in what ranks that are ahead have sent, so that they need not wait for the finish. */
    int are_all_in = 0;
    MPI_Testall(route->arriving.pending, route->arriving.requests, &are_all_in,
                MPI_STATUSES_IGNORE);
}

void route_own_rows(const storm_route *route, int field, dynamics_call *call) {
    const route_half *own = &route->plan.own_rows;
    call->range.low[AXIS_Y] = call->range.high[AXIS_Y] = 0;
    for (const box_copy *copy = own->copies; copy < own->copies + own->copy_count; copy++) {
        if (route->request.fields[copy->to_array] != field)
            continue;
        call->copies = call->copies ? call->copies : copy;
        call->copy_count++;
        call->range.low[AXIS_Y] = LESSER(call->range.low[AXIS_Y], copy->first_row);
        call->range.high[AXIS_Y] =
            GREATER(call->range.high[AXIS_Y], copy->first_row + copy->count[AXIS_Y]);
    }
}

/* The last time's sends are awaited only now, when their memory is needed. */
void route_start(storm_route *route, float *const *from, float *const *to) {
    copy_call packing = copies_of(&route->plan.leaving, &route->leaving);
    route->unpacking = copies_of(&route->plan.arriving, &route->arriving);
    for (int a = 0; a < route->request.field_count; a++) {
        packing.from[a] = from[a];
        packing.to[a] = route->unpacking.to[a] = to[a];
    }
    await_messages(&route->leaving, route->place);
    workplace_phase(route->place, PHASE_HALOS);
    workplace_copy(route->place, &packing);
    route->is_under_way = route->plan.leaving.message_count + route->plan.arriving.message_count;
    if (!route->is_under_way)
        return;
    workplace_wait(route->place);
    post_messages(route);
}

void route_start_halos(storm_route *route, const sheet *fields) {
    float *arrays[CARRIED_FIELDS] = {0};
    for (int a = 0; a < route->request.field_count; a++)
        arrays[a] = fields[route->request.fields[a]].at;
    route_start(route, arrays, arrays);
}

/* MPI need move a message on only while its sender is in a call. So a transpose ends its sends too:
 * otherwise another rank might wait for them until this one had done its next work. */
void route_finish(storm_route *route) {
    if (!route->is_under_way)
        return;
    route->is_under_way = false;
    await_messages(&route->arriving, route->place);
    if (route->request.from.of_modes || route->request.to.of_modes)
        await_messages(&route->leaving, route->place);
    workplace_phase(route->place, PHASE_HALOS);
    workplace_copy(route->place, &route->unpacking);
}
