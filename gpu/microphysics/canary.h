/* The canary: for each scheme, 32 cloudy columns whose step the host has computed. A GPU steps them
 * before it gets any work, and again after each piece of work. A faulty GPU stays faulty, so the
 * right bits vouch for the work before. All is for the thread that has the GPU. */
#ifndef MICROPHYSICS_CANARY_H
#define MICROPHYSICS_CANARY_H

#include "gpu/context.h"

/* Works out the host's answers, and tries the GPU. A wrong one is PILEUS_ERROR_DEVICE. */
pileus_status canary_first_check(pileus_context *context, pileus_error *error);

/* Makes room in a stream's slot. */
gpu_shortage canary_reserve(pileus_context *context, const microphysics_call *like, int stream);

/* Call canary_upload() with the work's uploads, so that it delays no other stream. Call
 * canary_queue() after the work's kernels: it runs the scheme of `like`, and conserves water
 * and writes diagnostics and rates as that does. */
void canary_upload(pileus_context *context, const microphysics_call *like, int stream);
void canary_queue(pileus_context *context, const microphysics_call *like, int stream);

/* Waits for the stream, and compares the results with the host's. */
pileus_status canary_check(pileus_context *context, const microphysics_call *like, int stream,
                           pileus_error *error);

/* All of the above, on the first stream. */
pileus_status canary_run(pileus_context *context, const microphysics_call *like,
                         pileus_error *error);

#endif
