/* Fields that stay on the device between steps. The host arrays always hold a whole earlier state,
 * from which the host can repeat the steps if the device fails. */
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/microphysics/canary.h"
#include "gpu/microphysics/pass.h"
#include "gpu/microphysics/queue.h"
#include "gpu/microphysics/run.h"
#include "physics/microphysics/wsm5/arguments.h"

/* After this much of its time the device is checked. Where the host may have to take over, it also
 * gets a copy. */
static const double SECONDS_BETWEEN_CHECKS = 10.0;
enum { MOST_STEPS_AHEAD = 1 << 30 };

struct pileus_wsm5_state {
    pileus_context *context;
    wsm5_call host, device;
    gpu_buffer arrays;   /* empty unless the fields are resident */
    int steps_ahead;     /* of the host arrays */
    wsm5_sample sample;  /* keeps up with the device */
    wsm5_sample fetched; /* the same columns, from the device */
    double seconds, seconds_at_check;
};

double wsm5_state_seconds(const pileus_wsm5_state *state) {
    return state->seconds;
}

bool wsm5_state_is_resident(const pileus_wsm5_state *state) {
    return state->arrays.memory != NULL;
}

static void leave_device(pileus_wsm5_state *state) {
    if (!wsm5_state_is_resident(state))
        return;
    pileus_context *context = state->context;
    context_lock_gpu(context);
    context_release(context, &state->arrays);
    context_leave_gpu(context);
}

/* Fields that do not fit are no error: they pass through in chunks at every advance. Nor is a
 * failure here, since the first advance will meet it again and handle it. */
static void move_to_device(pileus_wsm5_state *state) {
    pileus_context *context = state->context;
    if (grid_columns(&state->host.grid) == 0 || !context_enter_gpu(context))
        return;
    bool moved = context_reserve(context, &state->arrays, wsm5_compact_floats(&state->host)) &&
                 wsm5_reserve_workspace(context, &state->host, 0) &&
                 canary_reserve(context, 0) == NONE_SHORT;
    if (moved) {
        state->device = wsm5_call_compact(&state->host, state->arrays.memory);
        wsm5_pass upload = {.host = &state->host, .resident = &state->device, .upload = true};
        moved = wsm5_pass_run(context, &upload, NULL) == PILEUS_OK;
    }
    if (!moved)
        context_release(context, &state->arrays);
    context_leave_gpu(context);
}

pileus_status pileus_wsm5_state_create(pileus_context *context, const pileus_grid *grid,
                                       const pileus_wsm5_fields *fields,
                                       const pileus_wsm5_settings *settings,
                                       pileus_wsm5_state **state, pileus_error *error) {
    if (!state)
        return FAIL(error, PILEUS_ERROR_INPUT, "the place for the state is NULL");
    *state = NULL;
    wsm5_call call;
    TRY(wsm5_check_call(context, grid, fields, settings, &call, error));
    if (fields->memory != PILEUS_MEMORY_HOST)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "a state is made from host arrays; pass device arrays to pileus_wsm5");
    TRY(ALLOCATE(*state, 1, error));
    **state = (pileus_wsm5_state){.context = context, .host = call};
    move_to_device(*state);
    return PILEUS_OK;
}

/* Gives the device up, and does on the host the steps that the host arrays lack. */
static pileus_status replay(pileus_wsm5_state *state, pileus_error *error) {
    leave_device(state);
    wsm5_call call = state->host;
    call.steps = state->steps_ahead;
    state->steps_ahead = 0;
    return wsm5_run(state->context, &call, &state->seconds, error);
}

static void take_sample(pileus_wsm5_state *state) {
    const column_box box = wsm5_sample_choose(&state->host, &state->context->seed);
    wsm5_sample_take(&state->sample, &state->host, box);
    wsm5_sample_take(&state->fetched, &state->host, box);
}

static pileus_status step_on_device(pileus_wsm5_state *state, int steps, pileus_error *error) {
    state->device.steps = steps;
    TRY(wsm5_start_resident(state->context, &state->device, error));
    if (state->steps_ahead == steps)
        take_sample(state);
    wsm5_sample_advance(&state->sample, context_host(state->context), steps);
    return wsm5_finish_resident(state->context, &state->seconds, error);
}

static pileus_status check_device(pileus_wsm5_state *state, pileus_error *error) {
    state->seconds_at_check = state->seconds;
    TRY(canary_run(state->context, &state->host, error));
    if (!state->sample.memory || !state->fetched.memory)
        return PILEUS_OK;
    const wsm5_call there = wsm5_call_part(&state->device, state->fetched.box);
    wsm5_pass download = {.host = &state->fetched.call, .resident = &there, .download = true};
    TRY(wsm5_pass_run(state->context, &download, error));
    return wsm5_sample_check(&state->sample, &state->fetched.call, error);
}

/* Leaves the GPU, and after its failure has the host catch up, if that is allowed. */
static pileus_status settle(pileus_wsm5_state *state, pileus_status status,
                            const pileus_error *cause, pileus_error *error) {
    const bool failed = status != PILEUS_OK;
    status = failed ? context_fall_back(state->context, cause, error) : PILEUS_OK;
    context_leave_gpu(state->context);
    return failed && status == PILEUS_OK ? replay(state, error) : status;
}

pileus_status pileus_wsm5_state_advance(pileus_wsm5_state *state, int steps, pileus_error *error) {
    if (!state || steps < 0 || steps >= MOST_STEPS_AHEAD)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the state is NULL, or %d steps are not 0 to 2^30 - 1", steps);
    if (steps == 0)
        return PILEUS_OK;
    pileus_context *context = state->context;
    state->steps_ahead += steps;
    if (!wsm5_state_is_resident(state) || !context_enter_gpu(context))
        return replay(state, error);
    pileus_error cause;
    pileus_status status = step_on_device(state, steps, &cause);
    const bool is_due = state->seconds - state->seconds_at_check > SECONDS_BETWEEN_CHECKS;
    const bool fetches = state->steps_ahead >= MOST_STEPS_AHEAD ||
                         (is_due && context->options.device == PILEUS_DEVICE_AUTO);
    if (is_due && !fetches)
        THEN(status, check_device(state, &cause));
    TRY(settle(state, status, &cause, error));
    return fetches ? pileus_wsm5_state_fetch(state, error) : PILEUS_OK;
}

pileus_status pileus_wsm5_state_fetch(pileus_wsm5_state *state, pileus_error *error) {
    if (!state)
        return FAIL(error, PILEUS_ERROR_INPUT, "the state is NULL");
    pileus_context *context = state->context;
    if (state->steps_ahead == 0)
        return PILEUS_OK;
    if (!context_enter_gpu(context))
        return replay(state, error);
    pileus_error cause;
    if (check_device(state, &cause) != PILEUS_OK)
        return settle(state, PILEUS_ERROR_DEVICE, &cause, error);
    wsm5_call behind = state->host;
    behind.steps = state->steps_ahead;
    wsm5_pass download = {.host = &behind, .resident = &state->device, .download = true};
    const bool done = wsm5_pass_run(context, &download, &cause) == PILEUS_OK;
    const pileus_status status = done ? PILEUS_OK : context_fall_back(context, &cause, error);
    context_leave_gpu(context);
    state->steps_ahead = 0;
    if (done || status != PILEUS_OK)
        return status;
    leave_device(state);
    return wsm5_pass_finish_on_host(context, &download, error);
}

void pileus_wsm5_state_destroy(pileus_wsm5_state *state) {
    if (!state)
        return;
    leave_device(state);
    wsm5_sample_free(&state->sample);
    wsm5_sample_free(&state->fetched);
    free(state);
}
