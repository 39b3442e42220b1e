#include "gpu/microphysics/canary.h"

#include <string.h>

#include "base/constants.h"
#include "base/memory.h"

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

/* The columns have mixtures of the carried fields, in dry air and in supersaturated air. Rows after
 * the fourth shift their pattern with the level, so that no two always go together. */
static void fill_cell(const microphysics_call *call, int x, int k) {
    const ptrdiff_t at = grid_cell(&call->grid, x, 0, k);
    call->array[MP_THETA][at] = AIR[k].t / AIR[k].exner;
    call->array[MP_QV][at] = AIR[k].saturated * (x < GPU_WARP / 2 ? 0.6f : 1.03f);
    for (int row = 0; row < call->scheme->field_count; row++) {
        const field_info *field = &call->scheme->fields[row];
        const float most = condensate_kind(field) == FROZEN_CLOUD ? 2e-4f : 2e-3f;
        if (field_has(field, IS_CARRIED) && ((x + k * (row / 4)) >> row % 4 & 1))
            call->array[MP_ROWS + row][at] = most / (float)(1 + (x + k + row) % 5);
    }
    call->array[MP_DENSITY][at] = AIR[k].pressure / (R_DRY * AIR[k].t);
    call->array[MP_PRESSURE][at] = AIR[k].pressure;
    call->array[MP_EXNER][at] = AIR[k].exner;
    call->array[MP_THICKNESS][at] = THICKNESS;
}

/* The particles' mass varies from a quarter to four times the likely one. */
static void fill_columns(const microphysics_call *call) {
    for (int cell = 0; cell < GPU_WARP * LEVELS; cell++)
        fill_cell(call, cell % GPU_WARP, cell / GPU_WARP);
    for (int n = 0; n < call->scheme->number_count; n++) {
        const scheme_number arrays = call->scheme->numbers[n];
        microphysics_supply_number(call, arrays);
        for (int cell = 0; cell < GPU_WARP * LEVELS; cell++)
            call->array[arrays.number][cell] *= 0.25f * (float)(1 << 2 * ((cell + n) % 3));
    }
}

/* The host keeps one copy of the arrays for each variant's result, and then one of the inputs. The
 * rates come last in each, so a variant without them uses only the first part. */
enum { CONSERVES = 1, HAS_DIAGNOSTICS = 2, HAS_RATES = 4, VARIANTS = 8, BEFORE = VARIANTS };

static int variant_of(const microphysics_call *call) {
    return (call->conserve ? CONSERVES : 0) |
           (microphysics_has_diagnostics(call) ? HAS_DIAGNOSTICS : 0) |
           (microphysics_has_rates(call) ? HAS_RATES : 0);
}

/* By name, as the context may come from another library, which has its own records of the schemes.
 */
static const gpu_canary *canary_for(const pileus_context *context, const microphysics_call *like) {
    const gpu_canary *canary = context->canaries;
    while (strcmp(canary->call.scheme->name, like->scheme->name) != 0)
        canary++;
    return canary;
}

static microphysics_call layout_of(const gpu_canary *canary, int variant) {
    microphysics_call call = canary->call;
    for (int a = 0; a < array_count(call.scheme) && !(variant & HAS_RATES); a++)
        call.array[a] = array_is_rate(call.scheme, a) ? NULL : call.array[a];
    return call;
}

static size_t canary_floats(const gpu_canary *canary, int variant) {
    const microphysics_call layout = layout_of(canary, variant);
    return microphysics_compact_floats(&layout);
}

static microphysics_call call_on(const gpu_canary *canary, float *memory, int variant) {
    const microphysics_call layout = layout_of(canary, variant);
    microphysics_call call = microphysics_compact(&layout, memory);
    call.conserve = variant & CONSERVES;
    for (int a = 0; a < array_count(call.scheme) && !(variant & HAS_DIAGNOSTICS); a++)
        call.array[a] = array_is_diagnostic(call.scheme, a) ? NULL : call.array[a];
    return call;
}

static float *on_host(const gpu_canary *canary, int copy) {
    return canary->memory + (size_t)copy * canary_floats(canary, HAS_RATES);
}

