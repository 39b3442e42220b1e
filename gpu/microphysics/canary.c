#include "gpu/microphysics/canary.h"

#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "base/memory.h"
#include "gpu/transfer.h"
#include "physics/microphysics/wsm5/arguments.h"

/* A thread takes its column's cells in turn, so few levels keep the check short. */
enum { LEVELS = 5 };
static const float THICKNESS = 2500.0f, STEP_SECONDS = 90.0f;

/* From warm rain, through the melting level, to where cloud freezes at once. */
static const struct {
    float t, pressure, exner, saturated; /* K, Pa, 1, kg/kg over water */
} AIR[LEVELS] = {{290.0f, 87000.0f, 0.961f, 1.4e-2f},
                 {274.5f, 65000.0f, 0.884f, 6.5e-3f},
                 {262.0f, 47000.0f, 0.806f, 3.5e-3f},
                 {247.0f, 33000.0f, 0.729f, 1.4e-3f},
                 {229.0f, 23000.0f, 0.657f, 3.3e-4f}};

/* The columns have every mixture of the four condensates, in dry air and in supersaturated air. */
static void fill_cell(const wsm5_call *call, int x, int k) {
    static const float MOST[] = {2e-3f, 3e-3f, 2e-4f, 2e-3f};
    const ptrdiff_t at = grid_cell(&call->grid, x, 0, k);
    call->array[WSM5_THETA][at] = AIR[k].t / AIR[k].exner;
    call->array[WSM5_QV][at] = AIR[k].saturated * (x < GPU_WARP / 2 ? 0.6f : 1.03f);
    for (int s = 0; s < COUNT_OF(MOST); s++)
        call->array[WSM5_QC + s][at] = (x >> s & 1) ? MOST[s] / (float)(1 + (x + k + s) % 5) : 0.0f;
    call->array[WSM5_DENSITY][at] = AIR[k].pressure / (R_DRY * AIR[k].t);
    call->array[WSM5_PRESSURE][at] = AIR[k].pressure;
    call->array[WSM5_EXNER][at] = AIR[k].exner;
    call->array[WSM5_THICKNESS][at] = THICKNESS;
}

/* The host holds the arrays after each variant of the step, and then those before it. */
enum { CONSERVES = 1, HAS_DIAGNOSTICS = 2, VARIANTS = 4, BEFORE = VARIANTS };

static int variant_of(const wsm5_call *call) {
    return (call->conserve ? CONSERVES : 0) | (wsm5_has_diagnostics(call) ? HAS_DIAGNOSTICS : 0);
}

static size_t canary_floats(const pileus_context *context) {
    return wsm5_compact_floats(&context->canary);
}

static wsm5_call call_on(const pileus_context *context, float *memory, int variant) {
    wsm5_call call = wsm5_call_compact(&context->canary, memory);
    call.conserve = variant & CONSERVES;
    for (int a = 0; a < WSM5_ARRAYS && !(variant & HAS_DIAGNOSTICS); a++)
        call.array[a] = wsm5_is_diagnostic(a) ? NULL : call.array[a];
    return call;
}

static float *on_host(const pileus_context *context, int copy) {
    return context->canary_memory + (size_t)copy * canary_floats(context);
}

static pileus_status describe(wsm5_call *call, pileus_error *error) {
    static const float distinct[WSM5_ARRAYS]; /* stand for the arrays, which all exist */
    float *array[WSM5_ARRAYS];
    for (int a = 0; a < WSM5_ARRAYS; a++)
        array[a] = (float *)&distinct[a];
    const pileus_wsm5_fields fields = wsm5_fields_of(array);
    const pileus_grid grid = pileus_grid_netcdf(GPU_WARP, 1, LEVELS, 0);
    return wsm5_call_make(&grid, &fields, &(pileus_wsm5_settings){.dt = STEP_SECONDS}, call, error);
}

