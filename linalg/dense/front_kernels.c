/* Assembly, pivoting and the rows of U, for one instruction set. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "linalg/dense/product.h"

KERNEL_INLINE void add_run(double *restrict to, const double *restrict from, int count) {
    int i = 0;
    for (; i + WIDTH <= count; i += WIDTH)
        store(to + i, load(to + i) + load(from + i));
#pragma GCC unroll 8
    for (int rest = 1; rest < WIDTH; rest++, i++)
        if (i < count)
            to[i] += from[i];
}

static void add_piece(const lu_front *front, const front_piece *piece) {
    const int *place = piece->row_place;
    for (int j = 0; j < piece->columns; j++) {
        if (piece->column_place[j] < 0)
            continue;
        double *restrict to = front->values + piece->column_place[j] * front->stride;
        const double *restrict from = piece->values + j * piece->stride;
        if (!piece->runs) {
#pragma GCC unroll 4
            for (int i = 0; i < piece->rows; i++)
                to[place[i]] += from[i];
            continue;
        }
        for (int r = 0; r < piece->run_count; from += piece->runs[r++].count)
            add_run(to + piece->runs[r].to, from, piece->runs[r].count);
    }
}

KERNEL_INLINE double largest_of(const double *values, int count) {
    vector most =
        magnitude(count < WIDTH ? load_part(values, count) : load(values + count - WIDTH));
    for (int i = 0; i + WIDTH < count; i += WIDTH)
        most = larger(magnitude(load(values + i)), most);
    double largest = most[0];
    for (int i = 1; i < WIDTH; i++)
        largest = GREATER(most[i], largest);
    return largest;
}

/* Of the first `summed`; -1 if none will do. */
KERNEL_INLINE int choose_pivot(const double *column, int rows, int summed, double threshold) {
    const double largest = largest_of(column, rows);
    int best = 0;
    for (int i = 1; i < summed && fabs(column[best]) < largest; i++)
        best = fabs(column[i]) > fabs(column[best]) ? i : best;
    return fabs(column[best]) >= GREATER(threshold * largest, DBL_MIN) ? best : -1;
}

KERNEL_INLINE void scale(double *values, int count, double factor) {
    if (count < WIDTH) {
        for (int i = 0; i < count; i++)
            values[i] *= factor;
        return;
    }
    const vector last = load(values + count - WIDTH) * factor;
    for (int i = 0; i + WIDTH < count; i += WIDTH)
        store(values + i, load(values + i) * factor);
    store(values + count - WIDTH, last);
}

/* Left-looking: a column gets the group's earlier pivots only when its turn comes. */
static void pivot_group(lu_panel *panel, column_group group) {
    const int first = panel->pivots, rows = panel->rows;
    const ptrdiff_t stride = panel->stride;
    double *values = panel->values;
    for (int c = 0; c < group.count; c++) {
        const int k = panel->pivots;
        double *column = values + k * stride;
        if (k < first + c)
            memcpy(column, values + (first + c) * stride, (size_t)rows * sizeof *column);
        for (int i = first + 1; i < k; i++) {
            double upper = column[i];
            for (int j = first; j < i; j++)
                upper -= values[i + j * stride] * column[j];
            column[i] = upper;
        }
        if (k > first)
            subtract_from_column(column + k, values + k + first * stride, stride, column + first,
                                 rows - k, k - first);
        const int below =
            choose_pivot(column + k, rows - k, group.summed_rows - k, group.threshold);
        if (below < 0)
            continue;
        for (int j = 0; below > 0 && j < first + group.count; j++)
            SWAP(double, values[k + j * stride], values[k + below + j * stride]);
        scale(column + k + 1, rows - k - 1, 1.0 / column[k]);
        panel->swaps[k] = k + below;
        panel->chosen[panel->pivots++] = group.first_offered + c;
    }
}

/* strip = strip L^-T, on `vectors` (a constant) of each of its rows. */
KERNEL_INLINE void solve_strip(double *strip, int vectors, const lu_panel *panel) {
    const ptrdiff_t stride = panel->stride;
    for (int k = 0; k < panel->pivots; k += TILE_COLUMNS) {
        const int count = LESSER(TILE_COLUMNS, panel->pivots - k), rows = vectors * WIDTH;
        const dense_product p = {
            rows,      count,  k, strip + k * TILE_ROWS, strip, panel->values + k, TILE_ROWS,
            TILE_ROWS, stride, 1};
        if (count == TILE_COLUMNS)
            subtract_tile(&p, (tile_shape){vectors, TILE_COLUMNS}, 0, rows, 0);
        for (int j = 0; count < TILE_COLUMNS && j < count; j++)
            subtract_tile(&p, (tile_shape){vectors, 1}, 0, rows, j);
        for (int j = k + 1; j < k + count; j++)
            for (int i = k; i < j; i++)
                for (int at = 0; at < rows; at += WIDTH)
                    store(strip + j * TILE_ROWS + at,
                          less_product(load(strip + j * TILE_ROWS + at),
                                       load(strip + i * TILE_ROWS + at),
                                       splat(panel->values[j + i * stride])));
    }
}

KERNEL_INLINE void copy_row(double *to, const double *from, int count) {
    if (count < WIDTH) {
        store_part(to, load(from), count);
        return;
    }
    const int middle = LESSER(WIDTH, count - WIDTH), last = count - WIDTH;
    store(to, load(from));
    store(to + middle, load(from + middle));
    store(to + last, load(from + last));
}

/* A few columns at a time are turned on their side, so that the solve is on whole vectors. */
static void find_upper(const lu_front *front, const lu_panel *panel, panel_target target) {
    _Alignas(vector) double strip[MOST_BLOCK_PIVOTS * TILE_ROWS];
    const int pivots = panel->pivots;
    bool has_swaps = false;
    for (int k = 0; k < pivots; k++)
        has_swaps |= panel->swaps[k] != k;
    for (int done = 0; done < target.count; done += TILE_ROWS) {
        const int count = LESSER(TILE_ROWS, target.count - done);
        double *top = front->values + panel->first_row + (target.first + done) * front->stride;
        for (int j = 0; has_swaps && j < count; j++)
            for (int k = 0; k < pivots; k++)
                SWAP(double, top[k + j * front->stride], top[panel->swaps[k] + j * front->stride]);
        for (int first = 0; first < count; first += WIDTH)
            for (int k = 0; k < pivots; k++) {
                vector row = {0};
#pragma GCC unroll 8
                for (int j = 0; j < WIDTH; j++)
                    row[j] = top[k + LESSER(first + j, count - 1) * front->stride];
                store(strip + k * TILE_ROWS + first, row);
            }
        if (count > 2 * WIDTH)
            solve_strip(strip, 3, panel);
        else if (count > WIDTH)
            solve_strip(strip, 2, panel);
        else
            solve_strip(strip, 1, panel);
        for (int k = 0; k < pivots; k++)
            copy_row(target.upper + done + k * target.upper_stride, strip + k * TILE_ROWS, count);
    }
}

extern const front_kernels KERNEL_NAME;
const front_kernels KERNEL_NAME = {subtract_product, add_piece, pivot_group, find_upper};
