/* Applies factored columns to others: the swaps and the triangular solve that give rows of U, and
 * the update of the rows below. One launch serves fronts of different sizes. */
#include "gpu/cuda/lu_front.cuh"

struct elimination_launch {
    elimination_set set;
    int tiles_down, tiles; /* of each elimination */
};

DEVICE_INLINE lu_elimination elimination_of_block(const elimination_launch &launch) {
    if (!launch.set.jobs)
        return launch.set.single;
    return job_elimination(&launch.set.jobs[(int)blockIdx.x / launch.tiles], launch.set.stage,
                           launch.set.first);
}

enum { TILE = GPU_WARP, SOLVE_WARPS = 8, SOLVE_THREADS = SOLVE_WARPS * GPU_WARP };
enum { SOLVE_COLUMNS = TILE / SOLVE_WARPS }; /* of a thread */

typedef double square_tile[TILE][TILE + 1]; /* by column */

DEVICE_INLINE void read_padded(square_tile tile, const double *from, ptrdiff_t stride, int rows,
                               int columns) {
#pragma unroll
    for (int c = 0; c < SOLVE_COLUMNS; c++) {
        const int j = warp_index() + c * SOLVE_WARPS;
        tile[j][lane_index()] =
            lane_index() < rows && j < columns ? from[lane_index() + j * stride] : 0.0;
    }
}

DEVICE_INLINE void swap_rows(const lu_elimination &work) {
    __shared__ int swaps[MOST_BLOCK_PIVOTS];
    static_assert((int)SOLVE_THREADS >= (int)MOST_BLOCK_PIVOTS, "a thread reads each swap");
    if (thread_index() < work.pivots)
        swaps[thread_index()] = work.swaps[thread_index()] - work.first_row;
    __syncthreads();
    if (thread_index() < work.columns) {
        double *column = work.target + thread_index() * work.stride;
        for (int k = 0; k < work.pivots; k++)
            if (swaps[k] != k)
                exchange(column[k], column[swaps[k]]);
    }
    __syncthreads();
}

/* By one thread, in registers. The diagonal of `lower` counts as ones. */
DEVICE_INLINE void substitute(double *column, const square_tile lower) {
    double x[TILE];
#pragma unroll
    for (int i = 0; i < TILE; i++)
        x[i] = column[i];
#pragma unroll
    for (int k = 0; k < TILE; k++) {
        column[k] = x[k];
#pragma unroll
        for (int i = k + 1; i < TILE; i++)
            x[i] = minus_product(x[i], lower[k][i], x[k]);
    }
}

/* Rows `top` onward of U = L^-1 B, for one tile, given the rows above. */
DEVICE_INLINE void solve_tile(const lu_elimination &work, int top) {
    __shared__ square_tile lower, solved, unsolved;
    const int rows = work.pivots - top, row = lane_index();
    double sum[SOLVE_COLUMNS] = {};
    read_padded(unsolved, work.target + top, work.stride, rows, work.columns);
    for (int left = 0; left < top; left += TILE) {
        read_padded(lower, work.panel + top + left * work.panel_stride, work.panel_stride, rows,
                    TILE);
        read_padded(solved, work.target + left, work.stride, TILE, work.columns);
        __syncthreads();
#pragma unroll 8
        for (int k = 0; k < TILE; k++)
#pragma unroll
            for (int c = 0; c < SOLVE_COLUMNS; c++)
                sum[c] = __fma_rn(lower[k][row], solved[warp_index() + c * SOLVE_WARPS][k], sum[c]);
        __syncthreads();
    }
    read_padded(lower, work.panel + top * (work.panel_stride + 1), work.panel_stride, rows, rows);
#pragma unroll
    for (int c = 0; c < SOLVE_COLUMNS; c++)
        unsolved[warp_index() + c * SOLVE_WARPS][row] -= sum[c];
    __syncthreads();
    if (thread_index() < work.columns)
        substitute(unsolved[thread_index()], lower);
    __syncthreads();
    for (int j = warp_index(); j < work.columns && row < rows; j += SOLVE_WARPS)
        work.target[top + row + j * work.stride] = unsolved[j][row];
    __syncthreads();
}

/* A block to each TILE columns. */
static __global__ void __launch_bounds__(SOLVE_THREADS, 1)
    lu_solve_rows(const elimination_launch launch) {
    lu_elimination work = elimination_of_block(launch);
    const int left = (int)blockIdx.x % launch.tiles * TILE;
    if (left >= work.columns)
        return;
    work.target += left * work.stride;
    work.columns = LESSER(work.columns - left, (int)TILE);
    swap_rows(work);
    for (int top = 0; top < work.pivots; top += TILE)
        solve_tile(work, top);
}

/* A block updates SIDE by SIDE entries, DEPTH pivots at a time. A thread keeps ROWS by COLUMNS of
 * them in registers, so that 12 loads from shared memory feed 32 multiplications. */
