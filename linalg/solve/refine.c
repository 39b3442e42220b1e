#include "linalg/solve/refine.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"

enum { MOST_STEPS = 20 };

pileus_status refinement_begin(refinement *refiner, const pileus_sparse *matrix, bool transposed,
                               int vectors, pileus_error *error) {
    *refiner = (refinement){0};
    TRY(residual_begin(&refiner->meter, matrix, transposed, error));
    return ALLOCATE_UNSET(refiner->room, (vectors + 1) * (int64_t)matrix->n, error);
}

void refinement_free(refinement *refiner) {
    residual_free(&refiner->meter);
    free(refiner->room);
}

static bool halves(double before, double after, double floor) {
    return after > floor && after <= before / 2;
}

/* The next step is worth taking while either error is above rounding, and falls fast. */
static bool is_converging(backward_error before, backward_error after) {
    return isfinite(after.normwise) &&
           (halves(before.normwise, after.normwise, DBL_EPSILON) ||
            halves(before.componentwise, after.componentwise, 2 * DBL_EPSILON));
}

/* `r` holds the correction, and is left with the new residual. A step that does harm is not taken.
 * Tells whether to go on. */
static bool try_step(const refinement *refiner, const double *b, double *x, double *r,
                     backward_error *error) {
    const int n = refiner->meter.matrix->n;
    double *candidate = refiner->room;
    for (int i = 0; i < n; i++)
        candidate[i] = x[i] + r[i];
    const backward_error before = *error, after = residual_find(&refiner->meter, b, candidate, r);
    if (after.normwise > GREATER(before.normwise, DBL_EPSILON))
        return false;
    memcpy(x, candidate, (size_t)n * sizeof *x);
    *error = after;
    return is_converging(before, after);
}

pileus_status refinement_solve(refinement *refiner, lu_sweeper *sweeper, const vector_set *set,
                               pileus_error *error) {
    const ptrdiff_t n = refiner->meter.matrix->n;
    const lu_group *all = &sweeper->ranks->at[0];
    backward_error errors[SWEEP_VECTORS];
    bool goes_on[SWEEP_VECTORS];
    const double started = timer_now();
    TRY(sweeper_apply(sweeper, set, refiner->meter.transposed, error));
    refiner->first_seconds = timer_now() - started;
    for (int v = 0; v < set->count; v++) {
        errors[v] =
            residual_find(&refiner->meter, set->from[v], set->to[v], refiner->room + (v + 1) * n);
        goes_on[v] = is_converging((backward_error){INFINITY, INFINITY}, errors[v]);
    }
    for (refiner->steps = 0; refiner->steps < MOST_STEPS; refiner->steps++) {
        vector_set residuals = {0};
        group_broadcast(all, goes_on, (size_t)set->count * sizeof *goes_on,
                        0); /* so that none hangs */
        for (int v = 0; v < set->count; v++)
            if (goes_on[v]) {
                residuals.from[residuals.count] = residuals.to[residuals.count] =
                    refiner->room + (v + 1) * n;
                residuals.count++;
            }
        if (residuals.count == 0)
            break;
        TRY(sweeper_apply(sweeper, &residuals, refiner->meter.transposed, error));
        for (int v = 0; v < set->count; v++)
            goes_on[v] = goes_on[v] && try_step(refiner, set->from[v], set->to[v],
                                                refiner->room + (v + 1) * n, &errors[v]);
    }
    double worst = 0.0;
    for (int v = 0; v < set->count; v++)
        worst = GREATER(worst, errors[v].normwise);
    refiner->worst_error = group_max(all, worst);
    return PILEUS_OK;
}
