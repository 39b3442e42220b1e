#include <string.h>

#include "physics/dynamics/cpu/host.h"

enum { CELLS_WORTH_THREADS = 1 << 13, SHORT_ROW = 256 };

/* Short rows lie too far apart for the processor's own prefetching. */
static inline __attribute__((always_inline)) void prefetch_row(const float *row, int width) {
    for (int i = 0; i < width && width <= SHORT_ROW; i += LINE_FLOATS)
        __builtin_prefetch(row + i, 0, 2);
}

/* With a constant width its rows are straight code. The next slab is `ahead` slabs on. */
static inline __attribute__((always_inline)) void
copy_rows(float *to, const float *from, const box_copy *original, int width, int ahead) {
    const box_copy copy = *original;
    const ptrdiff_t step = copy.from_stride[AXIS_X];
    for (int k = 0; k < copy.count[AXIS_Z]; k++) {
        float *row = to + k * copy.to_stride[AXIS_Z];
        const float *source = from + k * copy.from_stride[AXIS_Z];
        prefetch_row(row + ahead * copy.to_stride[AXIS_Y], width);
        prefetch_row(source + ahead * copy.from_stride[AXIS_Y], step == 1 ? width : 1);
        if (width > HALO && step == 1 && copy.sign > 0.0f)
            memcpy(row, source, (size_t)width * sizeof *row);
        else
            for (int i = 0; i < width; i++)
                row[i] = copy.sign * source[i * step];
    }
}

static void copy_slab(float *to, const float *from, const box_copy *copy, int j) {
    to += copy->to_at + j * copy->to_stride[AXIS_Y];
    from += copy->from_at + j * copy->from_stride[AXIS_Y];
    const int width = copy->count[AXIS_X], ahead = j + 1 < copy->count[AXIS_Y];
    if (width == 1)
        copy_rows(to, from, copy, 1, ahead);
    else if (width == HALO - 1)
        copy_rows(to, from, copy, HALO - 1, ahead);
    else if (width == HALO)
        copy_rows(to, from, copy, HALO, ahead);
    else
        copy_rows(to, from, copy, width, ahead);
}

void dynamics_host_copy(int threads, const copy_call *call) {
#pragma omp parallel num_threads(threads) if (threads > 1 && call->cells > CELLS_WORTH_THREADS)
    for (const box_copy *copy = call->copies; copy < call->copies + call->count; copy++) {
#pragma omp for schedule(static) nowait
        for (int j = 0; j < copy->count[AXIS_Y]; j++)
            copy_slab(call->to[copy->to_array], call->from[copy->from_array], copy, j);
    }
}

void dynamics_host_copy_row(const dynamics_call *call, int j) {
    for (const box_copy *copy = call->copies; copy < call->copies + call->copy_count; copy++)
        if (j >= copy->first_row && j < copy->first_row + copy->count[AXIS_Y])
            copy_slab(call->out[0], call->in, copy, j - copy->first_row);
}
