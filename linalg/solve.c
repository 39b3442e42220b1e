/* The solver's third step, which never gives a solution that it has not checked, unless asked to.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "linalg/audit.h"
#include "linalg/matrix.h"
#include "linalg/solve/condition.h"
#include "linalg/solve/sensitivity.h"
#include "linalg/solver.h"

static pileus_status check_system(const pileus_lu *lu, const pileus_lu_system *system,
                                  pileus_error *error) {
    if (!system)
        return FAIL(error, PILEUS_ERROR_INPUT, "the system is NULL");
    if (system->count < 0 || system->count > INT64_MAX / 8 / GREATER(lu->n, 1))
        return FAIL(error, PILEUS_ERROR_INPUT, "the system cannot have %lld right-hand sides",
                    (long long)system->count);
    const int64_t values = system->count * lu->n;
    if (values > 0 && (!system->b || !system->x))
        return FAIL(error, PILEUS_ERROR_INPUT, "the system's b or x is NULL");
    for (int64_t k = 0; k < values && !system->unchecked; k++)
        if (!isfinite(system->b[k]))
            return FAIL(error, PILEUS_ERROR_INPUT, "the system's b[%lld] is %g", (long long)k,
                        system->b[k]);
    return PILEUS_OK;
}

/* Those from `first` on. With a `copy`, that takes the right-hand sides, which x may overwrite. */
static vector_set take_set(const pileus_lu_system *system, ptrdiff_t n, int64_t first,
                           double *copy) {
    vector_set set = {.count = (int)LESSER(system->count - first, SWEEP_VECTORS)};
    const double *b = system->b + first * n;
    if (copy)
        b = memcpy(copy, b, (size_t)(set.count * n) * sizeof *copy);
    for (int v = 0; v < set.count; v++) {
        set.from[v] = b + v * n;
        set.to[v] = system->x + (first + v) * n;
    }
    return set;
}

/* Refinement need not converge on a matrix that is singular to working precision. */
static double judged_error(const pileus_lu *lu, const refinement *refiner) {
    return lu->report.condition >= PILEUS_LU_MAX_CONDITION
               ? refiner->worst.normwise
               : GREATER(refiner->worst.normwise, refiner->worst.componentwise);
}

static bool has_failed(const pileus_lu *lu, const refinement *refiner) {
    return judged_error(lu, refiner) > PILEUS_LU_MAX_BACKWARD_ERROR;
}

/* Sound factors seldom need more than one step, so more are a reason to try the device. Before a
 * failure is laid on the factors, the host has its turn. */
static pileus_status refine_and_audit(pileus_lu *lu, refinement *refiner, const vector_set *set,
                                      pileus_error *error) {
    TRY(refinement_solve(refiner, &lu->sweeper, set, error));
    if ((refiner->steps <= 1 && !has_failed(lu, refiner)) ||
        group_max(solver_ranks(lu), lu->sweeper.gpu_share) == 0.0)
        return PILEUS_OK;
    bool was_wrong = false;
    TRY(audit_sweeps(lu, refiner->meter.matrix, refiner->meter.transposed, &was_wrong, error));
    if (!was_wrong && !has_failed(lu, refiner))
        return PILEUS_OK;
    lu->sweeper.avoids_device = true;
    const pileus_status status = refinement_solve(refiner, &lu->sweeper, set, error);
    lu->sweeper.avoids_device = false;
    return status;
}

static pileus_status solve_set(pileus_lu *lu, refinement *refiner, const vector_set *set,
                               pileus_error *error) {
    const pileus_sparse *matrix = refiner->meter.matrix;
    pileus_lu_report *report = &lu->report;
    TRY(refine_and_audit(lu, refiner, set, error));
    if (has_failed(lu, refiner)) {
        const uint64_t hash = matrix_value_hash(matrix);
        TRY(solver_check_same(lu, hash, error));
        if (!lu->is_careful || hash != lu->value_hash) {
            TRY(solver_refactor(lu, matrix, ANALYSIS_CAREFUL, error));
            TRY(refine_and_audit(lu, refiner, set, error));
        }
    }
    report->solve.seconds += refiner->first_seconds;
    report->solve.gpu_share = lu->sweeper.gpu_share;
    report->refinement_steps = GREATER(report->refinement_steps, refiner->steps);
    report->backward_error = GREATER(report->backward_error, refiner->worst.normwise);
    report->componentwise_error =
        GREATER(report->componentwise_error, refiner->worst.componentwise);
    if (isinf(refiner->worst.normwise))
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "the solution is too large for 64-bit numbers; scale the right-hand side down");
    if (has_failed(lu, refiner))
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "no solution has a backward error under %g, even with strict pivoting: the "
                    "last has %.2g; the matrix may be nearly singular, or the solution too small "
                    "for 64-bit numbers",
                    PILEUS_LU_MAX_BACKWARD_ERROR, judged_error(lu, refiner));
    return PILEUS_OK;
}

