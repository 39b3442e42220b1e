/* SuperLU_DIST, on the squarest grid of ranks. One call does several phases, so the factor and the
 * solve are by its own clocks, and all the rest counts as analysis. */
#include <stdlib.h>
#include <string.h>
#include <superlu_ddefs.h>

#include "tests/linalg/peers/worker.h"

const bool solver_takes_rows = true;

static int first_row(const solver_job *job, int rank) {
    return (int)((int64_t)job->n * rank / job->ranks);
}

static pileus_status take_own_rows(solver_job *job, SuperMatrix *matrix, pileus_error *error) {
    const int first = first_row(job, job->rank), rows = first_row(job, job->rank + 1) - first;
    const int64_t before = job->start[first], entries = job->start[first + rows] - before;
    int_t *start = NULL, *column = NULL;
    double *value = NULL;
    TRY(ALLOCATE_UNSET(start, rows + 1, error));
    TRY(ALLOCATE_UNSET(column, entries, error));
    TRY(ALLOCATE_UNSET(value, entries, error));
    for (int i = 0; i <= rows; i++)
        start[i] = (int_t)(job->start[first + i] - before);
    for (int64_t e = 0; e < entries; e++) {
        column[e] = job->index[before + e];
        value[e] = job->value[before + e];
    }
    free(job->start);
    free(job->index);
    free(job->value);
    dCreate_CompRowLoc_Matrix_dist(matrix, job->n, job->n, (int_t)entries, rows, first, value,
                                   column, start, SLU_NR_loc, SLU_D, SLU_GE);
    return PILEUS_OK;
}

/* From the headers of the block columns and rows, as superlu_defs.h describes them. */
static double count_entries(const dLUstruct_t *lu, const gridinfo_t *grid, int32_t n) {
    const int_t *first = lu->Glu_persist->xsup, supernodes = lu->Glu_persist->supno[n - 1] + 1;
    double entries = 0.0;
    for (int_t s = grid->iam % grid->npcol; s < supernodes; s += grid->npcol) {
        const int_t *header = lu->Llu->Lrowind_bc_ptr[s / grid->npcol];
        entries += header ? (double)header[1] * (double)(first[s + 1] - first[s]) : 0.0;
    }
    for (int_t s = grid->iam / grid->npcol; s < supernodes; s += grid->nprow) {
        const int_t *header = lu->Llu->Ufstnz_br_ptr[s / grid->nprow];
        entries += header ? (double)header[1] : 0.0;
    }
    MPI_Allreduce(MPI_IN_PLACE, &entries, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return entries;
}

pileus_status solver_run(solver_job *job, pileus_error *error) {
    SuperMatrix matrix;
    TRY(take_own_rows(job, &matrix, error));
    int grid_rows = 1, code = 0;
    for (int rows = 2; rows * rows <= job->ranks; rows++)
        grid_rows = job->ranks % rows == 0 ? rows : grid_rows;
    gridinfo_t grid;
    superlu_gridinit(MPI_COMM_WORLD, grid_rows, job->ranks / grid_rows, &grid);
    superlu_dist_options_t options;
    set_default_options_dist(&options);
    options.ColPerm = job_orders_by(job, "metis") ? METIS_AT_PLUS_A : MMD_AT_PLUS_A;
    options.IterRefine = NOREFINE;
    options.PrintStat = NO;
    dScalePermstruct_t scaling;
    dLUstruct_t lu;
    dSOLVEstruct_t solving;
    SuperLUStat_t clocks;
    dScalePermstructInit(job->n, job->n, &scaling);
    dLUstructInit(job->n, &lu);
    PStatInit(&clocks);

    const int first = first_row(job, job->rank), rows = first_row(job, job->rank + 1) - first;
    double own_error = 0.0, *figure = job->figure;
    job_lap(job);
    pdgssvx(&options, &matrix, &scaling, job->x + first, rows, 1, &grid, &lu, &solving, &own_error,
            &clocks, &code);
    const double seconds = job_lap(job);
    if (code != 0)
        return FAIL(error, PILEUS_ERROR_RESULT, "info is %d", code);
    figure[FACTOR_S] = clocks.utime[FACT];
    figure[SOLVE_S] = clocks.utime[SOLVE];
    MPI_Allreduce(MPI_IN_PLACE, &figure[FACTOR_S], 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    figure[ANALYSE_S] = seconds - figure[FACTOR_S] - figure[SOLVE_S];
    figure[ENTRIES] = count_entries(&lu, &grid, job->n);
    for (int rank = 1; rank < job->ranks; rank++)
        MPI_Bcast(job->x + first_row(job, rank), first_row(job, rank + 1) - first_row(job, rank),
                  MPI_DOUBLE, rank, MPI_COMM_WORLD);
    return PILEUS_OK;
}
