/* The whole solver, run once on a context of its own. */
#ifndef TESTS_GPU_SOLVER_RUN_H
#define TESTS_GPU_SOLVER_RUN_H

#include "pileus/lu_mpi.h"
#include "tests/gpu/lu/problems.h"

typedef struct solver_outcome {
    pileus_status status;
    pileus_lu_report report;
    double error;  /* the worst backward error */
    uint64_t hash; /* of the solutions' bits */
} solver_outcome;

/* Analyses, factors, and solves with the matrix and its transpose, with no refinement. */
solver_outcome run_solver(const pileus_sparse *matrix, pileus_options on,
                          pileus_lu_options options);
solver_outcome run_solver_on_ranks(const pileus_sparse *matrix, pileus_options on,
                                   pileus_lu_options options, MPI_Comm ranks);
bool check_solved(const solver_outcome *outcome, const char *what);

#endif
