/* One system, and runs of the solvers' processes on it. */
#ifndef PEERS_TRIAL_H
#define PEERS_TRIAL_H

#include "src/matrix/matrix.h"
#include "tests/linalg/peers/exchange.h"

typedef enum solver_id {
    PILEUS,
    PARDISO,
    MUMPS,
    UMFPACK,
    PILEUS_THREADS,
    PILEUS_RANKS,
    MUMPS_RANKS,
    SUPERLU_RANKS,
    SOLVERS
} solver_id;

enum { MOST_ORDERINGS = 5 };

typedef struct solver_kind {
    const char *name, *worker;
    enum { ONE_CORE, ON_THREADS, ON_RANKS } spread;
    const char *orderings[MOST_ORDERINGS];
} solver_kind;

extern const solver_kind solver_kinds[SOLVERS];

typedef struct trial_system {
    pileus_sparse rows; /* the transpose */
    dense_columns b;
    double *x;
    exchange_file file;
} trial_system;

/* `input` is a file, or a grid such as 3:40. b is A times ones. Close it whatever happens. */
pileus_status trial_open(trial_system *system, const char *input, pileus_error *error);
void trial_close(trial_system *system);

/* Sets all the figures. `cores` counts only for a solver on threads or ranks. */
pileus_status trial_run(trial_system *system, const solver_kind *solver, const char *ordering,
                        int cores, double *figure, pileus_error *error);

#endif
