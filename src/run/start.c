/* All that happens before a run's first step. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/output/schedule.h"
#include "src/run/cost.h"
#include "src/run/run.h"

static text_value name_axis(const case_axis *axis) {
    double least = HUGE_VAL, greatest = 0.0;
    for (int i = 0; i < axis->cells; i++) {
        least = fmin(least, cell_width(axis, i));
        greatest = fmax(greatest, cell_width(axis, i));
    }
    return formatted(greatest > 1.001 * least ? "%.5g to %.5g" : "%.5g", least, greatest);
}

static void describe_case(const storm_case *storm, const messenger *messages) {
    const case_axis *along = storm->x.cells > 1 ? &storm->x : &storm->y;
    const double length = 1e-3 * along->face[along->cells],
                 height = 1e-3 * storm->z.face[storm->z.cells];
    if (case_is_two_dimensional(storm))
        tell_info(messages, "%s: %d x %d cells in two dimensions, %.5g x %.5g km; %s %s m, dz %s m",
                  storm->name, along->cells, storm->z.cells, length, height,
                  along == &storm->x ? "dx" : "dy", name_axis(along).text,
                  name_axis(&storm->z).text);
    else
        tell_info(messages,
                  "%s: %d x %d x %d cells, %.5g x %.5g x %.5g km; dx %s m, dy %s m, dz %s m",
                  storm->name, storm->x.cells, storm->y.cells, storm->z.cells, length,
                  1e-3 * storm->y.face[storm->y.cells], height, name_axis(&storm->x).text,
                  name_axis(&storm->y).text, name_axis(&storm->z).text);
    tell_info(messages, "Sounding: %s", sounding_summary(&storm->indices).text);
}

/* This assumes an even split. The model checks again once it knows each rank's share. */
static pileus_status check_memory(const storm_run *run, bool insists_on_gpu, pileus_error *error) {
    const double bytes = run_host_bytes(&run->storm, run->team.size, insists_on_gpu, false) +
                         (run->team.rank == 0 ? records_memory_bytes(&run->storm) : 0.0);
    return storm_check_memory(&run->storm, &run->team, bytes, 0.0, error);
}

/* The lock comes first, so that nothing changes between the check and the run. */
static pileus_status take_folder(storm_run *run, pileus_error *error) {
    TRY(folder_check_path(run->request.folder, error));
    TRY(folder_lock(run->request.folder, &run->lock, run->team.messages, error));
    return run_check_folder(run, error);
}

pileus_status run_open(storm_run *run, hardware_request hardware, pileus_error *error) {
    const rank_team *team = &run->team;
    run->surveyed_step = run->fetched_step = run->resumed.step = run->resumed.ticks = -1;
    run->seconds[PART_START] = -timer_now();
    TRY(run_load(run, error));
    TRY(check_memory(run, hardware.device == PILEUS_DEVICE_GPU, error));
    if (run->request.folder)
        TRY(ON_FIRST_RANK(team, take_folder(run, error), error));
    describe_case(&run->storm, team->messages);
    if (run->request.from && !run->request.is_original)
        TRY(replay_prepare(run, hardware, error));
    else if (run->kept.is_folders)
        tell_info(team->messages, "The case is the one in %s, with its --set",
                  run->storm.namelist.path);
    return engine_open(&run->engine, team, hardware, error);
}

/* Up to and with that time. */
static double count_to_come(const storm_run *run, int64_t interval, int64_t ticks) {
    const case_clock *clock = &run->storm.clock;
    return (double)(schedule_count(clock, interval, ticks) -
                    schedule_count(clock, interval, run_written_before(run)));
}

/* Records do not compress, so their size is known. parcels.nc is written beside the earlier one. */
static pileus_status check_disk_for_parcels(const storm_run *run, double *room,
                                            pileus_error *error) {
    const case_clock *clock = &run->storm.clock;
    const double each = records_disk_bytes(&run->storm),
                 records = count_to_come(run, clock->parcels, schedule_step_at(clock, clock->end)),
                 bytes = each * (records + 0.5 * (double)run->output.parcels.records.count);
    if (bytes > *room)
        return BAD_INPUT(
            error,
            "the disk of %s has room for %.3g MB, and %.0f records of %d parcels need "
            "%.3g MB; free some space, or give fewer parcels or a longer parcel_interval_s",
            run->request.folder, 1e-6 * *room, records, run->storm.parcels.count, 1e-6 * bytes);
    *room -= bytes;
    return PILEUS_OK;
}

