/* Copies of one field between two layouts. */
#ifndef BASE_STRIDED_H
#define BASE_STRIDED_H

#include "base/grid.h"

/* Three nested loops, innermost first. Loops that together cover contiguous memory are merged, and
 * the unused ones come last, with a count of 1. Strides are in floats. */
typedef struct strided_copy {
    float *to;
    const float *from;
    ptrdiff_t count[3], to_stride[3], from_stride[3];
} strided_copy;

/* The grids have the same sizes. */
strided_copy strided_plan(float *to, const pileus_grid *to_grid, const float *from,
                          const pileus_grid *from_grid, bool surface);

void strided_run(const strided_copy *copy, int threads);

#endif
