#include "physics/dynamics/host.h"

#include <stdint.h>
#include <string.h>

#include "base/common.h"

enum { BAND_ROWS = 4, CELLS_WORTH_THREADS = 1 << 13, SHORT_ROW = 256, LINE_FLOATS = 16 };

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
    for (int o = 0; o < CALL_OUTPUTS && call->scalar.is_sparse && call->grid.stride_y != 0; o++)
        if (call->out[o])
            clear_rows_find(call, call->out[o], 1);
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
            if (call->scalar.is_sparse && call->grid.stride_y != 0)
                clear_rows_sweep(sweeps->of[call->kernel], call, band);
            else if (band.low[AXIS_Y] < band.high[AXIS_Y])
                sweeps->of[call->kernel](call, band);
        }
}

/* Short rows lie too far apart for the processor to foresee. */
static inline __attribute__((always_inline)) void foresee_row(const float *row, int width) {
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
        foresee_row(row + ahead * copy.to_stride[AXIS_Y], width);
        foresee_row(source + ahead * copy.from_stride[AXIS_Y], step == 1 ? width : 1);
        if (width > HALO && step == 1 && copy.sign > 0.0f)
            memcpy(row, source, (size_t)width * sizeof *row);
        else
            for (int i = 0; i < width; i++)
                row[i] = copy.sign * source[i * step];
    }
}

static void copy_slab(const copy_call *call, const box_copy *copy, int j) {
    float *to = call->to[copy->to_array] + (copy->to_at + j * copy->to_stride[AXIS_Y]);
    const float *from =
        call->from[copy->from_array] + (copy->from_at + j * copy->from_stride[AXIS_Y]);
    const int width = copy->count[AXIS_X], ahead = j + 1 < copy->count[AXIS_Y];
    if (width == 1)
        copy_rows(to, from, copy, 1, ahead);
    else if (width == HALO - 1)
        copy_rows(to, from, copy, HALO - 1, ahead);
    else
        copy_rows(to, from, copy, width, ahead);
}

void dynamics_host_copy(int threads, const copy_call *call) {
#pragma omp parallel num_threads(threads) if (threads > 1 && call->cells > CELLS_WORTH_THREADS)
    for (const box_copy *copy = call->copies; copy < call->copies + call->count; copy++) {
#pragma omp for schedule(static) nowait
        for (int j = 0; j < copy->count[AXIS_Y]; j++)
            copy_slab(call, copy, j);
    }
}