static pileus_status work_out_answers(pileus_context *context, pileus_error *error) {
    TRY(describe(&context->canary, error));
    TRY(ALLOCATE(context->canary_memory, (BEFORE + 1) * canary_floats(context), error));
    wsm5_host host = context_host(context);
    host.threads = 1;
    for (int copy = 0; copy <= BEFORE; copy++) {
        const wsm5_call call = call_on(context, on_host(context, copy), copy);
        for (int cell = 0; cell < GPU_WARP * LEVELS; cell++)
            fill_cell(&call, cell % GPU_WARP, cell / GPU_WARP);
        if (copy != BEFORE)
            TRY(wsm5_host_run(&host, &call, error));
    }
    return PILEUS_OK;
}

pileus_status canary_first_check(pileus_context *context, pileus_error *error) {
    TRY(work_out_answers(context, error));
    const wsm5_call plain = call_on(context, context->canary_memory, 0);
    const wsm5_call full = call_on(context, context->canary_memory, CONSERVES | HAS_DIAGNOSTICS);
    TRY(canary_run(context, &plain, error));
    TRY(canary_run(context, &full, error));
    context_release_slots(context);
    return PILEUS_OK;
}

/* On the device the kernel's workspace follows the arrays. */
gpu_shortage canary_reserve(pileus_context *context, int stream) {
    gpu_slot *slot = &context->slots[stream];
    const size_t floats = canary_floats(context);
    const size_t work = context->backend->wsm5_workspace(context->device, &context->canary,
                                                         context->options.tuning.block_threads);
    if (!context_reserve(context, &slot->canary, floats + work))
        return DEVICE_SHORT;
    return context_reserve(context, &slot->canary_staging, floats) ? NONE_SHORT : PINNED_SHORT;
}

/* The results replace the inputs in the staging, so a copy that does nothing shows too. */
void canary_upload(pileus_context *context, int stream) {
    const gpu_slot *slot = &context->slots[stream];
    const size_t bytes = canary_floats(context) * sizeof(float);
    memcpy(slot->canary_staging.memory, on_host(context, BEFORE), bytes);
    context->backend->copy_bytes(context->device, slot->canary.memory, slot->canary_staging.memory,
                                 bytes, stream);
}

void canary_queue(pileus_context *context, const wsm5_call *like, int stream) {
    const gpu_backend *gpu = context->backend;
    const gpu_slot *slot = &context->slots[stream];
    const size_t floats = canary_floats(context), bytes = floats * sizeof(float);
    float *there = slot->canary.memory, *staging = slot->canary_staging.memory;
    const wsm5_call call = call_on(context, there, variant_of(like));
    gpu->wsm5(context->device, &call,
              &(gpu_launch){stream, context->options.tuning.block_threads, there + floats});
    gpu->copy_bytes(context->device, staging, there, bytes, stream);
}

pileus_status canary_check(pileus_context *context, const wsm5_call *like, int stream,
                           pileus_error *error) {
    TRY(context->backend->wait(context->device, stream, error));
    float *got = context->slots[stream].canary_staging.memory;
    float *expected = on_host(context, variant_of(like));
    if (memcmp(got, expected, canary_floats(context) * sizeof(float)) == 0)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_DEVICE,
                "it gives wrong numbers: its step of WSM5 on known columns differs from the CPU's");
}

pileus_status canary_run(pileus_context *context, const wsm5_call *like, pileus_error *error) {
    const gpu_shortage lacking = canary_reserve(context, 0);
    if (lacking == PINNED_SHORT)
        return transfer_failure(context, error);
    if (lacking == DEVICE_SHORT) {
        TRY(context->backend->wait(context->device, GPU_ALL_STREAMS, error));
        return FAIL(error, PILEUS_ERROR_DEVICE, "it has too little free memory to be checked");
    }
    canary_upload(context, 0);
    canary_queue(context, like, 0);
    return canary_check(context, like, 0, error);
}