/* How well frames compress is not known, so only a run that can hardly begin is refused. */
static pileus_status check_disk(const storm_run *run, pileus_error *error) {
    const case_clock *clock = &run->storm.clock;
    const char *folder = run->request.folder;
    const folder_contents there = folder_survey(folder);
    const storm_state *state = storm_model_state(run->model);
    const int64_t end = schedule_step_at(clock, clock->end);
    const bool keeps_two = run_is_resumed(run) || count_to_come(run, clock->restart, end - 1) > 1.0;
    const double checkpoints =
        (1 + keeps_two + count_to_come(run, clock->keep, end)) *
            (double)(checkpoint_bytes(state) + parcel_places_bytes(&run->storm)) +
        ground_file_bytes(state->ground);
    const double frames = count_to_come(run, clock->history, end),
                 frame = history_likely_bytes(&run->output);
    double room =
        folder_free_bytes(folder) + (run->request.overwrite ? there.bytes : there.checkpoint_bytes);
    TRY(check_disk_for_parcels(run, &room, error));
    const text_value need = formatted(
        "the disk of %s has room for %.3g MB, and the run needs %.3g MB for checkpoints and "
        "up to about %.3g MB for %.0f frame%s",
        folder, 1e-6 * room, 1e-6 * checkpoints, 1e-6 * frames * frame, frames,
        frames == 1.0 ? "" : "s");
    if (room < checkpoints + fmin(frames, 1.0) * frame)
        return BAD_INPUT(error, "%s; free some space, or name another folder", need.text);
    if (room < checkpoints + frames * frame)
        tell_warning(run->team.messages,
                     "%s; history_interval and history_fields can make that less", need.text);
    return PILEUS_OK;
}

/* Output that the old time step made after the checkpoint is removed, and made again. */
static pileus_status change_step(const storm_run *run, pileus_error *error) {
    const double reached = run_last_output(run->request.folder), from = run->first_minutes;
    if (schedule_is_later(reached, from))
        tell_warning(run->team.messages,
                     "the time step changes to %.6g s, so the output from %.6g to %.6g minutes "
                     "is made again",
                     case_dt(&run->storm), from, reached);
    else
        tell_notice(run->team.messages, "the time step changes to %.6g s", case_dt(&run->storm));
    return history_cut(&run->output, run->resumed, error);
}

/* The record gets the new time step last, once the old step's later output is gone. */
pileus_status run_prepare_folder(storm_run *run, pileus_error *error) {
    const char *folder = run->request.folder;
    const bool changes_step =
        !run->request.overwrite && (run->resumed.has_other_dt || run_changes_step(run));
    if (run->request.overwrite)
        TRY(folder_clear(folder, error));
    if (changes_step)
        TRY(change_step(run, error));
    TRY(lineage_begin(run, changes_step, error));
    TRY(stats_mend(&run->output, !changes_step, error));
    return kept_case_write(&run->kept, folder, &run->storm, error);
}

pileus_status run_cut_later_history(const storm_run *run, pileus_error *error) {
    const int64_t ticks = run->written.ticks;
    const double reached = run_last_output(run->request.folder), from = run_minutes(run);
    if (ticks >= 0 && !schedule_is_later(reached, from))
        return PILEUS_OK;
    if (schedule_is_later(reached, from))
        tell_warning(&run->messages,
                     "a field was written, so the output from %.6g to %.6g minutes is made again",
                     from, reached);
    return history_cut(&run->output, (run_moment){.ticks = ticks}, error);
}

static text_value name_steps(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    const int64_t steps = run_steps_left(run);
    return clock_adapts(clock)
               ? formatted("steps of %.3g to %.3g s", clock_seconds(clock, clock->adaptive.least),
                           clock_seconds(clock, clock->adaptive.most))
               : formatted("%lld step%s of %.6g s", (long long)steps, steps == 1 ? "" : "s",
                           case_dt(&run->storm));
}

static void describe_parcels(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    const case_parcels *parcels = &run->storm.parcels;
    if (parcels->count == 0 || !run->request.folder)
        return;
    tell_info(run->team.messages, "%d parcel%s, recorded every %.6g s in %s", parcels->count,
              parcels->count == 1 ? "" : "s",
              clock_seconds(clock, schedule_period(clock, clock->parcels)), PARCELS_NAME);
    const double last = parcels->release[parcels->count - 1].seconds;
    if (!release_is_due(last, 60.0 * run_last_minutes(run)))
        tell_notice(run->team.messages,
                    "the run ends before its last parcels are released, at %.6g minutes",
                    last / 60.0);
}

