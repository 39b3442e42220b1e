/* What the three benchmarks have in common. */
#ifndef CLI_BENCH_BENCH_H
#define CLI_BENCH_BENCH_H

#include "src/cli/report.h"

enum { USUAL_STEPS = 20, MOST_STEPS = 100000 };

/* Sets *steps to --steps, or to `usual`. */
pileus_status bench_count_steps(const cli_options *options, int usual, int most, int *steps,
                                pileus_error *error);

/* Every rank takes a GPU if there is any, since the GPUs are timed only if all have one. */
hardware_request bench_request(const cli_options *options);

json_t *bench_times_to_json(const double *times, int count);

/* The line that stands in place of a GPU's name. */
void bench_print_no_gpu(const rank_hardware *hardware);

#endif
