/* The host's own dense kernels, which are built once for each instruction set. */
#ifndef DENSE_KERNELS_H
#define DENSE_KERNELS_H

#include "linalg/device.h"

/* C -= A B. A and C are column-major. B's entry (l, j) is at b[l * b_down + j * b_across], and one
 * of those two is 1. */
typedef struct dense_product {
    int rows, columns, depth;
    double *c;
    const double *a, *b;
    ptrdiff_t c_stride, a_stride, b_down, b_across;
} dense_product;

/* Consecutive rows of an update that stay so in the parent. */
typedef struct row_run {
    int to, count;
} row_run;

/* Columns of an update, with the place of each row and column in a front. */
typedef struct front_piece {
    const double *values;
    ptrdiff_t stride;
    int rows, columns;
    const int *row_place, *column_place; /* a column with a negative place is left out */
    const row_run *runs; /* the rows' places again, or NULL if they are too broken up */
    int run_count;
} front_piece;

/* A panel's latest columns, which have had the steps of all its pivots so far. */
typedef struct column_group {
    int count;
    int first_offered; /* the number of the first, among the columns offered to the panel */
    int summed_rows;   /* counted from the panel's first row */
    double threshold;
} column_group;

typedef struct front_kernels {
    void (*subtract_product)(const dense_product *product);
    void (*add_piece)(const lu_front *front, const front_piece *piece);

    /* Takes a pivot from each column that has one, and drops the others from the panel. */
    void (*pivot_group)(lu_panel *panel, column_group group);

    /* The first two of the panel's steps. The rows of U go to the target, and not to the front. */
    void (*find_upper)(const lu_front *front, const lu_panel *panel, panel_target target);
} front_kernels;

enum { WORK_MARGIN = 8 };

/* One sweep through some blocks: see lu_vectors. */
typedef struct sweep_run {
    const lu_block *blocks;
    int64_t count;
    lu_vectors vectors;
    double *work; /* vectors.count times the largest block's ids, and WORK_MARGIN more */
    int threads;  /* for large blocks */

    /* Forward, what is due to y at an id from `spill_from` on goes to spill at slot_of[id]. */
    int spill_from;
    const int *slot_of;
    double *spill;
} sweep_run;

typedef struct sweep_kernels {
    void (*forward)(const sweep_run *run);
    void (*backward)(const sweep_run *run);
} sweep_kernels;

const front_kernels *front_kernels_for(pileus_isa isa);
const sweep_kernels *sweep_kernels_for(pileus_isa isa);

/* By BLAS where A is too large for the kernel, which packs nothing. */
void dense_subtract_product(const front_kernels *kernels, const dense_product *product);

/* The solver's threads each call BLAS, so in between these two BLAS must start none of its own. */
typedef struct thread_counts {
    int blas, openmp;
} thread_counts;

thread_counts dense_stop_threads(void);
void dense_restore_threads(thread_counts before);

#endif
