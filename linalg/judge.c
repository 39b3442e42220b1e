/* The verdict on new factors. A sound matrix can look singular, or nearly so, because the analysis
 * saw other values, because the factors grew, or because of its scaling. Each is ruled out in turn.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/timer.h"
#include "linalg/analysis/scaling.h"
#include "linalg/matrix.h"
#include "linalg/solve/condition.h"
#include "linalg/solve/sensitivity.h"
#include "linalg/solver.h"

/* Factors of a scaled matrix with a larger entry have lost half their digits. */
static const double UNSTABLE_GROWTH = 1e8;

/* A better scaling is sought above the first condition if the scales span more bits than the
 * second figure, and is taken if it lowers the condition by the third. */
static const double MODEST_CONDITION = 1e4, WIDE_SPAN = 32.0, WORTHWHILE_GAIN = 100.0;

enum { MOST_RESCALINGS = 4 };

static bool any_has_grown(const double *values, size_t count) {
    double grown = 0.0;
#pragma omp simd reduction(+ : grown)
    for (size_t k = 0; k < count; k++)
        grown += fabs(values[k]) < UNSTABLE_GROWTH ? 0.0 : 1.0;
    return grown > 0.0;
}

/* Of U, apart from its diagonal. The rectangle of a shared block may be unfilled after a lack of
 * memory, but not after a zero pivot. */
static bool has_grown(const pileus_lu *lu) {
    bool grown = false;
    for (int s = 0; s < lu->factors.count; s++)
        for (int64_t b = 0; b < lu->factors.segments[s].count; b++) {
            const lu_block *block = &lu->factors.segments[s].blocks[b];
            const double *column = block->values[SIDE_U];
            for (int length = block->pivots; length > 0; column += length--)
                grown |= any_has_grown(column + 1, (size_t)length - 1);
            grown |= any_has_grown(column, (size_t)block_rest(block) * (size_t)block->pivots);
        }
    return group_max(solver_ranks(lu), grown) > 0.0;
}

static bool is_doubtful(const pileus_lu *lu, pileus_status status) {
    return status == PILEUS_ERROR_SINGULAR ||
           (status == PILEUS_OK && lu->report.condition > DOUBTFUL_CONDITION);
}

/* The largest size over the least, of those that are not zero, in bits. */
static double span_of(const double *values, int64_t count) {
    double least = INFINITY, most = 0.0;
    for (int64_t k = 0; k < count; k++) {
        least = values[k] != 0.0 ? LESSER(least, fabs(values[k])) : least;
        most = GREATER(most, fabs(values[k]));
    }
    return log2(most) - log2(least);
}

static bool may_be_badly_scaled(const pileus_lu *lu) {
    const lu_numbering *numbering = &lu->analysis.numbering;
    const double condition = lu->report.condition;
    return condition > DOUBTFUL_CONDITION ||
           (condition > MODEST_CONDITION && (span_of(numbering->row_scale, lu->n) > WIDE_SPAN ||
                                             span_of(numbering->column_scale, lu->n) > WIDE_SPAN));
}

/* Gives the analysis better weights if there are any, and the condition under them. */
static pileus_status seek_weights(pileus_lu *lu, const pileus_sparse *matrix, bool *found,
                                  pileus_error *error) {
    const double started = timer_now();
    double *weights = NULL, condition = INFINITY;
    pileus_status status = group_agree(
        solver_ranks(lu), numbering_weights(&lu->analysis.numbering, &weights, error), error);
    lu->sweeper.avoids_device = true; /* nothing would check its results */
    THEN(status, sensitivity_balance(&lu->sweeper, matrix, weights, error));
    THEN(status, condition_estimate(&lu->sweeper, matrix, weights, &condition, error));
    lu->sweeper.avoids_device = false;
    *found = status == PILEUS_OK && condition * WORTHWHILE_GAIN < lu->report.condition &&
             scales_are_credible(span_of(weights, lu->n), span_of(matrix->value, lu->entry_count));
    if (*found) {
        memcpy(lu->analysis.column_weight, weights, (size_t)lu->n * sizeof *weights);
        lu->report.condition = condition;
    }
    free(weights);
    lu->report.estimate.seconds += timer_now() - started;
    return status;
}

/* Factors are close to the matrix only under their own scales. So those of a doubtful matrix may
 * suggest other scales, but only new factors can clear it. */
static pileus_status rescale(pileus_lu *lu, const pileus_sparse *matrix, pileus_error *error) {
    for (int round = 0; round < MOST_RESCALINGS && may_be_badly_scaled(lu); round++) {
        const bool was_doubtful = is_doubtful(lu, PILEUS_OK);
        bool found = false;
        TRY(seek_weights(lu, matrix, &found, error));
        if (!found || !was_doubtful)
            break;
        TRY(solver_factor(lu, matrix, error));
    }
    return PILEUS_OK;
}

static pileus_status analyse_and_factor(pileus_lu *lu, const pileus_sparse *matrix,
                                        analysis_kind kind, pileus_error *error) {
    lu->report.refactored_carefully |= kind == ANALYSIS_CAREFUL;
    TRY(solver_analyse(lu, matrix, kind, error));
    return solver_factor(lu, matrix, error);
}

static pileus_status clear_doubts(pileus_lu *lu, const pileus_sparse *matrix, pileus_status status,
                                  pileus_error *error) {
    if (is_doubtful(lu, status) && lu->analysed_hash != lu->value_hash)
        status = analyse_and_factor(lu, matrix, ANALYSIS_AGAIN, error);
    if ((status == PILEUS_OK || status == PILEUS_ERROR_SINGULAR) && !lu->is_careful &&
        has_grown(lu))
        status = analyse_and_factor(lu, matrix, ANALYSIS_CAREFUL, error);
    THEN(status, rescale(lu, matrix, error));
    if (status == PILEUS_OK && lu->report.condition >= PILEUS_LU_MAX_CONDITION &&
        !lu->options.accept_ill_conditioned)
        status = FAIL(error, PILEUS_ERROR_SINGULAR,
                      "the matrix is singular to working precision: after scaling, its condition "
                      "estimate is %.2g",
                      lu->report.condition);
    if (status != PILEUS_OK)
        solver_drop_factors(lu);
    return status;
}

pileus_status solver_refactor(pileus_lu *lu, const pileus_sparse *matrix, analysis_kind kind,
                              pileus_error *error) {
    lu->value_hash = matrix_value_hash(matrix);
    return clear_doubts(lu, matrix, analyse_and_factor(lu, matrix, kind, error), error);
}

pileus_status pileus_lu_factor(pileus_lu *lu, const pileus_sparse *matrix, pileus_error *error) {
    const double started = timer_now();
    if (!lu || !lu->is_analysed)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver %s",
                    lu ? "has analysed no matrix yet" : "is NULL");
    TRY(solver_check_matrix(lu, matrix, error));
    const uint64_t hash = matrix_value_hash(matrix);
    TRY(solver_check_same(lu, hash, error));
    lu->value_hash = hash;
    lu->report.refactored_carefully = false;
    lu->report.estimate = (pileus_lu_phase){0};
    const pileus_status status = clear_doubts(lu, matrix, solver_factor(lu, matrix, error), error);
    lu->report.factor.seconds = timer_now() - started - lu->report.estimate.seconds;
    return status;
}
