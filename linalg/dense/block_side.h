/* What the sweeps' kernels do to one side of a block, for one vector. */
#ifndef DENSE_BLOCK_SIDE_H
#define DENSE_BLOCK_SIDE_H

#include "linalg/dense/vector.h"
#include "linalg/factors.h"

/* Columns that are read at once, which a processor's prefetcher can follow. */
enum { STREAMS = 8 };

typedef struct block_side {
    int pivots, rest, listed_rest;
    const int *pivot_ids, *rest_ids, *border;
    const double *triangle, *rectangle;
} block_side;

KERNEL_INLINE block_side side_of(const lu_block *block, int side) {
    const int *ids = block_ids(block, side);
    const double *values = block->values[side];
    return (block_side){block->pivots,
                        block_rest(block),
                        block->listed - block->pivots,
                        ids,
                        ids + block->pivots,
                        block->border,
                        values,
                        values + triangle_values(block->pivots)};
}

/* In these, `columns` is a constant of at most STREAMS, so that all loops over it unroll and `w`
 * can stay in registers. */

/* Short columns end before the hardware has seen a stream, so this asks for the next ones. */
KERNEL_INLINE vector load_ahead(const double *at, int columns, ptrdiff_t rest) {
    if (columns == STREAMS)
        __builtin_prefetch(at + STREAMS * rest, 0, 2);
    return load(at);
}

/* due -= the columns times w, on `rows` of their `rest`. `due` has room for whole vectors. */
KERNEL_INLINE void less_columns(double *due, const double *rectangle, int columns, const double *w,
                                int rows, ptrdiff_t rest, bool is_first) {
    vector known[STREAMS];
    int i = 0;
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++)
        known[j] = splat(w[j]);
    for (; i + WIDTH <= rows; i += WIDTH) {
        vector sum = is_first ? (vector){0} : load(due + i);
#pragma GCC unroll 8
        for (int j = 0; j < columns; j++)
            sum = less_product(sum, load_ahead(rectangle + j * rest + i, columns, rest), known[j]);
        store(due + i, sum);
    }
    if (i == rows)
        return;
    vector sum = is_first ? (vector){0} : load(due + i);
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++)
        sum = less_product(sum, load_part(rectangle + j * rest + i, rows - i), known[j]);
    store(due + i, sum);
}

/* w -= the columns' products with `known`. */
KERNEL_INLINE void less_dots(double *w, const double *rectangle, int columns, const double *known,
                             ptrdiff_t rest) {
    vector sum[STREAMS];
    const int whole = (int)rest / WIDTH * WIDTH, left = (int)rest - whole;
    const vector tail = load_part(known + whole, left);
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++)
        sum[j] = (vector){0};
    for (int i = 0; i < whole; i += WIDTH) {
#pragma GCC unroll 8
        for (int j = 0; j < columns; j++)
            sum[j] = less_product(sum[j], load_ahead(rectangle + j * rest + i, columns, rest),
                                  load(known + i));
    }
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++)
        w[j] += sum_of(less_product(sum[j], load_part(rectangle + j * rest + whole, left), tail));
}

/* Where column k starts in a triangle of that order. */
KERNEL_INLINE int column_start(int order, int k) {
    return k * order - k * (k - 1) / 2;
}

/* w = T^-1 w, for the `columns` of a triangle from `first` on, and only their own rows. */
KERNEL_INLINE void solve_corner(double *w, const double *triangle, int order, int first,
                                int columns) {
#pragma GCC unroll 8
    for (int k = 0; k < columns; k++) {
        const double *column = triangle + column_start(order, first + k) - k;
        w[k] *= column[k];
#pragma GCC unroll 8
        for (int i = k + 1; i < columns; i++)
            w[i] -= column[i] * w[k];
    }
}

/* w = T^-T w, likewise. */
KERNEL_INLINE void solve_transposed_corner(double *w, const double *triangle, int order, int first,
                                           int columns) {
#pragma GCC unroll 8
    for (int k = columns - 1; k >= 0; k--) {
        const double *column = triangle + column_start(order, first + k) - k;
#pragma GCC unroll 8
        for (int i = columns - 1; i > k; i--)
            w[k] -= column[i] * w[i];
        w[k] *= column[k];
    }
}

/* w = T^-1 w, for a triangle of any order, a vector's width of columns at a time. */
KERNEL_INLINE void solve_triangle(double *w, const double *triangle, int order) {
    int first = 0;
    for (; first + WIDTH <= order; first += WIDTH) {
        double own[WIDTH];
        const double *below[WIDTH];
#pragma GCC unroll 8
        for (int k = 0; k < WIDTH; k++) {
            own[k] = w[first + k];
            below[k] = triangle + column_start(order, first + k) - first - k;
        }
        solve_corner(own, triangle, order, first, WIDTH);
#pragma GCC unroll 8
        for (int k = 0; k < WIDTH; k++)
            w[first + k] = own[k];
        for (int i = first + WIDTH; i < order; i += WIDTH) { /* w has room for whole vectors */
            vector sum = load(w + i);
#pragma GCC unroll 8
            for (int k = 0; k < WIDTH; k++)
                sum = less_product(sum,
                                   i + WIDTH <= order ? load(below[k] + i)
                                                      : load_part(below[k] + i, order - i),
                                   splat(own[k]));
            store(w + i, sum);
        }
    }
    for (; first < order; first++) {
        const double *column = triangle + column_start(order, first) - first;
        w[first] *= column[first];
        for (int i = first + 1; i < order; i++)
            w[i] -= column[i] * w[first];
    }
}

/* w = T^-T w, likewise. */
KERNEL_INLINE void solve_transposed_triangle(double *w, const double *triangle, int order) {
    int first = order;
    while (first % WIDTH != 0) {
        first--;
        const double *column = triangle + column_start(order, first) - first;
        for (int i = order - 1; i > first; i--)
            w[first] -= column[i] * w[i];
        w[first] *= column[first];
    }
    for (first -= WIDTH; first >= 0; first -= WIDTH) {
        double own[WIDTH];
        vector sum[WIDTH] = {{0}};
        for (int i = first + WIDTH; i < order; i += WIDTH) {
            const bool is_whole = i + WIDTH <= order;
            const vector known = is_whole ? load(w + i) : load_part(w + i, order - i);
#pragma GCC unroll 8
            for (int k = 0; k < WIDTH; k++) {
                const double *at = triangle + column_start(order, first + k) - first - k + i;
                sum[k] =
                    less_product(sum[k], is_whole ? load(at) : load_part(at, order - i), known);
            }
        }
#pragma GCC unroll 8
        for (int k = 0; k < WIDTH; k++)
            own[k] = w[first + k] + sum_of(sum[k]);
        solve_transposed_corner(own, triangle, order, first, WIDTH);
#pragma GCC unroll 8
        for (int k = 0; k < WIDTH; k++)
            w[first + k] = own[k];
    }
}

#endif
