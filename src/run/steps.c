/* The time loop: a run's steps towards a goal. */
#include "base/timer.h"
#include "src/run/run.h"

bool run_has_reached(const storm_run *run, run_goal goal) {
    const storm_state *state = storm_model_state(run->model);
    return (state->step >= goal.step && state->ticks >= goal.ticks) || run_steps_left(run) == 0;
}

static void show_progress(const storm_run *run) {
    const text_value heading =
        formatted(run->surveyed_step >= 0 ? "%.1f min, updraft %.1f m/s, step" : "%.1f min, step",
                  run_minutes(run), run->latest.w.greatest);
    tell_progress(&run->messages, heading.text, (double)run_step(run),
                  (double)(run_step(run) + run_steps_left(run)));
}

static pileus_status take_step(storm_run *run, bool may_stop, step_request *request,
                               pileus_error *error) {
    const case_clock *times = &run->storm.clock;
    const bool has_no_interval = times->restart == 0 || times->restart >= times->end;
    const double clock = timer_now();
    *request = (step_request){.steps_left = run_steps_left(run) - 1,
                              .wants_to_stop = may_stop && run->should_stop &&
                                               run->should_stop(run->messages.data),
                              .wants_to_save = has_no_interval && clock >= run->written.next_save};
    run->fetched_step = -1;
    const pileus_status status = storm_model_step(run->model, request, error);
    run->seconds[PART_STEPS] += timer_now() - clock;
    run_has_gone_back(run);
    return status;
}

static pileus_status take_steps(storm_run *run, run_goal goal, pileus_error *error) {
    for (step_request request = {0};;) {
        TRY(run_write_due(run, goal, request, error));
        if (goal.advances)
            show_progress(run);
        if (request.wants_to_stop && run_steps_left(run) > 0)
            return FAIL(error, PILEUS_STOPPED, "stopped on request at %.6g of %.6g minutes",
                        run_minutes(run), run_last_minutes(run));
        if (run_has_reached(run, goal))
            return PILEUS_OK;
        TRY(take_step(run, goal.advances, &request, error));
    }
}

/* Once a run has begun, a lack of memory is no longer bad input. */
static pileus_status explain(const storm_run *run, pileus_status status, pileus_error *error) {
    const char *folder = run->has_begun ? run->request.folder : NULL;
    if (status == PILEUS_OK || status == PILEUS_STOPPED)
        return status;
    if (folder && status == PILEUS_ERROR_RESULT)
        error_append(error,
                     ". The output before that is kept in %s, and --resume goes on from its "
                     "last checkpoint, with a smaller step if you set one",
                     folder);
    else if (folder)
        error_append(error,
                     ". The output so far is kept; once that is mended, go on with --resume");
    return status == PILEUS_ERROR_WRITE ? status : PILEUS_ERROR_RESULT;
}

static pileus_status take_up_changes(storm_run *run, pileus_error *error) {
    field_changes *changes = &run->changes;
    if (changes->is_unsaved && !changes->has_cut_history && run->has_begun && run->request.folder) {
        changes->has_cut_history = true;
        TRY(ON_FIRST_RANK(&run->team, run_cut_later_history(run, error), error));
    }
    if (!changes->is_pending)
        return PILEUS_OK;
    TRY(storm_model_take_up(run->model, changes->has_wind, error));
    run_has_gone_back(run);
    changes->is_pending = changes->has_wind = false;
    run->surveyed_step = run->fetched_step = -1;
    return PILEUS_OK;
}

static pileus_status pursue(storm_run *run, run_goal goal, pileus_error *error) {
    if (goal.advances && !run->has_begun)
        TRY(run_begin_output(run, error));
    pileus_status status = goal.keeps_changes_pending ? PILEUS_OK : take_up_changes(run, error);
    THEN(status, take_steps(run, goal, error));
    if (status == PILEUS_ERROR_DEVICE)
        run_drop_unsure_output(run);
    if (run->request.is_original)
        return status;
    if (goal.advances && run->request.folder)
        status = run_end_output(run, status, error);
    return explain(run, status, error);
}

pileus_status run_reach(storm_run *run, run_goal goal, pileus_error *error) {
    const pileus_status status = pursue(run, goal, error);
    if (status != PILEUS_OK && status != PILEUS_STOPPED)
        run->failure = status;
    return status;
}
