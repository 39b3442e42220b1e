/* A front while it is factored, in 64 bits whatever the factors' precision. It has one *side*, its
 * lower triangle, or two, the second being its upper triangle transposed. A column is a run of
 * rows times lanes, so vectors serve one member as well as eight. */
#ifndef BATCH_KERNEL_FRONT_H
#define BATCH_KERNEL_FRONT_H

#include "linalg/batch/kernel/pack.h"

typedef double quad __attribute__((vector_size(32)));

/* A strip is two quads of a column. The columns of a bundle start at the same row. */
enum { STRIP = 8, STRIP_ROWS = STRIP / LANES, BUNDLE = STRIP_ROWS > 4 ? STRIP_ROWS : 4 };

/* Far below what the factors keep, and far above the denormals. */
#define FRONT_TINY (BATCH_NEGLIGIBLE(REAL_BYTES) * 0x1p-20)

typedef struct front {
    int rows; /* the order, rounded up to whole strips */
    int order;
    int sides;
    size_t side_doubles;
    double *data;
} front;

/* One double for each lane, repeated to fill a strip. */
typedef struct spread {
    quad half[LANES == STRIP ? 2 : 1];
} spread;

static const spread ONE = {{{1, 1, 1, 1},
#if LANES == 8
                            {1, 1, 1, 1}
#endif
}};

KERNEL_FN quad quad_fma(quad a, quad b, quad c) {
#ifdef __FMA__
    return _mm256_fmadd_pd(a, b, c);
#else
    for (int l = 0; l < 4; l++)
        c[l] = __builtin_fma(a[l], b[l], c[l]);
    return c;
#endif
}

KERNEL_FN quad quad_flush(quad x, double least) {
    typedef int64_t bits __attribute__((vector_size(32)));
    return (quad)((bits)x & ~((quad)((bits)x & INT64_MAX) < least));
}

KERNEL_FN spread spread_of(const double *lanes) {
    spread made;
    for (int h = 0; h < COUNT_OF(made.half); h++)
        made.half[h] = (quad){lanes[4 * h], lanes[(4 * h + 1) % LANES], lanes[(4 * h + 2) % LANES],
                              lanes[(4 * h + 3) % LANES]};
    return made;
}

KERNEL_FN quad half_of(const spread *s, int h) {
    return s->half[LANES == STRIP ? h : 0];
}

/* The flushed product of an entry and a factor. */
KERNEL_FN spread multiplier_of(const double *entry, const spread *factor) {
    spread made = spread_of(entry);
    for (int h = 0; h < COUNT_OF(made.half); h++)
        made.half[h] = quad_flush(made.half[h] * factor->half[h], FRONT_TINY);
    return made;
}

KERNEL_FN int bundle_start(int column) {
    return (int)((unsigned)column / BUNDLE * BUNDLE);
}

/* Entries before where the column's row 0 would be. */
KERNEL_FN size_t column_origin(int rows, int column) {
    const size_t top = (size_t)bundle_start(column), j = (size_t)column;
    return j * (size_t)rows - top * (top - BUNDLE) / 2 - (j - top + 1) * top;
}

/* Its rows begin at bundle_start(column). */
KERNEL_FN double *column_of(const front *f, int side, int column) {
    return f->data + (size_t)side * f->side_doubles + column_origin(f->rows, column) * LANES;
}

KERNEL_FN front front_of(const batch_plan *plan, const lu_node *node, double *data) {
    const int order = node->own + node->border, rows = ROUND_UP(order, STRIP_ROWS);
    const size_t entries = column_origin(rows, order - 1) + (size_t)rows;
    return (front){rows, order, plan->symmetric ? 1 : 2, entries * LANES, data};
}

KERNEL_FN int strip_of(int row) {
    return (int)((unsigned)row / STRIP_ROWS);
}

/* to += from times factor, from the strip that holds `row` down. */
KERNEL_FN void add_column(const front *f, double *to, const double *from, spread factor, int row) {
    for (int q = 2 * strip_of(row); q < 2 * strip_of(f->rows); q += 2)
        for (int h = 0; h < 2; h++)
            ((quad *)to)[q + h] =
                quad_fma(((const quad *)from)[q + h], half_of(&factor, h), ((quad *)to)[q + h]);
}

KERNEL_FN void scale_column(const front *f, double *column, spread factor, int row) {
    for (int q = 2 * strip_of(row); q < 2 * strip_of(f->rows); q += 2)
        for (int h = 0; h < 2; h++)
            ((quad *)column)[q + h] =
                quad_flush(((quad *)column)[q + h] * half_of(&factor, h), FRONT_TINY);
}

#endif
