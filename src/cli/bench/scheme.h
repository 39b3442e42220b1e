/* pileus bench SCHEME: what its timing hands to its report. */
#ifndef BENCH_SCHEME_H
#define BENCH_SCHEME_H

#include "src/cli/bench/bench.h"
#include "src/device/engine.h"
#include "src/device/rates/measure.h"
#include "src/wrf/file.h"

enum { HOST, RESIDENT, STREAMED, CALL, COPIES, BACKENDS };

typedef struct scheme_backend {
    const char *name, *heading;
    step_path path;
} scheme_backend;

extern const scheme_backend SCHEME_BACKENDS[BACKENDS];

typedef struct backend_times {
    bool measured, identical;
    double *step_us;
    double median_us, low_us, high_us; /* the last two are the quartiles */
    double bandwidth;                  /* of the memory that it works in, in bytes a second; or 0 */
} backend_times;

typedef struct scheme_benchmark {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine;
    pileus_context *host;
    wrf_file input;
    model_patch start, work, answer;
    microphysics_settings settings;
    int steps;
    double cells;
    double *sorted;
    backend_times times[BACKENDS];
} scheme_benchmark;

/* Collective. Fails if any result differed from the host's first. */
pileus_status scheme_benchmark_report(const scheme_benchmark *b, pileus_error *error);

#endif