static pileus_status work_out_answers(gpu_canary *canary, const microphysics_scheme *scheme,
                                      microphysics_host host, pileus_error *error) {
    static const float present; /* marks an array as wanted; call_on() gives it its address */
    canary->call =
        (microphysics_call){.scheme = scheme, .grid = pileus_grid_netcdf(GPU_WARP, 1, LEVELS, 0)};
    for (int a = 0; a < array_count(scheme); a++)
        canary->call.array[a] = (float *)&present;
    TRY(microphysics_prepare(&canary->call, &(microphysics_settings){.dt = STEP_SECONDS}, error));
    TRY(ALLOCATE(canary->memory, (BEFORE + 1) * canary_floats(canary, HAS_RATES), error));
    host.threads = 1;
    for (int copy = 0; copy <= BEFORE; copy++) {
        const microphysics_call call = call_on(canary, on_host(canary, copy), copy);
        fill_columns(&call);
        if (copy != BEFORE)
            TRY(microphysics_host_run(&host, &call, error));
    }
    return PILEUS_OK;
}

pileus_status canary_first_check(pileus_context *context, pileus_error *error) {
    for (int s = 0; scheme_at(s); s++) {
        gpu_canary *canary = &context->canaries[s];
        TRY(work_out_answers(canary, scheme_at(s), context_host(context), error));
        const microphysics_call plain = call_on(canary, canary->memory, 0);
        const microphysics_call full = call_on(canary, canary->memory, CONSERVES | HAS_DIAGNOSTICS);
        TRY(canary_run(context, &plain, error));
        TRY(canary_run(context, &full, error));
    }
    context_release_slots(context);
    return PILEUS_OK;
}

/* On the device the kernel's workspace follows the arrays. */
gpu_shortage canary_reserve(pileus_context *context, const microphysics_call *like, int stream) {
    const gpu_canary *canary = canary_for(context, like);
    gpu_slot *slot = &context->slots[stream];
    const size_t floats = canary_floats(canary, variant_of(like));
    const microphysics_call layout = layout_of(canary, variant_of(like));
    const size_t work = context->backend->microphysics_workspace(
        context->device, &layout, context->options.tuning.block_threads);
    if (!context_reserve(context, &slot->canary, floats + work))
        return DEVICE_SHORT;
    return context_reserve(context, &slot->canary_staging, floats) ? NONE_SHORT : PINNED_SHORT;
}

/* The results are downloaded over the inputs, so a download that does nothing is caught too. */
void canary_upload(pileus_context *context, const microphysics_call *like, int stream) {
    const gpu_canary *canary = canary_for(context, like);
    const gpu_slot *slot = &context->slots[stream];
    const size_t bytes = canary_floats(canary, variant_of(like)) * sizeof(float);
    memcpy(slot->canary_staging.memory, on_host(canary, BEFORE), bytes);
    context->backend->copy_bytes(context->device, slot->canary.memory, slot->canary_staging.memory,
                                 bytes, stream);
}

void canary_queue(pileus_context *context, const microphysics_call *like, int stream) {
    const gpu_backend *gpu = context->backend;
    const gpu_canary *canary = canary_for(context, like);
    const gpu_slot *slot = &context->slots[stream];
    const size_t floats = canary_floats(canary, variant_of(like)), bytes = floats * sizeof(float);
    float *there = slot->canary.memory, *staging = slot->canary_staging.memory;
    const microphysics_call call = call_on(canary, there, variant_of(like));
    gpu->microphysics(context->device, &call,
                      &(gpu_launch){stream, context->options.tuning.block_threads, there + floats});
    gpu->copy_bytes(context->device, staging, there, bytes, stream);
}

pileus_status canary_check(pileus_context *context, const microphysics_call *like, int stream,
                           pileus_error *error) {
    TRY(context->backend->wait(context->device, stream, error));
    const gpu_canary *canary = canary_for(context, like);
    float *got = context->slots[stream].canary_staging.memory;
    float *expected = on_host(canary, variant_of(like));
    if (memcmp(got, expected, canary_floats(canary, variant_of(like)) * sizeof(float)) == 0)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_DEVICE,
                "it gives wrong numbers: its step of %s on known columns differs from the CPU's",
                like->scheme->title);
}

pileus_status canary_run(pileus_context *context, const microphysics_call *like,
                         pileus_error *error) {
    const gpu_shortage lacking = canary_reserve(context, like, 0);
    if (lacking == PINNED_SHORT)
        return transfer_failure(context, error);
    if (lacking == DEVICE_SHORT) {
        TRY(context->backend->wait(context->device, GPU_ALL_STREAMS, error));
        return FAIL(error, PILEUS_ERROR_DEVICE, "it has too little free memory to be checked");
    }
    canary_upload(context, like, 0);
    canary_queue(context, like, 0);
    return canary_check(context, like, 0, error);
}
