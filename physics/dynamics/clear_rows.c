#include "physics/dynamics/clear_rows.h"

#include <stdint.h>
#include <string.h>

#include "base/common.h"

enum { WIDEST_REACH = 3, RUN = 256 };

static ptrdiff_t row_at(const dynamics_grid *grid, int j, int k) {
    return j * grid->stride_y + k * grid->stride_z;
}

/* They follow the level of zeros above the lid. */
static ptrdiff_t marks_at(const dynamics_grid *grid, int j) {
    return row_at(grid, j, grid->nz + 1);
}

static bool is_clear(const float *row, int count) {
    static const float ZEROS[RUN] = {0};
    for (int i = 0; i < count; i += RUN)
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a zero's sign counts */
        if (memcmp(row + i, ZEROS, (size_t)LESSER(count - i, RUN) * sizeof *row) != 0)
            return false;
    return true;
}

static void mark_rows(const dynamics_call *call, float *field, int j, int first, int end) {
    uint8_t *marks = (uint8_t *)(field + marks_at(&call->grid, j));
    for (int k = first; k < end; k++)
        marks[k] = is_clear(field + row_at(&call->grid, j, k), call->range.high[AXIS_X]);
}

void clear_rows_find(const dynamics_call *call, float *field, int threads) {
#pragma omp parallel for num_threads(threads) schedule(static) if (threads > 1)
    for (int j = 0; j < call->range.high[AXIS_Y]; j++)
        mark_rows(call, field, j, 0, call->grid.nz);
}

/* Unsets the levels whose stencils may meet something in `field`. Halos have no marks. */
static void narrow(uint8_t *restrict idle, const dynamics_call *call, const float *field, int j,
                   int reach) {
    const dynamics_grid *grid = &call->grid;
    const int nz = grid->nz, nx = call->range.high[AXIS_X];
    if (j < reach || j + reach >= call->range.high[AXIS_Y]) {
        memset(idle, 0, (size_t)nz);
        return;
    }
    for (int step = -reach; step <= reach; step++) {
        const uint8_t *beside = (const uint8_t *)(field + marks_at(grid, j + step)),
                      *own = (const uint8_t *)(field + marks_at(grid, j));
        for (int k = 0; k < nz; k++)
            idle[k] &= beside[k];
        for (int k = GREATER(-step, 0); k < nz - GREATER(step, 0); k++)
            idle[k] &= own[k + step];
    }
    for (int k = 0; k < nz && reach > 0 && !grid->owns_x_halos; k++) {
        const float *row = field + row_at(grid, j, k);
        if (idle[k] && reach == 1)
            idle[k] = is_clear(row - 1, 1) && is_clear(row + nx, 1);
        else if (idle[k])
            idle[k] =
                is_clear(row - WIDEST_REACH, WIDEST_REACH) && is_clear(row + nx, WIDEST_REACH);
    }
}

static void find_idle_levels(uint8_t *idle, const dynamics_call *call, int j) {
    memset(idle, 1, (size_t)call->grid.nz);
    if (call->kernel == APPLY_CUTS) {
        narrow(idle, call, call->cuts, j, 1);
    } else if (call->kernel == MIX_SCALAR) {
        narrow(idle, call, call->in, j, 1);
    } else {
        narrow(idle, call, call->in, j, WIDEST_REACH);
        narrow(idle, call, call->start, j, call->kernel == FIND_CUTS);
    }
}

static void zero_rows(const dynamics_call *call, float *field, int j, int first, int end) {
    uint8_t *marks = (uint8_t *)(field + marks_at(&call->grid, j));
    for (int k = first; k < end; k++)
        if (!marks[k]) {
            memset(field + row_at(&call->grid, j, k), 0,
                   (size_t)call->range.high[AXIS_X] * sizeof *field);
            marks[k] = 1;
        }
}

/* Where they are idle the kernels give zeros, except APPLY_CUTS, which does nothing. */
void clear_rows_sweep(dynamics_sweep sweep, const dynamics_call *call, cell_box part) {
    uint8_t idle[MOST_CLEAR_LEVELS];
    const int nz = call->grid.nz, outputs = call->kernel == FIND_CUTS ? 2 : 1;
    for (int j = part.low[AXIS_Y]; j < part.high[AXIS_Y]; j++) {
        find_idle_levels(idle, call, j);
        for (int first = 0, end = 0; first < nz; first = end) {
            while (end < nz && idle[end] == idle[first])
                end++;
            if (!idle[first])
                sweep(call, (cell_box){{0, j, first}, {part.high[AXIS_X], j + 1, end}});
            for (int o = 0; o < outputs; o++)
                if (!idle[first])
                    mark_rows(call, call->out[o], j, first, end);
                else if (call->kernel != APPLY_CUTS)
                    zero_rows(call, call->out[o], j, first, end);
        }
    }
}
