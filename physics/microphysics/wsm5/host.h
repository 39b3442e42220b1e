/* Runs a call on the host's cores. */
#ifndef WSM5_HOST_H
#define WSM5_HOST_H

#include "physics/microphysics/wsm5/kernel.h"

typedef struct wsm5_host {
    const wsm5_kernel *kernel;
    int threads;
    int tile_columns; /* at most */
    int repeats;      /* above 1, the work is also done repeats - 1 times on a copy, to be slower */
} wsm5_host;

/* `isa` is one that this processor has. */
const wsm5_kernel *wsm5_kernel_for(pileus_isa isa);

/* Fails only for want of memory, and then changes nothing. */
pileus_status wsm5_host_run(const wsm5_host *host, const wsm5_call *call, pileus_error *error);

#endif
