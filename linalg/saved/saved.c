/* Saving and loading, as steps of a solver. */
#include "linalg/saved/saved.h"

#include <math.h>
#include <stdlib.h>

#include "base/timer.h"
#include "linalg/matrix.h"
#include "linalg/solve/condition.h"
#include "linalg/solver.h"

static pileus_status check_path(const char *path, pileus_error *error) {
    return path ? PILEUS_OK : FAIL(error, PILEUS_ERROR_INPUT, "the path of the factors is NULL");
}

pileus_status pileus_lu_save(pileus_lu *lu, const char *path, pileus_error *error) {
    if (!lu || !lu->is_factored)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver %s", lu ? "has no factors" : "is NULL");
    TRY(group_agree(solver_ranks(lu), check_path(path, error), error));
    const pileus_lu_report *report = &lu->report;
    saved_factors saved = {.ranks = solver_ranks(lu),
                           .path = path,
                           .header = {.order = lu->n,
                                      .matrix_entries = lu->entry_count,
                                      .pattern_hash = lu->pattern_hash,
                                      .value_hash = lu->value_hash,
                                      .ordering = report->ordering,
                                      .fronts = report->fronts,
                                      .largest_front = report->largest_front,
                                      .entries = report->entries,
                                      .delayed_pivots = report->delayed_pivots,
                                      .refactored_carefully = report->refactored_carefully,
                                      .flops = report->flops,
                                      .condition = report->condition},
                           .numbering = &lu->analysis.numbering,
                           .factors = &lu->factors};
    return saved_write(&saved, error);
}

static pileus_status describe_matrix(const pileus_lu *lu, const pileus_sparse *matrix,
                                     saved_factors *saved, pileus_error *error) {
    pileus_status status = check_path(saved->path, error);
    THEN(status, matrix_check_pattern(matrix, error));
    THEN(status, matrix_check_values(matrix, error));
    TRY(group_agree(saved->ranks, status, error));
    saved->header = (saved_header){.order = matrix->n,
                                   .matrix_entries = matrix->column_start[matrix->n],
                                   .pattern_hash = matrix_pattern_hash(matrix),
                                   .value_hash = matrix_value_hash(matrix)};
    TRY(solver_check_same(lu, saved->header.pattern_hash, error));
    return solver_check_same(lu, saved->header.value_hash, error);
}

/* A file is no way round the verdict that factoring would give. */
static pileus_status judge_condition(const pileus_lu *lu, const saved_factors *saved,
                                     pileus_error *error) {
    if (saved->header.condition < PILEUS_LU_MAX_CONDITION || lu->options.accept_ill_conditioned ||
        lu->options.skip_condition)
        return PILEUS_OK;
    return FAIL(
        error, PILEUS_ERROR_SINGULAR,
        "the matrix is singular to working precision: %s gives a condition estimate of %.2g",
        saved->path, saved->header.condition);
}

static pileus_status take_over(pileus_lu *lu, const saved_factors *saved, pileus_error *error) {
    const saved_header *header = &saved->header;
    solver_drop_analysis(lu);
    lu->n = (int)header->order;
    lu->entry_count = header->matrix_entries;
    lu->pattern_hash = header->pattern_hash;
    lu->value_hash = header->value_hash;
    lu->analysis.numbering = *saved->numbering;
    lu->factors = *saved->factors;
    lu->report = (pileus_lu_report){.ordering = (pileus_ordering)header->ordering,
                                    .fronts = header->fronts,
                                    .largest_front = header->largest_front,
                                    .predicted_entries = header->entries,
                                    .predicted_flops = header->flops,
                                    .delayed_pivots = header->delayed_pivots,
                                    .refactored_carefully = header->refactored_carefully != 0,
                                    .predicted_bytes = saved->bytes,
                                    .peak_bytes = saved->bytes,
                                    .condition = header->condition};
    const pileus_status status = solver_adopt_factors(lu, error);
    if (status != PILEUS_OK)
        solver_drop_analysis(lu);
    return status;
}

/* The first release could estimate under a poor scaling, and then gave a sound matrix a high
 * condition. The factors' own scales settle it. */
static pileus_status review_condition(pileus_lu *lu, const pileus_sparse *matrix,
                                      pileus_error *error) {
    if (lu->report.condition <= DOUBTFUL_CONDITION || lu->options.skip_condition)
        return PILEUS_OK;
    double *weights = NULL, condition = INFINITY;
    pileus_status status = group_agree(
        solver_ranks(lu), numbering_weights(&lu->analysis.numbering, &weights, error), error);
    lu->sweeper.avoids_device = true;
    THEN(status, condition_estimate(&lu->sweeper, matrix, weights, &condition, error));
    lu->sweeper.avoids_device = false;
    if (status == PILEUS_OK && condition < DOUBTFUL_CONDITION)
        lu->report.condition = condition;
    free(weights);
    return status;
}

/* The solver keeps what it had until the file has passed every check. */
pileus_status pileus_lu_load(pileus_lu *lu, const pileus_sparse *matrix, const char *path,
                             pileus_error *error) {
    const double started = timer_now();
    if (!lu)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver is NULL");
    lu_numbering numbering = {0};
    lu_factors factors = {0};
    saved_factors saved = {
        .ranks = solver_ranks(lu), .path = path, .numbering = &numbering, .factors = &factors};
    TRY(describe_matrix(lu, matrix, &saved, error));
    pileus_status status = saved_read(
        &saved, (read_limits){lu->options.least_shared_flops, lu->options.memory_limit}, error);
    THEN(status, judge_condition(lu, &saved, error));
    if (status != PILEUS_OK) {
        numbering_free(&numbering);
        factors_free(&factors);
        return status;
    }
    TRY(take_over(lu, &saved, error));
    TRY(review_condition(lu, matrix, error));
    lu->report.load.seconds = timer_now() - started;
    return PILEUS_OK;
}
