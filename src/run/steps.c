/* A run's steps, and what it writes between them. */
#include <math.h>
#include <stdio.h>

#include "base/timer.h"
#include "src/output/schedule.h"
#include "src/run/run.h"

/* However large a checkpoint, those by the wall clock take no more than this share of the time. */
static const double MOST_SAVING_SHARE = 0.05;

typedef struct run_loop {
    storm_run *run;
    int64_t output_step; /* the last whose rows and frames are written */
    int64_t saved_step;
    double next_save; /* by the wall clock */

    /* What a fault of a GPU leaves standing: the output up to the model's copy on the host. */
    int64_t copy_step, sure_step;
    size_t sure_stats;
    int setbacks;
} run_loop;

/* Adds the time since *clock to a part of the run, and restarts it. */
static void charge(storm_run *run, run_part part, double *clock) {
    const double now = timer_now();
    run->seconds[part] += now - *clock;
    *clock = now;
}

/* After a change of the time step, the old one may have reached that time already. */
static bool is_due(const storm_run *run, int64_t interval, int64_t step) {
    const case_clock *clock = &run->storm.clock;
    return schedule_is_due(clock, interval, step) &&
           (!run_is_resumed(run) || schedule_count(clock, interval, step) >
                                        schedule_count_by(clock, interval, run->resumed.ticks));
}

static void trust_output(run_loop *loop) {
    loop->sure_step = loop->copy_step = storm_model_state(loop->run->model)->copy_step;
    loop->sure_stats = loop->run->stats.text.length;
}

static void drop_unsure_output(run_loop *loop) {
    storm_run *run = loop->run;
    stats_cut(&run->stats, run->request.folder, loop->sure_stats);
    loop->output_step = loop->sure_step;
    run->surveyed_step = -1;
}

/* After each call of the model. It makes its own copies before a step, when the output is whole. */
static bool has_gone_back(run_loop *loop) {
    const storm_state *state = storm_model_state(loop->run->model);
    if (state->copy_step != loop->copy_step)
        trust_output(loop);
    if (state->setbacks == loop->setbacks)
        return false;
    loop->setbacks = state->setbacks;
    drop_unsure_output(loop);
    return true;
}

static pileus_status survey(storm_run *run, pileus_error *error) {
    if (run->surveyed_step != run_step(run))
        TRY(storm_model_survey(run->model, &run->latest, error));
    run->surveyed_step = run_step(run);
    return PILEUS_OK;
}

static pileus_status write_row(storm_run *run, pileus_error *error) {
    return team_agree(run->team,
                      run->team->rank == 0
                          ? stats_add(&run->stats, run->request.folder, &run->storm, run_step(run),
                                      &run->latest, error)
                          : PILEUS_OK,
                      error);
}

static pileus_status save(run_loop *loop, pileus_error *error) {
    const double began = timer_now();
    const checkpoint_subject subject = run_subject(loop->run);
    TRY(checkpoint_write(&subject, error));
    const double now = timer_now();
    loop->saved_step = subject.state->step;
    loop->next_save =
        now + fmax(loop->run->seconds_between_saves, (now - began) / MOST_SAVING_SHARE);
    return PILEUS_OK;
}

typedef struct step_output {
    bool row, frame, checkpoint, is_last;
} step_output;

static step_output output_due(const run_loop *loop, step_request request) {
    const storm_run *run = loop->run;
    const case_clock *times = &run->storm.clock;
    const int64_t step = run_step(run);
    const bool is_new = step > loop->output_step,
               is_last = request.wants_to_stop || step == run->last_step;
    const bool saves = is_last || request.wants_to_save ||
                       (is_new && step > 0 && is_due(run, times->restart, step));
    return (step_output){is_new && is_due(run, times->stats, step),
                         is_new && is_due(run, times->history, step),
                         saves && step != loop->saved_step, is_last};
}

/* The checkpoint is last, so a run that resumes from it has nothing left to do at that step. */
static pileus_status write_fetched(run_loop *loop, step_output due, double *clock,
                                   pileus_error *error) {
    storm_run *run = loop->run;
    const storm_state *state = storm_model_state(run->model);
    if (due.frame) {
        TRY(history_write(&run->history, state, error));
        TRY(storm_model_clear_swaths(run->model, error));
    }
    TRY(track_update(&run->track, state, due.is_last, error));
    charge(run, PART_HISTORY, clock);
    if (due.checkpoint)
        TRY(save(loop, error));
    charge(run, PART_CHECKPOINTS, clock);
    return PILEUS_OK;
}

