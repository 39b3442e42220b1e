/* The terms of one panel, in the order of summation of layout.h. Callers make `columns` a constant,
 * so that the loops over it unroll and its packs stay in registers. */
#ifndef BATCH_KERNEL_TERMS_H
#define BATCH_KERNEL_TERMS_H

#include "linalg/batch/kernel/pack.h"

enum { CACHE_LINE = 64, BYTES_AHEAD = 8192, MOST_TILES_AHEAD = 8 };

#define WITH_CONSTANT_COLUMNS(columns, function, ...)                                              \
    switch (columns) {                                                                             \
        COLUMNS_CASE(1, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(2, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(3, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(4, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(5, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(6, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(7, function, __VA_ARGS__)                                                     \
        COLUMNS_CASE(8, function, __VA_ARGS__)                                                     \
    default:                                                                                       \
        __builtin_unreachable();                                                                   \
    }
#define COLUMNS_CASE(columns, function, ...)                                                       \
    case columns:                                                                                  \
        function(columns, __VA_ARGS__);                                                            \
        break;

/* Asks for as much of the factors as `packs` use up, that many bytes further on. */
KERNEL_FN void prefetch_packs(const pack *w, int packs, ptrdiff_t ahead) {
    UNROLLED for (int byte = 0; byte < packs * (int)sizeof(pack); byte += CACHE_LINE) {
        prefetch(w, ahead + byte);
    }
}

KERNEL_FN pack row_term(int columns, const pack *w, const pack *f) {
    pack term = ZERO;
    UNROLLED for (int j = 0; j < columns; j++) {
        term = j == 0 ? w[0] * f[0] : pack_fma(w[j], f[j], term);
    }
    return term;
}

/* Adds one row's products to its columns' terms. */
KERNEL_FN void add_row(int columns, const pack *w, pack z, pack *terms) {
    UNROLLED for (int j = 0; j < columns; j++) {
        terms[j] = pack_fma(w[j], z, terms[j]);
    }
}

/* Completes the backward sums of a panel, whose triangle is at `w`. `x` may be `y`. */
KERNEL_FN void finish_columns(int columns, const pack *w, const pack *sums, const pack *y,
                              pack *x) {
    pack terms[PANEL] = {0};
    UNROLLED for (int i = columns - 1; i > 0; i--) {
        add_row(i, w + triangle_entries(i), y[i], terms);
    }
    UNROLLED for (int j = 0; j < columns; j++) {
        x[j] = flushed((j < columns - 1 ? sums[j] + terms[j] : sums[j]) + y[j]);
    }
}

KERNEL_FN void forward_tile(int columns, const pack *restrict w, int rows, const pack *restrict f,
                            pack *restrict out, ptrdiff_t ahead) {
    if (LANES == 1) /* with nothing else in it, the loop below is vectorised over the rows */
        prefetch_packs(w, PANEL * columns, ahead);
    for (int i = 0; i < rows; i++) {
        if (LANES > 1)
            prefetch_packs(w + i * columns, columns, ahead);
        out[i] += row_term(columns, w + i * columns, f);
    }
}

/* A lone member's row of a whole panel fills lines. */
KERNEL_FN void backward_tile_in_lines(const real *w, int rows, const real *z, real *sums) {
    line terms[PANEL / LINE] = {0};
    for (int i = rows - 1; i >= 0; i--)
        for (int k = 0; k < PANEL / LINE; k++)
            terms[k] = line_fma(((const line *)(w + i * PANEL))[k], z[i] - (line){0}, terms[k]);
    for (int k = 0; k < PANEL / LINE; k++)
        ((line *)sums)[k] += terms[k];
}

KERNEL_FN void backward_tile(int columns, const pack *w, int rows, const pack *z, pack *sums,
                             ptrdiff_t ahead) {
    if (LANES == 1 && columns == PANEL) {
        prefetch_packs(w, PANEL * PANEL, ahead);
        backward_tile_in_lines((const real *)w, rows, (const real *)z, lanes_of(sums));
        return;
    }
    pack terms[PANEL] = {0};
    for (int i = rows - 1; i >= 0; i--) {
        prefetch_packs(w + i * columns, columns, ahead);
        add_row(columns, w + i * columns, z[i], terms);
    }
    UNROLLED for (int j = 0; j < columns; j++) {
        sums[j] += terms[j];
    }
}

#endif
