/* MKL PARDISO, with its defaults for a real unsymmetric matrix, which scale and match. */
#include <mkl_pardiso.h>
#include <mkl_service.h>
#include <stdlib.h>
#include <string.h>

#include "tests/linalg/peers/worker.h"

const bool solver_takes_rows = true;

/* Places in iparm. With no steps asked for, it still refines after it has perturbed a pivot. */
enum { ORDERING = 1, REFINEMENT_STEPS = 7, FACTOR_ENTRIES = 17, COUNTS_FROM_ZERO = 34 };
enum { MINIMUM_DEGREE = 0, METIS = 2, REAL_UNSYMMETRIC = 11 };

pileus_status solver_run(solver_job *job, pileus_error *error) {
    if (job->entries > INT32_MAX)
        return FAIL(error, PILEUS_ERROR_INPUT, "too many entries for 32-bit indices");
    MKL_INT *start = NULL, iparm[64] = {0};
    double *b = NULL;
    TRY(ALLOCATE_UNSET(start, job->n + 1, error));
    for (int32_t i = 0; i <= job->n; i++)
        start[i] = (MKL_INT)job->start[i];
    free(job->start);
    TRY(ALLOCATE_UNSET(b, job->n, error));
    memcpy(b, job->x, (size_t)job->n * sizeof *b);

    const MKL_INT type = REAL_UNSYMMETRIC, one = 1, silent = 0, phases[] = {11, 22, 33};
    void *handle[64] = {0};
    mkl_set_threading_layer(MKL_THREADING_SEQUENTIAL);
    pardisoinit(handle, &type, iparm);
    iparm[ORDERING] = job_orders_by(job, "metis") ? METIS : MINIMUM_DEGREE;
    iparm[REFINEMENT_STEPS] = 0;
    iparm[FACTOR_ENTRIES] = -1;
    iparm[COUNTS_FROM_ZERO] = 1;
    job_lap(job);
    for (int p = 0; p < COUNT_OF(phases); p++) {
        MKL_INT code = 0;
        pardiso(handle, &one, &one, &type, &phases[p], &job->n, job->value, start, job->index, NULL,
                &one, iparm, &silent, b, job->x, &code);
        job->figure[ANALYSE_S + p] = job_lap(job);
        if (code != 0)
            return FAIL(error, PILEUS_ERROR_RESULT, "error %d in phase %d", code, phases[p]);
    }
    job->figure[ENTRIES] = iparm[FACTOR_ENTRIES];
    return PILEUS_OK;
}