/* A matrix that is well conditioned only once it is scaled may still have solutions that are not:
 * those whose large entries are small ones after scaling. These go into `sizes`. */
static bool note_doubtful(const pileus_lu *lu, const refinement *refiner, const vector_set *set,
                          double *sizes) {
    bool any = false;
    for (int v = 0; v < set->count; v++)
        if (sensitivity_bound(&lu->analysis.numbering, lu->report.condition, set->to[v],
                              refiner->meter.transposed) > DOUBTFUL_CONDITION) {
            sensitivity_add(&refiner->meter, set->to[v], sizes, refiner->room);
            any = true;
        }
    return any;
}

static pileus_status estimate_solutions(pileus_lu *lu, const residual_meter *meter,
                                        const double *sizes, pileus_error *error) {
    refinement refiner;
    pileus_status status = group_agree(
        solver_ranks(lu),
        refinement_begin(&refiner, meter->matrix, meter->transposed, SAMPLE_VECTORS, error), error);
    THEN(status, sensitivity_estimate(&refiner, &lu->sweeper, sizes, &lu->report.solution_condition,
                                      error));
    refinement_free(&refiner);
    return status;
}

static pileus_status solve_checked(pileus_lu *lu, const pileus_sparse *matrix,
                                   const pileus_lu_system *system, pileus_error *error) {
    const int vectors = (int)LESSER(system->count, SWEEP_VECTORS);
    refinement refiner;
    double *copy = NULL, *sizes = NULL;
    bool has_doubtful = false;
    pileus_status status = refinement_begin(&refiner, matrix, system->transposed, vectors, error);
    THEN(status, ALLOCATE(sizes, lu->n, error));
    if (system->x == system->b)
        THEN(status, ALLOCATE_UNSET(copy, (int64_t)vectors * lu->n, error));
    status = group_agree(solver_ranks(lu), status, error);
    for (int64_t first = 0; first < system->count && status == PILEUS_OK; first += SWEEP_VECTORS) {
        const vector_set set = take_set(system, lu->n, first, copy);
        status = solve_set(lu, &refiner, &set, error);
        if (status == PILEUS_OK && !lu->options.skip_condition)
            has_doubtful |= note_doubtful(lu, &refiner, &set, sizes);
    }
    if (status == PILEUS_OK && group_max(solver_ranks(lu), has_doubtful) > 0.0)
        status = estimate_solutions(lu, &refiner.meter, sizes, error);
    refinement_free(&refiner);
    free(copy);
    free(sizes);
    return status;
}

static pileus_status solve_unchecked(pileus_lu *lu, const pileus_lu_system *system,
                                     pileus_error *error) {
    const double started = timer_now();
    lu->report.backward_error = lu->report.componentwise_error = NAN;
    for (int64_t first = 0; first < system->count; first += SWEEP_VECTORS) {
        const vector_set set = take_set(system, lu->n, first, NULL);
        TRY(sweeper_apply(&lu->sweeper, &set, system->transposed, error));
    }
    lu->report.solve = (pileus_lu_phase){timer_now() - started, lu->sweeper.gpu_share};
    return PILEUS_OK;
}

pileus_status pileus_lu_solve(pileus_lu *lu, const pileus_sparse *matrix,
                              const pileus_lu_system *system, pileus_error *error) {
    const double started = timer_now();
    if (!lu || !lu->is_factored)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver %s", lu ? "has no factors" : "is NULL");
    TRY(group_agree(solver_ranks(lu), check_system(lu, system, error), error));
    TRY(solver_check_same(
        lu, (uint64_t)system->count << 2 | (uint64_t)(system->transposed << 1 | system->unchecked),
        error));
    if (!system->unchecked)
        TRY(solver_check_matrix(lu, matrix, error));
    pileus_lu_report *report = &lu->report;
    report->solve = report->refine = (pileus_lu_phase){0};
    report->backward_error = report->componentwise_error = report->solution_condition = 0.0;
    report->refinement_steps = 0;
    if (lu->n == 0)
        return PILEUS_OK;
    const pileus_status status = system->unchecked ? solve_unchecked(lu, system, error)
                                                   : solve_checked(lu, matrix, system, error);
    report->refine.seconds =
        system->unchecked ? 0.0 : timer_now() - started - report->solve.seconds;
    report->refine.gpu_share = report->refinement_steps > 0 ? report->solve.gpu_share : 0.0;
    report->peak_gpu_bytes = lu->device.state ? lu->device.peak_bytes(lu->device.state) : 0.0;
    return status;
}