static void describe_times(const storm_run *run) {
    const case_clock *clock = &run->storm.clock;
    tell_info(run->team.messages, "%s %.6g to %.6g minutes: %s, on %d rank%s",
              run_is_resumed(run) ? "Resuming from" : "Running from", run_minutes(run),
              run_last_minutes(run), name_steps(run).text, run->team.size,
              run->team.size == 1 ? "" : "s");
    if (run->request.resume && !run_is_resumed(run) && !run->request.from)
        tell_notice(run->team.messages,
                    "%s has no checkpoint, so the run starts from the beginning",
                    run->request.folder);
    if (!run->request.folder)
        return;
    const int64_t end = schedule_step_at(clock, clock->end),
                  last_frame = schedule_count(clock, clock->history, end) - 1;
    if (last_frame < 0)
        tell_notice(run->team.messages,
                    "no history will be written, as history_interval is not set");
    else if (last_frame < schedule_first_frame(clock))
        tell_notice(run->team.messages,
                    "no frame of the history falls due; set a shorter history_interval");
    else if (schedule_frame_time(clock, last_frame) < end)
        tell_notice(run->team.messages,
                    "the last frame of the history will be at %.6g minutes, since the run does "
                    "not end on a multiple of history_interval",
                    schedule_minutes(clock, schedule_frame_time(clock, last_frame)));
}

static void name_columns(storm_run *run) {
    run->columns = stats_make_lines(&run->output, storm_model_state(run->model), &run->latest);
    for (char *end = run->columns.names; (end = strpbrk(end, ",\n"));)
        *end++ = '\0';
}

/* The original's own steps go on as in a resumed run. */
static pileus_status take_over(storm_run *run, pileus_error *error) {
    storm_state *state = storm_model_state(run->model);
    TRY(checkpoint_take_over(&run->output, state, &run->start, error));
    replay_clean_up(run);
    if (run->request.is_original)
        run->resumed = (run_moment){.step = state->step, .ticks = state->ticks};
    else
        run->changes.is_unsaved = run->changes.has_cut_history = true;
    return PILEUS_OK;
}

pileus_status run_build(storm_run *run, pileus_error *error) {
    const rank_team *team = &run->team;
    run->output.threads = run->engine.hardware.request.threads;
    TRY(storm_model_create(&run->engine, &run->storm, run->balance, &run->model, error));
    if (run->start.choice.count > 0)
        TRY(take_over(run, error));
    else if (run->request.resume || run->storm.asks_to_resume)
        TRY(checkpoint_restore(&run->output, storm_model_state(run->model), &run->resumed, error));
    run->first_step = run->output.ground_step = run_step(run);
    run->first_minutes = run_minutes(run);
    const bool writes = run->request.folder && !run->request.is_original &&
                        (!run_is_resumed(run) || run_steps_left(run) > 0);
    TRY(team_agree(team, team->rank == 0 && writes ? check_disk(run, error) : PILEUS_OK, error));
    describe_times(run);
    describe_parcels(run);
    TRY(storm_model_begin(run->model, error));
    run->copy_step = run->first_step;
    run->setbacks = storm_model_state(run->model)->setbacks;
    if (run->storm.initial_state && !run_is_resumed(run) && run->start.choice.count == 0)
        TRY(initial_state_take(run, error));
    name_columns(run);
    run->seconds[PART_START] += timer_now();
    return PILEUS_OK;
}

/* A caller of the library may leave a run before its end. */
void run_close(storm_run *run) {
    pileus_error cause;
    if (run->has_begun && run->team.rank == 0 && run->failure == PILEUS_OK &&
        parcel_file_update(&run->output.parcels, storm_model_state(run->model), true, &cause) !=
            PILEUS_OK)
        tell_warning(run->team.messages, "%s", cause.message);
    replay_clean_up(run);
    storm_model_destroy(run->model);
    engine_close(&run->engine);
    journal_free(&run->output.stats);
    journal_free(&run->output.stats_text);
    journal_free(&run->output.track);
    kept_case_free(&run->kept);
    case_free(&run->storm);
    folder_unlock(run->lock);
}
