/* Runs a call on the host's cores. */
#ifndef COMMON_HOST_H
#define COMMON_HOST_H

#include "physics/microphysics/call.h"
#include "pileus/context.h"

typedef struct microphysics_host {
    pileus_isa isa; /* one that this processor has */
    int threads;
    int tile_columns; /* at most */
} microphysics_host;

/* Fails only for want of memory, and then changes nothing. */
pileus_status microphysics_host_run(const microphysics_host *host, const microphysics_call *call,
                                    pileus_error *error);

/* A lane or more of columns from (x, y) on, which are consecutive in every array. */
typedef struct column_strip {
    ptrdiff_t x, y;
    int columns;
    ptrdiff_t to_next; /* elements from here to the strip that is likely to follow */
} column_strip;

/* A scheme's kernel, which is built once for each instruction set. */
struct host_kernel {
    int width;      /* columns in a lane */
    int max_groups; /* lanes in a strip */
    /* Lanes of workspace that a thread needs for a strip of `groups` lanes. */
    size_t (*work_lanes)(const microphysics_call *call, int groups);
    /* All of the call's steps, then its diagnostics. */
    void (*advance)(const microphysics_call *call, column_strip strip, float *work);
};

#endif
