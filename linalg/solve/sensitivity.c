#include "linalg/solve/sensitivity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "linalg/solve/condition.h"

enum { POWER_STEPS = 3 };

/* `room` takes the right-hand sides and then the solutions. The first has no signs changed, as
 * that is the worst case for the many matrices whose inverse is positive. */
static vector_set signed_samples(const double *sizes, ptrdiff_t n, double *room, uint64_t seed) {
    vector_set set = {.count = SAMPLE_VECTORS};
    for (int v = 0; v < SAMPLE_VECTORS; v++) {
        for (ptrdiff_t i = 0; i < n; i++)
            room[v * n + i] = v == 0 ? sizes[i] : sizes[i] * (4.0 * random_uniform(&seed) - 2.0);
        set.from[v] = room + v * n;
        set.to[v] = room + (SAMPLE_VECTORS + v) * n;
    }
    return set;
}

/* Infinite for NaN too. */
static double largest_sample(const vector_set *set, int i) {
    double largest = 0.0;
    for (int v = 0; v < set->count; v++)
        largest = isnan(set->to[v][i]) ? INFINITY : GREATER(largest, fabs(set->to[v][i]));
    return largest;
}

/* |A^-1| |A| has a diagonal of 1 or more, so no weight falls until they are all centred on 1. */
static void take_samples(const vector_set *set, int n, double *weights) {
    double least = INFINITY, most = 0.0;
    for (int j = 0; j < n; j++) {
        least = LESSER(least, GREATER(weights[j], largest_sample(set, j)));
        most = GREATER(most, GREATER(weights[j], largest_sample(set, j)));
    }
    for (int j = 0; j < n && isfinite(most); j++)
        weights[j] = GREATER(weights[j], largest_sample(set, j)) / (sqrt(least) * sqrt(most));
}

/* The least condition is the largest eigenvalue of |A^-1| |A|, and its eigenvector gives the
 * weights (Bauer 1963). The inverse couples all the unknowns, so the power method is quick. */
pileus_status sensitivity_balance(lu_sweeper *sweeper, const pileus_sparse *matrix, double *weights,
                                  pileus_error *error) {
    const int n = matrix->n;
    double *room = NULL;
    residual_meter meter = {0};
    pileus_status status = ALLOCATE_UNSET(room, 2 * SAMPLE_VECTORS * (int64_t)n, error);
    THEN(status, residual_begin(&meter, matrix, false, error));
    status = group_agree(&sweeper->ranks->at[0], status, error);
    for (int step = 0; step < POWER_STEPS && status == PILEUS_OK; step++) {
        residual_find(&meter, NULL, weights, room);
        const vector_set set = signed_samples(meter.size, n, room, (uint64_t)step);
        status = sweeper_apply(sweeper, &set, false, error);
        if (status == PILEUS_OK)
            take_samples(&set, n, weights);
    }
    residual_free(&meter);
    free(room);
    return status;
}

double sensitivity_bound(const lu_numbering *numbering, double condition, const double *x,
                         bool transposed) {
    const int *index = transposed ? numbering->row : numbering->column;
    const double *scale = transposed ? numbering->row_scale : numbering->column_scale;
    double most_scale = 0.0, most_scaled = 0.0, most = 0.0;
    for (int id = 0; id < numbering->n; id++) {
        const double size = fabs(x[index[id]]);
        most = GREATER(most, size);
        most_scale = GREATER(most_scale, scale[id]);
        most_scaled = GREATER(most_scaled, size / scale[id]);
    }
    return most > 0.0 ? condition * most_scale * (most_scaled / most) : 0.0;
}

void sensitivity_add(const residual_meter *meter, const double *x, double *sizes, double *scratch) {
    const int n = meter->matrix->n;
    double most = 0.0;
    for (int i = 0; i < n; i++)
        most = GREATER(most, fabs(x[i]));
    residual_find(meter, NULL, x, scratch);
    for (int i = 0; i < n && most > 0.0; i++)
        sizes[i] = GREATER(sizes[i], meter->size[i] / most);
}

static double largest_of(const lu_sweeper *sweeper, const vector_set *set) {
    double largest = 0.0;
    for (int i = 0; i < sweeper->numbering->n; i++)
        largest = fmax(largest, largest_sample(set, i));
    return group_max(&sweeper->ranks->at[0], largest);
}

/* A large figure may be the factors' own rounding, so the host confirms it with refinement. */
pileus_status sensitivity_estimate(refinement *refiner, lu_sweeper *sweeper, const double *sizes,
                                   double *condition, pileus_error *error) {
    const int n = sweeper->numbering->n;
    double *room = NULL;
    TRY(group_agree(&sweeper->ranks->at[0],
                    ALLOCATE_UNSET(room, 2 * SAMPLE_VECTORS * (int64_t)n, error), error));
    const vector_set set = signed_samples(sizes, n, room, 0);
    pileus_status status = sweeper_apply(sweeper, &set, refiner->meter.transposed, error);
    if (status == PILEUS_OK && largest_of(sweeper, &set) > DOUBTFUL_CONDITION) {
        sweeper->avoids_device = true;
        status = refinement_solve(refiner, sweeper, &set, error);
        sweeper->avoids_device = false;
    }
    if (status == PILEUS_OK)
        *condition = largest_of(sweeper, &set);
    free(room);
    return status;
}
