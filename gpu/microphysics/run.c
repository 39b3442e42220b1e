#include "gpu/microphysics/run.h"

#include "base/status.h"
#include "base/timer.h"
#include "gpu/microphysics/canary.h"
#include "gpu/microphysics/pass.h"

bool microphysics_reserve_workspace(pileus_context *context, const microphysics_call *call,
                                    int stream) {
    const size_t floats = context->backend->microphysics_workspace(
        context->device, call, context->options.tuning.block_threads);
    return context_reserve(context, &context->slots[stream].workspace, floats);
}

void microphysics_queue(pileus_context *context, const microphysics_call *call, int stream) {
    const gpu_launch launch = {stream, context->options.tuning.block_threads,
                               context->slots[stream].workspace.memory};
    context->backend->microphysics(context->device, call, &launch);
}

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
    const bool done = pass_run(context, &pass, &cause) == PILEUS_OK;
    pileus_status status = done ? PILEUS_OK : context_fall_back(context, &cause, error);
    context_leave_gpu(context);
    if (!done && status == PILEUS_OK)
        status = pass_finish_on_host(context, &pass, error);
    *seconds += context_slow_down(context, done ? pass.seconds : timer_now() - start);
    return status;
}

pileus_status microphysics_start_resident(pileus_context *context, const microphysics_call *call,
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

pileus_status microphysics_finish_resident(pileus_context *context, double *seconds,
                                           pileus_error *error) {
    *seconds += context_slow_down(context, context->backend->stop_clock(context->device));
    return context->backend->wait(context->device, 0, error);
}

pileus_status microphysics_run_on_device(pileus_context *context, const microphysics_call *call,
                                         pileus_error *error) {
    if (!context_enter_gpu(context))
        return FAIL(error, PILEUS_ERROR_NO_DEVICE,
                    "the fields are on a device, but this context has no working GPU");
    pileus_error cause;
    pileus_status status = PILEUS_OK;
    if (grid_columns(&call->grid) > 0) {
        status = microphysics_start_resident(context, call, &cause);
        THEN(status, canary_run(context, call, &cause));
    }
    context_leave_gpu(context);
    if (status != PILEUS_OK)
        error_set(error,
                  "GPU %d (%s) failed, and the host cannot take over fields that are on it: %s",
                  context->options.gpu_index, context->info.name, cause.message);
    return status;
}
