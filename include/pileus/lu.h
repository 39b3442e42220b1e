/* The sparse LU solver, in libpileus_lu: analyse a pattern once, factor it for any values, and
 * solve for any right-hand sides. One thread at a time uses a solver.
 *
 * The solver keeps no pointer to a matrix, so each step takes it again. Its results are not the
 * same to the bit on every device: they are checked against the matrix instead. */
#ifndef PILEUS_LU_H
#define PILEUS_LU_H

#include "pileus/context.h"
#include "pileus/lu_rates.h"
#include "pileus/sparse.h"

/* No checked solve succeeds with a larger |b - A x| / (|A| |x| + |b|) in any row. For a matrix that
 * is singular to working precision, and accepted, the bound holds only in the infinity norm. */
#define PILEUS_LU_MAX_BACKWARD_ERROR 1e-14

/* A scaled matrix with a larger condition number is singular to working precision: 1 / epsilon. */
#define PILEUS_LU_MAX_CONDITION 4503599627370496.0

/* All zeros are the defaults. */
typedef struct pileus_lu_options {
    pileus_ordering ordering;
    const int32_t *given_order;  /* the columns in their order of elimination; read by analysis */
    double pivot_threshold;      /* a pivot's least share of its column's largest entry: 0.01 */
    bool accept_ill_conditioned; /* factor a matrix that is singular to working precision */
    bool skip_condition;         /* save about five solves, and miss such a matrix */
    bool time_fronts;            /* fill in the report's seconds by size */
    size_t memory_limit;         /* bytes on this rank's host; 0 for no limit */
    pileus_lu_rates rates;

    /* For pileus/lu_mpi.h. */
    double rank_rate;          /* this rank's speed, in any unit; 0 on any rank for even shares */
    double least_shared_flops; /* less work than this is not split between ranks: 1e9 */
} pileus_lu_options;

/* A X = B, or A^T X = B. The vectors lie one after another, and `x` may be `b`. */
typedef struct pileus_lu_system {
    int64_t count;
    const double *b;
    double *x;
    bool transposed;
    bool unchecked; /* apply the factors once, with no residual: for a preconditioner */
} pileus_lu_system;

typedef struct pileus_lu_phase {
    double seconds;
    double gpu_share; /* of this rank's operations, 0 to 1 */
} pileus_lu_phase;

/* This rank's fronts of one class of size. Class c has orders up to 16 * 2^c; the last, any. */
#define PILEUS_LU_SIZE_CLASSES 10
typedef struct pileus_lu_size_class {
    int64_t host_fronts, gpu_fronts;
    double host_flops, gpu_flops;
    double host_seconds, gpu_seconds; /* the host's are summed over the tree's threads */
} pileus_lu_size_class;

/* Of the latest step of each kind. Counts are for all ranks together, unless they say otherwise. */
typedef struct pileus_lu_report {
    pileus_ordering ordering; /* the one used */
    int64_t fronts, largest_front;
    int64_t predicted_entries, entries; /* of L and U, with the zeros of merged supernodes */
    double predicted_flops, flops;
    int64_t delayed_pivots;
    bool refactored_carefully; /* the first factors were unstable, and were replaced */

    int ranks_used;
    int64_t rank_entries;
    double rank_flops;
    double predicted_bytes, peak_bytes; /* on this rank's host, besides the caller's arrays */
    double peak_gpu_bytes;

    double condition;      /* estimated in the 1-norm, after scaling; 0 if skipped */
    double backward_error; /* the worst of the right-hand sides; NaN if unchecked */
    int refinement_steps;  /* likewise */

    pileus_lu_phase analyse, factor, estimate; /* `estimate` is of the condition */
    pileus_lu_phase solve, refine;             /* the first use of the factors, and the rest */
    pileus_lu_phase load;                      /* of saved factors, in place of the first three */
    pileus_lu_size_class by_size[PILEUS_LU_SIZE_CLASSES];

    /* `backward_error` is in the infinity norm, and this is row by row. */
    double componentwise_error;
    /* Of the solutions: the largest entry of |A^-1| |A| |x| over that of x. It is 0 where
     * `condition` shows it to be under 1e11. */
    double solution_condition;
} pileus_lu_report;

typedef struct pileus_lu pileus_lu;

/* `options` may be NULL. The context must outlive the solver. On failure *lu is NULL. */
PILEUS_API pileus_status pileus_lu_create(pileus_context *context, const pileus_lu_options *options,
                                          pileus_lu **lu, pileus_error *error);

/* Accepts NULL. */
PILEUS_API void pileus_lu_destroy(pileus_lu *lu);

/* Matches, scales and orders, and predicts the factors' cost. The values should be typical ones,
 * or NULL. A matrix whose non-zeros cannot fill a diagonal is PILEUS_ERROR_SINGULAR. */
PILEUS_API pileus_status pileus_lu_analyse(pileus_lu *lu, const pileus_sparse *matrix,
                                           pileus_error *error);

/* Factors a matrix of the analysed pattern, and estimates its condition. Call it again to
 * refactor with new values: the pivots are always chosen afresh, and the analysis is repeated if
 * it does not suit them. A singular matrix is
 * PILEUS_ERROR_SINGULAR. After a failure the analysis remains, and there are no factors. */
PILEUS_API pileus_status pileus_lu_factor(pileus_lu *lu, const pileus_sparse *matrix,
                                          pileus_error *error);

/* Solves with the factors, and refines against `matrix`. If that does not reach
 * PILEUS_LU_MAX_BACKWARD_ERROR it refactors more carefully, and then gives PILEUS_ERROR_RESULT.
 * After a failure `x` is undefined. An unchecked solve does not read `matrix`. */
PILEUS_API pileus_status pileus_lu_solve(pileus_lu *lu, const pileus_sparse *matrix,
                                         const pileus_lu_system *system, pileus_error *error);

/* Valid until the solver is destroyed. */
PILEUS_API const pileus_lu_report *pileus_lu_get_report(const pileus_lu *lu);

/* Compressed columns of L, or compressed rows of U. Each starts with its diagonal entry; the others
 * come in any order, and may be zeros. */
typedef struct pileus_lu_triangle {
    int64_t *start; /* room for n + 1 */
    int32_t *index; /* these two have room for (n + the report's `entries`) / 2 */
    double *value;
} pileus_lu_triangle;

/* A(i, j) = (L U)(row_place[i], column_place[j]), and L has ones on its diagonal. */
typedef struct pileus_lu_factors {
    pileus_lu_triangle lower, upper;
    int32_t *row_place, *column_place; /* room for n */
} pileus_lu_factors;

/* Copies the factors of a solver that is not shared between ranks into the caller's arrays. */
PILEUS_API pileus_status pileus_lu_export(const pileus_lu *lu, const pileus_lu_factors *factors,
                                          pileus_error *error);

/* Writes the factors as HDF5, straight to `path`. */
PILEUS_API pileus_status pileus_lu_save(pileus_lu *lu, const char *path, pileus_error *error);

/* Takes the place of analysing and factoring, on any number of ranks. Factors that are damaged,
 * or that belong to another matrix, are PILEUS_ERROR_INPUT. */
PILEUS_API pileus_status pileus_lu_load(pileus_lu *lu, const pileus_sparse *matrix,
                                        const char *path, pileus_error *error);

#endif
