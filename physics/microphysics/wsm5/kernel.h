/* The host kernel, which is built once for each instruction set. */
#ifndef WSM5_KERNEL_H
#define WSM5_KERNEL_H

#include "physics/microphysics/wsm5/call.h"

/* A lane or more of columns from (x, y) on, which are consecutive in every array. */
typedef struct wsm5_strip {
    ptrdiff_t x, y;
    int columns;
    ptrdiff_t to_next; /* elements from here to the strip that is likely to follow */
} wsm5_strip;

/* A thread's own memory. */
typedef struct wsm5_scratch {
    float *work;       /* wsm5_work_lanes() lanes */
    wsm5_marks *marks; /* one for each lane of the strip and each level */
} wsm5_scratch;

typedef struct wsm5_kernel {
    int width;      /* columns in a lane */
    int max_groups; /* lanes in a strip */
    /* All of the call's steps, then its diagnostics. */
    void (*advance)(const wsm5_call *call, wsm5_strip strip, wsm5_scratch scratch);
} wsm5_kernel;

extern const wsm5_kernel wsm5_kernel_portable, wsm5_kernel_avx2, wsm5_kernel_avx512;

#endif
