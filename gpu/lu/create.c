/* Joins a solver to its context. */
#include "gpu/context.h"
#include "linalg/device.h"

pileus_status pileus_lu_create(pileus_context *context, const pileus_lu_options *options,
                               pileus_lu **lu, pileus_error *error) {
    if (!lu)
        return FAIL(error, PILEUS_ERROR_INPUT, "the place for the solver is NULL");
    *lu = NULL;
    if (!context)
        return FAIL(error, PILEUS_ERROR_INPUT, "the context is NULL");
    const lu_host host = {context->options.threads, context->options.isa, context->repeats};
    return lu_solver_create(host, (lu_device){0}, options, lu, error);
}
