/* The dynamics on a GPU. A thread takes four cells of a row, eight threads take a cache line, and
 * a block takes lines that lie one above the other, whose stencils overlap in its cache. Each
 * thread then marches along y, with the last face's flux in a register.
 *
 * One launch takes several calls. Their blocks for one tile are neighbours, and so run at the same
 * time. What the calls share, such as the winds that carry every field, then comes from memory only
 * once, and from the L2 cache for the rest. */
#ifndef GPU_CUDA_DYNAMICS_CUH
#define GPU_CUDA_DYNAMICS_CUH

#include "gpu/cuda/launch.cuh"

#define LANE_CUDA_STENCILS
#include "physics/dynamics/kernels.h"

/* Three blocks on a multiprocessor leave a thread 168 registers, which the largest kernels need. */
enum { BLOCK_THREADS = 128, BLOCKS_AT_ONCE = 3 };

enum { LINE_SHIFT = 3, LINE_CELLS = LANE_WIDTH << LINE_SHIFT, ROWS_AHEAD = 2 };

/* Longer strips spread a thread's start over more cells. Shorter ones leave less of the GPU idle at
 * the end of a launch, so each multiprocessor gets about this many blocks. */
enum { LONGEST_STRIP = 32, BLOCKS_PER_MULTIPROCESSOR = 32 };

/* How blocks cover a call's range. A row is one level of one strip. */
struct tiling {
    int low_x, low_z;
    unsigned tiles, levels;
    int width_shift; /* a tile is 2^width_shift threads wide */
};

struct launch_frame {
    dynamics_grid grid;
    tiling wide; /* of all the calls that are at least a line wide */
    int count, strip;
};

enum { MOST_CALLS = (MOST_ARGUMENT_BYTES - sizeof(launch_frame)) / sizeof(dynamics_call) };
static_assert(MOST_CALLS >= 10, "the carried fields of a usual storm share one launch");

struct dynamics_launch : launch_frame {
    dynamics_call call[MOST_CALLS];
};

SHARED_FN int extent(const cell_box &box, int axis) {
    return box.high[axis] - box.low[axis];
}

SHARED_FN bool is_wide(const cell_box &range) {
    return extent(range, AXIS_X) >= LINE_CELLS;
}

/* A narrow range, such as a western side, fills its warps with more levels and strips. */
SHARED_FN tiling tiling_of(const launch_frame &launch, const cell_box &range) {
    if (is_wide(range))
        return launch.wide;
    const int low_x = range.low[AXIS_X] & -LANE_WIDTH;
    int shift = 0;
    while (low_x + (LANE_WIDTH << shift) < range.high[AXIS_X])
        shift++;
    return {low_x, range.low[AXIS_Z], 1, (unsigned)extent(range, AXIS_Z), shift};
}

/* Strips start at multiples of their length, so that those of different calls coincide. */
SHARED_FN int first_row(const launch_frame &launch, const cell_box &range) {
    return range.low[AXIS_Y] & -launch.strip;
}

/* A thread's work. */
struct strip {
    grid_point start;
    int end;                       /* the row at which it ends */
    int lowest_level, warp_levels; /* of its warp */
};

DEVICE_FN strip find_strip(const dynamics_launch &launch, const dynamics_call &call) {
    const cell_box &range = call.range;
    const tiling cover = tiling_of(launch, range);
    const unsigned block = blockIdx.x / (unsigned)launch.count;
    const unsigned row = (block / cover.tiles * BLOCK_THREADS + threadIdx.x) >> cover.width_shift;
    const unsigned column = (block % cover.tiles << cover.width_shift) +
                            (threadIdx.x & ((1U << cover.width_shift) - 1));
    const int i = cover.low_x + (int)column * LANE_WIDTH;
    const int j = first_row(launch, range) + (int)(row / cover.levels) * launch.strip;
    const int k = cover.low_z + (int)(row % cover.levels);
    grid_point s = point_at(&launch.grid, &call, i,
                            LESSER(GREATER(j, range.low[AXIS_Y]), range.high[AXIS_Y]), k);
    s.first = range.low[AXIS_X] - i;
    s.end = range.high[AXIS_X] - i;
    const bool is_inside =
        s.first < LANE_WIDTH && s.end > 0 && k >= range.low[AXIS_Z] && k < range.high[AXIS_Z];
    return {s, is_inside ? LESSER(j + launch.strip, range.high[AXIS_Y]) : INT32_MIN,
            k - (int)(threadIdx.x % GPU_WARP >> cover.width_shift), GPU_WARP >> cover.width_shift};
}

