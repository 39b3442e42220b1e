#include "physics/microphysics/common/host.h"

#include <fenv.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

static const host_kernel *kernel_for(const microphysics_call *call, pileus_isa isa) {
    const microphysics_scheme *scheme = call->scheme;
    if (isa != PILEUS_ISA_AVX2 && isa != PILEUS_ISA_AVX512)
        return scheme->portable;
    if (microphysics_has_rates(call))
        return scheme->avx2_with_rates;
    return isa == PILEUS_ISA_AVX2 ? scheme->avx2 : scheme->avx512;
}

/* How the columns are dealt out. Rows are cut into tiles, which are advanced where they lie. If the
 * rows are strided or shorter than a lane, each tile is instead a packed copy of some columns. */
typedef struct tiling {
    const host_kernel *kernel;
    const microphysics_call *call;
    bool in_place;
    ptrdiff_t rows, row_length; /* rows that follow on without a gap count as one */
    ptrdiff_t row_groups, row_tiles;
    ptrdiff_t tiles;
    int tile_groups;
} tiling;

/* A thread's own memory. */
typedef struct scratch {
    float *work, *packed;
} scratch;

static tiling plan_tiles(const microphysics_host *host, const microphysics_call *call) {
    const pileus_grid *grid = &call->grid;
    const host_kernel *kernel = kernel_for(call, host->isa);
    const int width = kernel->width;
    const bool consecutive = grid->stride_x == 1 && grid->surface_stride_x == 1;
    const bool one_row =
        consecutive && grid->stride_y == grid->nx && grid->surface_stride_y == grid->nx;
    tiling plan = {.kernel = kernel, .call = call, .rows = one_row ? 1 : grid->ny};
    plan.row_length = (ptrdiff_t)grid_columns(grid) / plan.rows;
    plan.in_place = consecutive && plan.row_length >= width;
    /* Small grids take narrower tiles, so that every thread gets several. */
    const ptrdiff_t columns = (ptrdiff_t)grid_columns(grid);
    const ptrdiff_t fair = columns / ((ptrdiff_t)width * host->threads * 8);
    plan.tile_groups = (int)GREATER(LESSER(fair, CEIL_DIV(host->tile_columns, width)), 2);
    plan.tile_groups = LESSER(plan.tile_groups, kernel->max_groups);
    plan.row_groups = CEIL_DIV(plan.row_length, width);
    plan.row_tiles = CEIL_DIV(plan.row_groups, plan.tile_groups);
    plan.tiles = plan.in_place ? plan.rows * plan.row_tiles
                               : CEIL_DIV(columns, (ptrdiff_t)plan.tile_groups * width);
    return plan;
}

/* `count` consecutive columns: where they start in the call's arrays, and in the packed row. */
typedef struct stretch {
    ptrdiff_t x, y, packed_x, count;
} stretch;

static void copy_floats(float *to, ptrdiff_t to_step, const float *from, ptrdiff_t from_step,
                        ptrdiff_t count) {
    if (to_step == 1 && from_step == 1 && count >= 8)
        memcpy(to, from, (size_t)count * sizeof *to);
    else
        for (ptrdiff_t i = 0; i < count; i++)
            to[i * to_step] = from[i * from_step];
}

static void copy_stretch(const microphysics_call *call, const microphysics_call *packed, stretch s,
                         bool unpack) {
    const pileus_grid *grid = &call->grid;
    for (int a = 0; a < array_count(call->scheme); a++) {
        if (!call->array[a] ||
            !(unpack ? array_is_written(call->scheme, a) : array_is_read(call->scheme, a)))
            continue;
        const bool surface = array_is_surface(call->scheme, a);
        const ptrdiff_t step = surface ? grid->surface_stride_x : grid->stride_x;
        const ptrdiff_t row = surface ? grid->surface_offset + s.y * grid->surface_stride_y
                                      : grid->offset + s.y * grid->stride_y;
        for (int k = 0; k < (surface ? 1 : grid->nz); k++) {
            float *home = call->array[a] + (row + s.x * step + k * grid->stride_z);
            float *copy = packed->array[a] + (s.packed_x + k * packed->grid.stride_z);
            if (unpack)
                copy_floats(home, step, copy, 1, s.count);
            else
                copy_floats(copy, 1, home, step, s.count);
        }
    }
}

