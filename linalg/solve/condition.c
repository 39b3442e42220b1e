/* Hager (1984) and Higham (1988), on B = R A C. All ranks have the same vectors, to the bit. */
#include "linalg/solve/condition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/analysis/scaling.h"
#include "linalg/solve/residual.h"

enum { MOST_ROUNDS = 4, SHARPENING_STEPS = 3 };

typedef struct estimator {
    lu_sweeper *sweeper;
    const pileus_sparse *matrix;
    matrix_scales scales;
    double *vector, *longest; /* the latter is the longest B^-1 v so far, for |v| = 1 */
    double inverse_norm;
    pileus_error *error;
} estimator;

/* Infinite for NaN too. */
static double norm_of(const double *vector, int n) {
    double sum = 0.0;
    for (int i = 0; i < n; i++)
        sum += fabs(vector[i]);
    return isnan(sum) ? INFINITY : sum;
}

static double scaled_norm(const estimator *work) {
    const pileus_sparse *matrix = work->matrix;
    double largest = 0.0;
    for (int j = 0; j < matrix->n; j++) {
        double sum = 0.0;
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++)
            sum += fabs(matrix->value[k]) * work->scales.row[matrix->row[k]];
        largest = GREATER(largest, sum * work->scales.column[j]);
    }
    return largest;
}

static void divide(double *vector, const double *by, int n) {
    for (int i = 0; i < n; i++)
        vector[i] /= by[i];
}

static pileus_status solve_in_place(const estimator *work, bool transposed) {
    return sweeper_apply(work->sweeper, &(vector_set){1, {work->vector}, {work->vector}},
                         transposed, work->error);
}

static pileus_status apply_inverse(const estimator *work, bool transposed) {
    divide(work->vector, transposed ? work->scales.column : work->scales.row, work->matrix->n);
    TRY(solve_in_place(work, transposed));
    divide(work->vector, transposed ? work->scales.row : work->scales.column, work->matrix->n);
    return PILEUS_OK;
}

/* For a vector of norm 1. */
static pileus_status probe(estimator *work) {
    TRY(apply_inverse(work, false));
    const double length = norm_of(work->vector, work->matrix->n);
    if (length > work->inverse_norm) {
        work->inverse_norm = length;
        memcpy(work->longest, work->vector, (size_t)work->matrix->n * sizeof(double));
    }
    return PILEUS_OK;
}

/* Climbs the gradient of |B^-1 v| from corner to corner of the unit ball. */
static pileus_status estimate_inverse_norm(estimator *work) {
    const int n = work->matrix->n;
    double *v = work->vector;
    for (int i = 0; i < n; i++)
        v[i] = 1.0 / n;
    TRY(probe(work));
    double before = 0.0;
    for (int round = 0; round < MOST_ROUNDS && work->inverse_norm > 1.1 * before; round++) {
        int steepest = 0;
        for (int i = 0; i < n; i++)
            v[i] = v[i] < 0.0 ? -1.0 : 1.0;
        TRY(apply_inverse(work, true));
        for (int i = 1; i < n; i++)
            steepest = fabs(v[i]) > fabs(v[steepest]) ? i : steepest;
        before = work->inverse_norm;
        if (round > 0 && fabs(v[steepest]) <= 1.1 * before)
            break;
        memset(v, 0, (size_t)n * sizeof *v);
        v[steepest] = 1.0;
        TRY(probe(work));
    }
    for (int i = 0; i < n; i++) /* catches the matrices that are known to mislead the climb */
        v[i] = (i % 2 ? -1.0 : 1.0) * (1.0 + (double)i / n) / (1.5 * n);
    return probe(work);
}

/* If B is singular, z <- z - F^-1 B z turns the longest vector into a null vector of B itself,
 * whatever rounding went into the factors F. For any z, |z| / |B z| is at most |B^-1|. */
static pileus_status sharpen(estimator *work, const residual_meter *meter) {
    const int n = work->matrix->n;
    double *z = work->longest, *r = work->vector;
    for (int i = 0; i < n; i++)
        z[i] = z[i] / work->inverse_norm * work->scales.column[i];
    for (int step = 0; step <= SHARPENING_STEPS; step++) {
        double length = 0.0, image = 0.0;
        residual_find(meter, NULL, z, r);
        for (int i = 0; i < n; i++) {
            length += fabs(z[i]) / work->scales.column[i];
            image += fabs(r[i]) * work->scales.row[i];
        }
        if (!(length > 1e-3) || isinf(length)) /* it shrinks: B has no null vector there */
            break;
        work->inverse_norm = GREATER(length / image, work->inverse_norm);
        TRY(solve_in_place(work, false));
        for (int i = 0; i < n; i++)
            z[i] += r[i];
    }
    return PILEUS_OK;
}

static pileus_status estimate_with(estimator work, const double *column_weight, double *condition) {
    const lu_group *all = &work.sweeper->ranks->at[0];
    residual_meter meter = {0};
    pileus_status status = scales_find(work.matrix, column_weight, &work.scales, work.error);
    THEN(status, ALLOCATE_UNSET(work.vector, work.matrix->n, work.error));
    THEN(status, ALLOCATE_UNSET(work.longest, work.matrix->n, work.error));
    status = group_agree(all, status, work.error);
    THEN(status, estimate_inverse_norm(&work));
    const double norm = status == PILEUS_OK ? scaled_norm(&work) : 0.0;
    if (norm * work.inverse_norm > DOUBTFUL_CONDITION && isfinite(work.inverse_norm)) {
        status =
            group_agree(all, residual_begin(&meter, work.matrix, false, work.error), work.error);
        THEN(status, sharpen(&work, &meter));
    }
    *condition = GREATER(norm * work.inverse_norm, 1.0);
    residual_free(&meter);
    scales_free(&work.scales);
    free(work.vector);
    free(work.longest);
    return status;
}

pileus_status condition_estimate(lu_sweeper *sweeper, const pileus_sparse *matrix,
                                 const double *column_weight, double *condition,
                                 pileus_error *error) {
    const estimator work = {.sweeper = sweeper, .matrix = matrix, .error = error};
    *condition = 1.0;
    return matrix->n > 0 ? estimate_with(work, column_weight, condition) : PILEUS_OK;
}
