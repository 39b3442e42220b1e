/* The inside of a pileus_storm: the model, stepped with its output. The functions that give a
 * status are collective. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "pileus/storm.h"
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

/* How far the output is. A step of -1 is none. */
typedef struct output_marks {
    int64_t step;     /* the last whose rows and frames are written */
    int64_t saved;    /* that of the checkpoint */
    double next_save; /* by the wall clock */

    /* What a fault of a GPU leaves standing: the output up to the model's copy on the host. */
    int64_t sure_step;
    size_t sure_stats;
} output_marks;

/* What the caller has done to the fields. */
typedef struct field_changes {
    bool is_pending, has_wind; /* the model has yet to take them up */
    bool is_unsaved;           /* no checkpoint has them */
    bool has_cut_history;      /* the frames that an earlier run made without them are gone */
} field_changes;

typedef struct pileus_storm {
    run_request request; /* it owns its texts. The folder is NULL for a run that writes nothing */
    hardware_request hardware;
    bool balance;
    double seconds_between_saves; /* by the wall clock, for a case with no restart_interval */
    bool (*should_stop)(void *data);
    messenger messages;
    rank_team team;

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
    bool has_begun;     /* the folder is this run's, and output is being written */
    output_marks written;
    int64_t copy_step; /* these two are the state's, when it was last looked at */
    int setbacks;
    int64_t fetched_step; /* at which the host's copy is up to date, or -1 */
    field_changes changes;
    storm_statistics latest;
    int64_t surveyed_step;     /* that of the latest statistics, or -1 */
    stats_lines columns;       /* their names, each ended by a zero */
    double seconds[RUN_PARTS]; /* by the wall clock */

    bool is_in_call;
    pileus_status failure; /* after which the storm cannot go on */
    pileus_error cause;
} storm_run;

/* start.c. Refuses what is wrong with the input, the memory or the folder, which it makes and
 * locks, and opens the devices. Close the run whatever happens. */
pileus_status run_open(storm_run *run, pileus_error *error);

/* Makes the model, takes up the checkpoint, and checks the disk. */
pileus_status run_build(storm_run *run, pileus_error *error);

/* These two are for rank 0. The first clears the folder, or takes its output back to the
 * checkpoint. */
pileus_status run_prepare_folder(const storm_run *run, pileus_error *error);

/* Removes the frames that an earlier run made after those that this one has written. */
pileus_status run_cut_later_history(const storm_run *run, pileus_error *error);
void run_close(storm_run *run);

/* A step, and what is wanted there. */
typedef struct run_goal {
    int64_t step;
    bool advances; /* output is written from now on, and the run may be stopped */
    bool keeps_changes_pending;
    bool statistics, fields, reflectivity, checkpoint;
} run_goal;

/* steps.c: the time loop. Even a goal at the present step can need steps, since a GPU's fault takes
 * the model back. A failure is the run's last. */
pileus_status run_reach(storm_run *run, run_goal goal, pileus_error *error);

static inline bool run_is_resumed(const storm_run *run) {
    return run->resumed.step >= 0;
}

/* The time of a step, in minutes. The first of a run that has changed its step may lie later. */
double run_minutes(const storm_run *run, int64_t step);

int64_t run_step(const storm_run *run);
checkpoint_subject run_subject(storm_run *run);

#endif
