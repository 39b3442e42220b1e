/* Runs a call on the host's cores. */
#ifndef COMMON_HOST_H
#define COMMON_HOST_H

#include "physics/microphysics/common/kernel.h"
#include "pileus/context.h"

typedef struct microphysics_host {
    pileus_isa isa; /* one that this processor has */
    int threads;
    int tile_columns; /* at most */
} microphysics_host;

/* Fails only for want of memory, and then changes nothing. */
pileus_status microphysics_host_run(const microphysics_host *host, const microphysics_call *call,
                                    pileus_error *error);

#endif
