/* Most of a condensate or a tracer is zero, and the host is quicker if it does not even read that.
 * So a row of x counts as up to 32 blocks, and each row of y ends with a word for each level. A bit
 * is set while its block, and the row's cells within a stencil's reach of it, are known to be all
 * zeros. No result depends on these marks. */
#ifndef CPU_CLEAR_AIR_H
#define CPU_CLEAR_AIR_H

#include <stdint.h>
#include <string.h>

#include "base/lane_pack.h"
#include "physics/dynamics/cpu/host.h"
#include "physics/dynamics/cpu/tiles.h"

enum { WIDEST_REACH = 3, BLOCKS = 32, LAYER_LEVELS = 8 };
enum { WITHIN_REACH = (1 << WIDEST_REACH) - 1 }; /* of a line's cells, from before it */

/* A bit for each block of a row. */
typedef uint32_t block_set;

/* A call's rows, as blocks of whole cache lines. */
typedef struct block_grid {
    const dynamics_grid *grid;
    int nx, ny, nz, width;
    block_set all;
} block_grid;

static block_grid blocks_of(const dynamics_grid *grid) {
    const int nx = grid->nx, width = ROUND_UP(CEIL_DIV(nx, BLOCKS), LINE_FLOATS);
    return (block_grid){grid,     nx,    grid->ny,
                        grid->nz, width, UINT32_MAX >> (BLOCKS - CEIL_DIV(nx, width))};
}

static ptrdiff_t row_at(const block_grid *g, int j, int k) {
    return j * g->grid->stride_y + k * g->grid->stride_z;
}

/* The marks lie after the level of zeros above the lid. */
static ptrdiff_t marks_at(const block_grid *g, int j) {
    return row_at(g, j, g->nz + 1);
}

static void prefetch_marks(const block_grid *g, const float *field, int j) {
    for (int k = 0; k <= g->nz && j < g->ny; k += LINE_FLOATS)
        __builtin_prefetch(field + marks_at(g, j) + k, 0, 2);
}

static int block_end(const block_grid *g, int block) {
    return LESSER((block + 1) * g->width, g->nx);
}

/* A bit for each of the 16 floats from `line` on that is not +0. */
LANE_FN uint32_t filled_cells(const float *line) {
    uint32_t cells = 0;
    for (int i = 0; i < LINE_FLOATS; i += LANE_WIDTH)
        cells |= lane_set_nonzero(lane_to_bits(lane_load(line + i))) << i;
    return cells;
}

/* The `candidates` that hold anything, with the neighbouring blocks whose stencils would reach it.
 * The last block may also count some cells of the halo. */
LANE_FN block_set find_filled(const block_grid *g, const float *row, block_set candidates) {
    block_set filled = 0;
    for (; candidates; candidates &= candidates - 1) {
        const int block = __builtin_ctz(candidates), end = block_end(g, block);
        const uint32_t first = filled_cells(row + (ptrdiff_t)block * g->width);
        uint32_t any = first, last = first;
        for (int i = block * g->width + LINE_FLOATS; i < end; i += LINE_FLOATS)
            any |= last = filled_cells(row + i);
        const uint64_t reached = (uint64_t)((first & WITHIN_REACH) != 0) |
                                 (uint64_t)(any != 0) << 1 |
                                 (uint64_t)(last >> (LINE_FLOATS - WIDEST_REACH) != 0) << 2;
        filled |= (block_set)(reached << block >> 1);
    }
    return filled;
}

/* Most rows hold nothing, and this is the quickest way to tell. */
LANE_FN bool has_any(const block_grid *g, const float *row) {
    lane_bits bits = {0};
    for (int i = 0; i < g->nx; i += LANE_WIDTH)
        bits |= lane_to_bits(lane_load(row + i));
    return lane_any_bits(bits);
}

LANE_FN block_set survey_row(const block_grid *g, const float *row) {
    return has_any(g, row) ? find_filled(g, row, g->all) : 0;
}

static void mark_clear_air(const dynamics_grid *grid, float *field, int j) {
    const block_grid g = blocks_of(grid);
    block_set *marks = (block_set *)(field + marks_at(&g, j));
    for (int k = 0; k < g.nz; k++)
        marks[k] = ~survey_row(&g, field + row_at(&g, j, k));
}

/* Fills a row's halos along x. If they only repeat the row's own cells, the copy is skipped while
 * those cells and the halos are all zeros. The word after the marks holds how many columns of the
 * halos are known to be zeros. */
static void copy_cloud_sides(const dynamics_grid *grid, const dynamics_call *call, int j) {
    const block_grid g = blocks_of(grid);
    if (g.grid->owns_x_halos && j >= 0 && j < g.ny) {
        const block_set first_and_last = 1U | (g.all ^ g.all >> 1);
        const uint32_t width = (uint32_t)call->copies->count[AXIS_X];
        block_set *marks = (block_set *)(call->out[0] + marks_at(&g, j)), filled = 0;
        for (int k = 0; k < g.nz; k++)
            filled |= ~marks[k] & first_and_last;
        if (!filled && marks[g.nz] >= width)
            return;
        marks[g.nz] = filled ? 0 : width;
    }
    dynamics_host_copy_row(call, j);
}

