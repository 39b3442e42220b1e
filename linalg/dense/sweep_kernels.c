/* The forward and backward sweeps, for one instruction set. One vector is bound by reading the
 * factors, and goes down their columns. Several are interleaved, and go across the vectors. */
#include <string.h>

#include "base/common.h"
#include "linalg/dense/block_side.h"
#include "linalg/dense/product.h"

enum {
    LEAST_SHARED = 1 << 16, /* values in a rectangle that is worth waking the threads for */
    AHEAD = 4096,           /* values by which small blocks are prefetched */
    LINE = 8                /* values in a cache line */
};

/* Small blocks are read in no order that the hardware could follow, but they lie in a row. The
 * second cache can have more requests under way than the first. */
KERNEL_INLINE void prefetch_after(const lu_block *block, int side) {
    const size_t count = LESSER(block_side_values(block), (size_t)AHEAD);
    const double *end = block->values[side] + block_side_values(block);
    for (size_t k = AHEAD - count; k < AHEAD; k += LINE)
        __builtin_prefetch(end + k, 0, 2);
}

KERNEL_INLINE void gather(double *to, const double *from, const int *ids, int length, int count) {
#pragma GCC unroll 8
    for (int k = 0; k < length; k++)
        for (int v = 0; v < count; v++)
            to[(ptrdiff_t)k * count + v] = from[(ptrdiff_t)ids[k] * count + v];
}

KERNEL_INLINE void scatter(double *to, const int *ids, const double *from, int length, int count) {
#pragma GCC unroll 8
    for (int k = 0; k < length; k++)
        for (int v = 0; v < count; v++)
            to[(ptrdiff_t)ids[k] * count + v] = from[(ptrdiff_t)k * count + v];
}

KERNEL_INLINE void gather_rest(double *to, const double *x, const block_side *side, int count) {
    for (int i = 0; i < side->listed_rest; i++, to += count)
        gather(to, x, side->rest_ids + i, 1, count);
    for (int i = 0; i < side->rest - side->listed_rest; i++, to += count)
        gather(to, x, side->border + i, 1, count);
}

/* Adds what is due to the rest's rows `first` to `end`. */
KERNEL_INLINE void add_due(const sweep_run *run, const block_side *side, const double *due,
                           int first, int end, int count) {
    double *y = run->vectors.y;
    const int spill_from = run->spill_from;
    int i = first;
    for (; i < LESSER(end, side->listed_rest); i++, due += count)
        for (int v = 0; v < count; v++)
            y[(ptrdiff_t)side->rest_ids[i] * count + v] += due[v];
    for (; i < end; i++, due += count) {
        const int id = side->border[i - side->listed_rest];
        double *to = id < spill_from ? y + (ptrdiff_t)id * count
                                     : run->spill + (ptrdiff_t)run->slot_of[id] * count;
        for (int v = 0; v < count; v++)
            to[v] += due[v];
    }
}

/* Takes rows `first` to `end` of the rectangle's product with the pivots' w from y. */
static void push_rows(const sweep_run *run, block_side side, int first, int end) {
    const int count = run->vectors.count, rows = end - first;
    const ptrdiff_t rest = side.rest;
    const double *w = run->work, *rectangle = side.rectangle + first;
    double *due = run->work + (ptrdiff_t)(side.pivots + first) * count;
    int k = 0;
    memset(due, 0, (size_t)rows * (size_t)count * sizeof *due);
    if (count > 1) {
        for (; k < side.pivots; k += STREAMS)
            subtract_product(&(dense_product){count, rows, LESSER(STREAMS, side.pivots - k), due,
                                              w + k * count, rectangle + k * rest, count, count,
                                              rest, 1});
        add_due(run, &side, due, first, end, count);
        return;
    }
    for (; k + STREAMS <= side.pivots; k += STREAMS)
        less_columns(due, rectangle + k * rest, STREAMS, w + k, rows, rest, false);
#pragma GCC unroll 3
    for (int columns = STREAMS / 2; columns > 0; columns /= 2)
        if (side.pivots & columns) {
            less_columns(due, rectangle + k * rest, columns, w + k, rows, rest, false);
            k += columns;
        }
    add_due(run, &side, due, first, end, 1);
}

/* Takes from the w of pivots `first` to `end` their columns' products with the x that follows w. */
static void pull_columns(const sweep_run *run, block_side side, int first, int end) {
    const int count = run->vectors.count;
    const ptrdiff_t rest = side.rest;
    double *w = run->work;
    const double *known = w + side.pivots * count;
    int k = first;
    if (count > 1) {
        subtract_product(&(dense_product){count, end - first, side.rest, w + first * count, known,
                                          side.rectangle + first * rest, count, count, 1, rest});
        return;
    }
    for (; k + STREAMS <= end; k += STREAMS)
        less_dots(w + k, side.rectangle + k * rest, STREAMS, known, rest);
#pragma GCC unroll 3
    for (int columns = STREAMS / 2; columns > 0; columns /= 2)
        if ((end - first) & columns) {
            less_dots(w + k, side.rectangle + k * rest, columns, known, rest);
            k += columns;
        }
}

