#include "gpu/microphysics/run.h"

#include "base/status.h"
#include "base/timer.h"
#include "gpu/microphysics/canary.h"
#include "gpu/microphysics/pass.h"

pileus_status microphysics_run(pileus_context *context, const microphysics_call *call,
                               double *seconds, pileus_error *error) {
    if (grid_columns(&call->grid) == 0)
        return PILEUS_OK;
    const double start = timer_now();
    const bool too_small = context->options.device == PILEUS_DEVICE_AUTO &&
                           grid_cells(&call->grid) < context->options.tuning.host_below_cells;
    if (too_small || !context_enter_gpu(context)) {
        const microphysics_host host = context_host(context);
        const pileus_status status = microphysics_host_run(&host, call, error);
        *seconds += context_slow_down(context, timer_now() - start);
        return status;
    }
    pileus_error cause;
    gpu_pass pass = {.host = call, .upload = true, .compute = true, .download = true};
    const pileus_status on_gpu = pass_run(context, &pass, &cause);
    pileus_status status = context_leave_after(context, on_gpu, &cause, error);
    THEN(status, pass_finish_on_host(context, &pass, error));
    *seconds +=
        context_slow_down(context, on_gpu == PILEUS_OK ? pass.seconds : timer_now() - start);
    return status;
}

pileus_status microphysics_diagnose(pileus_context *context, const microphysics_call *call,
                                    pileus_error *error) {
    const microphysics_call diagnostics = microphysics_diagnostics(call);
    double seconds = 0.0;
    return microphysics_has_diagnostics(&diagnostics)
               ? microphysics_run(context, &diagnostics, &seconds, error)
               : PILEUS_OK;
}

pileus_status microphysics_check_finite(const microphysics_call *call, column_box box,
                                        pileus_error *error) {
    column_box column;
    if (!microphysics_find_non_finite(call, &column))
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_RESULT,
                "the steps left NaN or an infinity in the column at x = %d, y = %d, counted from 0",
                box.x + column.x, box.y + column.y);
}

/* Starts the clock and queues a call whose arrays are on the device. */
static pileus_status start_resident(pileus_context *context, const microphysics_call *call,
                                    pileus_error *error) {
    const gpu_backend *gpu = context->backend;
    if (!microphysics_reserve_workspace(context, call, 0)) {
        context_release_slots(context);
        TRY(gpu->wait(context->device, GPU_ALL_STREAMS, error));
        if (!microphysics_reserve_workspace(context, call, 0))
            return FAIL(error, PILEUS_ERROR_DEVICE,
                        "it has too little free memory for the kernel's workspace");
    }
    gpu->start_clock(context->device);
    microphysics_queue(context, call, 0);
    return PILEUS_OK;
}

pileus_status microphysics_run_on_device(pileus_context *context, const microphysics_call *call,
                                         pileus_error *error) {
    if (!context_enter_gpu(context))
        return FAIL(error, PILEUS_ERROR_NO_DEVICE,
                    "the fields are on a device, but this context has no working GPU");
    pileus_error cause;
    pileus_status status = PILEUS_OK;
    if (grid_columns(&call->grid) > 0) {
        status = start_resident(context, call, &cause);
        THEN(status, canary_run(context, call, &cause));
    }
    context_leave_gpu(context);
    if (status != PILEUS_OK)
        error_set(error,
                  "GPU %d (%s) failed, and the host cannot take over fields that are on it: %s",
                  context->options.gpu_index, context->info.name, cause.message);
    return status;
}

/* The device is checked after this many seconds of its own work. If the host may have to take over,
 * the fields are also copied back then. */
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
void microphysics_state_open(microphysics_state *state, pileus_context *context,
                             const microphysics_call *call) {
    *state = (microphysics_state){.context = context, .host = *call};
    if (grid_columns(&call->grid) == 0 || !context_enter_gpu(context))
        return;
    bool moved = context_reserve(context, &state->arrays, microphysics_compact_floats(call)) &&
                 microphysics_reserve_workspace(context, call, 0) &&
                 canary_reserve(context, call, 0) == NONE_SHORT;
    if (moved) {
        state->device = microphysics_compact(call, state->arrays.memory);
        gpu_pass upload = {.host = call, .resident = &state->device, .upload = true};
        moved = pass_run(context, &upload, NULL) == PILEUS_OK;
    }
    if (!moved)
        context_release(context, &state->arrays);
    context_leave_gpu(context);
}

/* Gives the device up, and does on the host the steps that the host arrays lack. */
static pileus_status replay(microphysics_state *state, pileus_error *error) {
    leave_device(state);
    microphysics_call call = state->host;
    call.steps = state->steps_ahead;
    state->steps_ahead = 0;
    return microphysics_run(state->context, &call, &state->seconds, error);
}

static pileus_status step_on_device(microphysics_state *state, int steps, pileus_error *error) {
    pileus_context *context = state->context;
    state->device.steps = steps;
    TRY(start_resident(context, &state->device, error));
    if (state->steps_ahead == steps) { /* the host's arrays are those that these steps start from */
        const column_box box = sample_choose(&state->host, &context->seed);
        sample_take(&state->sample, &state->host, box);
        sample_take(&state->fetched, &state->host, box);
    }
    sample_advance(&state->sample, context_host(context), steps);
    state->seconds += context_slow_down(context, context->backend->stop_clock(context->device));
    return context->backend->wait(context->device, 0, error);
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

/* Leaves the GPU. If it has failed and the context may fall back, the host repeats its steps. */
static pileus_status settle(microphysics_state *state, pileus_status status,
                            const pileus_error *cause, pileus_error *error) {
    TRY(context_leave_after(state->context, status, cause, error));
    return status == PILEUS_OK ? PILEUS_OK : replay(state, error);
}

pileus_status microphysics_state_advance(microphysics_state *state, int steps,
                                         pileus_error *error) {
    if (steps < 0 || steps >= MOST_STEPS_AHEAD)
        return BAD_INPUT(error, "%d steps are not 0 to 2^30 - 1", steps);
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
    state->steps_ahead = 0;
    const pileus_status on_gpu = pass_run(context, &download, &cause);
    TRY(context_leave_after(context, on_gpu, &cause, error));
    if (on_gpu != PILEUS_OK)
        leave_device(state);
    return pass_finish_on_host(context, &download, error);
}

void microphysics_state_close(microphysics_state *state) {
    leave_device(state);
    sample_free(&state->sample);
    sample_free(&state->fetched);
    *state = (microphysics_state){0};
}
