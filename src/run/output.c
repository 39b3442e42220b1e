/* What a run writes between its steps, and what it takes back when the model goes back. */
#include <math.h>

#include "base/timer.h"
#include "src/run/run.h"

/* However large a checkpoint, those by the wall clock take no more than this share of the time. */
static const double MOST_SAVING_SHARE = 0.05;

/* Adds the time since *clock to a part of the run, and restarts it. */
static void charge(storm_run *run, run_part part, double *clock) {
    const double now = timer_now();
    run->seconds[part] += now - *clock;
    *clock = now;
}

static bool is_due(const storm_run *run, int64_t interval) {
    const int64_t now = storm_model_state(run->model)->ticks;
    return run->has_begun &&
           schedule_count_between(&run->storm.clock, interval, run->written.ticks, now) > 0;
}

static void trust_output(storm_run *run) {
    run->copy_step = storm_model_state(run->model)->copy_step;
    run->written.sure_ticks = storm_model_state(run->model)->copy_ticks;
    run->written.sure_stats = run->output.stats.length;
    run->output.parcels.sure = run->output.parcels.records;
}

void run_drop_unsure_output(storm_run *run) {
    if (run->has_begun && run->request.folder)
        stats_cut(&run->output, run->written.sure_stats);
    run->output.parcels.records = run->output.parcels.sure;
    run->written.ticks = run->written.sure_ticks;
    run->surveyed_step = run->fetched_step = -1;
}

/* The model makes its own copies before a step, when the output is whole. */
bool run_has_gone_back(storm_run *run) {
    const storm_state *state = storm_model_state(run->model);
    if (state->copy_step != run->copy_step)
        trust_output(run);
    if (state->setbacks == run->setbacks)
        return false;
    run->setbacks = state->setbacks;
    run_drop_unsure_output(run);
    return true;
}

static pileus_status survey(storm_run *run, pileus_error *error) {
    if (run->surveyed_step != run_step(run))
        TRY(storm_model_survey(run->model, &run->latest, error));
    run->surveyed_step = run_step(run);
    if (run_step(run) == 0 && !run_is_resumed(run) && (!run->has_begun || run->written.ticks < 0))
        run->output.first_water = statistics_water(&run->latest);
    return PILEUS_OK;
}

static pileus_status save(storm_run *run, bool is_kept, pileus_error *error) {
    const double began = timer_now();
    const text_value minute = checkpoint_kept_name(run_minutes(run));
    const char *kept[3] = {is_kept ? minute.text : NULL};
    if (run->changes.is_unsaved) {
        kept[is_kept] = ORIGIN_NAME;
        TRY(ON_FIRST_RANK(&run->team, lineage_begin_again(run, error), error));
    }
    TRY(checkpoint_write(&run->output, storm_model_state(run->model), kept, error));
    const double now = timer_now();
    run->written.saved = run_step(run);
    run->written.next_save =
        now + fmax(run->seconds_between_saves, (now - began) / MOST_SAVING_SHARE);
    run->changes.is_unsaved = false;
    return PILEUS_OK;
}

/* What is to be done between two steps. */
typedef struct step_output {
    bool survey, row, record, fetch, diagnostics, frame, checkpoint, keep, is_last;
} step_output;

/* A run's first output of changed fields comes with a checkpoint, and so does each frame of them.
 * Otherwise a resumed run or a replay would contradict that output. */
static step_output output_due(const storm_run *run, run_goal goal, step_request request) {
    const case_clock *times = &run->storm.clock;
    const int64_t step = run_step(run);
    const bool is_there = run_has_reached(run, goal);
    step_output due = {.row = is_due(run, times->stats),
                       .is_last =
                           request.wants_to_stop || (goal.advances && run_steps_left(run) == 0)};
    if (run->request.folder) {
        due.frame = is_due(run, times->history);
        const bool is_first = run->has_begun && step == run->first_step;
        const bool is_periodic = step > run->first_step && !run->request.is_original;
        due.record = run->has_begun && times->parcels > 0 && !run->request.is_original &&
                     (is_due(run, times->parcels) || run->output.parcels.records.count == 0);
        due.keep = is_periodic && is_due(run, times->keep);
        due.checkpoint = (step != run->written.saved || run->changes.is_unsaved) &&
                         (due.is_last || request.wants_to_save || (is_there && goal.checkpoint) ||
                          ((due.frame || is_first) && run->changes.is_unsaved) || due.keep ||
                          (is_periodic && is_due(run, times->restart)));
    }
    due.survey = due.row || due.is_last || due.checkpoint || (is_there && goal.statistics);
    due.diagnostics =
        (due.frame && history_has_diagnostics(&run->output)) || (is_there && goal.diagnostics);
    due.fetch = due.frame || due.checkpoint || due.diagnostics ||
                (is_there && goal.fields && run->fetched_step != step);
    return due;
}

/* If the model goes back meanwhile, it records nothing. */
static pileus_status record_parcels(storm_run *run, bool *went_back, pileus_error *error) {
    parcel_samples samples;
    TRY(storm_model_sample_parcels(run->model, &samples, error));
    *went_back = run_has_gone_back(run);
    return *went_back
               ? PILEUS_OK
               : records_add(&run->output.parcels, storm_model_state(run->model), samples, error);
}