/* Halos have no marks, so they are read. */
static void add_row(block_set *busy, const block_grid *g, const float *field, int j) {
    const block_set *marks = (const block_set *)(field + marks_at(g, j));
    if (j >= 0 && j < g->ny)
        for (int k = 0; k < g->nz; k++)
            busy[k] |= ~marks[k];
    else
        for (int k = 0; k < g->nz; k++)
            busy[k] |= survey_row(g, field + row_at(g, j, k));
}

static void add_x_halos(block_set *busy, const block_grid *g, const float *field, int j) {
    const block_set east = UINT32_MAX << (GREATER(g->nx - WIDEST_REACH, 0) / g->width);
    for (int k = 0; k < g->nz; k++) {
        const float *row = field + row_at(g, j, k);
        busy[k] |= (filled_cells(row - LINE_FLOATS) >> (LINE_FLOATS - WIDEST_REACH) ? 1U : 0U) |
                   (filled_cells(row + g->nx) & WITHIN_REACH ? east : 0U);
    }
}

/* Adds, for each level, the band's blocks whose stencils may meet something in `field`. */
static void add_field(block_set *busy, const block_grid *g, const float *field, cell_box band,
                      int reach) {
    block_set own[MOST_HOST_LEVELS];
    memset(own, 0, (size_t)g->nz * sizeof *own);
    for (int j = band.low[AXIS_Y]; j < band.high[AXIS_Y]; j++) {
        prefetch_marks(g, field, j + reach + BAND_ROWS);
        add_row(own, g, field, j);
        if (reach > 0 && !g->grid->owns_x_halos)
            add_x_halos(busy, g, field, j);
    }
    for (int step = -reach; step <= reach; step++)
        for (int k = GREATER(-step, 0); k < g->nz - GREATER(step, 0); k++)
            busy[k] |= own[k + step];
    for (int step = 1; step <= reach; step++) {
        add_row(busy, g, field, band.low[AXIS_Y] - step);
        add_row(busy, g, field, band.high[AXIS_Y] - 1 + step);
    }
}

static void find_busy_blocks(block_set *busy, const block_grid *g, const dynamics_call *call,
                             cell_box band) {
    memset(busy, 0, (size_t)g->nz * sizeof *busy);
    const dynamics_kernel kernel = call->kernel;
    if (applies_limiter(kernel))
        add_field(busy, g, call->factors, band, 1);
    else if (kernel == STEP_UPWIND)
        add_field(busy, g, call->start, band, 1);
    else
        add_field(busy, g, call->in, band,
                  kernel == MIX_SCALAR || kernel == MIX_TRACER ? 1 : WIDEST_REACH);
    if (advects(kernel))
        add_field(busy, g, call->start, band, finds_limiter(kernel));
    if (kernel == FIND_MONOTONIC)
        add_field(busy, g, call->source, band, 1);
    for (int k = 0; k < g->nz; k++)
        busy[k] &= g->all;
}

/* Each run of neighbouring blocks is one sweep. */
static void sweep_blocks(const dynamics_call *call, const block_grid *g, cell_box part,
                         uint64_t blocks) {
    while (blocks) {
        const int first = __builtin_ctzll(blocks),
                  end = first + __builtin_ctzll(~(blocks >> first));
        part.low[AXIS_X] = first * g->width;
        part.high[AXIS_X] = block_end(g, end - 1);
        sweep(g->grid, call, part);
        blocks &= UINT64_MAX << end;
    }
}

/* Updates a row's marks after a sweep of its `busy` blocks. With `zeroes`, it also clears the other
 * blocks that still hold old values. */
static void settle_row(const block_grid *g, float *field, int j, const block_set *busy,
                       bool zeroes) {
    block_set *marks = (block_set *)(field + marks_at(g, j));
    prefetch_marks(g, field, j + BAND_ROWS);
    for (int k = 0; k < g->nz; k++) {
        float *row = field + row_at(g, j, k);
        const block_set old = ~marks[k] & g->all;
        if (!(old | busy[k]))
            continue;
        for (block_set stale = zeroes ? old & ~busy[k] : 0; stale; stale &= stale - 1) {
            const int block = __builtin_ctz(stale), first = block * g->width;
            memset(row + first, 0, (size_t)(block_end(g, block) - first) * sizeof *row);
        }
        marks[k] = ~(find_filled(g, row, busy[k]) | (zeroes ? 0 : old));
    }
}

/* In clear air the kernels give zeros, except those that apply a limiter, which change nothing.
 * Several levels are swept together over the union of their blocks, because starting a sweep costs
 * more than a few cells do. */
static void sweep_cloud(const dynamics_grid *grid, const dynamics_call *call, cell_box band) {
    const block_grid g = blocks_of(grid);
    block_set busy[MOST_HOST_LEVELS];
    find_busy_blocks(busy, &g, call, band);
    for (int k = 0; k < g.nz; k++) {
        block_set any = busy[k];
        band.low[AXIS_Z] = k;
        while (any && k + 1 < LESSER(g.nz, band.low[AXIS_Z] + LAYER_LEVELS) && busy[k + 1])
            any |= busy[++k];
        band.high[AXIS_Z] = k + 1;
        sweep_blocks(call, &g, band, any);
    }
    for (int o = 0; o < (finds_limiter(call->kernel) ? 2 : 1); o++)
        for (int j = band.low[AXIS_Y]; j < band.high[AXIS_Y]; j++)
            settle_row(&g, call->out[o], j, busy, !applies_limiter(call->kernel));
}

#endif
