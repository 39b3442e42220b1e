/* The storm model on all ranks. It moves columns and pressure modes between them as their times
 * say, which changes no bit. The functions that give a status are collective, and give the same
 * everywhere.
 *
 * After a GPU's fault, a step, a survey or a fetch goes back to the host's last copy: the state's
 * `step` becomes its `copy_step`, and its `setbacks` change. The caller then drops what it has
 * learnt of later steps, and takes them again. They have the same bits as without the fault. */
#ifndef STORM_MODEL_H
#define STORM_MODEL_H

#include "src/balance/timeline.h"
#include "src/device/engine.h"
#include "src/parallel/gpu_messages.h"
#include "src/storm/parcels/live.h"
#include "src/storm/state.h"

/* Of the pressure, in a case that iterates. They are the same on every rank. */
typedef struct iteration_counts {
    int64_t solves, iterations;
    int most; /* in one solve */
} iteration_counts;

/* This rank's, since the model was made. Work is timed by its device's own clock. */
typedef struct storm_usage {
    double seconds[STORM_PHASES];
    work_counts counts; /* of a GPU's steps, without the surveys, checks and copies between them */
    iteration_counts pressure;
    message_path path;
    int modes;                    /* those that it solves now */
    const run_timeline *timeline; /* of all ranks, and up to date for as long as the model lives */
} storm_usage;

typedef struct field_range {
    double least, greatest;
} field_range;

/* The air on the ground that is over 1 K colder than the sounding. In m2, and m. */
typedef struct cold_pool_size {
    double area, mean_depth, greatest_depth;
} cold_pool_size;

/* Of the whole domain, with the same bits for any split. Winds are over the ground. */
typedef struct storm_statistics {
    field_range u, v, w, theta; /* theta's departure from the base state */
    double lowest_theta;        /* the least of that on the lowest level */
    double updraft_at[3];       /* the place of the greatest w */
    double most[MOST_FIELDS],
        mass[MOST_FIELDS];       /* of each carried field that is water; in kg/kg and kg */
    double rain_mass, most_rain; /* on all the ground, with the snow; in kg, and in mm */
    double cloud_top;            /* the highest cell with over 1e-5 of cloud and ice; 0 if none */
    double courant;              /* the greatest along any axis */
    double divergence_before, divergence_after; /* the greatest, around the step's last solve */
    double divergence_rounding;                 /* 8 eps max(rho |u|) / the smallest spacing */
    double divergence_allowed;                  /* by all rounding, with a wide margin */
    double updraft_helicity;                    /* the greatest, from 2 to 5 km */
    double lowest_vorticity;                    /* the greatest vertical one on the lowest level */
    cold_pool_size cold_pool;
    int64_t near_side; /* that the storm is close to: 1 to 4 for west, east, south and north */
} storm_statistics;

typedef struct storm_model storm_model;

/* In the air and on the ground, in kg. */
double statistics_water(const storm_statistics *statistics);

/* The most that a rank holds where it works, with that many columns and modes. */
double storm_model_bytes(const storm_case *storm, double columns, double modes);

/* Of a GPU's memory. The rest is for what that leaves out: the driver, the messages, the trial
 * storm and the microphysics' workspace. */
#define USABLE_GPU_SHARE 0.85

/* The same on its host, which needs room for a GPU's work only if the run may go back to it. */
double storm_host_bytes(const storm_case *storm, double columns, double modes, bool has_gpu,
                        bool may_go_back);

/* resources_check_memory(), with a message that names the storm. */
pileus_status storm_check_memory(const storm_case *storm, const rank_team *team, double bytes,
                                 double held, pileus_error *error);

/* Refuses a case that does not fit in memory, before it allocates. The engine is open, and the
 * model prepares it. Both arguments outlive the model. Destroy it whatever happens. */
pileus_status storm_model_create(rank_engine *engine, const storm_case *storm, bool balance,
                                 storm_model **model, pileus_error *error);
void storm_model_destroy(storm_model *model); /* accepts NULL */

/* The host's copy. After storm_model_create() it holds the case's start, which the caller may
 * replace, with its time. Later its steps and times are always right, and the rest only after a
 * fetch. */
storm_state *storm_model_state(storm_model *model);

/* Takes up the host's copy and factors the pressure's matrices. Call it once. */
pileus_status storm_model_begin(storm_model *model, pileus_error *error);

typedef struct step_request {
    int64_t steps_left; /* after this one, which tells the balancer what a move is worth */
    bool wants_to_stop, wants_to_save; /* on return, whether any rank does */
} step_request;

/* One step, unless it goes back. If the flow has gone unstable it is PILEUS_ERROR_RESULT, whose
 * message gives the place, the time and a smaller step. So is a pressure that does not converge. */
pileus_status storm_model_step(storm_model *model, step_request *request, pileus_error *error);

/* Of the step that the state is at on return. */
pileus_status storm_model_survey(storm_model *model, storm_statistics *statistics,
                                 pileus_error *error);

/* Of the step that the state is at on return, for a case that has parcels. */
pileus_status storm_model_sample_parcels(storm_model *model, parcel_samples *samples,
                                         pileus_error *error);

/* Brings the host's copy up to date until the next step, with the table's diagnostics if they are
 * wanted, and looks at the ground. */
pileus_status storm_model_fetch(storm_model *model, bool diagnostics, pileus_error *error);

/* Straight after a fetch. The swaths and the rates start afresh with the next step. */
void storm_model_end_frame(storm_model *model);

/* After a fetch, and changes to the host's copy: brings them to where the work is done. A mass
 * that has no number gets one. If it
 * `projects`, the winds lose their divergence. A fault loses none of this. */
pileus_status storm_model_take_up(storm_model *model, bool projects, pileus_error *error);

storm_usage storm_model_usage(const storm_model *model);

#endif
