/* The whole solver with all its checks, run once on a context of its own. */
#ifndef TESTS_GPU_CHECKED_RUN_H
#define TESTS_GPU_CHECKED_RUN_H

#include "pileus/lu_mpi.h"
#include "tests/gpu/lu/problems.h"

typedef struct checked_outcome {
    pileus_status status;
    double error, condition; /* the worst backward error, and the greater estimate */
    int notices;
    pileus_error notice; /* the last */
} checked_outcome;

/* Analyses, factors, and solves with the matrix and its transpose. `ranks` may be MPI_COMM_NULL. */
checked_outcome run_checked(const pileus_sparse *matrix, pileus_options on, MPI_Comm ranks);

/* It was solved, with no cause for a warning. */
void check_right(const checked_outcome *outcome, const char *what);

#endif
