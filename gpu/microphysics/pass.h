/* One pass of host arrays through the GPU, in chunks of columns. Several streams each take a chunk
 * through staging, upload, kernel and download, so that these overlap. A chunk's results are
 * checked before they replace anything. All of this is for the thread that has the context's GPU.
 */
#ifndef MICROPHYSICS_PASS_H
#define MICROPHYSICS_PASS_H

#include "gpu/context.h"

typedef struct gpu_pass {
    const microphysics_call *host;     /* its steps lead from its arrays to the results */
    const microphysics_call *resident; /* the whole grid on the device, or NULL for the slots */
    bool upload, compute, download;

    /* Set by the run. The first `finished` chunks are wholly done. The host arrays of the rest
     * are untouched, except for registered ones under PILEUS_DEVICE_GPU. */
    int chunk_nx, chunk_ny;
    size_t finished;
    double seconds; /* on the device's clock */
} gpu_pass;

pileus_status pass_run(pileus_context *context, gpu_pass *pass, pileus_error *error);

/* After a failed run: does the steps on the host, for the chunks that were not finished. It
 * does not need the GPU. */
pileus_status pass_finish_on_host(const pileus_context *context, const gpu_pass *pass,
                                  pileus_error *error);

/* Makes room in a stream's workspace for a call of this size; queues a call on device arrays. */
bool microphysics_reserve_workspace(pileus_context *context, const microphysics_call *call,
                                    int stream);
void microphysics_queue(pileus_context *context, const microphysics_call *call, int stream);

#endif
