/* Times the kernels and copies of a context's device, by that device's clock. */
#ifndef RATES_MEASURE_H
#define RATES_MEASURE_H

#include "gpu/context.h"
#include "src/device/rates/record.h"
#include "src/fields/patch.h"

/* The ways in which one step on a patch is timed. */
typedef enum step_path {
    PATH_RESIDENT, /* with the fields on the GPU already; on a CPU, simply the step */
    PATH_STREAMED, /* from and to the host's arrays, which are registered */
    PATH_COPIES,   /* the same transfers, with no kernel */
    PATH_CALL      /* from and to plain arrays, by the host's clock */
} step_path;

/* Advances the patch by a step. The context must not fall back: PILEUS_DEVICE_CPU or _GPU. */
pileus_status measure_step(pileus_context *context, step_path path, model_patch *patch,
                           const microphysics_settings *settings, double *seconds,
                           pileus_error *error);

/* PATH_STREAMED and PATH_COPIES need the first, and the second must come before patch_free(). */
pileus_status measure_register(pileus_context *context, const model_patch *patch,
                               pileus_error *error);
void measure_unregister(pileus_context *context, const model_patch *patch);

/* `kernel` is KERNEL_UPLOAD, KERNEL_DOWNLOAD or KERNEL_COPY; a CPU has only the last. */
pileus_status measure_copies(pileus_context *context, rate_kernel kernel, size_t bytes,
                             double *seconds, int count, pileus_error *error);

/* Of a GPU's memory. It is infinite for the host. */
double measure_spare_bytes(pileus_context *context);

#endif
