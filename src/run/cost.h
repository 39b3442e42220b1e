/* What a run of a case will take, from the case alone. Its work is taken to be split evenly. */
#ifndef RUN_COST_H
#define RUN_COST_H

#include "src/case/case.h"

/* Of one rank: on its host, with the output, and on the device that does its work. */
double run_host_bytes(const storm_case *storm, int ranks, bool has_gpu, bool may_go_back);
double run_device_bytes(const storm_case *storm, int ranks);

typedef struct run_size {
    double cells, minutes;
    int64_t steps; /* where they adapt, as if all were as long as the first */
    int64_t frames;
    double history_bytes, checkpoint_bytes; /* at most, since the frames compress */
} run_size;

/* Of what is left after that time in ticks, which is negative for a run that has yet to begin. */
run_size run_size_after(const storm_case *storm, int64_t ticks);

#endif
