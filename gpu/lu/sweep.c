/* The solve phase on the device. The factors stay there, and only the vectors travel. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "gpu/lu/state.h"

static void queue_pass(const lu_device_state *state, const sweep_pass *pass, sweep_kind kind) {
    const gpu_lu_kernels *kernels = state->gpu->lu;
    const sweep_plan *plan = state->sweep;
    for (int level = 0; level < plan->level_count && kind != SWEEP_BACKWARD; level++)
        kernels->forward(state->device, pass, &plan->levels[level], MAIN_STREAM);
    if (kind == SWEEP_FORWARD)
        kernels->collect(state->device, pass, plan->outer_ids[pass->forward_side],
                         plan->outer_count, MAIN_STREAM);
    for (int level = plan->level_count - 1; level >= 0 && kind != SWEEP_FORWARD; level--)
        kernels->backward(state->device, pass, &plan->levels[level], MAIN_STREAM);
}

static pileus_status run_sweep(lu_device_state *state, sweep_kind kind, const lu_vectors *vectors,
                               bool *done, pileus_error *error) {
    sweep_plan *plan = state->sweep;
    pileus_context *context = state->context;
    const size_t values = (size_t)vectors->n * (size_t)vectors->count;
    const size_t bytes = values * sizeof(double), width = vectors->count == 1 ? 1 : SWEEP_WIDTH;
    if (values > plan->result_count) {
        free(plan->results);
        plan->result_count = 0;
        TRY(ALLOCATE_UNSET(plan->results, values, error));
        plan->result_count = values;
    }
    if (!state_reserve(state, &plan->vectors,
                       2 * bytes + (size_t)plan->products * width * sizeof(double)))
        return state->gpu->wait(state->device, MAIN_STREAM, error);
    sweep_pass pass = plan->pass[vectors->forward_side];
    pass.count = vectors->count;
    pass.y = plan->vectors.memory;
    pass.x = pass.y + values;
    pass.products = pass.x + values;
    const bool reads_x = kind != SWEEP_FORWARD && plan->outer_count > 0;
    if (!context_upload(context, pass.y, vectors->y, bytes, MAIN_STREAM) ||
        (reads_x && !context_upload(context, pass.x, vectors->x, bytes, MAIN_STREAM)))
        return transfer_failure(context, error);
    for (; pass.first_vector < pass.count; pass.first_vector += SWEEP_WIDTH)
        queue_pass(state, &pass, kind);
    if (!context_download(context, plan->results, kind == SWEEP_FORWARD ? pass.y : pass.x, bytes,
                          MAIN_STREAM))
        return transfer_failure(context, error);
    memcpy(kind == SWEEP_FORWARD ? vectors->y : vectors->x, plan->results, bytes);
    *done = true;
    return PILEUS_OK;
}

pileus_status sweep_on_device(lu_device_state *state, const lu_factors *factors, sweep_kind kind,
                              const lu_vectors *vectors, bool *done, pileus_error *error) {
    *done = false;
    if (state->sweep_is_declined || !context_enter_gpu(state->context))
        return PILEUS_OK;
    pileus_error cause;
    pileus_status status =
        state->sweep ? PILEUS_OK : sweep_plan_create(state, factors, vectors->n, &cause);
    state->sweep_is_declined = status == PILEUS_OK && !state->sweep;
    if (state->sweep)
        status = run_sweep(state, kind, vectors, done, &cause);
    else
        state_drop_kept(state);
    return context_leave_after(state->context, status, &cause, error);
}
