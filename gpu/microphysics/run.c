#include "gpu/microphysics/run.h"

#include "base/status.h"
#include "base/timer.h"
#include "gpu/microphysics/canary.h"
#include "gpu/microphysics/pass.h"
#include "gpu/microphysics/queue.h"
#include "physics/microphysics/wsm5/arguments.h"

pileus_status wsm5_run(pileus_context *context, const wsm5_call *call, double *seconds,
                       pileus_error *error) {
    if (grid_columns(&call->grid) == 0)
        return PILEUS_OK;
    const double start = timer_now();
    const bool too_small = context->options.device == PILEUS_DEVICE_AUTO &&
                           grid_cells(&call->grid) < context->options.tuning.host_below_cells;
    if (too_small || !context_enter_gpu(context)) {
        const wsm5_host host = context_host(context);
        const pileus_status status = wsm5_host_run(&host, call, error);
        *seconds += timer_now() - start;
        return status;
    }
    pileus_error cause;
    wsm5_pass pass = {.host = call, .upload = true, .compute = true, .download = true};
    const bool done = wsm5_pass_run(context, &pass, &cause) == PILEUS_OK;
    pileus_status status = done ? PILEUS_OK : context_fall_back(context, &cause, error);
    context_leave_gpu(context);
    if (!done && status == PILEUS_OK)
        status = wsm5_pass_finish_on_host(context, &pass, error);
    *seconds += done ? pass.seconds : timer_now() - start;
    return status;
}

pileus_status wsm5_start_resident(pileus_context *context, const wsm5_call *call,
                                  pileus_error *error) {
    const gpu_backend *gpu = context->backend;
    if (!wsm5_reserve_workspace(context, call, 0)) {
        context_release_slots(context);
        TRY(gpu->wait(context->device, GPU_ALL_STREAMS, error));
        if (!wsm5_reserve_workspace(context, call, 0))
            return FAIL(error, PILEUS_ERROR_DEVICE,
                        "it has too little free memory for the kernel's workspace");
    }
    gpu->start_clock(context->device);
    wsm5_queue(context, call, 0);
    return PILEUS_OK;
}

pileus_status wsm5_finish_resident(pileus_context *context, double *seconds, pileus_error *error) {
    *seconds += context->backend->stop_clock(context->device);
    return context->backend->wait(context->device, 0, error);
}

static pileus_status check_places(const pileus_context *context, const wsm5_call *call,
                                  pileus_memory memory, pileus_error *error) {
    static const char *const PLACES[] = {[GPU_ON_HOST] = "in host memory",
                                         [GPU_ON_DEVICE] = "on the context's GPU",
                                         [GPU_ON_ANOTHER] = "on another GPU"};
    const gpu_place stated = memory == PILEUS_MEMORY_HOST ? GPU_ON_HOST : GPU_ON_DEVICE;
    for (int a = 0; a < WSM5_ARRAYS; a++) {
        if (!call->array[a])
            continue;
        const ptrdiff_t first = wsm5_is_surface(a) ? call->grid.surface_offset : call->grid.offset;
        const gpu_place place = context->backend->locate(context->device, call->array[a] + first);
        if (place != stated && place != GPU_MANAGED)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "the field %s is %s, but fields.memory says that it is %s",
                        wsm5_array_name(a), PLACES[place], PLACES[stated]);
    }
    return PILEUS_OK;
}

pileus_status wsm5_check_call(pileus_context *context, const pileus_grid *grid,
                              const pileus_wsm5_fields *fields,
                              const pileus_wsm5_settings *settings, wsm5_call *call,
                              pileus_error *error) {
    if (!context)
        return FAIL(error, PILEUS_ERROR_INPUT, "the context is NULL");
    TRY(wsm5_call_make(grid, fields, settings, call, error));
    if (grid_columns(grid) == 0 || !context_enter_gpu(context))
        return PILEUS_OK;
    const pileus_status status = check_places(context, call, fields->memory, error);
    context_leave_gpu(context);
    return status;
}

static pileus_status run_on_device_arrays(pileus_context *context, const wsm5_call *call,
                                          pileus_error *error) {
    if (!context_enter_gpu(context))
        return FAIL(error, PILEUS_ERROR_NO_DEVICE,
                    "the fields are on a device, but this context has no working GPU");
    pileus_error cause;
    pileus_status status = PILEUS_OK;
    if (grid_columns(&call->grid) > 0) {
        status = wsm5_start_resident(context, call, &cause);
        THEN(status, canary_run(context, call, &cause));
    }
    context_leave_gpu(context);
    if (status != PILEUS_OK)
        error_set(error,
                  "GPU %d (%s) failed, and the host cannot take over fields that are on it: %s",
                  context->options.gpu_index, context->info.name, cause.message);
    return status;
}

pileus_status pileus_wsm5(pileus_context *context, const pileus_grid *grid,
                          const pileus_wsm5_fields *fields, const pileus_wsm5_settings *settings,
                          pileus_error *error) {
    wsm5_call call;
    double seconds = 0.0;
    TRY(wsm5_check_call(context, grid, fields, settings, &call, error));
    if (fields->memory == PILEUS_MEMORY_DEVICE)
        return run_on_device_arrays(context, &call, error);
    return wsm5_run(context, &call, &seconds, error);
}
