/* Measures the sparse solver's rates on a context's device, through the solver itself. The context
 * must be PILEUS_DEVICE_CPU or _GPU. What does not fit in its memory is left out. */
#ifndef RATES_SOLVER_TUNER_H
#define RATES_SOLVER_TUNER_H

#include "gpu/context.h"
#include "pileus/lu_rates.h"

/* One class of fronts, in a few hundredths of a second. */
pileus_status solver_calibrate(pileus_context *context, pileus_lu_rates *fresh,
                               pileus_error *error);

/* Every rate, and the classes from the smallest up as far as about `seconds` allow. */
pileus_status solver_tune(pileus_context *context, double seconds, pileus_lu_rates *fresh,
                          pileus_error *error);

#endif
