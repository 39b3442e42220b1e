/* The matrices and vectors that the program owns. Their files are in matrix_file.h. */
#ifndef MATRIX_MATRIX_H
#define MATRIX_MATRIX_H

#include <stdbool.h>

#include "base/status.h"
#include "pileus/sparse.h"

/* Columns of `rows` values, one after another. The owner frees `value`. */
typedef struct dense_columns {
    int32_t rows;
    int64_t count;
    double *value;
} dense_columns;

/* The arrays of a matrix from matrix_allocate(), for filling it in. */
typedef struct matrix_arrays {
    int64_t *column_start;
    int32_t *row;
    double *value;
} matrix_arrays;

/* The starts are zero, and the entries unset. After a failure there is nothing to free. */
pileus_status matrix_allocate(pileus_sparse *matrix, int32_t n, int64_t entries,
                              pileus_error *error);
matrix_arrays matrix_writable(const pileus_sparse *matrix);

/* Accepts one that is all zeros, and leaves it so. */
void matrix_free(pileus_sparse *matrix);

int64_t matrix_entries(const pileus_sparse *matrix);
double matrix_bytes(double n, double entries);

/* Points along each axis, the first of which varies fastest. `dimensions` is 2 or 3. */
typedef struct grid_size {
    int dimensions;
    int32_t points[3];
} grid_size;

/* Convection and diffusion by central differences, with Dirichlet sides: unsymmetric values on a
 * symmetric pattern. The cells' Peclet numbers are 0.4, 0.2 and 0.1. */
pileus_status matrix_of_grid(grid_size grid, pileus_sparse *matrix, pileus_error *error);

/* The one column A times ones, or A^T times ones. */
pileus_status matrix_times_ones(const pileus_sparse *matrix, bool transposed,
                                dense_columns *product, pileus_error *error);

#endif
