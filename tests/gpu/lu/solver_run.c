#include "tests/gpu/lu/solver_run.h"

#include <stdlib.h>

static pileus_status solve_both_ways(pileus_lu *lu, const pileus_sparse *matrix,
                                     solver_outcome *outcome) {
    enum { VECTORS = 3 };
    const size_t n = (size_t)matrix->n;
    double *b = malloc(n * 2 * VECTORS * sizeof *b);
    REQUIRE(b);
    double *x = b + VECTORS * n;
    uint64_t seed = 5;
    for (size_t i = 0; i < VECTORS * n; i++)
        b[i] = next_random(&seed);
    pileus_status status = PILEUS_OK;
    for (int transposed = 0; transposed < 2 && status == PILEUS_OK; transposed++) {
        const pileus_lu_system system = {transposed ? 1 : VECTORS, b, x, transposed, true};
        status = pileus_lu_solve(lu, matrix, &system, &test_error);
        for (size_t v = 0; v < (size_t)system.count && status == PILEUS_OK; v++) {
            const double error = backward_error_of(matrix, transposed, b + v * n, x + v * n, 1);
            outcome->error = error <= outcome->error ? outcome->error : error;
        }
        for (size_t i = 0; i < n * sizeof *x && status == PILEUS_OK; i++)
            outcome->hash = outcome->hash * 1099511628211U + ((const unsigned char *)x)[i];
    }
    free(b);
    return status;
}

solver_outcome run_solver(const pileus_sparse *matrix, pileus_options on,
                          pileus_lu_options options) {
    return run_solver_on_ranks(matrix, on, options, MPI_COMM_NULL);
}

solver_outcome run_solver_on_ranks(const pileus_sparse *matrix, pileus_options on,
                                   pileus_lu_options options, MPI_Comm ranks) {
    pileus_context *context = open_context(on);
    pileus_lu *lu = NULL;
    solver_outcome outcome = {0};
    options.skip_condition = true;
    MUST(pileus_lu_create(context, &options, &lu, &test_error));
    if (ranks != MPI_COMM_NULL)
        MUST(pileus_lu_share(lu, ranks, &test_error));
    MUST(pileus_lu_analyse(lu, matrix, &test_error));
    outcome.status = pileus_lu_factor(lu, matrix, &test_error);
    if (outcome.status == PILEUS_OK)
        outcome.status = solve_both_ways(lu, matrix, &outcome);
    outcome.report = *pileus_lu_get_report(lu);
    pileus_lu_destroy(lu);
    CHECK(context->device_bytes == 0, "%zu bytes leaked", context->device_bytes);
    pileus_context_destroy(context);
    return outcome;
}

bool check_solved(const solver_outcome *outcome, const char *what) {
    return CHECK(outcome->status == PILEUS_OK, "%s: %s", what, test_error.message) &&
           CHECK(outcome->error < UNREFINED_ERROR, "%s: the error is %g", what, outcome->error);
}
