#include "src/device/engine_lu.h"

#include <math.h>

#include "src/device/rates/solver_rates.h"
#include "src/device/rates/solver_tuner.h"

enum { LARGE_CLASS = 8 };

static pileus_status find_host_rates(rank_engine *engine, pileus_lu_rates *measured,
                                     pileus_error *error) {
    device_record record = {.identity = hardware_identity(&engine->hardware, NO_GPU)};
    store_load(&engine->store, &record, &engine->trouble);
    *measured = record.solver;
    if (solver_rates_has_fronts(measured, false))
        return PILEUS_OK;
    pileus_context *host = NULL;
    TRY(engine_open_host(engine, &host, error));
    const pileus_status status = solver_calibrate(host, measured, error);
    pileus_context_destroy(host);
    return status;
}

static pileus_status add_gpu_rates(rank_engine *engine, pileus_lu_rates *measured,
                                   pileus_error *error) {
    if (engine->gpu == NO_GPU)
        return PILEUS_OK;
    solver_rates_merge(measured, &engine->known.solver);
    return solver_rates_has_fronts(measured, true)
               ? PILEUS_OK
               : engine_or_use_host(engine, solver_calibrate(engine->context, measured, error),
                                    error);
}

/* A GPU too small to be calibrated will leave the large fronts to the host. */
pileus_status engine_lu_rates(rank_engine *engine, pileus_lu_rates *rates, double *rank_rate,
                              pileus_error *error) {
    pileus_lu_rates measured = {0};
    pileus_status status = find_host_rates(engine, &measured, error);
    if (status == PILEUS_OK)
        status = add_gpu_rates(engine, &measured, error);
    TRY(engine_arm(engine, status, error));
    *rates = solver_rates_complete(&measured, engine->hardware.request.threads);
    const double on_host = rates->host_flops_per_second[LARGE_CLASS],
                 on_gpu = fmax(rates->gpu_flops_per_second[LARGE_CLASS],
                               rates->cublas_flops_per_second[LARGE_CLASS]);
    if (engine->gpu == NO_GPU || !solver_rates_has_fronts(&measured, true))
        *rank_rate = on_host;
    else if (engine->hardware.request.device == PILEUS_DEVICE_GPU)
        *rank_rate = on_gpu;
    else
        *rank_rate = fmax(on_host, on_gpu);
    return PILEUS_OK;
}
