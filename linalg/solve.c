/* The solver's third step, which never gives a solution that it has not checked, unless asked to.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "linalg/matrix.h"
#include "linalg/solve/refine.h"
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

static pileus_status solve_set(pileus_lu *lu, refinement *refiner, const vector_set *set,
                               pileus_error *error) {
    const pileus_sparse *matrix = refiner->meter.matrix;
    pileus_lu_report *report = &lu->report;
    TRY(refinement_solve(refiner, &lu->sweeper, set, error));
    if (refiner->worst_error > PILEUS_LU_MAX_BACKWARD_ERROR) {
        const uint64_t hash = matrix_value_hash(matrix);
        TRY(solver_check_same(lu, hash, error));
        if (!lu->is_careful || hash != lu->value_hash) {
            TRY(solver_refactor_carefully(lu, matrix, error));
            TRY(refinement_solve(refiner, &lu->sweeper, set, error));
        }
    }
    report->solve.seconds += refiner->first_seconds;
    report->refinement_steps = GREATER(report->refinement_steps, refiner->steps);
    report->backward_error = GREATER(report->backward_error, refiner->worst_error);
    if (isinf(refiner->worst_error))
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "the solution is too large for 64-bit numbers; scale the right-hand side down");
    if (refiner->worst_error > PILEUS_LU_MAX_BACKWARD_ERROR)
        return FAIL(
            error, PILEUS_ERROR_RESULT,
            "no solution has a backward error under %g, even with strict pivoting: the best has "
            "%.2g; "
            "the matrix may be nearly singular, or the solution too small for 64-bit numbers",
            PILEUS_LU_MAX_BACKWARD_ERROR, refiner->worst_error);
    return PILEUS_OK;
}

static pileus_status solve_checked(pileus_lu *lu, const pileus_sparse *matrix,
                                   const pileus_lu_system *system, pileus_error *error) {
    const int vectors = (int)LESSER(system->count, SWEEP_VECTORS);
    refinement refiner;
    double *copy = NULL;
    pileus_status status = refinement_begin(&refiner, matrix, system->transposed, vectors, error);
    if (system->x == system->b)
        THEN(status, ALLOCATE_UNSET(copy, (int64_t)vectors * lu->n, error));
    status = group_agree(solver_ranks(lu), status, error);
    for (int64_t first = 0; first < system->count && status == PILEUS_OK; first += SWEEP_VECTORS) {
        const vector_set set = take_set(system, lu->n, first, copy);
        status = solve_set(lu, &refiner, &set, error);
    }
    refinement_free(&refiner);
    free(copy);
    return status;
}

static pileus_status solve_unchecked(pileus_lu *lu, const pileus_lu_system *system,
                                     pileus_error *error) {
    const double started = timer_now();
    lu->report.backward_error = NAN;
    for (int64_t first = 0; first < system->count; first += SWEEP_VECTORS) {
        const vector_set set = take_set(system, lu->n, first, NULL);
        TRY(sweeper_apply(&lu->sweeper, &set, system->transposed, error));
    }
    lu->report.solve.seconds = timer_now() - started;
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
    report->backward_error = 0.0;
    report->refinement_steps = 0;
    if (lu->n == 0)
        return PILEUS_OK;
    const pileus_status status = system->unchecked ? solve_unchecked(lu, system, error)
                                                   : solve_checked(lu, matrix, system, error);
    report->refine.seconds =
        system->unchecked ? 0.0 : timer_now() - started - report->solve.seconds;
    report->solve.gpu_share = lu->sweeper.gpu_share;
    report->refine.gpu_share = report->refinement_steps > 0 ? lu->sweeper.gpu_share : 0.0;
    report->peak_gpu_bytes = lu->device.state ? lu->device.peak_bytes(lu->device.state) : 0.0;
    return status;
}