enum { SIDE = 64, DEPTH = 8, ROWS = 4, COLUMNS = 8, THREADS_DOWN = SIDE / ROWS };
enum { UPDATE_THREADS = THREADS_DOWN * (SIDE / COLUMNS), LOADS = SIDE * DEPTH / UPDATE_THREADS };

/* C -= L U, for one block. */
struct tile_product {
    const double *lower, *upper;
    double *changed;
    ptrdiff_t lower_stride, stride;
    int rows, columns, pivots;
};

/* A thread's share of the next DEPTH pivots, on its way to shared memory. */
struct slab_share {
    double lower[LOADS], upper[LOADS];
};

struct slab {
    double lower[DEPTH][SIDE], upper[SIDE][DEPTH + 1];
};

DEVICE_INLINE void fetch_share(slab_share &share, const tile_product &tile, int first) {
#pragma unroll
    for (int n = 0; n < LOADS; n++) {
        const int at = thread_index() + n * UPDATE_THREADS;
        const int row = at % SIDE, of_lower = first + at / SIDE;
        const int column = at / DEPTH, of_upper = first + at % DEPTH;
        share.lower[n] = row < tile.rows && of_lower < tile.pivots
                             ? tile.lower[row + of_lower * tile.lower_stride]
                             : 0.0;
        share.upper[n] = column < tile.columns && of_upper < tile.pivots
                             ? tile.upper[of_upper + column * tile.stride]
                             : 0.0;
    }
}

DEVICE_INLINE void store_share(slab &to, const slab_share &share) {
#pragma unroll
    for (int n = 0; n < LOADS; n++) {
        const int at = thread_index() + n * UPDATE_THREADS;
        to.lower[at / SIDE][at % SIDE] = share.lower[n];
        to.upper[at / DEPTH][at % DEPTH] = share.upper[n];
    }
}

DEVICE_INLINE void subtract_slab(double (&entry)[COLUMNS][ROWS], const slab &from, int row,
                                 int column) {
#pragma unroll 2
    for (int k = 0; k < DEPTH; k++)
#pragma unroll
        for (int c = 0; c < COLUMNS; c++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                entry[c][r] = minus_product(entry[c][r], from.lower[k][row + r * THREADS_DOWN],
                                            from.upper[column + c][k]);
}

DEVICE_INLINE void update_tile(const tile_product &tile) {
    __shared__ slab current;
    const int row = thread_index() % THREADS_DOWN, column = thread_index() / THREADS_DOWN * COLUMNS;
    slab_share next;
    fetch_share(next, tile, 0);
    double entry[COLUMNS][ROWS];
#pragma unroll
    for (int n = 0; n < COLUMNS * ROWS; n++) {
        const int i = row + n % ROWS * THREADS_DOWN, j = column + n / ROWS;
        entry[n / ROWS][n % ROWS] =
            i < tile.rows && j < tile.columns ? tile.changed[i + j * tile.stride] : 0.0;
    }
    for (int first = 0; first < tile.pivots; first += DEPTH) {
        store_share(current, next);
        __syncthreads();
        if (first + DEPTH < tile.pivots)
            fetch_share(next, tile, first + DEPTH);
        if (row < tile.rows && column < tile.columns)
            subtract_slab(entry, current, row, column);
        __syncthreads();
    }
#pragma unroll
    for (int n = 0; n < COLUMNS * ROWS; n++) {
        const int i = row + n % ROWS * THREADS_DOWN, j = column + n / ROWS;
        if (i < tile.rows && j < tile.columns)
            tile.changed[i + j * tile.stride] = entry[n / ROWS][n % ROWS];
    }
}

static __global__ void __launch_bounds__(UPDATE_THREADS, 2)
    lu_update_tiles(const elimination_launch launch) {
    const lu_elimination work = elimination_of_block(launch);
    const int tile = (int)blockIdx.x % launch.tiles;
    const int top = work.pivots + tile % launch.tiles_down * SIDE;
    const int left = tile / launch.tiles_down * SIDE;
    if (top >= work.rows || left >= work.columns)
        return;
    double *upper = work.target + left * work.stride;
    update_tile({work.panel + top, upper, upper + top, work.panel_stride, work.stride,
                 work.rows - top, work.columns - left, work.pivots});
}

void cuda_lu_solve_rows(gpu_device *device, const elimination_set *set, int stream) {
    const elimination_launch launch = {*set, 1, CEIL_DIV(set->most_columns, TILE)};
    if (launch.tiles > 0)
        CUDA_LAUNCH(device, lu_solve_rows, (unsigned)set->count * (unsigned)launch.tiles,
                    SOLVE_THREADS, device->streams[stream], launch);
}

void cuda_lu_update(gpu_device *device, const elimination_set *set, int stream) {
    const int down = CEIL_DIV(set->most_rows, SIDE);
    const elimination_launch launch = {*set, down, down * CEIL_DIV(set->most_columns, SIDE)};
    if (launch.tiles > 0)
        CUDA_LAUNCH(device, lu_update_tiles, (unsigned)set->count * (unsigned)launch.tiles,
                    UPDATE_THREADS, device->streams[stream], launch);
}
