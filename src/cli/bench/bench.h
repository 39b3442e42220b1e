/* What the benchmarks have in common. */
#ifndef CLI_BENCH_BENCH_H
#define CLI_BENCH_BENCH_H

#include "src/cli/report.h"
#include "src/device/engine.h"

enum { USUAL_STEPS = 20, MOST_STEPS = 100000 };

enum { ON_HOST, ON_GPU }; /* the first two back ends */

/* The microseconds of each step, in a row for each part of the work on each back end. */
typedef struct timing_table {
    int backends, parts, steps;
    int most; /* the limit of --steps */
    double *us;
} timing_table;

/* Collective. The caller sets the counts, and --steps replaces `steps`. Free `us` whatever happens.
 */
pileus_status timings_create(timing_table *table, const cli_options *options, const rank_team *team,
                             pileus_error *error);
double *timings_row(const timing_table *table, int backend, int part);

typedef struct timing_summary {
    double low, median, high; /* the quartiles */
    double speed_up;          /* of the median, over the host's */
} timing_summary;

timing_summary timings_of(const timing_table *table, int backend, int part);

/* The members that all benchmarks' results have of their times. */
json_t *timings_to_json(const timing_table *table, int backend, int part);

/* Every rank takes a GPU if there is any, since the GPUs are timed only if all have one. */
hardware_request bench_request(const cli_options *options);

/* Names the host and the GPU, or says why no GPU was timed. */
void bench_print_devices(const rank_engine *engine, bool timed_gpu, bool warns_of_simulation);

static inline bool bench_is_simulated(const rank_engine *engine) {
    return engine->gpu != NO_GPU && engine->hardware.gpus[engine->gpu].simulated;
}

#endif
