#include "physics/dynamics/host.h"

#include <stdint.h>
#include <string.h>

#include "base/common.h"

enum { BAND_ROWS = 16, CELLS_WORTH_THREADS = 1 << 13 };

static const dynamics_sweeps *sweeps_for(pileus_isa isa) {
#ifdef __x86_64__
    if (isa == PILEUS_ISA_AVX512)
        return &dynamics_sweeps_avx512;
    if (isa == PILEUS_ISA_AVX2)
        return &dynamics_sweeps_avx2;
#endif
    (void)isa;
    return &dynamics_sweeps_portable;
}

static cell_box slice(cell_box box, int axis, int part, int parts) {
    const int64_t first = box.low[axis], length = box.high[axis] - first;
    box.low[axis] = (int)(first + length * part / parts);
    box.high[axis] = (int)(first + length * (part + 1) / parts);
    return box;
}

/* Threads share the rows, or the levels if there are too few rows. */
void dynamics_host_run(pileus_isa isa, int threads, const dynamics_call *calls, int count) {
    const dynamics_sweeps *sweeps = sweeps_for(isa);
    int rows = 1;
    for (int c = 0; c < count; c++)
        rows = GREATER(rows, calls[c].range.high[AXIS_Y] - calls[c].range.low[AXIS_Y]);
    const bool by_rows = rows >= 4 * threads;
    const int bands = by_rows ? ROUND_UP(CEIL_DIV(rows, BAND_ROWS), threads) : 1;
    const int layers = by_rows ? 1 : threads;
#pragma omp parallel for num_threads(threads) schedule(static) if (threads > 1)
    for (int item = 0; item < bands * layers; item++)
        for (const dynamics_call *call = calls; call < calls + count; call++) {
            const cell_box band = slice(call->range, AXIS_Y, item / layers, bands);
            sweeps->of[call->kernel](call, slice(band, AXIS_Z, item % layers, layers));
        }
}

static void copy_slab(const copy_call *call, const box_copy *copy, int j) {
    float *to = call->to[copy->to_array] + (copy->to_at + j * copy->to_stride[AXIS_Y]);
    const float *from =
        call->from[copy->from_array] + (copy->from_at + j * copy->from_stride[AXIS_Y]);
    const ptrdiff_t step = copy->from_stride[AXIS_X], up = copy->from_stride[AXIS_Z],
                    to_up = copy->to_stride[AXIS_Z];
    const int width = copy->count[AXIS_X], levels = copy->count[AXIS_Z];
    const float sign = copy->sign;
    if (width > HALO && step == 1 && sign > 0.0f)
        for (int k = 0; k < levels; k++)
            memcpy(to + k * to_up, from + k * up, (size_t)width * sizeof *to);
    else if (width > HALO)
        for (int k = 0; k < levels; k++)
            for (int i = 0; i < width; i++)
                to[k * to_up + i] = sign * from[k * up + i * step];
    else
        for (int i = 0; i < width; i++)
            for (int k = 0; k < levels; k++)
                to[k * to_up + i] = sign * from[k * up + i * step];
}

void dynamics_host_copy(int threads, const copy_call *call) {
#pragma omp parallel num_threads(threads) if (threads > 1 && call->cells > CELLS_WORTH_THREADS)
    for (const box_copy *copy = call->copies; copy < call->copies + call->count; copy++) {
#pragma omp for schedule(static) nowait
        for (int j = 0; j < copy->count[AXIS_Y]; j++)
            copy_slab(call, copy, j);
    }
}