/* Kernels that read the same arrays share a launch, which bears the name of the first. */
SHARED_FN constexpr dynamics_kernel family_of(dynamics_kernel kernel) {
    if (kernel == MIX_U || kernel == MIX_V || kernel == MIX_W || kernel == MIX_TRACER)
        return MIX_SCALAR;
    if (kernel == FILTER_MONOTONIC)
        return FILTER;
    const bool is_wind = kernel == PREDICT_U || kernel == PREDICT_V || kernel == PREDICT_W;
    return is_wind || kernel == FIND_LIMITER ? ADVECT_SCALAR : kernel;
}

template <dynamics_kernel KERNEL>
DEVICE_FN void work_on(grid_point s) {
#define WORK_IF_NAMED(name, work, ...)                                                             \
    if constexpr (KERNEL == (name))                                                                \
        (work);
    DYNAMICS_KERNELS(WORK_IF_NAMED)
}

/* Most of a stencil's loads hit the cache, so too few would be on their way from memory to keep it
 * busy. Each call asks ahead for its own field, and so for the others' winds. */
DEVICE_FN void fetch_ahead(const float *field, grid_point s, int reach) {
    const int rows = LESSER(reach + ROWS_AHEAD, s.grid->ny + HALO - 1 - s.j);
    const float *ahead = field + moved(s, AXIS_Y, rows).at;
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(ahead));
#endif
    (void)ahead;
}

template <dynamics_kernel KERNEL, int ORDER>
DEVICE_FN void march(grid_point s, int end) {
    s.usual_order = ORDER;
    lane flux = advects(KERNEL) ? low_flux(advected_by(KERNEL, s), s, AXIS_Y) : LANE(0.0f);
    NOT_UNROLLED do {
        flux_cache cache = {0.0f, &flux, NULL, NULL};
        grid_point cell = s;
        cell.has_cache = advects(KERNEL);
        cell.cache = advects(KERNEL) ? &cache : NULL;
        if (advects(KERNEL) || family_of(KERNEL) == FILTER)
            fetch_ahead(s.call->in, s, 3);
        if (family_of(KERNEL) == MIX_SCALAR)
            fetch_ahead(s.call->in, s, 1);
        if (advects(KERNEL) || KERNEL == STEP_UPWIND)
            fetch_ahead(s.call->start, s, KERNEL == STEP_UPWIND);
        work_on<KERNEL>(cell);
        s = after(s, AXIS_Y);
    }
    while (s.j < end)
        ;
}

/* A thread keeps its level, so it chooses its code once. The usual code has few branches, so its
 * loads can all be issued first. A warp with any other level takes the general code, and not both.
 */
template <dynamics_kernel KERNEL>
DEVICE_FN void sweep(const strip &own) {
    const dynamics_grid *grid = own.start.grid;
    const bool is_alike = usual_order(grid, KERNEL, own.lowest_level) &&
                          usual_order(grid, KERNEL, own.lowest_level + own.warp_levels - 1);
    const int order = is_alike ? usual_order(grid, KERNEL, own.start.k) : 0;
    /* Over terrain the kernels are large, and only the commonest are worth compiling twice. */
    if (order == 3 && (!OVER_TERRAIN || advects(KERNEL)))
        march<KERNEL, 3>(own.start, own.end);
    else if (order == 5 && advects(KERNEL) && !OVER_TERRAIN)
        march<KERNEL, 5>(own.start, own.end);
    else
        march<KERNEL, 0>(own.start, own.end);
}

template <dynamics_kernel FAMILY>
DEVICE_FN void run_family(const dynamics_launch &launch) {
    const dynamics_call &call = launch.call[blockIdx.x % (unsigned)launch.count];
    const strip own = find_strip(launch, call);
    if (own.start.j >= own.end)
        return;
#define SWEEP_IF_NAMED(name, ...)                                                                  \
    if constexpr (family_of(name) == FAMILY)                                                       \
        if (call.kernel == (name))                                                                 \
            sweep<name>(own);
    DYNAMICS_KERNELS(SWEEP_IF_NAMED)
}

/* The first holds a range and two budgets as well, and the others the fluxes of sloping levels.
 * They would spill on some cards. */
SHARED_FN constexpr int blocks_at_once(dynamics_kernel kernel) {
    const bool is_large = kernel == FIND_MONOTONIC ||
                          (OVER_TERRAIN && (kernel == MIX_SCALAR || kernel == FIND_IMAGE));
    return is_large ? BLOCKS_AT_ONCE - 1 : BLOCKS_AT_ONCE;
}

