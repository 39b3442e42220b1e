/* The time loop: a run's steps, and what it writes between them. */
#include <math.h>

#include "base/timer.h"
#include "src/output/schedule.h"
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
    const case_clock *clock = &run->storm.clock;
    return run->has_begun && schedule_count(clock, interval, storm_model_state(run->model)->ticks) >
                                 schedule_count(clock, interval, run->written.ticks);
}

static bool has_reached(const storm_run *run, run_goal goal) {
    const storm_state *state = storm_model_state(run->model);
    return (state->step >= goal.step && state->ticks >= goal.ticks) || run_steps_left(run) == 0;
}

static void trust_output(storm_run *run) {
    run->copy_step = storm_model_state(run->model)->copy_step;
    run->written.sure_ticks = storm_model_state(run->model)->copy_ticks;
    run->written.sure_stats = run->output.stats.length;
    run->output.parcels.sure = run->output.parcels.records;
}

static void drop_unsure_output(storm_run *run) {
    if (run->has_begun && run->request.folder)
        stats_cut(&run->output, run->written.sure_stats);
    run->output.parcels.records = run->output.parcels.sure;
    run->written.ticks = run->written.sure_ticks;
    run->surveyed_step = run->fetched_step = -1;
}

/* After each call of the model. It makes its own copies before a step, when the output is whole. */
static bool has_gone_back(storm_run *run) {
    const storm_state *state = storm_model_state(run->model);
    if (state->copy_step != run->copy_step)
        trust_output(run);
    if (state->setbacks == run->setbacks)
        return false;
    run->setbacks = state->setbacks;
    drop_unsure_output(run);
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
    const bool is_there = has_reached(run, goal);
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
    *went_back = has_gone_back(run);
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
        if (has_gone_back(run))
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
        if (has_gone_back(run))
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
    double clock = timer_now();
    *request = (step_request){.steps_left = run_steps_left(run) - 1,
                              .wants_to_stop = may_stop && run->should_stop &&
                                               run->should_stop(run->messages.data),
                              .wants_to_save = has_no_interval && clock >= run->written.next_save};
    run->fetched_step = -1;
    const pileus_status status = storm_model_step(run->model, request, error);
    charge(run, PART_STEPS, &clock);
    has_gone_back(run);
    return status;
}

static pileus_status take_steps(storm_run *run, run_goal goal, pileus_error *error) {
    for (step_request request = {0};;) {
        for (bool done = false; !done;)
            TRY(write_output(run, output_due(run, goal, request), &done, error));
        if (goal.advances)
            show_progress(run);
        if (request.wants_to_stop && run_steps_left(run) > 0)
            return FAIL(error, PILEUS_STOPPED, "stopped on request at %.6g of %.6g minutes",
                        run_minutes(run), run_last_minutes(run));
        if (has_reached(run, goal))
            return PILEUS_OK;
        TRY(take_step(run, goal.advances, &request, error));
    }
}

static pileus_status begin_output(storm_run *run, pileus_error *error) {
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
static void end_output(storm_run *run, pileus_status status) {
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

/* Once a run has begun, a lack of memory is no longer bad input. */
static pileus_status explain(const storm_run *run, pileus_status status, pileus_error *error) {
    const char *folder = run->has_begun ? run->request.folder : NULL;
    if (status == PILEUS_OK || status == PILEUS_STOPPED)
        return status;
    if (folder && status == PILEUS_ERROR_RESULT)
        error_append(error,
                     ". The output before that is kept in %s, and with --resume the smaller step "
                     "goes on from its last checkpoint",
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
    has_gone_back(run);
    changes->is_pending = changes->has_wind = false;
    run->surveyed_step = run->fetched_step = -1;
    return PILEUS_OK;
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

static pileus_status pursue(storm_run *run, run_goal goal, pileus_error *error) {
    if (goal.advances && !run->has_begun)
        TRY(begin_output(run, error));
    pileus_status status = goal.keeps_changes_pending ? PILEUS_OK : take_up_changes(run, error);
    THEN(status, take_steps(run, goal, error));
    if (status == PILEUS_ERROR_DEVICE)
        drop_unsure_output(run);
    if (run->request.is_original)
        return status;
    if (goal.advances && run->request.folder) {
        end_output(run, status);
        status = end_parcels(run, status, error);
    }
    return explain(run, status, error);
}

pileus_status run_reach(storm_run *run, run_goal goal, pileus_error *error) {
    const pileus_status status = pursue(run, goal, error);
    if (status != PILEUS_OK && status != PILEUS_STOPPED)
        run->failure = status;
    return status;
}
