/* A solution is judged row by row (Oettli and Prager 1964), which no scaling of rows or columns
 * changes. Plain refinement cannot meet that test in rows whose terms are all far smaller than the
 * others', or are zero. The usual safeguard (Arioli, Demmel and Duff 1989) excuses such rows by a
 * norm of x, which a large unknown would blind. Here they are mended instead:
 *  - Once a row is met, its residual is left out of the correction. So its rounding no longer
 *    swamps the small rows, and each step reaches down by as many digits as the factors have.
 *  - An unknown that is truly zero only shrinks, so zero is tried for those that keep changing. */
#include "linalg/solve/refine.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "pileus/lu.h"

enum { MOST_STEPS = 100, MOST_STALLS = 5, SCRATCH_VECTORS = 2 };

/* Rounding x and the products leaves a row with up to this backward error. */
static const double ROUNDING = 2 * DBL_EPSILON;

/* A row is left out under this. It is far above rounding, or each step would bring rows back. */
static const double LEFT_OUT = PILEUS_LU_MAX_BACKWARD_ERROR / 2;

/* An unknown that a step changes by more than this share of itself has no settled digit. */
static const double UNSETTLED = 0.01;

/* One right-hand side on its way. */
typedef struct iterate {
    const double *b;
    double *x, *r; /* r is the residual over `unit`, and then the correction over it */
    double unit;
    backward_error error;
    double least_unmet; /* so far: the largest residual of the rows that are not met, as scaled */
    int stalls;
} iterate;

pileus_status refinement_begin(refinement *refiner, const pileus_sparse *matrix, bool transposed,
                               int vectors, pileus_error *error) {
    *refiner = (refinement){0};
    TRY(residual_begin(&refiner->meter, matrix, transposed, error));
    return ALLOCATE_UNSET(refiner->room, (vectors + SCRATCH_VECTORS) * (int64_t)matrix->n, error);
}

void refinement_free(refinement *refiner) {
    residual_free(&refiner->meter);
    free(refiner->room);
}

static bool is_met(backward_error error) {
    return error.componentwise <= PILEUS_LU_MAX_BACKWARD_ERROR;
}

/* Makes the latest residual that of the rows that are not met, of size 1 under the factors' scales,
 * so that the sweeps do not underflow. Tells whether it is still falling. */
static bool aim_at_unmet(const residual_meter *meter, const lu_numbering *names, iterate *at) {
    const int *row = meter->transposed ? names->column : names->row;
    const double *scale = meter->transposed ? names->column_scale : names->row_scale;
    double unmet = 0.0;
    for (int id = 0; id < names->n; id++) {
        double *r = &at->r[row[id]];
        *r = fabs(*r) > LEFT_OUT * meter->size[row[id]] ? *r : 0.0;
        unmet = GREATER(unmet, fabs(*r) * scale[id]);
    }
    at->unit = ldexp(1.0, ilogb(LESSER(GREATER(unmet, DBL_MIN), DBL_MAX)));
    for (int i = 0; i < names->n; i++)
        at->r[i] /= at->unit;
    at->stalls = unmet < at->least_unmet / 2 ? 0 : at->stalls + 1;
    at->least_unmet = LESSER(at->least_unmet, unmet);
    return at->stalls < MOST_STALLS;
}

/* For a solution that is good enough. A step that does harm is not taken. Tells whether to go on.
 */
static bool polish(const refinement *refiner, iterate *at) {
    const int n = refiner->meter.matrix->n;
    double *candidate = refiner->room;
    for (int i = 0; i < n; i++)
        candidate[i] = at->x[i] + at->r[i];
    const backward_error before = at->error,
                         after = residual_find(&refiner->meter, at->b, candidate, at->r);
    if (after.componentwise > GREATER(before.componentwise, ROUNDING))
        return false;
    memcpy(at->x, candidate, (size_t)n * sizeof *at->x);
    at->error = after;
    return after.componentwise > ROUNDING && after.componentwise <= before.componentwise / 2;
}

