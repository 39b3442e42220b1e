/* Conjugate gradients around the flat solver, for terrain and for multigrid. */
#ifndef PRESSURE_ITERATION_H
#define PRESSURE_ITERATION_H

#include "src/storm/pressure/projection.h"

enum { MOST_ITERATIONS = 50 };

/* Of cells: three, and a third of another for the partial sums. */
#define ITERATION_ARRAYS 3.34

/* Neither is collective. They make and free sub->iteration, if the case iterates. */
pileus_status iteration_create(subdomain *sub);
void iteration_free(subdomain *sub);

/* project() without the winds' halos. It is collective, and runs the queue. A rank whose executor
 * has failed ends it on all of them. */
void iterate(subdomain *sub, projection_request request);

/* Not collective, and the same on every rank. Adds the solves since the last call to `counts`. If
 * any did not converge, it gives the first one's worst column, with its residual over the
 * tolerance. Otherwise it gives zeros. */
plane_peak iteration_take_record(subdomain *sub, iteration_counts *counts);

/* Of the last solve: the divergence that it could leave, times a cell's shorter side, in m/s. */
double iteration_tolerance(const subdomain *sub);

/* Beside the flat solves. `floats` are read or written for each cell. Each reduction has a wait. */
typedef struct iteration_work {
    int kernels, floats, reductions;
} iteration_work;

/* Over terrain, an iteration also exchanges the ring of one level, during its flat solve. */
static inline iteration_work work_of_iteration(const storm_case *storm) {
    return case_has_terrain(storm) ? (iteration_work){7, 20, 1} : (iteration_work){5, 14, 1};
}

/* For each solve: the first residual, the correction, and the checks of the last residuals. */
static inline iteration_work work_around_iterations(const storm_case *storm) {
    return case_has_terrain(storm) ? (iteration_work){10, 34, 2} : (iteration_work){7, 17, 2};
}

#endif
