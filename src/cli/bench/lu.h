/* What `pileus bench lu` measures, and its report. */
#ifndef CLI_BENCH_LU_H
#define CLI_BENCH_LU_H

#include <limits.h>

#include "src/cli/bench/bench.h"
#include "src/cli/solve/report.h"

enum { LU_ON_HOST, LU_ON_GPU, LU_BACKENDS, TOTAL = PHASES, MOST_REPEATS = 1000 };

/* The fronts of one class on all ranks, with medians of their summed seconds. */
typedef struct size_times {
    double fronts, flops, seconds;
} size_times;

typedef struct lu_times {
    json_t *report; /* the solver's own, of the last repeat */
    bool measured;
    double seconds[PHASES + 1][MOST_REPEATS]; /* TOTAL is analysis, factor and solve */
    double gpu_share[PHASES + 1];
    size_times by_size[PILEUS_LU_SIZE_CLASSES]; /* only those that this back end itself did */
} lu_times;

typedef struct lu_benchmark {
    solver_job job;
    pileus_context *host;
    char source[PATH_MAX];
    int repeats;
    lu_times *times; /* for each back end */
} lu_benchmark;

/* Collective. Prints it, and writes it if --json was given. */
pileus_status bench_lu_report(const lu_benchmark *b, pileus_error *error);

#endif
