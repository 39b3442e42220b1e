/* All that happens before a run's first step. */
#include <string.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/output/schedule.h"
#include "src/run/cost.h"
#include "src/run/run.h"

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
    run_describe_case(&run->storm, team->messages);
    if (run->request.from && !run->request.is_original)
        TRY(replay_prepare(run, hardware, error));
    else if (run->kept.is_folders)
        tell_info(team->messages, "The case is the one in %s, with its --set",
                  run->storm.namelist.path);
    return engine_open(&run->engine, team, hardware, error);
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
    TRY(team_agree(team, team->rank == 0 && writes ? run_check_disk(run, error) : PILEUS_OK,
                   error));
    run_describe_plan(run);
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
