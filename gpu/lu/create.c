/* Joins a solver to its context. */
#include "gpu/lu/state.h"

pileus_status pileus_lu_create(pileus_context *context, const pileus_lu_options *options,
                               pileus_lu **lu, pileus_error *error) {
    if (!lu)
        return FAIL(error, PILEUS_ERROR_INPUT, "the place for the solver is NULL");
    *lu = NULL;
    if (!context)
        return FAIL(error, PILEUS_ERROR_INPUT, "the context is NULL");
    const lu_host host = {context->options.threads, context->options.isa, context->slowdown};
    lu_device device;
    TRY(lu_device_create(context, options ? options : &(pileus_lu_options){0}, &device, error));
    return lu_solver_create(host, device, options, lu, error);
}
