/* Measures the storm model's rates on one device. */
#ifndef PLACEMENT_TUNER_H
#define PLACEMENT_TUNER_H

#include "src/device/rates/tuner.h"

/* Adds them to `fresh`, which is calibrated, at two or more sizes for about `seconds` at most.
 * The context must be PILEUS_DEVICE_CPU or _GPU. A device that has room for no size gets no rates.
 * `log` may be NULL. Not collective. */
pileus_status storm_tune(pileus_context *context, device_record *fresh, double seconds,
                         timing_log *log, pileus_error *error);

#endif
