/* Fronts on the host, their panels, and the updates that they leave. All are column-major. */
#ifndef FACTOR_FRONT_H
#define FACTOR_FRONT_H

#include "linalg/factors.h"

/* The rows are the `summed` ones, which may give pivots, and then the border. The columns are
 * likewise, except that a rank has only some of those of a shared front. */
typedef struct lu_front {
    int order, summed;
    int columns, summed_columns;
    double *values;
    ptrdiff_t stride;
    int *row_ids, *column_ids; /* of the summed ones */
} lu_front;

/* Factored columns of a front, held apart from it, from row `first_row` down: U and, below its
 * diagonal, L. The front's other columns get the same treatment in three steps:
 *   1. for k = 0, 1, ..., row k is swapped with row swaps[k], both counted from `first_row`;
 *   2. the first `pivots` of those rows, times L^-1, become rows of U;
 *   3. the rows below lose L times that U. */
typedef struct lu_panel {
    int first_row, rows, pivots;
    double *values;
    ptrdiff_t stride;
    int swaps[MOST_BLOCK_PIVOTS];
    int chosen[MOST_BLOCK_PIVOTS]; /* rising: the pivots' columns, among those that were offered */
} lu_panel;

/* What a front leaves for its parent. The rows are the delayed ones and then the border, and so are
 * the columns, as far as this rank has them. */
typedef struct lu_update {
    const double *values;
    ptrdiff_t stride;
    int delayed_rows, delayed_columns, border_columns;
    const int *row_ids, *column_ids; /* of the delayed ones */
    const int *border_column;        /* each one's place in the border; NULL if it has them all */
    /* It starts one allocation of this size, which also holds its arrays and goes to free(). */
    size_t bytes;
} lu_update;

#endif
