/* Measures a device's rates, and searches its settings. */
#ifndef RATES_TUNER_H
#define RATES_TUNER_H

#include "base/messenger.h"
#include "src/device/rates/measure.h"

enum { MOST_SAMPLES = 21, MOST_TIMING_ROWS = 8 * KERNELS };

/* The single times behind one rate, without the warm-up. */
typedef struct timing_row {
    int device; /* for the caller */
    int kernel, count;
    double size, seconds[MOST_SAMPLES];
} timing_row;

typedef struct timing_log {
    int count;
    timing_row *rows;
} timing_log;

/* The row's first time is a warm-up. `log` may be NULL. */
measured_rate rate_of_row(timing_row row, timing_log *log);

/* Each adds to `fresh`, whose identity is set. The context must be PILEUS_DEVICE_CPU or _GPU. Sizes
 * that do not fit in memory are left out; if none fits, that is PILEUS_ERROR_MEMORY. */

/* A few hundredths of a second's worth: enough for a first split. */
pileus_status tuner_calibrate(pileus_context *context, device_record *fresh, pileus_error *error);

/* Searches the settings, leaves the best in the context, and measures the default scheme and the
 * copies with them, in about `seconds` at most. It adds up to MOST_TIMING_ROWS rows to the log. */
pileus_status tuner_tune(pileus_context *context, device_record *fresh, double seconds,
                         timing_log *log, const messenger *messages, pileus_error *error);

/* These two measure the sparse solver's rates, through the solver itself. */

/* One class of fronts, in a few hundredths of a second. */
pileus_status solver_calibrate(pileus_context *context, pileus_lu_rates *fresh,
                               pileus_error *error);

/* Every rate, and the classes from the smallest up as far as about `seconds` allow. */
pileus_status solver_tune(pileus_context *context, double seconds, pileus_lu_rates *fresh,
                          pileus_error *error);

#endif
