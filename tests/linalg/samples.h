/* Seeded matrices for the solver's tests, and a solver that is shared if mpirun started them. */
#ifndef SOLVER_CORE_SAMPLES_H
#define SOLVER_CORE_SAMPLES_H

#include "pileus/lu.h"
#include "src/matrix/matrix.h"
#include "tests/support/suite.h"

typedef enum sample_kind {
    SCATTERED,    /* about four entries a column, and no diagonal */
    BADLY_SCALED, /* the same, with rows and columns scaled by up to 1e40 either way */
    SADDLE,       /* symmetric, with a block of zeros on the diagonal */
    BORDERED,     /* a band, with three full rows and columns */
    WEAK_GRID,    /* a grid whose diagonal is mostly tiny */
    FULL,
    SAMPLE_KINDS
} sample_kind;

pileus_sparse sample_matrix(sample_kind kind, int n, uint64_t seed);
pileus_sparse sample_grid(int nx, int ny, int nz);

/* Of the non-zeros of a row-major array. */
pileus_sparse sample_of_array(int n, const double *array);

/* From -1 to 1. */
double *sample_values(int64_t count, uint64_t seed);

/* In the infinity norm and in long doubles, with none of the solver's code. */
double true_backward_error(const pileus_sparse *matrix, const double *b, const double *x,
                           bool transposed);

typedef struct trial {
    pileus_context *context;
    pileus_lu *lu;
    const pileus_lu_report *report;
} trial;

/* On the CPU. Under mpirun even the least work is shared, unless the options say otherwise. */
trial trial_open(int threads, pileus_isa isa, pileus_lu_options options);
void trial_close(trial *solver);

/* Analyses and factors, leaving any message in test_error. */
pileus_status trial_factor(const trial *solver, const pileus_sparse *matrix);

/* Solves for `count` random right-hand sides, and gives the worst true backward error. */
double trial_error(const trial *solver, const pileus_sparse *matrix, pileus_lu_system how);

extern int test_rank, test_ranks;

/* suite_run(), on all the ranks. */
int suite_run_on_ranks(const test_case *tests, int count, int argc, char **argv);

#endif