/* If the model goes back meanwhile, it is not *done. */
static pileus_status write_output(run_loop *loop, step_output due, bool *done,
                                  pileus_error *error) {
    storm_run *run = loop->run;
    double clock = timer_now();
    *done = false;
    if (due.row || due.is_last) { /* before the fetch, whose checks vouch for the closing report */
        TRY(survey(run, error));
        if (has_gone_back(loop))
            return PILEUS_OK;
    }
    if (due.row)
        TRY(write_row(run, error));
    charge(run, PART_STATS, &clock);
    if (due.frame || due.checkpoint) {
        TRY(storm_model_fetch(run->model, due.frame && history_has_reflectivity(&run->history),
                              error));
        if (has_gone_back(loop))
            return PILEUS_OK;
        trust_output(loop);
        TRY(write_fetched(loop, due, &clock, error));
    }
    loop->output_step = run_step(run);
    *done = true;
    return PILEUS_OK;
}

static void show_progress(const storm_run *run) {
    char heading[96];
    const int length = snprintf(heading, sizeof heading, "%.1f min,",
                                schedule_minutes(&run->storm.clock, run_step(run)));
    if (run->surveyed_step >= 0)
        snprintf(heading + length, sizeof heading - (size_t)length, " updraft %.1f m/s, step",
                 run->latest.w.greatest);
    else
        snprintf(heading + length, sizeof heading - (size_t)length, " step");
    tell_progress(run->team->messages, heading, (double)run_step(run), (double)run->last_step);
}

static pileus_status take_step(run_loop *loop, step_request *request, pileus_error *error) {
    storm_run *run = loop->run;
    const case_clock *times = &run->storm.clock;
    const bool has_no_interval = times->restart == 0 || times->restart >= times->end;
    double clock = timer_now();
    *request = (step_request){.steps_left = run->last_step - run_step(run) - 1,
                              .wants_to_stop = run->should_stop && run->should_stop(NULL),
                              .wants_to_save = has_no_interval && clock >= loop->next_save};
    const pileus_status status = storm_model_step(run->model, request, error);
    charge(run, PART_STEPS, &clock);
    has_gone_back(loop);
    return status;
}

static pileus_status take_steps(run_loop *loop, pileus_error *error) {
    storm_run *run = loop->run;
    show_progress(run);
    for (step_request request = {0};;) {
        for (bool done = false; !done;)
            TRY(write_output(loop, output_due(loop, request), &done, error));
        if (run_step(run) > run->first_step)
            show_progress(run);
        if (run_step(run) == run->last_step)
            return PILEUS_OK;
        if (request.wants_to_stop)
            return FAIL(error, PILEUS_STOPPED,
                        "stopped by a signal at %.6g of %.6g minutes, with a checkpoint in %s; "
                        "go on with --resume",
                        run_minutes(run, run_step(run)), run_minutes(run, run->last_step),
                        run->request.folder);
        TRY(take_step(loop, &request, error));
    }
}

static run_loop loop_of(storm_run *run) {
    const storm_state *state = storm_model_state(run->model);
    return (run_loop){.run = run,
                      .output_step = run->resumed.step,
                      .saved_step = run->resumed.step,
                      .next_save = timer_now() + run->seconds_between_saves,
                      .copy_step = state->copy_step,
                      .sure_step = run->resumed.step,
                      .sure_stats = run->stats.text.length,
                      .setbacks = state->setbacks};
}

/* Once a run has begun, a lack of memory is no longer bad input. */
static pileus_status explain(const storm_run *run, pileus_status status, pileus_error *error) {
    if (status == PILEUS_OK || status == PILEUS_STOPPED)
        return status;
    if (status == PILEUS_ERROR_RESULT)
        error_append(error,
                     ". The output before that is kept in %s, and with --resume the smaller step "
                     "goes on from its last checkpoint",
                     run->request.folder);
    else
        error_append(error,
                     ". The output so far is kept; once that is mended, go on with --resume");
    return status == PILEUS_ERROR_WRITE ? status : PILEUS_ERROR_RESULT;
}

/* A run that was told to stop may have little time left, so its frames are joined later. */
pileus_status run_advance(storm_run *run, pileus_error *error) {
    const case_clock *times = &run->storm.clock;
    run_loop loop = loop_of(run);
    const pileus_status status = take_steps(&loop, error);
    if (status == PILEUS_ERROR_DEVICE)
        drop_unsure_output(&loop);
    double clock = timer_now();
    const int64_t frames = schedule_count(times, times->history, loop.output_step);
    if (run->team->rank == 0 && (status == PILEUS_OK || status == PILEUS_ERROR_RESULT) &&
        frames % run->storm.frames_per_file != 0)
        history_join(&run->history, frames - 1);
    charge(run, PART_HISTORY, &clock);
    return explain(run, status, error);
}
