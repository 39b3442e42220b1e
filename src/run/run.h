/* A storm run: the model, stepped to the end with its output. All of this is collective. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "src/output/checkpoint/checkpoint.h"
#include "src/output/history/history.h"
#include "src/output/track.h"
#include "src/run/check.h"

typedef enum run_part {
    PART_START,
    PART_STEPS,
    PART_STATS,
    PART_HISTORY,
    PART_CHECKPOINTS,
    RUN_PARTS
} run_part;

typedef struct storm_run {
    const rank_team *team;
    run_request request;
    hardware_request hardware;
    bool balance;
    double seconds_between_saves;    /* by the wall clock, for a case with no restart_interval */
    bool (*should_stop)(void *data); /* or NULL */

    kept_case kept;
    storm_case storm;
    rank_engine engine;
    storm_model *model;
    run_history history;
    run_stats stats;
    run_track track;
    int lock;

    int64_t first_step, last_step;
    run_moment resumed; /* its step is -1 for a run from the start */
    storm_statistics latest;
    int64_t surveyed_step;     /* that of the latest statistics, or -1 */
    double seconds[RUN_PARTS]; /* by the wall clock */
} storm_run;

/* The caller sets the first six members. Refuses what is wrong with the input, the memory or the
 * folder, which it makes and locks, but leaves as it is. Close the run whatever happens. */
pileus_status run_open(storm_run *run, pileus_error *error);

/* Makes the model, checks the disk, and takes up the checkpoint or clears the folder. */
pileus_status run_begin(storm_run *run, pileus_error *error);

/* To the last step, or until a signal, which gives PILEUS_STOPPED. */
pileus_status run_advance(storm_run *run, pileus_error *error);
void run_close(storm_run *run);

static inline bool run_is_resumed(const storm_run *run) {
    return run->resumed.step >= 0;
}

/* The time of a step, in minutes. The first of a run that has changed its step may lie later. */
double run_minutes(const storm_run *run, int64_t step);

int64_t run_step(const storm_run *run);
checkpoint_subject run_subject(storm_run *run);

#endif
