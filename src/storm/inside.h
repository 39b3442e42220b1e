/* The inside of a storm model, for this folder and placement/. The functions are collective. */
#ifndef STORM_INSIDE_H
#define STORM_INSIDE_H

#include "base/timer.h"
#include "src/storm/placement/shares.h"
#include "src/storm/pressure/iteration.h"

/* With GPUs, the hosts get a checked copy this often, unless that would take over this share of the
 * time. */
#define SECONDS_BETWEEN_COPIES 10.0
#define MOST_COPYING_SHARE 0.01

/* What a rank tells the others after each piece of work. */
typedef struct rank_report {
    bool has_failed, lost_gpu, wants_to_stop, wants_to_save, wants_copy, has_new_rates, was_cold;
    bool parcels_leave;
    double seconds[STORM_WORKS];
    plane_peak courant;
    worker_model worker[STORM_WORKS];
} rank_report;

/* If the flow runs wild on GPUs, either they or the time step are at fault. So the GPUs repeat the
 * steps before, and the hosts take the last. Only the same bits again put the blame on the step.
 * A pressure that does not converge is treated alike. */
typedef struct instability {
    int64_t step; /* 0 if none is in question */
    plane_peak peak, unsolved;
    bool is_on_hosts, had_gpu;
} instability;

/* placement/trial.c. A small cloudy storm with a run's own options, whose first steps the host has
 * worked out. A GPU takes them before it is given any work, and again whenever its results are
 * about to be kept. A GPU that has gone wrong stays wrong, so the right bits here vouch for what
 * came before. */
typedef struct storm_trial storm_trial;

enum { TRIAL_STEPS = 2, TRIAL_PARCELS = 48 };

/* parcels/trial.c. If the run has parcels, the small storm gets some of its own. */
void trial_choose_parcels(storm_case *small, parcel_release *releases);
uint64_t trial_hash_parcels(subdomain *sub);

/* Both arguments outlive the trial. Destroy it whatever happens. */
pileus_status trial_create(const storm_case *storm, pileus_context *gpu, storm_trial **made,
                           pileus_error *error);
void trial_destroy(storm_trial *trial); /* accepts NULL */

/* Takes the steps from the start, and then finds the statistics and the diagnostics. Any
 * difference from the host's bits is PILEUS_ERROR_DEVICE. */
pileus_status trial_run(storm_trial *trial, int steps, pileus_error *error);

struct storm_model {
    rank_engine *engine;
    const rank_team *team;
    const storm_case *storm;
    bool balances;
    bool may_go_back; /* some rank has a GPU that it may give up, or works beside one */
    int gpus;         /* ranks that work on one */
    storm_trial *trial;
    instability inquiry;
    bool has_projected; /* the subdomain has taken a step */

    executor host, place;
    pressure_solver solver;
    subdomain subdomain;
    storm_shares shares;

    /* Where the run may go back, a fetch fills this set, which then swaps with the state's. */
    field_set second_copy;
    parcel_list second_parcels; /* always */
    field_table table;
    storm_ground ground;
    double next_copy_at; /* by the wall clock */
    storm_state state;
    struct {
        step_pace pace;
        storm_frame frame;
        storm_tracker tracker;
        double head_start;
    } copy;           /* the state's, at its copy_step */
    bool has_fetched; /* at some time */

    rank_report own, *reports;
    bool wants_move, wants_copy, wants_to_stop, wants_to_save;
    bool is_cold; /* the next step is the first to touch the host's fresh arrays */
    run_timeline timeline;
    storm_usage usage;
};

/* Runs a call, and counts its time on the wall clock for a phase. */
#define TIMED(model, phase, call)                                                                  \
    do {                                                                                           \
        const double began = timer_now();                                                          \
        TRY(call);                                                                                 \
        (model)->usage.seconds[phase] += timer_now() - began;                                      \
    } while (0)

/* advance.c, and not collective. Adds the executor's times to the usage, and gives the working ones
 * by kind. */
void model_take_times(storm_model *model, double *seconds);

/* advance.c. As model_copy_to_host(), but after a loss it also goes back to the earlier copy. */
pileus_status model_copy_or_go_back(storm_model *model, bool diagnostics, bool *lost,
                                    pileus_error *error);

/* Ends a piece of work, and tells every rank how it went. If any has lost its GPU it sets *lost,
 * and the work counts for nothing. */
pileus_status model_gather_reports(storm_model *model, bool *lost, pileus_error *error);

/* Splits the work by the devices' rates, and makes the subdomain from the host's copy. */
pileus_status model_place_afresh(storm_model *model, pileus_error *error);

/* After a fetch: moves columns or modes, if the proposal stands. */
pileus_status model_rebalance(storm_model *model, pileus_error *error);

/* Sets *lost as above, and then the host's copy is the earlier one. */
pileus_status model_copy_to_host(storm_model *model, bool diagnostics, bool *lost,
                                 pileus_error *error);

pileus_status model_check_memory(const storm_model *model, column_box columns, column_box modes,
                                 pileus_error *error);

/* Whether the present split would fit with every rank on its cores. */
bool model_fits_on_hosts(const storm_model *model);

/* trust.c. These two check the work that has just been done, and then gather the reports. */
pileus_status model_vouch_for_survey(storm_model *model, const storm_statistics *statistics,
                                     bool *lost, pileus_error *error);
pileus_status model_vouch_for_copy(storm_model *model, const field_set *copy, bool *lost,
                                   pileus_error *error);

/* trust.c. Before a step, and after it. Either may go back to the host's copy. */
pileus_status model_pursue_inquiry(storm_model *model, bool *lost, pileus_error *error);
pileus_status model_check_stability(storm_model *model, pileus_error *error);

/* trust.c, and not collective. Fails if a solve since the last such call did not converge. */
pileus_status model_check_convergence(storm_model *model, pileus_error *error);

/* trust.c, and not collective. Puts the rank's GPU on trial, and leaves a failure with its
 * executor. */
void model_try_gpu(storm_model *model);

/* Not collective. The host's copy is of the state's time from now on, or the reverse. */
void model_keep_time(storm_model *model);
void model_take_time_back(storm_model *model);

double model_seconds_now(const storm_model *model);

/* Not collective. It leaves only the host's copy and the factors. */
void model_take_down(storm_model *model);

#endif
