/* Many sparse matrices of one pattern, factored once and solved many times, in libpileus_lu.
 *
 * A member's solution has the same bits whatever the other members, its place among them, the
 * threads, the instruction set and the device. For that the pivots are the diagonal's, in an order
 * found from the pattern alone, which suits definite and diagonally dominant matrices. Factoring
 * tests every member, and refuses one that it does not suit. One thread at a time uses a batch. */
#ifndef PILEUS_LU_BATCH_H
#define PILEUS_LU_BATCH_H

#include "pileus/context.h"
#include "pileus/sparse.h"

typedef enum pileus_precision {
    PILEUS_PRECISION_32 = 0, /* float */
    PILEUS_PRECISION_64 = 1  /* double */
} pileus_precision;

/* All zeros are the defaults. */
typedef struct pileus_batch_options {
    bool symmetric; /* halves the factors; the pattern may then be whole, or either triangle */
    pileus_ordering ordering;
    const int32_t *given_order; /* the unknowns in their order of elimination */
} pileus_batch_options;

/* The matrices. Each has a value for every entry of the pattern, in the pattern's order. */
typedef struct pileus_batch_members {
    int count; /* may be 0 */

    /* Either member m's values start at value[m * stride], */
    const double *value;
    ptrdiff_t stride;
    /* or this writes them, so that only a few exist at a time. Threads may call it at once. */
    void (*fill)(int member, double *value, void *fill_data);
    void *fill_data;

    pileus_precision precision;           /* of the factors, and of the solve's arithmetic */
    const pileus_precision *precision_of; /* NULL, or one for each member instead */
} pileus_batch_members;

/* Unknown i of member m is element m * member + i * unknown. Either may be negative. */
typedef struct pileus_batch_strides {
    ptrdiff_t member, unknown;
} pileus_batch_strides;

/* A x = b for every member. `x` is apart from `b`, or is `b` with the same strides. */
typedef struct pileus_batch_system {
    pileus_memory memory;
    pileus_precision precision; /* of b and x; 64 only if every member has 64 bits */
    const void *b;
    void *x;
    pileus_batch_strides b_strides, x_strides;
} pileus_batch_system;

typedef struct pileus_batch_report {
    pileus_ordering ordering; /* the one used */
    int64_t entries;          /* of one member's factors */
    double host_bytes;        /* of all the factors, and the solve's workspace */
    double gpu_bytes;         /* 0 if the batch is solved on the host */
    double read_bytes;        /* of the factors, by one solve, which skips negligible blocks */
    double backward_error;    /* the worst in the members' tests */
    double analyse_seconds, factor_seconds, solve_seconds; /* of the latest of each */
} pileus_batch_report;

typedef struct pileus_batch pileus_batch;

/* Analyses the pattern, and keeps a copy; its values are not read. `options` may be NULL. The
 * context must outlive the batch. On failure *batch is NULL. */
PILEUS_API pileus_status pileus_batch_create(pileus_context *context, const pileus_sparse *pattern,
                                             const pileus_batch_options *options,
                                             pileus_batch **batch, pileus_error *error);

/* Accepts NULL. */
PILEUS_API void pileus_batch_destroy(pileus_batch *batch);

/* Factors on the host, tests each member on a known solution, and copies the factors to the
 * context's GPU, which must then solve to the host's bits. Call it again for other members, of any
 * number. The error names the first member that fails: PILEUS_ERROR_SINGULAR for too small a pivot
 * or a matrix too near to singular for its precision, and PILEUS_ERROR_RESULT for unstable factors.
 * After a failure there are no factors. */
PILEUS_API pileus_status pileus_batch_factor(pileus_batch *batch,
                                             const pileus_batch_members *members,
                                             pileus_error *error);

/* Applies the factors once, and has finished on return. A solution that is not finite is
 * PILEUS_ERROR_RESULT, and spoils no other member's. Work on device arrays follows what is queued
 * on CUDA's default stream, and never falls back to the host. */
PILEUS_API pileus_status pileus_batch_solve(pileus_batch *batch, const pileus_batch_system *system,
                                            pileus_error *error);

/* Valid until the batch is destroyed. */
PILEUS_API const pileus_batch_report *pileus_batch_get_report(const pileus_batch *batch);

#endif
