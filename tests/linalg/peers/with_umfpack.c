/* UMFPACK, with long indices, since the others limit it to 2 GB. */
#include <stdlib.h>
#include <string.h>
#include <umfpack.h>

#include "tests/linalg/peers/worker.h"

const bool solver_takes_rows = false;

static pileus_status end_phase(solver_job *job, int phase, SuiteSparse_long code,
                               pileus_error *error) {
    job->figure[phase] = job_lap(job);
    return code == UMFPACK_OK ? PILEUS_OK
                              : FAIL(error, PILEUS_ERROR_RESULT, "status %ld", (long)code);
}

pileus_status solver_run(solver_job *job, pileus_error *error) {
    SuiteSparse_long *row = NULL;
    double *b = NULL, control[UMFPACK_CONTROL], info[UMFPACK_INFO];
    TRY(ALLOCATE_UNSET(row, job->entries, error));
    for (int64_t e = 0; e < job->entries; e++)
        row[e] = job->index[e];
    free(job->index);
    TRY(ALLOCATE_UNSET(b, job->n, error));
    memcpy(b, job->x, (size_t)job->n * sizeof *b);
    umfpack_dl_defaults(control);
    control[UMFPACK_ORDERING] =
        job_orders_by(job, "metis") ? UMFPACK_ORDERING_METIS : UMFPACK_ORDERING_AMD;
    control[UMFPACK_IRSTEP] = 0;

    void *symbolic = NULL, *numeric = NULL;
    job_lap(job);
    TRY(end_phase(
        job, ANALYSE_S,
        umfpack_dl_symbolic(job->n, job->n, job->start, row, job->value, &symbolic, control, info),
        error));
    TRY(end_phase(
        job, FACTOR_S,
        umfpack_dl_numeric(job->start, row, job->value, symbolic, &numeric, control, info), error));
    job->figure[ENTRIES] = info[UMFPACK_LNZ] + info[UMFPACK_UNZ] - job->n;
    return end_phase(
        job, SOLVE_S,
        umfpack_dl_solve(UMFPACK_A, job->start, row, job->value, job->x, b, numeric, control, info),
        error);
}
