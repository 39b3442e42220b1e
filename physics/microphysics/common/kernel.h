/* A scheme's kernel for the host, which is built once for each instruction set. */
#ifndef COMMON_KERNEL_H
#define COMMON_KERNEL_H

#include "physics/microphysics/call.h"

/* A lane or more of columns from (x, y) on, which are consecutive in every array. */
typedef struct column_strip {
    ptrdiff_t x, y;
    int columns;
    ptrdiff_t to_next; /* elements from here to the strip that is likely to follow */
} column_strip;

struct host_kernel {
    int width;      /* columns in a lane */
    int max_groups; /* lanes in a strip */
    /* Lanes of workspace that a thread needs for a strip of `groups` lanes. */
    size_t (*work_lanes)(const microphysics_call *call, int groups);
    /* All of the call's steps, then its diagnostics. */
    void (*advance)(const microphysics_call *call, column_strip strip, float *work);
};

#endif
