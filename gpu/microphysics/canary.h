/* A warp's worth of cloudy columns whose step the host has worked out, for each scheme. A GPU steps
 * them before it is given any work, and again after each piece of work. A GPU that has gone wrong
 * stays wrong, so the right bits here vouch for what came before. For the thread that has the GPU.
 */
#ifndef MICROPHYSICS_CANARY_H
#define MICROPHYSICS_CANARY_H

#include "gpu/context.h"

/* Works out the host's answers, and tries the GPU. A wrong one is PILEUS_ERROR_DEVICE. */
pileus_status canary_first_check(pileus_context *context, pileus_error *error);

/* Makes room in a stream's slot. */
gpu_shortage canary_reserve(pileus_context *context, const microphysics_call *like, int stream);

/* The first goes with the work's uploads, so that it holds up no other stream's. The second follows
 * the work's kernels, and is the same variant of the same scheme as `like`. */
void canary_upload(pileus_context *context, const microphysics_call *like, int stream);
void canary_queue(pileus_context *context, const microphysics_call *like, int stream);

/* Waits for the stream. */
pileus_status canary_check(pileus_context *context, const microphysics_call *like, int stream,
                           pileus_error *error);

/* All of the above, on the first stream. */
pileus_status canary_run(pileus_context *context, const microphysics_call *like,
                         pileus_error *error);

#endif
