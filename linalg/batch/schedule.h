/* Which stages may run at once, and the threads that run them. */
#ifndef BATCH_SCHEDULE_H
#define BATCH_SCHEDULE_H

#include <fenv.h>

#include "linalg/batch/plan.h"

/* Consecutive stages: a whole subtree, or one stage. */
typedef struct stage_run {
    int first, last;
} stage_run;

/* The runs of a round depend only on those of earlier rounds. */
typedef struct batch_schedule {
    int rounds;
    int *round_start; /* in `runs`, for each round, and one more */
    stage_run *runs;
} batch_schedule;

/* A subtree of fewer entries than `grain` is one run. Free the schedule even after a failure. */
pileus_status schedule_build(const batch_plan *plan, int64_t grain, batch_schedule *schedule,
                             pileus_error *error);
void schedule_free(batch_schedule *schedule);

/* Sets the caller's rounding, denormal and trap modes aside. Returns them, for fesetenv(). */
static inline fenv_t enter_default_environment(void) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

typedef void (*batch_task)(void *job, int item);

/* Calls `task` for each item below `count`, in the default floating-point environment. */
void schedule_share(int threads, int count, batch_task task, void *job);

typedef struct batch_team {
    int threads;
    int stage_count;
    const batch_schedule *schedule;
} batch_team;

/* Calls `task` for each stage, after its children or, going down, before them. */
void schedule_walk(const batch_team *team, bool down, batch_task task, void *job);

#endif
