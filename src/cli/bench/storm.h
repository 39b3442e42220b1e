/* pileus bench storm: what its timing hands to its report. */
#ifndef CLI_BENCH_STORM_H
#define CLI_BENCH_STORM_H

#include "src/cli/bench/bench.h"
#include "src/cli/run/report.h"

enum { ON_HOST, ON_GPU, STORM_BACKENDS };
enum { WHOLE_STEP = STORM_PHASES, TIMED_PARTS };

typedef struct storm_trial {
    bool is_done, is_simulated;
    double *step_us[TIMED_PARTS]; /* the step on the slowest rank; its phases, the mean of all */
    double median_us[TIMED_PARTS], low_us, high_us; /* the last two are the step's quartiles */
    uint64_t digest[MOST_FIELDS];                   /* of the state after the last step */
    double share;
} storm_trial;

typedef struct storm_benchmark {
    const cli_options *options;
    const rank_team *team;
    storm_case storm;
    rank_engine engine[STORM_BACKENDS];
    int steps;
    int64_t untimed_steps;
    storm_trial trial[STORM_BACKENDS];
} storm_benchmark;

/* Collective. Fails if the two back ends' states differ. */
pileus_status storm_benchmark_report(const storm_benchmark *benchmark, pileus_error *error);

#endif