/* The parts are whole vectors, so that no thread's last store reaches into the next part. */
static void sweep_rectangle(const sweep_run *run, block_side side, bool forward) {
    const int threads = run->threads, length = forward ? side.rest : side.pivots;
    if (threads == 1 || (int64_t)side.rest * side.pivots < LEAST_SHARED) {
        (forward ? push_rows : pull_columns)(run, side, 0, length);
        return;
    }
    const int part = ROUND_UP(CEIL_DIV(length, threads), LINE);
#pragma omp parallel for num_threads(threads)
    for (int first = 0; first < length; first += part)
        (forward ? push_rows : pull_columns)(run, side, first, LESSER(first + part, length));
}

static void forward_block(const sweep_run *run, block_side side) {
    const int count = run->vectors.count;
    double *y = run->vectors.y, *w = run->work;
    if (count == 1) {
        gather(w, y, side.pivot_ids, side.pivots, 1);
        solve_triangle(w, side.triangle, side.pivots);
        scatter(y, side.pivot_ids, w, side.pivots, 1);
    } else {
        gather(w, y, side.pivot_ids, side.pivots, count);
        for (int k = 0; k < side.pivots; k++) {
            const double *column = side.triangle + column_start(side.pivots, k);
            double *own = w + k * count;
            for (int v = 0; v < count; v++)
                own[v] *= column[0];
            subtract_product(&(dense_product){count, side.pivots - k - 1, 1, own + count, own,
                                              column + 1, count, count, 1, 1});
        }
        scatter(y, side.pivot_ids, w, side.pivots, count);
    }
    sweep_rectangle(run, side, true);
}

static void backward_block(const sweep_run *run, block_side side, const int *y_ids) {
    const int count = run->vectors.count;
    double *x = run->vectors.x, *w = run->work;
    if (count == 1) {
        gather(w, run->vectors.y, y_ids, side.pivots, 1);
        gather_rest(w + side.pivots, x, &side, 1);
        sweep_rectangle(run, side, false);
        solve_transposed_triangle(w, side.triangle, side.pivots);
        scatter(x, side.pivot_ids, w, side.pivots, 1);
        return;
    }
    gather(w, run->vectors.y, y_ids, side.pivots, count);
    gather_rest(w + side.pivots * count, x, &side, count);
    sweep_rectangle(run, side, false);
    for (int k = side.pivots - 1; k >= 0; k--) {
        const double *column = side.triangle + column_start(side.pivots, k);
        double *own = w + k * count;
        subtract_from_column(own, own + count, count, column + 1, count, side.pivots - k - 1);
        for (int v = 0; v < count; v++)
            own[v] *= column[0];
    }
    scatter(x, side.pivot_ids, w, side.pivots, count);
}

/* Most blocks have a few pivots, and would spend their time leaving loops. `pivots` is a constant.
 */
KERNEL_INLINE void forward_small(const sweep_run *run, const block_side *side, int pivots) {
    double w[STREAMS];
    gather(w, run->vectors.y, side->pivot_ids, pivots, 1);
    solve_corner(w, side->triangle, pivots, 0, pivots);
    scatter(run->vectors.y, side->pivot_ids, w, pivots, 1);
    less_columns(run->work, side->rectangle, pivots, w, side->rest, side->rest, true);
}

KERNEL_INLINE void backward_small(const sweep_run *run, const block_side *side, const int *y_ids,
                                  int pivots) {
    double w[STREAMS];
    gather(w, run->vectors.y, y_ids, pivots, 1);
    less_dots(w, side->rectangle, pivots, run->work, side->rest);
    solve_transposed_corner(w, side->triangle, pivots, 0, pivots);
    scatter(run->vectors.x, side->pivot_ids, w, pivots, 1);
}

/* clang-format off */
#define WITH_CONSTANT(pivots, function, ...)     \
    switch (pivots) {                            \
    case 1:  function(__VA_ARGS__, 1); break;    \
    case 2:  function(__VA_ARGS__, 2); break;    \
    case 3:  function(__VA_ARGS__, 3); break;    \
    case 4:  function(__VA_ARGS__, 4); break;    \
    case 5:  function(__VA_ARGS__, 5); break;    \
    case 6:  function(__VA_ARGS__, 6); break;    \
    case 7:  function(__VA_ARGS__, 7); break;    \
    default: function(__VA_ARGS__, STREAMS);     \
    }
/* clang-format on */

static void forward(const sweep_run *run) {
    for (int64_t b = 0; b < run->count; b++) {
        const lu_block *block = &run->blocks[b];
        const block_side side = side_of(block, run->vectors.forward_side);
        prefetch_after(block, run->vectors.forward_side);
        if (run->vectors.count > 1 || side.pivots > STREAMS) {
            forward_block(run, side);
            continue;
        }
        WITH_CONSTANT(side.pivots, forward_small, run, &side)
        add_due(run, &side, run->work, 0, side.rest, 1);
    }
}

static void backward(const sweep_run *run) {
    const int forward_side = run->vectors.forward_side;
    for (int64_t b = run->count - 1; b >= 0; b--) {
        const block_side side = side_of(&run->blocks[b], SIDES - 1 - forward_side);
        const int *y_ids = block_ids(&run->blocks[b], forward_side);
        prefetch_after(&run->blocks[b], SIDES - 1 - forward_side);
        if (run->vectors.count > 1 || side.pivots > STREAMS) {
            backward_block(run, side, y_ids);
            continue;
        }
        gather_rest(run->work, run->vectors.x, &side, 1);
        WITH_CONSTANT(side.pivots, backward_small, run, &side, y_ids)
    }
}

extern const sweep_kernels KERNEL_NAME;
const sweep_kernels KERNEL_NAME = {forward, backward};