#define DEFINE_KERNEL(name, ...)                                                                   \
    static __global__ void __launch_bounds__(BLOCK_THREADS, blocks_at_once(name))                  \
        dynamics_##name(const __grid_constant__ dynamics_launch launch) {                          \
        run_family<name>(launch);                                                                  \
    }
DYNAMICS_KERNELS(DEFINE_KERNEL)

#define LIST_KERNEL(name, ...) dynamics_##name,
static void (*const KERNELS[])(dynamics_launch) = {DYNAMICS_KERNELS(LIST_KERNEL)};

/* The wide calls' tiles start on the same cache lines, and cover all their ranges. */
static tiling cover_wide_calls(const dynamics_launch &launch) {
    cell_box all = {{INT32_MAX, 0, INT32_MAX}, {INT32_MIN, 0, INT32_MIN}};
    for (const dynamics_call *call = launch.call; call < launch.call + launch.count; call++)
        for (int axis = 0; axis < AXES && is_wide(call->range); axis++) {
            all.low[axis] = LESSER(all.low[axis], call->range.low[axis]);
            all.high[axis] = GREATER(all.high[axis], call->range.high[axis]);
        }
    if (all.low[AXIS_X] > all.high[AXIS_X])
        return {};
    all.low[AXIS_X] &= -LINE_CELLS;
    return {all.low[AXIS_X], all.low[AXIS_Z], (unsigned)CEIL_DIV(extent(all, AXIS_X), LINE_CELLS),
            (unsigned)extent(all, AXIS_Z), LINE_SHIFT};
}

/* Every call gets as many blocks as the largest needs. */
static int64_t count_blocks(const dynamics_launch &launch) {
    int64_t most = 0;
    for (const dynamics_call *call = launch.call; call < launch.call + launch.count; call++) {
        const tiling cover = tiling_of(launch, call->range);
        const int64_t strips =
            CEIL_DIV(call->range.high[AXIS_Y] - first_row(launch, call->range), launch.strip);
        most = GREATER(most, cover.tiles * CEIL_DIV(strips * cover.levels << cover.width_shift,
                                                    BLOCK_THREADS));
    }
    return most * launch.count;
}

static void launch_calls(gpu_device *device, dynamics_launch &launch, int stream) {
    const int64_t enough = (int64_t)BLOCKS_PER_MULTIPROCESSOR * device->multiprocessors;
    launch.wide = cover_wide_calls(launch);
    for (launch.strip = LONGEST_STRIP; launch.strip > 1 && count_blocks(launch) < enough;)
        launch.strip /= 2;
    cuda_launch(device, KERNELS[family_of(launch.call->kernel)], count_blocks(launch),
                BLOCK_THREADS, stream, launch);
}

static bool has_cells(const cell_box &box) {
    return extent(box, AXIS_X) > 0 && extent(box, AXIS_Y) > 0 && extent(box, AXIS_Z) > 0;
}

/* More calls than a launch holds are shared evenly between several. */
static void launch_family(gpu_device *device, const dynamics_pass *pass, dynamics_kernel family,
                          int stream) {
    const auto belongs = [&](int c) {
        return family_of(pass->call[c]->kernel) == family && has_cells(pass->call[c]->range);
    };
    int left = 0;
    for (int c = 0; c < pass->count; c++)
        left += belongs(c);
    for (int c = 0; left > 0;) {
        dynamics_launch launch;
        memset(&launch, 0, sizeof launch);
        launch.grid = *pass->grid;
        for (const int share = CEIL_DIV(left, CEIL_DIV(left, (int)MOST_CALLS));
             launch.count < share; c++)
            if (belongs(c))
                launch.call[launch.count++] = *pass->call[c];
        launch_calls(device, launch, stream);
        left -= launch.count;
    }
}

static void launch_pass(gpu_device *device, const dynamics_pass *pass, int stream) {
    const dynamics_grid *grid = pass->grid;
    if ((grid->ny + 2 * HALO) * grid->stride_y + (grid->nz + 2) * grid->stride_z > INT32_MAX)
        cuda_note(device, cudaErrorInvalidValue, "a storm with over 2^31 cells on one GPU");
    for (int family = 0; family < DYNAMICS_KERNEL_COUNT; family++)
        launch_family(device, pass, (dynamics_kernel)family, stream);
}

#endif
