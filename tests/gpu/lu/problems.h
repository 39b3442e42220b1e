/* Matrices and contexts for the tests of the solver on a GPU. */
#ifndef TESTS_GPU_PROBLEMS_H
#define TESTS_GPU_PROBLEMS_H

#include "gpu/context.h"
#include "pileus/lu.h"
#include "src/matrix/matrix.h"
#include "tests/support/suite.h"

/* A backward error that stable factors reach with no refinement. */
#define UNREFINED_ERROR 1e-13

/* Seeded, from -1 to 1. */
double next_random(uint64_t *seed);

pileus_sparse cube_matrix(int side);

/* Dense random blocks of these orders on the diagonal. Each is also joined, both ways, to a last
 * dense one of order `border`. They need a row swap at nearly every pivot. */
pileus_sparse bordered_matrix(const int *orders, int blocks, int border);

/* A bordered one, of which a small and a large block are nearly singular by themselves. No scaling
 * can save their pivots from being delayed. */
pileus_sparse delaying_matrix(int large_order);

/* Rates by which the GPU takes all that it can, and every large front goes to cuBLAS or none. */
pileus_lu_rates rates_with_cublas(bool wanted);

/* Its copies go in small pieces, so that small matrices need many. */
pileus_context *open_context(pileus_options options);

/* |b - A x| / (|A| |x| + |b|), or that of the transpose. The vectors' entries are `stride` apart.
 */
double backward_error_of(const pileus_sparse *matrix, bool transposed, const double *b,
                         const double *x, int stride);

/* Gives false, having said why, if there is no GPU. */
bool find_gpu(bool *is_simulated);

#endif
