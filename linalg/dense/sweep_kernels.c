/* The forward and backward sweeps, for one instruction set. One vector is bound by reading the
 * factors, and goes down their columns. Several are interleaved, and go across the vectors. */
#include <string.h>

#include "base/common.h"
#include "linalg/dense/product.h"

enum {
    STREAMS = 8,            /* columns read at once, which a processor's prefetcher can follow */
    LEAST_SHARED = 1 << 16, /* values in a rectangle that is worth waking the threads for */
    AHEAD = 256,            /* values by which small blocks are prefetched */
    LINE = 64 / sizeof(double)
};

/* One side of a block. */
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

KERNEL_INLINE int rest_id(const block_side *side, int i) {
    return i < side->listed_rest ? side->rest_ids[i] : side->border[i - side->listed_rest];
}

/* Small blocks are read in no order that the hardware could follow, but they lie in a row. */
KERNEL_INLINE void prefetch_after(const lu_block *block, int side) {
    const size_t count = LESSER(block_side_values(block), (size_t)AHEAD);
    const double *end = block->values[side] + block_side_values(block);
    for (size_t k = AHEAD - count; k < AHEAD; k += LINE)
        __builtin_prefetch(end + k);
}

KERNEL_INLINE void copy_at(double *to, const double *from, int count) {
    for (int v = 0; v < count; v++)
        to[v] = from[v];
}

KERNEL_INLINE double less_dot(double start, const double *a, const double *b, int count) {
    vector sum = {0};
    int i = count;
    for (; i >= 2 * WIDTH; i -= WIDTH)
        sum = less_product(sum, load(a + i - WIDTH), load(b + i - WIDTH));
    start += i < count ? sum_of(sum) : 0.0;
    while (i-- > 0) /* the first of b is the newest, so it comes last */
        start -= a[i] * b[i];
    return start;
}

/* w = T^-1 w */
KERNEL_INLINE void solve_triangle(const block_side *side, double *w, int count) {
    const double *column = side->triangle;
    for (int k = 0, below = side->pivots - 1; below >= 0; column += below-- + 1, k++) {
        double *own = w + k * count;
        for (int v = 0; v < count; v++)
            own[v] *= column[0];
        if (count > 1) {
            subtract_product(&(dense_product){count, below, 1, own + count, own, column + 1, count,
                                              count, 1, 1});
        } else if (below >= 4 * WIDTH) {
            subtract_from_column(own + 1, column + 1, 0, own, below, 1);
        } else {
            const double known = own[0];
#pragma GCC unroll 1
            for (int i = 1; i <= below; i++)
                own[i] -= column[i] * known;
        }
    }
}

/* w = T^-T w */
KERNEL_INLINE void solve_transposed_triangle(const block_side *side, double *w, int count) {
    const double *column = side->rectangle;
    for (int k = side->pivots - 1, below = 0; k >= 0; k--, below++) {
        double *own = w + k * count;
        column -= below + 1;
        if (count > 1)
            subtract_from_column(own, own + count, count, column + 1, count, below);
        else
            own[0] = less_dot(own[0], column + 1, own + 1, below);
        for (int v = 0; v < count; v++)
            own[v] *= column[0];
    }
}

/* Takes rows `first` to `end` of the rectangle's product with the pivots' w from y. */
KERNEL_INLINE void push_rows(const sweep_run *run, const block_side *side, int first, int end,
                             int count) {
    double *w = run->work, *due = w + (ptrdiff_t)(side->pivots + first) * count;
    const ptrdiff_t rest = side->rest;
    memset(due, 0, (size_t)(end - first) * (size_t)count * sizeof *due);
    for (int k = 0; k < side->pivots; k += STREAMS) {
        const int depth = LESSER(STREAMS, side->pivots - k);
        const double *columns = side->rectangle + first + k * rest;
        if (count > 1)
            subtract_product(&(dense_product){count, end - first, depth, due, w + k * count,
                                              columns, count, count, rest, 1});
        else
            subtract_from_column(due, columns, rest, w + k, end - first, depth);
    }
    for (int i = first; i < end; i++, due += count) {
        const int id = rest_id(side, i);
        double *to = id < run->spill_from ? run->vectors.y + (ptrdiff_t)id * count
                                          : run->spill + (ptrdiff_t)run->slot_of[id] * count;
        for (int v = 0; v < count; v++)
            to[v] += due[v];
    }
}

/* w -= the products of `columns` (a constant) of the rectangle with `known`. */
KERNEL_INLINE void less_dots(double *w, const double *rectangle, int columns, const double *known,
                             int rest) {
    vector sum[STREAMS];
    const int whole = rest / WIDTH * WIDTH;
    const vector tail = load_part(known + whole, rest - whole);
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++)
        sum[j] = (vector){0};
    for (int i = 0; i < whole; i += WIDTH)