static pileus_status file_parcels(storm_run *run, bool must_write, pileus_error *error) {
    if (run->storm.parcels.count == 0)
        return PILEUS_OK;
    return ON_FIRST_RANK(
        &run->team,
        parcel_file_update(&run->output.parcels, storm_model_state(run->model), must_write, error),
        error);
}

/* The checkpoint is last, so a run that resumes from it has nothing left to do at that step. */
static pileus_status write_fetched(storm_run *run, step_output due, double *clock,
                                   pileus_error *error) {
    const storm_state *state = storm_model_state(run->model);
    const bool is_quiet = run->request.is_original;
    if (due.frame && !is_quiet)
        TRY(history_write(&run->output, state, error));
    if (due.frame)
        storm_model_end_frame(run->model);
    if (due.checkpoint || !is_quiet)
        TRY(track_update(&run->output, state, due.is_last, error));
    if (!due.is_last)
        TRY(file_parcels(run, false, error));
    charge(run, PART_HISTORY, clock);
    if (due.checkpoint)
        TRY(save(run, due.keep, error));
    charge(run, PART_CHECKPOINTS, clock);
    return PILEUS_OK;
}

/* If the model goes back meanwhile, it is not *done. */
static pileus_status write_output(storm_run *run, step_output due, bool *done,
                                  pileus_error *error) {
    double clock = timer_now();
    *done = false;
    if (due.survey) { /* before the fetch, whose checks vouch for the closing report */
        TRY(survey(run, error));
        if (run_has_gone_back(run))
            return PILEUS_OK;
        run_watch_sides(run);
    }
    if (due.row && run->request.folder && !run->request.is_original)
        TRY(ON_FIRST_RANK(
            &run->team, stats_add(&run->output, storm_model_state(run->model), &run->latest, error),
            error));
    charge(run, PART_STATS, &clock);
    bool went_back = false;
    if (due.record)
        TRY(record_parcels(run, &went_back, error));
    charge(run, PART_HISTORY, &clock);
    if (went_back)
        return PILEUS_OK;
    if (due.fetch) {
        TRY(storm_model_fetch(run->model, due.diagnostics, error));
        if (run_has_gone_back(run))
            return PILEUS_OK;
        trust_output(run);
        run->fetched_step = run_step(run);
    }
    if (due.frame || due.checkpoint)
        TRY(write_fetched(run, due, &clock, error));
    if (run->has_begun)
        run->written.ticks = storm_model_state(run->model)->ticks;
    *done = true;
    return PILEUS_OK;
}

pileus_status run_write_due(storm_run *run, run_goal goal, step_request request,
                            pileus_error *error) {
    for (bool done = false; !done;)
        TRY(write_output(run, output_due(run, goal, request), &done, error));
    return PILEUS_OK;
}

pileus_status run_begin_output(storm_run *run, pileus_error *error) {
    double clock = timer_now();
    if (run->request.folder && !run->request.is_original)
        TRY(ON_FIRST_RANK(&run->team, run_prepare_folder(run, error), error));
    charge(run, PART_START, &clock);
    run->has_begun = true;
    run->output.parcels.sure = run->output.parcels.records;
    run->output.parcels.filed_at = clock;
    run->written = (output_marks){.ticks = run_written_before(run),
                                  .saved = run->resumed.step,
                                  .next_save = clock + run->seconds_between_saves,
                                  .sure_ticks = run_written_before(run),
                                  .sure_stats = run->output.stats.length};
    return PILEUS_OK;
}

/* A run that was told to stop may have little time left, so its frames are joined later. */
static void end_history(storm_run *run, pileus_status status) {
    const case_clock *times = &run->storm.clock;
    const bool is_finished = status == PILEUS_OK && run_steps_left(run) == 0;
    double clock = timer_now();
    const int64_t frames = schedule_count(times, times->history, run->written.ticks);
    if (run->team.rank == 0 && (is_finished || status == PILEUS_ERROR_RESULT) &&
        (frames - schedule_first_frame(times)) % run->storm.frames_per_file != 0)
        history_join(&run->output, frames - 1);
    charge(run, PART_HISTORY, &clock);
    if (is_finished || status == PILEUS_STOPPED)
        engine_store_rates(&run->engine);
}

/* The file comes after the last checkpoint, which a stopped run needs more. A run that has failed
 * keeps its own message. */
static pileus_status end_parcels(storm_run *run, pileus_status status, pileus_error *error) {
    if (status == PILEUS_OK && run_steps_left(run) > 0)
        return status;
    double clock = timer_now();
    pileus_error cause;
    const pileus_status filed = file_parcels(run, true, &cause);
    charge(run, PART_HISTORY, &clock);
    return filed != PILEUS_OK && (status == PILEUS_OK || status == PILEUS_STOPPED)
               ? FAIL(error, filed, "%s", cause.message)
               : status;
}

pileus_status run_end_output(storm_run *run, pileus_status status, pileus_error *error) {
    end_history(run, status);
    return end_parcels(run, status, error);
}
