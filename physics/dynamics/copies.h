/* Copies of boxes between arrays: halos, sides, transposes and messages. */
#ifndef DYNAMICS_COPIES_H
#define DYNAMICS_COPIES_H

#include "physics/dynamics/call.h"

enum { MOST_COPIED_ARRAYS = 48 };

/* The source's strides may be 0 or negative, which repeats or mirrors it. */
typedef struct box_copy {
    int to_array, from_array;
    ptrdiff_t to_at, from_at;
    int count[AXES];
    ptrdiff_t to_stride[AXES], from_stride[AXES]; /* to_stride[AXIS_X] is 1 */
    float sign;
    int first_row;       /* of y, for a call's copies, which keep to their rows */
    size_t cells_before; /* in the list's earlier copies */
} box_copy;

/* No copy writes what another reads. */
typedef struct copy_call {
    const box_copy *copies;
    int count;
    size_t cells;
    float *to[MOST_COPIED_ARRAYS];
    const float *from[MOST_COPIED_ARRAYS];
} copy_call;

#endif
