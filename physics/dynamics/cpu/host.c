#include "physics/dynamics/cpu/host.h"

#include <omp.h>
#include <stdint.h>

#include "base/common.h"
#include "base/timer.h"

static const dynamics_sweeps *sweeps_for(pileus_isa isa, const dynamics_grid *grid) {
#ifdef __x86_64__
    if (isa == PILEUS_ISA_AVX512)
        return grid->terrain ? &terrain_sweeps_avx512 : &dynamics_sweeps_avx512;
    if (isa == PILEUS_ISA_AVX2)
        return grid->terrain ? &terrain_sweeps_avx2 : &dynamics_sweeps_avx2;
#endif
    (void)isa;
    return grid->terrain ? &terrain_sweeps_portable : &dynamics_sweeps_portable;
}

typedef struct call_list {
    pileus_isa isa;
    dynamics_pass pass;
    bool any_lags;
    double *seconds; /* of each call, or NULL */
} call_list;

static int part_way(int low, int high, int part, int parts) {
    return low + (int)((int64_t)(high - low) * part / parts);
}

static double lap(double *began) {
    const double earlier = *began;
    *began = timer_now();
    return *began - earlier;
}

static bool gives_zeros_in_clear_air(const dynamics_call *call) {
    switch (call->kernel) {
    case MIX_SCALAR:
    case ADVECT_SCALAR:
        return !call->source;
    case MIX_TRACER:
    case FILTER:
    case FILTER_MONOTONIC:
    case STEP_UPWIND:
    case FIND_LIMITER:
    case FIND_MONOTONIC:
    case APPLY_LIMITER:
    case APPLY_MONOTONIC:
        return true;
    default:
        return false;
    }
}

static bool skips_clear_air(const dynamics_grid *grid, const dynamics_call *call) {
    return call->scalar.is_sparse && grid->stride_y != 0 &&
           (call->copies || gives_zeros_in_clear_air(call));
}

void dynamics_host_mark(dynamics_host host, const dynamics_grid *grid, cell_box rows,
                        float *field) {
    if (grid->stride_y == 0) /* two dimensions have no marks */
        return;
    const int end = LESSER(rows.high[AXIS_Y], grid->ny);
#pragma omp parallel for num_threads(host.threads) schedule(static) if (host.threads > 1)
    for (int j = GREATER(rows.low[AXIS_Y], 0); j < end; j++)
        sweeps_for(host.isa, grid)->mark_clear_air(grid, field, j);
}

/* After a sweep of those rows that has not kept the marks itself. */
static void mark_outputs(dynamics_host host, const dynamics_grid *grid, const dynamics_call *call,
                         cell_box rows) {
    for (int o = 0; call->sparse_outputs >> o; o++)
        if (call->sparse_outputs >> o & 1)
            dynamics_host_mark(host, grid, rows, call->out[o]);
}

static void run_by_levels(dynamics_host host, const dynamics_grid *grid,
                          const dynamics_call *call) {
    const int low = call->range.low[AXIS_Z], high = call->range.high[AXIS_Z];
    const int threads = host.threads;
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int t = 0; t < threads; t++) {
        cell_box layer = call->range;
        layer.low[AXIS_Z] = part_way(low, high, t, threads);
        layer.high[AXIS_Z] = part_way(low, high, t + 1, threads);
        sweeps_for(host.isa, grid)->sweep(grid, call, layer);
    }
    mark_outputs(host, grid, call, call->range);
}

static void copy_rows(const dynamics_sweeps *sweeps, const dynamics_grid *grid,
                      const dynamics_call *call, cell_box band) {
    for (int j = band.low[AXIS_Y]; j < band.high[AXIS_Y]; j++)
        if (skips_clear_air(grid, call))
            sweeps->copy_cloud_sides(grid, call, j);
        else
            dynamics_host_copy_row(call, j);
}

static void run_band(const call_list *calls, bool lagging, int low, int high) {
    const dynamics_grid *grid = calls->pass.grid;
    const dynamics_sweeps *sweeps = sweeps_for(calls->isa, grid);
    double began = timer_now();
    for (int c = 0; c < calls->pass.count; c++) {
        const dynamics_call *call = calls->pass.call[c];
        cell_box band = call->range;
        band.low[AXIS_Y] = GREATER(band.low[AXIS_Y], low);
        band.high[AXIS_Y] = LESSER(band.high[AXIS_Y], high);
        if (call->lags != lagging || band.low[AXIS_Y] >= band.high[AXIS_Y])
            continue;
        if (call->copies) {
            copy_rows(sweeps, grid, call, band);
        } else if (skips_clear_air(grid, call)) {
            sweeps->sweep_cloud(grid, call, band);
        } else {
            sweeps->sweep(grid, call, band);
            mark_outputs((dynamics_host){calls->isa, 1}, grid, call, band);
        }
        if (calls->seconds)
            calls->seconds[c] += lap(&began);
    }
}

/* One thread's rows. The calls that lag do their first and last rows after a barrier, because those
 * need the neighbouring threads' results. */
static void run_rows(const call_list *calls, int low, int high) {
    const int bands = CEIL_DIV(high - low, BAND_ROWS);
    for (int b = 0; b < bands; b++) {
        const int first = part_way(low, high, b, bands), end = part_way(low, high, b + 1, bands);
        run_band(calls, false, first, end);
        run_band(calls, true, GREATER(first - 1, low + 1), end - 1);
    }
    if (!calls->any_lags)
        return;
#pragma omp barrier
    run_band(calls, true, low, LESSER(low + 1, high));
    run_band(calls, true, GREATER(high - 1, low + 1), high);
}

/* Threads share the rows, or the levels if there are too few rows. */
void dynamics_host_run(dynamics_host host, dynamics_pass pass, double *seconds) {
    const dynamics_call *const *calls = pass.call;
    int low = 0, high = 0;
    bool any_lags = false;
    for (int c = 0; c < pass.count; c++) {
        any_lags = any_lags || calls[c]->lags;
        low = LESSER(low, calls[c]->range.low[AXIS_Y]);
        high = GREATER(high, calls[c]->range.high[AXIS_Y]);
    }
    if (host.threads > 1 && high - low < 4 * host.threads) {
        double began = timer_now();
        for (int c = 0; c < pass.count; c++) {
            if (calls[c]->copies)
                copy_rows(sweeps_for(host.isa, pass.grid), pass.grid, calls[c], calls[c]->range);
            else
                run_by_levels(host, pass.grid, calls[c]);
            seconds[c] += lap(&began);
        }
        return;
    }
#pragma omp parallel num_threads(host.threads)
    {
        const int own = omp_get_thread_num(), all = omp_get_num_threads();
        const call_list list = {host.isa, pass, any_lags, own ? NULL : seconds};
        run_rows(&list, part_way(low, high, own, all), part_way(low, high, own + 1, all));
    }
}
