/* A run's steps, and what it writes between them. */
#include <math.h>
#include <stdio.h>

#include "base/timer.h"
#include "src/io/console.h"
#include "src/run/run.h"
#include "src/run/schedule.h"
#include "src/run/stop.h"

/* Adds the time since *clock to a part of the run, and restarts it. */
static void charge(storm_run *run, run_part part, double *clock) {
    const double now = timer_now();
    run->seconds[part] += now - *clock;
    *clock = now;
}

static bool is_due(const storm_run *run, int64_t interval, int64_t step) {
    return schedule_is_due(&run->storm.clock, interval, step);
}

static pileus_status step_to(storm_run *run, int64_t step, step_request *request,
                             pileus_error *error) {
    while (run_step(run) < step)
        TRY(storm_model_step(run->model, request, error));
    return PILEUS_OK;
}

static pileus_status survey(storm_run *run, pileus_error *error) {
    const int64_t step = run_step(run);
    while (run->surveyed_step != step) {
        TRY(step_to(run, step, &(step_request){0}, error));
        TRY(storm_model_survey(run->model, &run->latest, error));
        run->surveyed_step = run_step(run);
    }
    return PILEUS_OK;
}

static pileus_status fetch(storm_run *run, bool reflectivity, pileus_error *error) {
    const int64_t step = run_step(run);
    do {
        TRY(step_to(run, step, &(step_request){0}, error));
        TRY(storm_model_fetch(run->model, reflectivity, error));
    } while (run_step(run) < step);
    return PILEUS_OK;
}

static pileus_status write_stats(storm_run *run, pileus_error *error) {
    TRY(survey(run, error));
    return team_agree(run->team,
                      run->team->rank == 0
                          ? stats_add(&run->stats, run->request.folder, &run->storm, run_step(run),
                                      &run->latest, error)
                          : PILEUS_OK,
                      error);
}

static pileus_status write_frame(storm_run *run, pileus_error *error) {
    TRY(fetch(run, history_has_reflectivity(&run->history), error));
    TRY(history_write(&run->history, storm_model_state(run->model), error));
    return storm_model_clear_swaths(run->model, error);
}

/* The checkpoint is last, so a run that resumes from it has nothing left to do at that step. */
static pileus_status write_output(storm_run *run, bool is_last, pileus_error *error) {
    const case_clock *times = &run->storm.clock;
    const int64_t step = run_step(run);
    const bool has_frame = is_due(run, times->history, step);
    double clock = timer_now();
    if (is_due(run, times->stats, step))
        TRY(write_stats(run, error));
    charge(run, PART_STATS, &clock);
    if (has_frame)
        TRY(write_frame(run, error));
    charge(run, PART_HISTORY, &clock);
    if (is_last || (step > 0 && is_due(run, times->restart, step))) {
        const checkpoint_subject subject = run_subject(run);
        if (!has_frame)
            TRY(fetch(run, false, error));
        TRY(checkpoint_write(&subject, error));
    }
    charge(run, PART_CHECKPOINTS, &clock);
    return PILEUS_OK;
}

static void show_progress(const storm_run *run, progress_meter *meter) {
    char heading[96];
    const int length = snprintf(heading, sizeof heading, "%.1f min,",
                                schedule_minutes(&run->storm.clock, run_step(run)));
    if (run->surveyed_step >= 0)
        snprintf(heading + length, sizeof heading - (size_t)length, " updraft %.1f m/s, step",
                 run->latest.w.greatest);
    else
        snprintf(heading + length, sizeof heading - (size_t)length, " step");
    meter->unit = heading;
    progress_show(meter, (double)run_step(run));
    meter->unit = NULL;
}

static pileus_status take_steps(storm_run *run, pileus_error *error) {
    if (!run->is_resumed)
        TRY(write_output(run, run->last_step == 0, error));
    progress_meter meter = progress_start(NULL, (double)run->last_step);
    meter.first = (double)run->first_step;
    for (int64_t step = run->first_step + 1; step <= run->last_step; step++) {
        step_request request = {run->last_step - step, stop_is_asked()};
        double clock = timer_now();
        TRY(step_to(run, step, &request, error));
        charge(run, PART_STEPS, &clock);
        TRY(write_output(run, request.wants_to_stop || step == run->last_step, error));
        show_progress(run, &meter);
        if (request.wants_to_stop && step < run->last_step)
            return FAIL(error, RUN_STOPPED,
                        "stopped by a signal at %.6g of %.6g minutes, with a checkpoint in %s; "
                        "go on with --resume",
                        schedule_minutes(&run->storm.clock, step),
                        schedule_minutes(&run->storm.clock, run->last_step), run->request.folder);
    }
    return PILEUS_OK;
}

/* Once a run has begun, a lack of memory is no longer bad input. */
static pileus_status explain(const storm_run *run, pileus_status status, pileus_error *error) {
    if (status == PILEUS_OK || status == RUN_STOPPED)
        return status;
    if (status == PILEUS_ERROR_RESULT)
        error_append(error, ". The output before that is kept in %s", run->request.folder);
    else
        error_append(error,
                     ". The output so far is kept; once that is mended, go on with --resume");
    return status == PILEUS_ERROR_WRITE ? status : PILEUS_ERROR_RESULT;
}

/* A run that was told to stop may have little time left, so its frames are joined later. */
pileus_status run_advance(storm_run *run, pileus_error *error) {
    const case_clock *times = &run->storm.clock;
    pileus_status status = take_steps(run, error);
    double clock = timer_now();
    const int64_t last_good_step = run_step(run) - (status != PILEUS_OK);
    const int64_t frames = schedule_count(times, times->history, last_good_step);
    if (run->team->rank == 0 && (status == PILEUS_OK || status == PILEUS_ERROR_RESULT) &&
        frames % run->storm.frames_per_file != 0)
        history_join(&run->history, frames - 1);
    charge(run, PART_HISTORY, &clock);
    THEN(status, survey(run, error));
    charge(run, PART_STATS, &clock);
    return explain(run, status, error);
}
