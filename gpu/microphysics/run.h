/* WSM5 on a context's device, with the fall-back to the host. */
#ifndef MICROPHYSICS_RUN_H
#define MICROPHYSICS_RUN_H

#include "gpu/context.h"

/* A call on host arrays. Adds the time that it took, by the clock of what did it, to *seconds. */
pileus_status wsm5_run(pileus_context *context, const wsm5_call *call, double *seconds,
                       pileus_error *error);

/* A call on arrays that are on the device, for the thread that has the GPU. The first queues it,
 * and the second waits and adds the time. */
pileus_status wsm5_start_resident(pileus_context *context, const wsm5_call *call,
                                  pileus_error *error);
pileus_status wsm5_finish_resident(pileus_context *context, double *seconds, pileus_error *error);

/* Checks the public arguments, and that the arrays are where `fields->memory` says. */
pileus_status wsm5_check_call(pileus_context *context, const pileus_grid *grid,
                              const pileus_wsm5_fields *fields,
                              const pileus_wsm5_settings *settings, wsm5_call *call,
                              pileus_error *error);

/* The time that a state's steps have taken so far, and whether its fields are on the device. */
double wsm5_state_seconds(const pileus_wsm5_state *state);
bool wsm5_state_is_resident(const pileus_wsm5_state *state);

#endif
