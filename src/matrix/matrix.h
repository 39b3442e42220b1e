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

/* Zeroes the struct, so it may be freed twice. */
void matrix_free(pileus_sparse *matrix);

int64_t matrix_entries(const pileus_sparse *matrix);
double matrix_bytes(double n, double entries);

/* Points along each axis, the first of which varies fastest. There are 2 or 3 dimensions, and from
 * 1 to PILEUS_SPARSE_MAX_ORDER points in all. */
typedef struct grid_size {
    int dimensions;
    int32_t points[3];
} grid_size;

static inline double grid_points(grid_size grid) {
    return (double)grid.points[0] * grid.points[1] * (grid.dimensions == 3 ? grid.points[2] : 1);
}

/* An upper bound: points on the sides have fewer neighbours. */
static inline double grid_matrix_entries(grid_size grid) {
    return (2.0 * grid.dimensions + 1.0) * grid_points(grid);
}

/* Convection and diffusion by central differences, with Dirichlet sides: unsymmetric values on a
 * symmetric pattern. The cells' Peclet numbers are 0.4, 0.2 and 0.1. */
pileus_status matrix_of_grid(grid_size grid, pileus_sparse *matrix, pileus_error *error);

/* The one column A times ones, or A^T times ones. */
pileus_status matrix_times_ones(const pileus_sparse *matrix, bool transposed,
                                dense_columns *product, pileus_error *error);

#endif
