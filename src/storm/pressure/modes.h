/* A rank's modes of the pressure: a sparse matrix over the whole coarsest grid for each. A row is
 * area (eigenvalue - horizontal Laplacian), which is symmetric on any stretching. */
#ifndef PRESSURE_MODES_H
#define PRESSURE_MODES_H

#include "physics/dynamics/vertical_modes.h"
#include "pileus/lu_batch.h"
#include "src/case/case.h"
#include "src/executor/executor.h"
#include "src/storm/pressure/grids.h"

typedef struct pressure_solver {
    pressure_grids grids;
    vertical_modes vertical;
    pileus_batch *batch; /* NULL until the rank has had modes */
    int first, count;    /* those that are factored */
} pressure_solver;

/* Free it whatever happens. */
pileus_status pressure_create(pressure_solver *solver, const storm_case *storm,
                              pileus_error *error);
void pressure_free(pressure_solver *solver);

/* Leaves out those that the coarsest grid lacks. Does nothing if it has the rest already. The
 * context is the same every time. */
pileus_status pressure_take_modes(pressure_solver *solver, pileus_context *context, int first,
                                  int count, pileus_error *error);

/* Where the factors are; the host's planes are compact. A failure is left with the executor. A
 * solution that is not finite is none: it shows in the flow. */
void pressure_solve(pressure_solver *solver, executor *place, batch_planes planes);

/* About what that many modes take: their factors, and the analysis. */
double pressure_bytes(const storm_case *storm, double modes);

/* The most that the host holds while it factors them for a GPU that alone will keep them. */
double pressure_factoring_bytes(const storm_case *storm, double modes);

#endif
