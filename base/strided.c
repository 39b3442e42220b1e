#include "base/strided.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"

typedef struct axis {
    ptrdiff_t count, to_stride, from_stride;
} axis;

static void append_axis(strided_copy *copy, int *used, axis next) {
    const int last = *used - 1;
    if (next.count == 1)
        return;
    if (last >= 0 && next.to_stride == copy->count[last] * copy->to_stride[last] &&
        next.from_stride == copy->count[last] * copy->from_stride[last]) {
        copy->count[last] *= next.count;
        return;
    }
    copy->count[*used] = next.count;
    copy->to_stride[*used] = next.to_stride;
    copy->from_stride[*used] = next.from_stride;
    ++*used;
}

strided_copy strided_plan(float *to, const pileus_grid *to_grid, const float *from,
                          const pileus_grid *from_grid, bool surface) {
    strided_copy copy = {.count = {1, 1, 1}, .to_stride = {1, 0, 0}, .from_stride = {1, 0, 0}};
    copy.to = to + (surface ? to_grid->surface_offset : to_grid->offset);
    copy.from = from + (surface ? from_grid->surface_offset : from_grid->offset);
    int used = 0;
    if (surface) {
        append_axis(&copy, &used,
                    (axis){to_grid->nx, to_grid->surface_stride_x, from_grid->surface_stride_x});
        append_axis(&copy, &used,
                    (axis){to_grid->ny, to_grid->surface_stride_y, from_grid->surface_stride_y});
        return copy;
    }
    const axis y = {to_grid->ny, to_grid->stride_y, from_grid->stride_y};
    const axis z = {to_grid->nz, to_grid->stride_z, from_grid->stride_z};
    const bool y_inside = labs(y.to_stride) <= labs(z.to_stride);
    append_axis(&copy, &used, (axis){to_grid->nx, to_grid->stride_x, from_grid->stride_x});
    append_axis(&copy, &used, y_inside ? y : z);
    append_axis(&copy, &used, y_inside ? z : y);
    return copy;
}

void strided_run(const strided_copy *copy, int threads) {
    enum { PIECE = 1 << 16 }; /* floats: threads share even a single long run */
    const ptrdiff_t pieces = CEIL_DIV(copy->count[0], PIECE);
    if (copy->count[0] * copy->count[1] * copy->count[2] <= PIECE)
        threads = 1; /* NOLINT(clang-analyzer-deadcode.DeadStores): the pragma reads it */
#pragma omp parallel for collapse(3) num_threads(threads) schedule(static)
    for (ptrdiff_t outer = 0; outer < copy->count[2]; outer++)
        for (ptrdiff_t middle = 0; middle < copy->count[1]; middle++)
            for (ptrdiff_t piece = 0; piece < pieces; piece++) {
                const ptrdiff_t first = piece * PIECE, n = LESSER(copy->count[0] - first, PIECE);
                float *to = copy->to + outer * copy->to_stride[2] + middle * copy->to_stride[1];
                const float *from =
                    copy->from + outer * copy->from_stride[2] + middle * copy->from_stride[1];
                if (copy->to_stride[0] == 1 && copy->from_stride[0] == 1)
                    memcpy(to + first, from + first, (size_t)n * sizeof *to);
                else
                    for (ptrdiff_t i = first; i < first + n; i++)
                        to[i * copy->to_stride[0]] = from[i * copy->from_stride[0]];
            }
}
