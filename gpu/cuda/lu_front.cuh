/* What the solver's kernels share: the choice of pivots, and a front in shared memory. */
#ifndef GPU_CUDA_LU_FRONT_CUH
#define GPU_CUDA_LU_FRONT_CUH

#include <float.h>

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/lu.h"

#define WHOLE_WARP 0xffffffffU

DEVICE_FN int thread_index() {
    return (int)threadIdx.x;
}

DEVICE_FN int lane_index() {
    return thread_index() % GPU_WARP;
}

DEVICE_FN int warp_index() {
    return thread_index() / GPU_WARP;
}

/* Tells the compiler that a pointer from a table is to global memory. Otherwise it would use
 * generic loads and stores, and keep them in order with those of shared memory. */
template <typename T>
DEVICE_FN T *in_global(T *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

DEVICE_FN double minus_product(double sum, double a, double b) {
    return __fma_rn(-a, b, sum);
}

DEVICE_FN void exchange(double &a, double &b) {
    const double held = a;
    a = b;
    b = held;
}

/* Both are false for NaN. */
DEVICE_FN bool can_divide_by(double pivot) {
    return fabs(pivot) >= DBL_MIN && fabs(pivot) <= DBL_MAX;
}

DEVICE_FN bool is_large_enough(double pivot, double below, double threshold) {
    return threshold * fabs(below) <= fabs(pivot);
}

struct candidate {
    double size;
    int row;
};

DEVICE_FN candidate better(candidate a, candidate b) {
    return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a;
}

DEVICE_FN candidate best_of_warp(candidate best) {
#pragma unroll
    for (int flip = GPU_WARP / 2; flip > 0; flip /= 2)
        best = better(best, {__shfl_xor_sync(WHOLE_WARP, best.size, flip),
                             __shfl_xor_sync(WHOLE_WARP, best.row, flip)});
    return best;
}

DEVICE_FN int triangle_at(int pivots, int row, int column) {
    return column * pivots - column * (column + 1) / 2 + row;
}

/* Where an entry of L, or of U transposed, goes among a job's packed values. */
DEVICE_FN size_t packed_at(int order, int own, int side, int row, int column) {
    const int first = column / MOST_BLOCK_PIVOTS * MOST_BLOCK_PIVOTS;
    const int pivots = LESSER(own - first, (int)MOST_BLOCK_PIVOTS);
    const int i = row - first, j = column - first;
    const size_t start = packed_values_before(order, first) +
                         (side == SIDE_U ? packed_side_values(order, own, first) : 0);
    if (i < pivots)
        return start + (size_t)triangle_at(pivots, i, j);
    return start + (size_t)(pivots * (pivots + 1) / 2 + i - pivots) +
           (size_t)j * (size_t)(order - first - pivots);
}

/* The odd stride lets a warp read a row without bank conflicts. */
template <int SIZE>
struct shared_front {
    double column[SIZE][SIZE + 1];
    double inverse[SIZE]; /* of each pivot */
    int swaps[SIZE];
};

/* Every warp finds this for itself, which saves a barrier. After matching and scaling the diagonal
 * usually wins, and one vote shows that. */
template <int SIZE>
DEVICE_FN int pivot_row(const double *column, int k, int summed) {
    candidate best = {fabs(column[k]), k};
#pragma unroll
    for (int top = 0; top < SIZE; top += GPU_WARP) {
        const int row = top + lane_index();
        if (row > k && row < summed)
            best = better(best, {fabs(column[row]), row});
    }
    return __any_sync(WHOLE_WARP, best.row != k) ? best_of_warp(best).row : k;
}

/* Each thread has one row of every (THREADS / SIZE)th column. All its loads precede its stores,
 * which the compiler cannot arrange for itself. */
template <int SIZE, int THREADS>
DEVICE_FN void subtract_pivot_row(shared_front<SIZE> &front, int k, int order, double factor) {
    constexpr int GROUPS = THREADS / SIZE, COLUMNS = SIZE / GROUPS;
    const int row = thread_index() % SIZE, group = thread_index() / SIZE;
    double changed[COLUMNS];
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
        const int j = group + c * GROUPS;
        changed[c] = j > k && j < order
                         ? minus_product(front.column[j][row], factor, front.column[j][k])
                         : 0.0;
    }
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
        const int j = group + c * GROUPS;
        if (j > k && j < order)
            front.column[j][row] = changed[c];
    }
}

/* Eliminates the first `own` columns; L has yet to be scaled by `inverse`. Call it after a barrier;
 * it ends with one. If a pivot fails, at least one thread gets false. */
template <int SIZE, int THREADS>
DEVICE_FN bool eliminate(shared_front<SIZE> &front, int order, int own, double threshold) {
    const int row = thread_index() % SIZE;
    bool passes = true;
    for (int k = 0; k < own; k++) {
        const int chosen = pivot_row<SIZE>(front.column[k], k, own);
        if (chosen != k) {
            __syncthreads();
            if (thread_index() < order)
                exchange(front.column[thread_index()][k], front.column[thread_index()][chosen]);
            __syncthreads();
        }
        const double pivot = front.column[k][k], inverse = 1.0 / pivot;
        if (thread_index() == 0) {
            front.inverse[k] = inverse;
            front.swaps[k] = chosen;
            passes = passes && can_divide_by(pivot);
        }
        if (row > k && row < order) {
            const double below = front.column[k][row];
            passes = passes && is_large_enough(pivot, below, threshold);
            subtract_pivot_row<SIZE, THREADS>(front, k, order, below * inverse);
        }
        __syncthreads();
    }
    return passes;
}

#endif