/* Takes the step. Tells whether the solution is met with zeros for its unsettled unknowns. */
static bool step_and_try_zeros(const refinement *refiner, iterate *at) {
    const int n = refiner->meter.matrix->n;
    double *candidate = refiner->room;
    bool has_zeros = false;
    for (int i = 0; i < n; i++) {
        const double step = at->r[i] * at->unit;
        at->x[i] += step;
        candidate[i] = fabs(step) > UNSETTLED * fabs(at->x[i]) ? 0.0 : at->x[i];
        has_zeros |= candidate[i] != at->x[i];
    }
    if (!has_zeros)
        return false;
    const backward_error error = residual_find(&refiner->meter, at->b, candidate, candidate + n);
    if (!is_met(error))
        return false;
    memcpy(at->x, candidate, (size_t)n * sizeof *at->x);
    at->error = error;
    return true;
}

/* Finds the residual, and tells whether to go on. The first correction is of all of it. */
static bool measure(const refinement *refiner, const lu_numbering *names, iterate *at,
                    bool is_first) {
    at->error = residual_find(&refiner->meter, at->b, at->x, at->r);
    at->unit = 1.0;
    if (at->error.componentwise <= ROUNDING || isinf(at->error.componentwise))
        return false;
    return is_first || is_met(at->error) || aim_at_unmet(&refiner->meter, names, at);
}

static bool advance(const refinement *refiner, const lu_numbering *names, iterate *at) {
    if (is_met(at->error))
        return polish(refiner, at);
    return !step_and_try_zeros(refiner, at) && measure(refiner, names, at, false);
}

static pileus_status refine(refinement *refiner, lu_sweeper *sweeper, iterate *iterates, int count,
                            pileus_error *error) {
    bool goes_on[SWEEP_VECTORS];
    for (int v = 0; v < count; v++)
        goes_on[v] = measure(refiner, sweeper->numbering, &iterates[v], true);
    for (refiner->steps = 0; refiner->steps < MOST_STEPS; refiner->steps++) {
        vector_set residuals = {0};
        /* So that no rank hangs. */
        group_broadcast(&sweeper->ranks->at[0], goes_on, (size_t)count * sizeof *goes_on, 0);
        for (int v = 0; v < count; v++)
            if (goes_on[v]) {
                residuals.from[residuals.count] = residuals.to[residuals.count] = iterates[v].r;
                residuals.count++;
            }
        if (residuals.count == 0)
            break;
        TRY(sweeper_apply(sweeper, &residuals, refiner->meter.transposed, error));
        for (int v = 0; v < count; v++)
            goes_on[v] = goes_on[v] && advance(refiner, sweeper->numbering, &iterates[v]);
    }
    return PILEUS_OK;
}

pileus_status refinement_solve(refinement *refiner, lu_sweeper *sweeper, const vector_set *set,
                               pileus_error *error) {
    const ptrdiff_t n = refiner->meter.matrix->n;
    iterate iterates[SWEEP_VECTORS];
    for (int v = 0; v < set->count; v++)
        iterates[v] = (iterate){.b = set->from[v],
                                .x = set->to[v],
                                .r = refiner->room + (v + SCRATCH_VECTORS) * n,
                                .least_unmet = INFINITY};
    const double started = timer_now();
    TRY(sweeper_apply(sweeper, set, refiner->meter.transposed, error));
    refiner->first_seconds = timer_now() - started;
    TRY(refine(refiner, sweeper, iterates, set->count, error));
    backward_error worst = {0.0, 0.0};
    for (int v = 0; v < set->count; v++) {
        worst.normwise = GREATER(worst.normwise, iterates[v].error.normwise);
        worst.componentwise = GREATER(worst.componentwise, iterates[v].error.componentwise);
    }
    const lu_group *all = &sweeper->ranks->at[0];
    refiner->worst.normwise = group_max(all, worst.normwise);
    refiner->worst.componentwise = group_max(all, worst.componentwise);
    return PILEUS_OK;
}
