/* C -= A B, a tile of registers at a time, straight from the operands as they lie. */
#ifndef DENSE_PRODUCT_H
#define DENSE_PRODUCT_H

#include "linalg/dense/kernels.h"
#include "linalg/dense/vector.h"

/* Twelve sums hide the latency of two multiply-adds a cycle, and fit AVX2's sixteen registers. */
enum { TILE_VECTORS = 3, TILE_ROWS = TILE_VECTORS * WIDTH, TILE_COLUMNS = 4 };

/* The counts are constants where this is inlined. `vectors` is 0 for fewer rows than one holds. */
typedef struct tile_shape {
    int vectors, columns;
} tile_shape;

/* The last vector ends with the last row, and may overlap the one before: both then find the same
 * values for the rows that they share. */
KERNEL_INLINE void subtract_tile(const dense_product *p, tile_shape shape, int row, int rows,
                                 int column) {
    const int count = shape.vectors ? shape.vectors : 1;
    const int at[TILE_VECTORS] = {0, count == 2 ? rows - WIDTH : WIDTH, rows - WIDTH};
    const ptrdiff_t c_stride = p->c_stride, across = p->b_across;
    double *c = p->c + row + column * c_stride;
    const double *a = p->a + row, *b = p->b + column * across;
    vector sum[TILE_COLUMNS][TILE_VECTORS], left[TILE_VECTORS];
#pragma GCC unroll 12
    for (int t = 0; t < shape.columns * count; t++) {
        const double *from = c + t / count * c_stride + at[t % count];
        sum[t / count][t % count] = shape.vectors ? load(from) : load_part(from, rows);
    }
    for (int l = p->depth; l > 0; l--, a += p->a_stride, b += p->b_down) {
#pragma GCC unroll 3
        for (int v = 0; v < count; v++)
            left[v] = shape.vectors ? load(a + at[v]) : load_part(a, rows);
#pragma GCC unroll 12
        for (int t = 0; t < shape.columns * count; t++)
            sum[t / count][t % count] = less_product(sum[t / count][t % count], left[t % count],
                                                     splat(b[t / count * across]));
    }
#pragma GCC unroll 12
    for (int t = 0; t < shape.columns * count; t++) {
        double *to = c + t / count * c_stride + at[t % count];
        if (shape.vectors)
            store(to, sum[t / count][t % count]);
        else
            store_part(to, sum[t / count][t % count], rows);
    }
}

/* Goes down `columns` (a constant) of C, so that the last tile has a whole vector of rows. */
KERNEL_INLINE void subtract_columns(const dense_product *p, int columns, int column) {
    int row = 0, left = p->rows;
    for (; left >= TILE_ROWS + WIDTH; row += TILE_ROWS, left -= TILE_ROWS)
        subtract_tile(p, (tile_shape){TILE_VECTORS, columns}, row, TILE_ROWS, column);
    if (left > TILE_ROWS) {
        subtract_tile(p, (tile_shape){2, columns}, row, 2 * WIDTH, column);
        row += 2 * WIDTH;
        left -= 2 * WIDTH;
    }
    if (left > 2 * WIDTH)
        subtract_tile(p, (tile_shape){3, columns}, row, left, column);
    else if (left >= WIDTH)
        subtract_tile(p, (tile_shape){2, columns}, row, left, column);
    else if (left > 0)
        subtract_tile(p, (tile_shape){0, columns}, row, left, column);
}

/* It works on a copy, which no store to C can be feared to change. */
static void subtract_product(const dense_product *product) {
    const dense_product p = *product;
    int column = 0;
    for (; column + TILE_COLUMNS <= p.columns; column += TILE_COLUMNS)
        subtract_columns(&p, TILE_COLUMNS, column);
    if (column + 2 <= p.columns) {
        subtract_columns(&p, 2, column);
        column += 2;
    }
    if (column < p.columns)
        subtract_columns(&p, 1, column);
}

/* y -= A x, for `rows` by `depth` of A. */
KERNEL_INLINE void subtract_from_column(double *y, const double *a, ptrdiff_t a_stride,
                                        const double *x, int rows, int depth) {
    const dense_product p = {rows, 1, depth, y, a, x, 0, a_stride, 1, 0};
    subtract_columns(&p, 1, 0);
}

#endif