#pragma GCC unroll 8
        for (int j = 0; j < columns; j++)
            sum[j] =
                less_product(sum[j], load(rectangle + (ptrdiff_t)j * rest + i), load(known + i));
#pragma GCC unroll 8
    for (int j = 0; j < columns; j++)
        w[j] += sum_of(less_product(
            sum[j], load_part(rectangle + (ptrdiff_t)j * rest + whole, rest - whole), tail));
}

/* Takes from the w of pivots `first` to `end` their columns' products with the x that follows w. */
KERNEL_INLINE void pull_columns(const sweep_run *run, const block_side *side, int first, int end,
                                int count) {
    double *w = run->work;
    const double *known = w + side->pivots * count;
    const ptrdiff_t rest = side->rest;
    if (count > 1) {
        subtract_product(&(dense_product){count, end - first, side->rest, w + first * count, known,
                                          side->rectangle + first * rest, count, count, 1, rest});
        return;
    }
    int k = first;
    for (; k + STREAMS <= end; k += STREAMS)
        less_dots(w + k, side->rectangle + k * rest, STREAMS, known, side->rest);
    for (; k + 2 <= end; k += 2)
        less_dots(w + k, side->rectangle + k * rest, 2, known, side->rest);
    if (k < end)
        less_dots(w + k, side->rectangle + k * rest, 1, known, side->rest);
}

static void share_rectangle(const sweep_run *run, block_side side, bool forward) {
    const int threads = run->threads, count = run->vectors.count;
    const int64_t length = forward ? side.rest : side.pivots;
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; t++) {
        const int first = (int)(length * t / threads), end = (int)(length * (t + 1) / threads);
        if (forward)
            push_rows(run, &side, first, end, count);
        else
            pull_columns(run, &side, first, end, count);
    }
}

KERNEL_INLINE bool is_worth_sharing(const sweep_run *run, const block_side *side) {
    return run->threads > 1 && (int64_t)side->rest * side->pivots >= LEAST_SHARED;
}

KERNEL_INLINE void forward_blocks(const sweep_run *run, int count) {
    double *y = run->vectors.y, *w = run->work;
    for (int64_t b = 0; b < run->count; b++) {
        const block_side side = side_of(&run->blocks[b], run->vectors.forward_side);
        prefetch_after(&run->blocks[b], run->vectors.forward_side);
        for (int k = 0; k < side.pivots; k++)
            copy_at(w + k * count, y + (ptrdiff_t)side.pivot_ids[k] * count, count);
        solve_triangle(&side, w, count);
        for (int k = 0; k < side.pivots; k++)
            copy_at(y + (ptrdiff_t)side.pivot_ids[k] * count, w + k * count, count);
        if (is_worth_sharing(run, &side))
            share_rectangle(run, side, true);
        else
            push_rows(run, &side, 0, side.rest, count);
    }
}

KERNEL_INLINE void backward_blocks(const sweep_run *run, int count) {
    const int forward_side = run->vectors.forward_side;
    double *x = run->vectors.x, *w = run->work;
    for (int64_t b = run->count - 1; b >= 0; b--) {
        const block_side side = side_of(&run->blocks[b], SIDES - 1 - forward_side);
        const int *y_ids = block_ids(&run->blocks[b], forward_side);
        prefetch_after(&run->blocks[b], SIDES - 1 - forward_side);
        for (int k = 0; k < side.pivots; k++)
            copy_at(w + k * count, run->vectors.y + (ptrdiff_t)y_ids[k] * count, count);
        for (int i = 0; i < side.rest; i++)
            copy_at(w + (ptrdiff_t)(side.pivots + i) * count,
                    x + (ptrdiff_t)rest_id(&side, i) * count, count);
        if (is_worth_sharing(run, &side))
            share_rectangle(run, side, false);
        else
            pull_columns(run, &side, 0, side.pivots, count);
        solve_transposed_triangle(&side, w, count);
        for (int k = 0; k < side.pivots; k++)
            copy_at(x + (ptrdiff_t)side.pivot_ids[k] * count, w + k * count, count);
    }
}

static void forward(const sweep_run *run) {
    if (run->vectors.count == 1)
        forward_blocks(run, 1);
    else
        forward_blocks(run, run->vectors.count);
}

static void backward(const sweep_run *run) {
    if (run->vectors.count == 1)
        backward_blocks(run, 1);
    else
        backward_blocks(run, run->vectors.count);
}

extern const sweep_kernels KERNEL_NAME;
const sweep_kernels KERNEL_NAME = {forward, backward};
