/* A rank's device, made ready for the sparse solver. */
#ifndef DEVICE_ENGINE_LU_H
#define DEVICE_ENGINE_LU_H

#include "pileus/lu_rates.h"
#include "src/device/engine.h"

/* Collective, and takes the place of engine_prepare(). It gives the stored rates of the rank's
 * cores and GPU, or calibrates those that have none. `rank_rate` is the flops a second of the
 * rank's device on large fronts. It may replace the engine's context, so create solvers after it.
 */
pileus_status engine_lu_rates(rank_engine *engine, pileus_lu_rates *rates, double *rank_rate,
                              pileus_error *error);

#endif