/* A row's last lane may overlap the one before. Splitting evenly keeps both in one tile. */
static column_strip strip_of(const tiling *plan, ptrdiff_t tile) {
    const ptrdiff_t width = plan->kernel->width, in_row = tile % plan->row_tiles;
    const ptrdiff_t x = in_row * plan->row_groups / plan->row_tiles * width;
    const ptrdiff_t end = (in_row + 1) * plan->row_groups / plan->row_tiles * width;
    return (column_strip){x, tile / plan->row_tiles, (int)(LESSER(end, plan->row_length) - x),
                          end < plan->row_length ? end - x : plan->call->grid.stride_y - x};
}

/* Up to `most` columns from number `index` on, as far as the end of its row. */
static stretch stretch_from(const tiling *plan, ptrdiff_t index, ptrdiff_t packed_x,
                            ptrdiff_t most) {
    const ptrdiff_t x = index % plan->row_length;
    return (stretch){x, index / plan->row_length, packed_x, LESSER(plan->row_length - x, most)};
}

static void copy_columns(const tiling *plan, const microphysics_call *packed, ptrdiff_t first,
                         ptrdiff_t count, bool unpack) {
    for (ptrdiff_t done = 0; done < count;) {
        const stretch next = stretch_from(plan, first + done, done, count - done);
        copy_stretch(plan->call, packed, next, unpack);
        done += next.count;
    }
    for (ptrdiff_t spare = count; !unpack && spare < packed->grid.nx; spare++)
        copy_stretch(plan->call, packed, stretch_from(plan, first, spare, 1), false);
}

static void advance_copy(const tiling *plan, ptrdiff_t tile, scratch memory) {
    const host_kernel *kernel = plan->kernel;
    const ptrdiff_t capacity = (ptrdiff_t)plan->tile_groups * kernel->width,
                    first = tile * capacity;
    const ptrdiff_t count = LESSER(plan->rows * plan->row_length - first, capacity);
    const int columns = (int)ROUND_UP(count, kernel->width);
    const microphysics_call row = microphysics_part(plan->call, (column_box){0, 0, columns, 1});
    const microphysics_call packed = microphysics_compact(&row, memory.packed);
    copy_columns(plan, &packed, first, count, false);
    kernel->advance(&packed, (column_strip){.columns = columns}, memory.work);
    copy_columns(plan, &packed, first, count, true);
}

/* Each thread owns a run of the tiles, and so finds its columns in its own cache at the next step.
 * When it has done those, it helps the others with theirs. */
typedef struct tile_queue {
    _Alignas(64) atomic_ptrdiff_t next;
    ptrdiff_t end;
} tile_queue;

/* Every thread of the team calls it. It sets aside the caller's floating-point modes: flushing
 * denormals would change the bits, and masked lanes raise exceptions that must not trap. */
static void share_out(const tiling *plan, tile_queue *queues, int count, scratch memory) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (int turn = 0; turn < count; turn++) {
        tile_queue *queue = &queues[(omp_get_thread_num() + turn) % count];
        for (ptrdiff_t tile = queue->next++; tile < queue->end; tile = queue->next++)
            if (plan->in_place)
                plan->kernel->advance(plan->call, strip_of(plan, tile), memory.work);
            else
                advance_copy(plan, tile, memory);
    }
    fesetenv(&callers);
}

pileus_status microphysics_host_run(const microphysics_host *host, const microphysics_call *call,
                                    pileus_error *error) {
    if (grid_columns(&call->grid) == 0)
        return PILEUS_OK;
    const tiling plan = plan_tiles(host, call);
    const int width = plan.kernel->width;
    const microphysics_call widest =
        microphysics_part(call, (column_box){0, 0, plan.tile_groups * width, 1});
    const size_t work_floats =
        ROUND_UP(plan.kernel->work_lanes(call, plan.tile_groups) * (size_t)width, 64);
    const size_t thread_floats = work_floats + microphysics_compact_floats(&widest);
    const int threads = (int)LESSER(host->threads, plan.tiles);
    AUTO_FREE float *memory =
        memory_allocate((size_t)threads * thread_floats, sizeof *memory, error);
    AUTO_FREE tile_queue *queues = memory_allocate((size_t)threads, sizeof *queues, error);
    if (!memory || !queues)
        return PILEUS_ERROR_MEMORY;
    for (int t = 0; t < threads; t++) {
        atomic_init(&queues[t].next, plan.tiles * t / threads);
        queues[t].end = plan.tiles * (t + 1) / threads;
    }
#pragma omp parallel num_threads(threads)
    {
        float *own = memory + (size_t)omp_get_thread_num() * thread_floats;
        share_out(&plan, queues, threads, (scratch){own, own + work_floats});
    }
    return PILEUS_OK;
}
