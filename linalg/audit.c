#include "linalg/audit.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "linalg/solve/residual.h"

/* Rounding alone does not take the device above the first, and the second times the host's. */
static const double SOUND_ERROR = 1e-11, UNLIKE = 1e3;

bool audit_is_due(const pileus_lu *lu) {
    bool has_worked = lu->sweeper.gpu_share > 0.0;
    for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++)
        has_worked |= lu->report.by_size[c].gpu_flops > 0.0;
    return group_max(solver_ranks(lu), has_worked) > 0.0;
}

bool audit_is_sound(double backward) {
    return backward <= SOUND_ERROR;
}

/* `room` is three vectors. */
static pileus_status try_with(pileus_lu *lu, const residual_meter *meter, double *room,
                              double *backward, pileus_error *error) {
    const lu_numbering *names = &lu->analysis.numbering;
    const int *row = meter->transposed ? names->column : names->row;
    const double *scale = meter->transposed ? names->column_scale : names->row_scale;
    double *b = room, *x = b + lu->n, *r = x + lu->n, residual = 0.0, size = 0.0;
    uint64_t seed = 1;
    for (int id = 0; id < lu->n; id++)
        b[row[id]] = (random_uniform(&seed) - 0.5) / scale[id];
    TRY(sweeper_apply(&lu->sweeper, &(vector_set){1, {b}, {x}}, meter->transposed, error));
    const bool is_finite = isfinite(residual_find(meter, b, x, r).normwise);
    for (int id = 0; id < lu->n; id++) {
        residual = GREATER(residual, fabs(r[row[id]]) * scale[id]);
        size = GREATER(size, meter->size[row[id]] * scale[id]);
    }
    *backward = group_max(solver_ranks(lu), is_finite ? residual / size : INFINITY);
    return PILEUS_OK;
}

pileus_status audit_try(pileus_lu *lu, const pileus_sparse *matrix, bool transposed,
                        double *backward, pileus_error *error) {
    double *room = NULL;
    residual_meter meter;
    pileus_status status = residual_begin(&meter, matrix, transposed, error);
    THEN(status, ALLOCATE_UNSET(room, 3 * (int64_t)lu->n, error));
    status = group_agree(solver_ranks(lu), status, error);
    THEN(status, try_with(lu, &meter, room, backward, error));
    residual_free(&meter);
    free(room);
    return status;
}

static bool shows_fault(double of_device, double of_host) {
    return !audit_is_sound(of_device) && audit_is_sound(of_host) && of_device > UNLIKE * of_host;
}

pileus_status audit_compare(pileus_lu *lu, double of_device, double of_host, pileus_error *error) {
    if (!shows_fault(of_device, of_host))
        return PILEUS_OK;
    const lu_group *all = solver_ranks(lu);
    pileus_error cause;
    error_set(&cause,
              "%s gives wrong numbers: a trial solve has a backward error of %.1e, and %.1e on the "
              "CPU",
              all->size > 1 ? "it, or another rank's GPU," : "it", of_device, of_host);
    return group_agree(
        all, lu->device.state ? lu->device.reject(lu->device.state, &cause, error) : PILEUS_OK,
        error);
}

pileus_status audit_sweeps(pileus_lu *lu, const pileus_sparse *matrix, bool transposed,
                           bool *were_wrong, pileus_error *error) {
    double of_device = 0.0, of_host = 0.0;
    *were_wrong = false;
    TRY(audit_try(lu, matrix, transposed, &of_device, error));
    if (audit_is_sound(of_device))
        return PILEUS_OK;
    lu->sweeper.avoids_device = true;
    const pileus_status status = audit_try(lu, matrix, transposed, &of_host, error);
    lu->sweeper.avoids_device = false;
    TRY(status);
    *were_wrong = shows_fault(of_device, of_host);
    return audit_compare(lu, of_device, of_host, error);
}
