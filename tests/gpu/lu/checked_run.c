#include "tests/gpu/lu/checked_run.h"

#include <math.h>
#include <stdlib.h>

enum { VECTORS = 2 };

static void keep_notice(const char *message, void *data) {
    checked_outcome *outcome = data;
    outcome->notices++;
    error_set(&outcome->notice, "%s", message);
}

static pileus_status solve(pileus_lu *lu, const pileus_sparse *matrix, bool transposed,
                           checked_outcome *outcome) {
    const size_t n = (size_t)matrix->n;
    double *b = calloc(n * 2 * VECTORS, sizeof *b);
    REQUIRE(b);
    uint64_t seed = 7;
    for (size_t i = 0; i < VECTORS * n; i++)
        b[i] = next_random(&seed);
    const pileus_lu_system system = {
        .count = VECTORS, .b = b, .x = b + VECTORS * n, .transposed = transposed};
    const pileus_status status = pileus_lu_solve(lu, matrix, &system, &test_error);
    const pileus_lu_report *report = pileus_lu_get_report(lu);
    outcome->condition =
        fmax(outcome->condition, fmax(report->condition, report->solution_condition));
    for (size_t v = 0; v < VECTORS && status == PILEUS_OK; v++) {
        const double error = backward_error_of(matrix, transposed, b + v * n, system.x + v * n, 1);
        outcome->error = error <= outcome->error ? outcome->error : error;
    }
    free(b);
    return status;
}

checked_outcome run_checked(const pileus_sparse *matrix, pileus_options on, MPI_Comm ranks) {
    checked_outcome outcome = {0};
    on.notice = keep_notice;
    on.notice_data = &outcome;
    pileus_context *context = open_context(on);
    const pileus_lu_options options = {.rates = rates_with_cublas(true), .least_shared_flops = 1.0};
    pileus_lu *lu = NULL;
    MUST(pileus_lu_create(context, &options, &lu, &test_error));
    if (ranks != MPI_COMM_NULL)
        MUST(pileus_lu_share(lu, ranks, &test_error));
    MUST(pileus_lu_analyse(lu, matrix, &test_error));
    outcome.status = pileus_lu_factor(lu, matrix, &test_error);
    THEN(outcome.status, solve(lu, matrix, false, &outcome));
    THEN(outcome.status, solve(lu, matrix, true, &outcome));
    pileus_lu_destroy(lu);
    pileus_context_destroy(context);
    return outcome;
}

void check_right(const checked_outcome *outcome, const char *what) {
    if (CHECK(outcome->status == PILEUS_OK, "%s: %s", what, test_error.message))
        CHECK(outcome->error <= 1e-14 && outcome->condition < 1e11,
              "%s: an error of %g, and a condition of %g", what, outcome->error,
              outcome->condition);
}
