/* The inside of a pileus_storm: the model, stepped with its output. The functions that give a
 * status are collective. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include <fenv.h>
#include <locale.h>

#include "pileus/storm.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/output/history/history.h"
#include "src/output/kept_case.h"
#include "src/output/schedule.h"

typedef enum run_part {
    PART_START,
    PART_STEPS,
    PART_STATS,
    PART_HISTORY,
    PART_CHECKPOINTS,
    RUN_PARTS
} run_part;

/* How far the output is. A time or a step of -1 is none. */
typedef struct output_marks {
    int64_t ticks;    /* up to which the rows and frames are written */
    int64_t saved;    /* the step of the checkpoint */
    double next_save; /* by the wall clock */

    /* What a fault of a GPU leaves standing: the output up to the model's copy on the host. */
    int64_t sure_ticks;
    size_t sure_stats;
} output_marks;

/* What the caller has done to the fields. */
typedef struct field_changes {
    bool is_pending, has_wind; /* the model has yet to take them up */
    bool is_unsaved;           /* no checkpoint has them */
    bool has_cut_history;      /* the frames that an earlier run made without them are gone */
} field_changes;

typedef struct pileus_storm {
    run_request request; /* the folder is NULL for a run that writes nothing */
    memory_pool texts;   /* of the request */
    bool balance;
    double seconds_between_saves; /* by the wall clock, for a case with no restart_interval */
    bool (*should_stop)(void *data);
    messenger messages;
    rank_team team;

    kept_case kept;
    checkpoint_source start; /* of a run with --from. If none is chosen, it has the case's */
    int original_sets;   /* how many of its first --set are the original's, if that holds no case */
    const char *scratch; /* the folder of its quiet steps, if it needs those */
    const char *shared_start; /* see study_provisions */
    storm_case storm;
    rank_engine engine;
    storm_model *model;
    run_output output;
    int lock;

    int64_t first_step;
    double first_minutes;
    run_moment resumed; /* its step is -1 for a run from the start */
    bool has_begun;     /* the folder is this run's, and output is being written */
    bool has_noted_side;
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
    locale_t callers_locale;
    fenv_t callers_modes;
    pileus_error error;    /* of the public call in hand, or of the failure */
    pileus_status failure; /* after which the storm cannot go on */
} storm_run;

/* What a study provides for each member. Both outlive the storm, and are NULL in a lone run. */
typedef struct study_provisions {
    const rank_hardware *bound; /* what this rank was given among all the job's */
    const char *shared_start;   /* the place for a folder with the original's checkpoint at --at */
} study_provisions;

/* create.c. As pileus_storm_create(). */
pileus_status run_create(MPI_Comm ranks, const pileus_storm_options *options,
                         study_provisions provided, storm_run **storm, pileus_error *error);

/* Its first parts, which a study's call needs too: a run that has only its ranks and its listener,
 * the hash of the options that all ranks must share, and the check and the copy of the options. */
pileus_status run_allocate(MPI_Comm ranks, const pileus_storm_options *options, storm_run **made,
                           pileus_error *error);
uint64_t hash_options(const pileus_storm_options *options);
pileus_status run_take_options(storm_run *run, const pileus_storm_options *options,
                               hardware_request *hardware, pileus_error *error);

/* The options that make the request again. Its `sets` must end with a NULL. */
pileus_storm_options run_options_of(const run_request *request, hardware_request hardware);

/* check.c. Calls the next two, with no devices, as on a login node. It creates nothing.
 * Free the case whatever happens. */
pileus_status run_check(const run_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error);

/* Loads the case. Refuses options that contradict each other, and unknown history fields. */
pileus_status run_load(storm_run *run, pileus_error *error);

/* By rank 0. Refuses to touch a file that Pileus did not write, or a run that is in the folder
 * unless that is asked for; and to resume another case, or a run that is past the end. */
pileus_status run_check_folder(const storm_run *run, pileus_error *error);

/* Whether a run in that folder could write the file, which need not exist. */
bool run_owns_file(const char *folder, const char *path);

/* By rank 0. The time of the folder's latest output, in minutes. */
double run_last_output(const char *folder);

/* Whether the folder's output after its checkpoint came from another time step than the case's. */
bool run_changes_step(const storm_run *run);

/* start.c. Refuses what is wrong with the input, the memory or the folder, which it makes and
 * locks, and opens the devices. Close the run whatever happens. */
pileus_status run_open(storm_run *run, hardware_request hardware, pileus_error *error);

/* Makes the model, takes up the checkpoint, and checks the disk. */
pileus_status run_build(storm_run *run, pileus_error *error);

/* banner.c. The second needs the model. */
void run_describe_case(const storm_case *storm, const messenger *messages);
void run_describe_plan(const storm_run *run);

/* disk.c, by rank 0. */
pileus_status run_check_disk(const storm_run *run, pileus_error *error);

/* These two are for rank 0. The first clears the folder, or takes its output back to the
 * checkpoint. */
