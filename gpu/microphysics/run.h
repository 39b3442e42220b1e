/* Microphysics on a context's device, with the fall-back to the host. */
#ifndef MICROPHYSICS_RUN_H
#define MICROPHYSICS_RUN_H

#include "gpu/context.h"

/* A call on host arrays. Adds its time to *seconds: by the GPU's clock if the GPU did it all. */
pileus_status microphysics_run(pileus_context *context, const microphysics_call *call,
                               double *seconds, pileus_error *error);

/* Only the diagnostics that such a call has, with no step. */
pileus_status microphysics_diagnose(pileus_context *context, const microphysics_call *call,
                                    pileus_error *error);

/* After the steps, in host arrays that hold the columns of `box`. */
pileus_status microphysics_check_finite(const microphysics_call *call, column_box box,
                                        pileus_error *error);

/* A call on arrays that are on the device, which the host cannot take over. */
pileus_status microphysics_run_on_device(pileus_context *context, const microphysics_call *call,
                                         pileus_error *error);

/* Fields that stay on the device between steps. The host arrays always hold a whole earlier state,
 * from which the host can repeat the steps if the device fails. */
typedef struct microphysics_state {
    pileus_context *context;
    microphysics_call host, device;
    gpu_buffer arrays;     /* empty unless the fields are resident */
    int steps_ahead;       /* of the host arrays */
    column_sample sample;  /* stepped on the host, as the device steps */
    column_sample fetched; /* the same columns, from the device */
    double seconds;        /* that its steps have taken so far */
    double seconds_at_check;
} microphysics_state;

/* The call's arrays are on the host, and belong to the state until it is closed. */
void microphysics_state_open(microphysics_state *state, pileus_context *context,
                             const microphysics_call *call);
pileus_status microphysics_state_advance(microphysics_state *state, int steps, pileus_error *error);

/* Brings the host arrays up to date. */
pileus_status microphysics_state_fetch(microphysics_state *state, pileus_error *error);

/* Does not fetch. Accepts a state of all zeros, and leaves the state as zeros. */
void microphysics_state_close(microphysics_state *state);

static inline bool microphysics_state_is_resident(const microphysics_state *state) {
    return state->arrays.memory != NULL;
}

#endif
