/* MUMPS, with the matrix on rank 0. Debian builds it without METIS, so it is given METIS's order,
 * whose time counts as analysis. */
#include <dmumps_c.h>
#include <metis.h>
#include <stdlib.h>

#include "tests/linalg/peers/worker.h"

const bool solver_takes_rows = false;

#define ICNTL(i) icntl[(i)-1]
#define INFOG(i) infog[(i)-1]

enum { START = -1, ANALYSE = 1, FACTOR = 2, SOLVE = 3, WORLD = -987654 };
enum { GIVEN = 1, TOO_FEW_INTEGERS = -8, TOO_FEW_REALS = -9, MOST_EXTRA_PERCENT = 10000 };

/* By their numbers in ICNTL(7). */
static const char *const ORDERINGS[] = {"amd", "metis", "amf", "scotch", "pord"};

static pileus_status give_matrix(solver_job *job, DMUMPS_STRUC_C *mumps, pileus_error *error) {
    TRY(ALLOCATE_UNSET(mumps->jcn, job->entries, error));
    for (int32_t j = 0; j < job->n; j++)
        for (int64_t e = job->start[j]; e < job->start[j + 1]; e++) {
            mumps->jcn[e] = j + 1;
            job->index[e]++;
        }
    mumps->n = job->n;
    mumps->nnz = job->entries;
    mumps->irn = job->index;
    mumps->a = job->value;
    mumps->rhs = job->x;
    return PILEUS_OK;
}

/* Squeezes out the second copy of each edge that A and its transpose both have. */
static void drop_repeats(idx_t n, idx_t *start, idx_t *neighbour, idx_t *seen_from) {
    for (idx_t v = 0, e = 0, kept = 0; v < n; v++) {
        for (; e < start[v + 1]; e++)
            if (seen_from[neighbour[e]] != v + 1 && neighbour[e] != v) {
                seen_from[neighbour[e]] = v + 1;
                neighbour[kept++] = neighbour[e];
            }
        start[v + 1] = kept;
    }
}

static pileus_status order_by_metis(DMUMPS_STRUC_C *mumps, pileus_error *error) {
    idx_t n = mumps->n, *start = NULL, *neighbour = NULL, *order = NULL;
    TRY(ALLOCATE(start, n + 2, error));
    TRY(ALLOCATE_UNSET(neighbour, 2 * mumps->nnz, error));
    TRY(ALLOCATE(order, n, error));
    TRY(ALLOCATE_UNSET(mumps->perm_in, n, error));
    for (int64_t e = 0; e < mumps->nnz; e++) {
        start[mumps->irn[e] + 1]++;
        start[mumps->jcn[e] + 1]++;
    }
    for (idx_t v = 0; v <= n; v++)
        start[v + 1] += start[v];
    for (int64_t e = 0; e < mumps->nnz; e++) {
        neighbour[start[mumps->irn[e]]++] = mumps->jcn[e] - 1;
        neighbour[start[mumps->jcn[e]]++] = mumps->irn[e] - 1;
    }
    drop_repeats(n, start, neighbour, order);
    const int code = METIS_NodeND(&n, start, neighbour, NULL, NULL, order, mumps->perm_in);
    for (idx_t v = 0; v < n; v++)
        mumps->perm_in[v]++;
    free(start);
    free(neighbour);
    free(order);
    return code == METIS_OK ? PILEUS_OK : FAIL(error, PILEUS_ERROR_RESULT, "METIS gave %d", code);
}

static pileus_status run_phase(DMUMPS_STRUC_C *mumps, int phase, pileus_error *error) {
    mumps->job = phase;
    dmumps_c(mumps);
    if (mumps->INFOG(1) < 0)
        return FAIL(error, PILEUS_ERROR_RESULT, "error %d in job %d", mumps->INFOG(1), phase);
    return PILEUS_OK;
}

/* Tries that run out of workspace are not timed. */
static pileus_status factor(solver_job *job, DMUMPS_STRUC_C *mumps, pileus_error *error) {
    for (;; mumps->ICNTL(14) *= 2) {
        const pileus_status status = run_phase(mumps, FACTOR, error);
        job->figure[FACTOR_S] = job_lap(job);
        const bool cramped =
            mumps->INFOG(1) == TOO_FEW_INTEGERS || mumps->INFOG(1) == TOO_FEW_REALS;
        if (!cramped || mumps->ICNTL(14) > MOST_EXTRA_PERCENT)
            return status;
    }
}

pileus_status solver_run(solver_job *job, pileus_error *error) {
    DMUMPS_STRUC_C mumps = {.par = 1, .comm_fortran = WORLD};
    TRY(run_phase(&mumps, START, error));
    mumps.ICNTL(1) = mumps.ICNTL(2) = mumps.ICNTL(3) = mumps.ICNTL(4) = 0;
    for (int o = 0; o < COUNT_OF(ORDERINGS); o++)
        if (job_orders_by(job, ORDERINGS[o]))
            mumps.ICNTL(7) = o;
    if (job->rank == 0) {
        TRY(give_matrix(job, &mumps, error));
    } else {
        free(job->index);
        free(job->value);
    }
    free(job->start);
    job_lap(job);
    if (job->rank == 0 && mumps.ICNTL(7) == GIVEN)
        TRY(order_by_metis(&mumps, error));
    TRY(run_phase(&mumps, ANALYSE, error));
    job->figure[ANALYSE_S] = job_lap(job);
    if (mumps.INFOG(7) != mumps.ICNTL(7))
        return FAIL(error, PILEUS_ERROR_INPUT, "this build does not offer the ordering");
    TRY(factor(job, &mumps, error));
    TRY(run_phase(&mumps, SOLVE, error));
    job->figure[SOLVE_S] = job_lap(job);
    job->figure[ENTRIES] = mumps.INFOG(29) < 0 ? -1e6 * mumps.INFOG(29) : mumps.INFOG(29);
    return PILEUS_OK;
}
