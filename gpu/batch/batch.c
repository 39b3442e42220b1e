/* The batch's public functions, which choose between the host and the GPU. */
#include <fenv.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/timer.h"
#include "gpu/context.h"
#include "linalg/batch/arguments.h"

struct pileus_batch {
    pileus_context *context;
    batch_host host;
    pileus_batch_report report;
};

pileus_status pileus_batch_create(pileus_context *context, const pileus_sparse *pattern,
                                  const pileus_batch_options *options, pileus_batch **batch,
                                  pileus_error *error) {
    if (batch)
        *batch = NULL;
    if (!batch || !context || !pattern)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the context, the pattern or the place for the batch is NULL");
    const pileus_batch_options defaults = {.symmetric = false};
    const double start = timer_now();
    pileus_batch *made = NULL;
    TRY(ALLOCATE(made, 1, error));
    made->context = context;
    made->host = (batch_host){.threads = context->options.threads, .isa = context->options.isa};
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    const pileus_status status =
        host_create(&made->host, pattern, options ? options : &defaults, error);
    fesetenv(&callers);
    if (status != PILEUS_OK) {
        pileus_batch_destroy(made);
        return status;
    }
    const batch_plan *plan = &made->host.plan;
    made->report.ordering = plan->ordering;
    made->report.entries = plan_totals(plan)->value_at * (plan->symmetric ? 1 : 2) + pattern->n;
    made->report.analyse_seconds = timer_now() - start;
    *batch = made;
    return PILEUS_OK;
}

void pileus_batch_destroy(pileus_batch *batch) {
    if (!batch)
        return;
    host_free(&batch->host);
    free(batch);
}

static void report_factors(pileus_batch *batch) {
    const batch_host *host = &batch->host;
    batch->report.host_bytes = (double)host->workers * (double)host->work_bytes;
    for (int g = 0; g < host->group_count; g++)
        batch->report.host_bytes += (double)host->groups[g].parts.bytes;
    batch->report.read_bytes = host_read_bytes(host);
    batch->report.backward_error = host->backward_error;
}

pileus_status pileus_batch_factor(pileus_batch *batch, const pileus_batch_members *members,
                                  pileus_error *error) {
    if (!batch || !members)
        return FAIL(error, PILEUS_ERROR_INPUT, "the batch or its members are NULL");
    TRY(batch_check_members(members, error));
    const double start = timer_now();
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    const pileus_status status = host_factor(&batch->host, members, error);
    fesetenv(&callers);
    report_factors(batch);
    batch->report.factor_seconds = timer_now() - start;
    return status;
}

static batch_vectors vectors_of(const void *data, pileus_batch_strides strides,
                                pileus_precision precision) {
    return (batch_vectors){(void *)data, strides.member, strides.unknown,
                           precision == PILEUS_PRECISION_64};
}

pileus_status pileus_batch_solve(pileus_batch *batch, const pileus_batch_system *system,
                                 pileus_error *error) {
    if (!batch || !system)
        return FAIL(error, PILEUS_ERROR_INPUT, "the batch or the system is NULL");
    TRY(batch_check_system(&batch->host, system, error));
    if (system->memory == PILEUS_MEMORY_DEVICE)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "the batch's factors are not on a GPU");
    const batch_vectors b_and_x[] = {vectors_of(system->b, system->b_strides, system->precision),
                                     vectors_of(system->x, system->x_strides, system->precision)};
    const double start = timer_now();
    host_solve(&batch->host, b_and_x);
    batch->report.solve_seconds = timer_now() - start;
    return batch_check_solutions(&batch->host, error);
}

const pileus_batch_report *pileus_batch_get_report(const pileus_batch *batch) {
    return batch ? &batch->report : NULL;
}
