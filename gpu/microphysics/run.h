/* Microphysics on a context's device, with the fall-back to the host. */
#ifndef MICROPHYSICS_RUN_H
#define MICROPHYSICS_RUN_H

#include "gpu/context.h"

/* A call on host arrays. Adds the time that it took, by the clock of what did it, to *seconds. */
pileus_status microphysics_run(pileus_context *context, const microphysics_call *call,
                               double *seconds, pileus_error *error);

/* A call on arrays that are on the device, which the host cannot take over. */
pileus_status microphysics_run_on_device(pileus_context *context, const microphysics_call *call,
                                         pileus_error *error);

/* The same in two halves, for the thread that has the GPU. The first queues it,
 * and the second waits and adds the time. */
pileus_status microphysics_start_resident(pileus_context *context, const microphysics_call *call,
                                          pileus_error *error);
pileus_status microphysics_finish_resident(pileus_context *context, double *seconds,
                                           pileus_error *error);

/* Also for that thread: makes room in a stream's workspace for a call of this size, and queues one.
 */
bool microphysics_reserve_workspace(pileus_context *context, const microphysics_call *call,
                                    int stream);
void microphysics_queue(pileus_context *context, const microphysics_call *call, int stream);

#endif
