/* What each with_*.c gives the main() of worker.c. A process solves once, and leaves its memory to
 * the system. */
#ifndef PEERS_WORKER_H
#define PEERS_WORKER_H

#include "base/common.h"
#include "base/memory.h"
#include "tests/linalg/peers/exchange.h"

/* The arrays are the solver's to change or free. Every rank has the whole system. */
typedef struct solver_job {
    const char *ordering;
    int rank, ranks;
    int32_t n;
    int64_t entries, *start;
    int32_t *index;
    double *value;
    double *x; /* holds b at first, and rank 0's the solution in the end */
    double *figure;
    double lap_start;
} solver_job;

extern const bool solver_takes_rows;

/* Sets the three phases' seconds and the entries. Putting the input in its form is not timed. */
pileus_status solver_run(solver_job *job, pileus_error *error);

/* The seconds since the last call, once all ranks are here. */
double job_lap(solver_job *job);

bool job_orders_by(const solver_job *job, const char *ordering);

#endif
