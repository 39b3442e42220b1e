#include "physics/dynamics/host.h"

#include <stdint.h>
#include <string.h>

#include "base/common.h"

enum { BAND_ROWS = 8, CELLS_WORTH_THREADS = 1 << 13, SHORT_ROW = 256, LINE_FLOATS = 16 };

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

static int part_way(int low, int high, int part, int parts) {
    return low + (int)((int64_t)(high - low) * part / parts);
}

static void run_by_levels(const dynamics_sweeps *sweeps, int threads, const dynamics_call *call) {
    const int low = call->range.low[AXIS_Z], high = call->range.high[AXIS_Z];
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int t = 0; t < threads; t++) {
        cell_box layer = call->range;
        layer.low[AXIS_Z] = part_way(low, high, t, threads);
        layer.high[AXIS_Z] = part_way(low, high, t + 1, threads);
        sweeps->of[call->kernel](call, layer);
    }
}

/* Threads share the rows, or the levels if there are too few rows. */
void dynamics_host_run(pileus_isa isa, int threads, const dynamics_call *calls, int count) {
    const dynamics_sweeps *sweeps = sweeps_for(isa);
    int low = 0, high = 0;
    for (int c = 0; c < count; c++) {
        low = LESSER(low, calls[c].range.low[AXIS_Y]);
        high = GREATER(high, calls[c].range.high[AXIS_Y]);
    }
    if (threads > 1 && high - low < 4 * threads) {
        for (int c = 0; c < count; c++)
            run_by_levels(sweeps, threads, &calls[c]);
        return;
    }
    const int bands = ROUND_UP(CEIL_DIV(high - low, BAND_ROWS), threads);
#pragma omp parallel for num_threads(threads) schedule(static) if (threads > 1)
    for (int b = 0; b < bands; b++)
        for (const dynamics_call *call = calls; call < calls + count; call++) {
            cell_box band = call->range;
            band.low[AXIS_Y] = GREATER(band.low[AXIS_Y], part_way(low, high, b, bands));
            band.high[AXIS_Y] = LESSER(band.high[AXIS_Y], part_way(low, high, b + 1, bands));
            if (band.low[AXIS_Y] < band.high[AXIS_Y])
                sweeps->of[call->kernel](call, band);
        }
}

static void copy_row(float *to, const float *from, const box_copy *copy) {
    const ptrdiff_t step = copy->from_stride[AXIS_X];
    const int width = copy->count[AXIS_X];
    const float sign = copy->sign;
    if (width > HALO && step == 1 && sign > 0.0f)
        memcpy(to, from, (size_t)width * sizeof *to);
    else
        for (int i = 0; i < width; i++)
            to[i] = sign * from[i * step];
}

/* Short rows lie too far apart for the processor to foresee, so the next slab's are asked for. */
static void copy_slab(const copy_call *call, const box_copy *copy, int j) {
    const ptrdiff_t *to_stride = copy->to_stride, *from_stride = copy->from_stride;
    float *to = call->to[copy->to_array] + (copy->to_at + j * to_stride[AXIS_Y]);
    const float *from = call->from[copy->from_array] + (copy->from_at + j * from_stride[AXIS_Y]);
    const bool foresees = j + 1 < copy->count[AXIS_Y] && copy->count[AXIS_X] <= SHORT_ROW;
    for (ptrdiff_t k = 0; k < copy->count[AXIS_Z]; k++) {
        float *row = to + k * to_stride[AXIS_Z];
        const float *source = from + k * from_stride[AXIS_Z];
        for (int i = 0; foresees && i < copy->count[AXIS_X]; i += LINE_FLOATS) {
            __builtin_prefetch(row + to_stride[AXIS_Y] + i, 1);
            __builtin_prefetch(source + from_stride[AXIS_Y] + i * from_stride[AXIS_X]);
        }
        copy_row(row, source, copy);
    }
}

void dynamics_host_copy(int threads, const copy_call *call) {
#pragma omp parallel num_threads(threads) if (threads > 1 && call->cells > CELLS_WORTH_THREADS)
    for (const box_copy *copy = call->copies; copy < call->copies + call->count; copy++) {
#pragma omp for schedule(static) nowait
        for (int j = 0; j < copy->count[AXIS_Y]; j++)
            copy_slab(call, copy, j);
    }
}
