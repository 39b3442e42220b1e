/* pileus bench wsm5: what its timing hands to its report. */
#ifndef CLI_BENCH_WSM5_H
#define CLI_BENCH_WSM5_H

#include "src/cli/bench/bench.h"
#include "src/device/engine.h"
#include "src/device/rates/measure.h"
#include "src/wrf/file.h"

enum { HOST, RESIDENT, STREAMED, CALL, COPIES, BACKENDS };

typedef struct wsm5_backend {
    const char *name, *heading;
    step_path path;
} wsm5_backend;

extern const wsm5_backend WSM5_BACKENDS[BACKENDS];

typedef struct backend_times {
    bool measured, identical;
    double *step_us;
    double median_us, low_us, high_us; /* the last two are the quartiles */
    double bandwidth;                  /* of the memory that it works in, in bytes a second; or 0 */
} backend_times;

typedef struct wsm5_benchmark {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine;
    pileus_context *host;
    wrf_file input;
    model_patch start, work, answer;
    pileus_wsm5_settings settings;
    int steps;
    double cells;
    double *sorted;
    backend_times times[BACKENDS];
} wsm5_benchmark;

/* Collective. Fails if any result differed from the host's first. */
pileus_status wsm5_benchmark_report(const wsm5_benchmark *b, pileus_error *error);

#endif