pileus_status run_prepare_folder(storm_run *run, pileus_error *error);

/* Removes the frames that an earlier run made after those that this one has written. */
pileus_status run_cut_later_history(const storm_run *run, pileus_error *error);
void run_close(storm_run *run);

/* initial_state.c. Refuses a bad file, and adds it to the case's identity. A run that goes on from
 * a checkpoint takes that run's instead, and needs no file. It needs no model. */
pileus_status initial_state_check(storm_run *run, pileus_error *error);

/* The same for the case of a stored run with that identity. It is not collective. */
pileus_status initial_state_recall(storm_case *storm, const char *stored, pileus_error *error);

/* Puts the file's fields into a model that has begun and taken no step. */
pileus_status initial_state_take(storm_run *run, pileus_error *error);

/* fields.c. Straight after a fetch, takes a field's values [z][y][x] at this rank's own points. It
 * refuses impossible ones, and changes those that a side sets. */
pileus_status run_replace_field(storm_run *run, int field, float *values, pileus_error *error);

/* replay.c. With the case loaded, refuses a replay that cannot be made, and chooses its start. */
pileus_status replay_check(storm_run *run, pileus_error *error);

/* With the folder locked, brings that start up to the time of --at. Clean up whatever happens. */
pileus_status replay_prepare(storm_run *run, hardware_request hardware, pileus_error *error);
void replay_clean_up(const storm_run *run);

/* lineage.c, by rank 0. The first comes before the record is first written, and the second before
 * a checkpoint of fields that the steps did not make. */
pileus_status lineage_begin(storm_run *run, bool changes_step, pileus_error *error);
pileus_status lineage_begin_again(storm_run *run, pileus_error *error);

/* The first step that reaches both a count and a time, or else the last; and what is wanted there.
 */
typedef struct run_goal {
    int64_t step, ticks;
    bool advances; /* output is written from now on, and the run may be stopped */
    bool keeps_changes_pending;
    bool statistics, fields, diagnostics, checkpoint;
} run_goal;

/* steps.c: the time loop. Even a goal at the present step can need steps, since a GPU's fault takes
 * the model back. A failure is the run's last. Pass it run->error, which keeps the cause. */
pileus_status run_reach(storm_run *run, run_goal goal, pileus_error *error);
bool run_has_reached(const storm_run *run, run_goal goal);

/* output.c has these, for the time loop. The last gives the loop's status, or its own failure. */
pileus_status run_begin_output(storm_run *run, pileus_error *error);
pileus_status run_write_due(storm_run *run, run_goal goal, step_request request,
                            pileus_error *error);
pileus_status run_end_output(storm_run *run, pileus_status status, pileus_error *error);

/* After each call of the model. If that has gone back to its host's copy, so does the output. */
bool run_has_gone_back(storm_run *run);
void run_drop_unsure_output(storm_run *run);

/* sides.c. After a survey, gives one notice in a run if its storm is near a side. */
void run_watch_sides(storm_run *run);

static inline bool run_is_resumed(const storm_run *run) {
    return run->resumed.step >= 0;
}

/* The time up to which the output is another run's, or an earlier attempt's. */
static inline int64_t run_written_before(const storm_run *run) {
    return run_is_resumed(run) ? run->resumed.ticks : run->storm.clock.begin - 1;
}

static inline int64_t run_step(const storm_run *run) {
    return storm_model_state(run->model)->step;
}

static inline double run_minutes(const storm_run *run) {
    return state_minutes(storm_model_state(run->model), &run->storm.clock);
}

/* Where steps adapt, these two are right only at the end. */
static inline int64_t run_steps_left(const storm_run *run) {
    const storm_state *state = storm_model_state(run->model);
    return clock_steps_left(&run->storm.clock, state->ticks, state->pace.wanted);
}

static inline double run_last_minutes(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    return run_steps_left(run) > 0 ? schedule_minutes(clock, schedule_step_at(clock, clock->end))
                                   : run_minutes(run);
}

/* call.c surrounds each collective function of pileus/storm.h. The caller's locale and
 * floating-point modes are set aside meanwhile, since they would change the files and the bits.
 *
 * This refuses a storm that cannot be used, and ranks that have come with another `function` or
 * other `arguments`, which is a hash. If it succeeds, end the call. */
pileus_status call_begin(storm_run *run, const char *function, uint64_t arguments,
                         pileus_error *error);

/* Gives `status`, and copies the run's message of a failure to `error`, which may be NULL. */
pileus_status call_end(storm_run *run, pileus_status status, pileus_error *error);

/* On each of the run's threads. */
void call_set_modes(const storm_run *run, const fenv_t *modes);

pileus_status call_check_mpi(pileus_error *error);
pileus_status call_check_ranks(MPI_Comm ranks, pileus_error *error);
MPI_Comm call_ranks_of(MPI_Fint handle); /* null unless MPI is running */

/* The text may be NULL. */
uint64_t hash_argument(uint64_t hash, const char *text);

#endif
