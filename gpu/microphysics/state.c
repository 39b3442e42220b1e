#include "gpu/microphysics/state.h"

#include "base/status.h"
#include "gpu/microphysics/canary.h"
#include "gpu/microphysics/pass.h"
#include "gpu/microphysics/run.h"

/* After this much of its time the device is checked. Where the host may have to take over, it also
 * gets a copy. */
static const double SECONDS_BETWEEN_CHECKS = 10.0;
enum { MOST_STEPS_AHEAD = 1 << 30 };

static void leave_device(microphysics_state *state) {
    if (!microphysics_state_is_resident(state))
        return;
    pileus_context *context = state->context;
    context_lock_gpu(context);
    context_release(context, &state->arrays);
    context_leave_gpu(context);
}

/* Fields that do not fit are no error: they pass through in chunks at every advance. Nor is a
 * failure here, since the first advance will meet it again and handle it. */
static void move_to_device(microphysics_state *state) {
    pileus_context *context = state->context;
    if (grid_columns(&state->host.grid) == 0 || !context_enter_gpu(context))
        return;
    bool moved =
        context_reserve(context, &state->arrays, microphysics_compact_floats(&state->host)) &&
        microphysics_reserve_workspace(context, &state->host, 0) &&
        canary_reserve(context, &state->host, 0) == NONE_SHORT;
    if (moved) {
        state->device = microphysics_compact(&state->host, state->arrays.memory);
        gpu_pass upload = {.host = &state->host, .resident = &state->device, .upload = true};
        moved = pass_run(context, &upload, NULL) == PILEUS_OK;
    }
    if (!moved)
        context_release(context, &state->arrays);
    context_leave_gpu(context);
}

void microphysics_state_open(microphysics_state *state, pileus_context *context,
                             const microphysics_call *call) {
    *state = (microphysics_state){.context = context, .host = *call};
    move_to_device(state);
}

/* Gives the device up, and does on the host the steps that the host arrays lack. */
static pileus_status replay(microphysics_state *state, pileus_error *error) {
    leave_device(state);
    microphysics_call call = state->host;
    call.steps = state->steps_ahead;
    state->steps_ahead = 0;
    return microphysics_run(state->context, &call, &state->seconds, error);
}

static void take_sample(microphysics_state *state) {
    const column_box box = sample_choose(&state->host, &state->context->seed);
    sample_take(&state->sample, &state->host, box);
    sample_take(&state->fetched, &state->host, box);
}

static pileus_status step_on_device(microphysics_state *state, int steps, pileus_error *error) {
    state->device.steps = steps;
    TRY(microphysics_start_resident(state->context, &state->device, error));
    if (state->steps_ahead == steps)
        take_sample(state);
    sample_advance(&state->sample, context_host(state->context), steps);
    return microphysics_finish_resident(state->context, &state->seconds, error);
}

static pileus_status check_device(microphysics_state *state, pileus_error *error) {
    state->seconds_at_check = state->seconds;
    TRY(canary_run(state->context, &state->host, error));
    if (!state->sample.memory || !state->fetched.memory)
        return PILEUS_OK;
    const microphysics_call there = microphysics_part(&state->device, state->fetched.box);
    gpu_pass download = {.host = &state->fetched.call, .resident = &there, .download = true};
    TRY(pass_run(state->context, &download, error));
    return sample_check(&state->sample, &state->fetched.call, error);
}

/* Leaves the GPU, and after its failure has the host catch up, if that is allowed. */
static pileus_status settle(microphysics_state *state, pileus_status status,
                            const pileus_error *cause, pileus_error *error) {
    const bool failed = status != PILEUS_OK;
    status = failed ? context_fall_back(state->context, cause, error) : PILEUS_OK;
    context_leave_gpu(state->context);
    return failed && status == PILEUS_OK ? replay(state, error) : status;
}

pileus_status microphysics_state_advance(microphysics_state *state, int steps,
                                         pileus_error *error) {
    if (steps < 0 || steps >= MOST_STEPS_AHEAD)
        return FAIL(error, PILEUS_ERROR_INPUT, "%d steps are not 0 to 2^30 - 1", steps);
    if (steps == 0)
        return PILEUS_OK;
    pileus_context *context = state->context;
    state->steps_ahead += steps;
    if (!microphysics_state_is_resident(state) || !context_enter_gpu(context))
        return replay(state, error);
    pileus_error cause;
    pileus_status status = step_on_device(state, steps, &cause);
    const bool is_due = state->seconds - state->seconds_at_check > SECONDS_BETWEEN_CHECKS;
    const bool fetches = state->steps_ahead >= MOST_STEPS_AHEAD ||
                         (is_due && context->options.device == PILEUS_DEVICE_AUTO);
    if (is_due && !fetches)
        THEN(status, check_device(state, &cause));
    TRY(settle(state, status, &cause, error));
    return fetches ? microphysics_state_fetch(state, error) : PILEUS_OK;
}

pileus_status microphysics_state_fetch(microphysics_state *state, pileus_error *error) {
    pileus_context *context = state->context;
    if (state->steps_ahead == 0)
        return PILEUS_OK;
    if (!context_enter_gpu(context))
        return replay(state, error);
    pileus_error cause;
    if (check_device(state, &cause) != PILEUS_OK)
        return settle(state, PILEUS_ERROR_DEVICE, &cause, error);
    microphysics_call behind = state->host;
    behind.steps = state->steps_ahead;
    gpu_pass download = {.host = &behind, .resident = &state->device, .download = true};
    const bool done = pass_run(context, &download, &cause) == PILEUS_OK;
    const pileus_status status = done ? PILEUS_OK : context_fall_back(context, &cause, error);
    context_leave_gpu(context);
    state->steps_ahead = 0;
    if (done || status != PILEUS_OK)
        return status;
    leave_device(state);
    return pass_finish_on_host(context, &download, error);
}

void microphysics_state_close(microphysics_state *state) {
    leave_device(state);
    sample_free(&state->sample);
    sample_free(&state->fetched);
    *state = (microphysics_state){0};
}
