/* Pileus's shared library, on the host. Like the peers, it neither estimates the condition nor
 * refines. */
#include "pileus/lu.h"
#if ON_RANKS
#include "pileus/lu_mpi.h"
#endif
#include "tests/linalg/peers/worker.h"

const bool solver_takes_rows = false;

static pileus_status create(const solver_job *job, pileus_lu **lu, pileus_error *error) {
    static const char *const ORDERINGS[] = {[PILEUS_ORDERING_AUTO] = "auto",
                                            [PILEUS_ORDERING_AMD] = "amd",
                                            [PILEUS_ORDERING_METIS] = "metis",
                                            [PILEUS_ORDERING_LANDMARKS] = "landmarks"};
    pileus_lu_options options = {.skip_condition = true};
    for (int o = 0; o < COUNT_OF(ORDERINGS); o++)
        if (job_orders_by(job, ORDERINGS[o]))
            options.ordering = (pileus_ordering)o;
    pileus_context *context = NULL;
    TRY(pileus_context_create(&(pileus_options){.device = PILEUS_DEVICE_CPU}, &context, error));
    TRY(pileus_lu_create(context, &options, lu, error));
#if ON_RANKS
    TRY(pileus_lu_share(*lu, MPI_COMM_WORLD, error));
#endif
    return PILEUS_OK;
}

pileus_status solver_run(solver_job *job, pileus_error *error) {
    const pileus_sparse matrix = {job->n, job->start, job->index, job->value};
    const pileus_lu_system system = {.count = 1, .b = job->x, .x = job->x, .unchecked = true};
    pileus_lu *lu = NULL;
    job_lap(job);
    TRY(create(job, &lu, error));
    TRY(pileus_lu_analyse(lu, &matrix, error));
    job->figure[ANALYSE_S] = job_lap(job);
    TRY(pileus_lu_factor(lu, &matrix, error));
    job->figure[FACTOR_S] = job_lap(job);
    TRY(pileus_lu_solve(lu, &matrix, &system, error));
    job->figure[SOLVE_S] = job_lap(job);
    job->figure[ENTRIES] = (double)pileus_lu_get_report(lu)->entries;
    pileus_lu_destroy(lu);
    return PILEUS_OK;
}
