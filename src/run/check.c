/* What can be checked of a run before it has its devices. */
#include <math.h>
#include <string.h>

#include "src/io/pending_file.h"
#include "src/output/schedule.h"
#include "src/run/run.h"

/* A job that is started again gives --resume as well, and the replay may have begun by then. */
static pileus_status settle_replay(run_request *request, const rank_team *team,
                                   pileus_error *error) {
    if (team_any(team, team->rank == 0 && paths_are_same(request->from, request->folder)))
        return BAD_INPUT(error, "--from and -o both name %s; a replay needs a folder of its own",
                         request->from);
    if (!request->resume ||
        !team_any(team, team->rank == 0 && checkpoint_step(request->folder) >= 0))
        return PILEUS_OK;
    AUTO(record_free) run_record record = {0};
    TRY(record_read(team, request->folder, &record, error));
    const run_lineage *lineage = &record.lineage;
    if (!lineage->from || lineage->at != request->at ||
        team_any(team, team->rank == 0 && path_is_folder(lineage->from) &&
                           !paths_are_same(lineage->from, request->from)))
        return BAD_INPUT(
            error,
            "%s holds a run that did not begin from %s at %.10g minutes; name another folder",
            request->folder, request->from, request->at);
    request->from = NULL;
    return PILEUS_OK;
}

/* 8.6667 minutes stand for 520 s, whose frame a replay from a moment later would lack. */
static double whole_second_near(double minutes) {
    static const double NEAR_SECONDS = 0.005;
    const double seconds = round(60.0 * minutes);
    return fabs(60.0 * minutes - seconds) < NEAR_SECONDS ? seconds / 60.0 : minutes;
}

pileus_status run_load(storm_run *run, pileus_error *error) {
    run_request *request = &run->request;
    storm_case *storm = &run->storm;
    request->at = whole_second_near(request->at);
    if (request->from && request->folder)
        TRY(settle_replay(request, &run->team, error));
    TRY(kept_case_load(request, &run->team, &run->kept, storm, error));
    storm->asks_to_resume = storm->asks_to_resume && !request->from;
    TRY(initial_state_check(run, error));
    if (request->from && !request->is_original)
        TRY(replay_check(run, error));
    if (request->resume && request->overwrite)
        return BAD_INPUT(
            error, "--resume keeps the folder's run and --overwrite replaces it; give only one");
    if (storm->asks_to_resume && request->overwrite)
        return BAD_INPUT(error, "restart = .true. keeps the folder's run and --overwrite replaces "
                                "it; to start again, add --set restart=.false.");
    if (storm->asks_to_resume && !request->folder)
        return BAD_INPUT(
            error,
            "the namelist has restart = .true., and the storm has no output folder to resume from");
    run->output = (run_output){.team = &run->team, .storm = storm, .folder = request->folder};
    run->output.parcels =
        (parcel_output){.team = &run->team, .storm = storm, .folder = request->folder};
    return variables_choose(storm, &run->output.variables, error);
}

bool run_owns_file(const char *folder, const char *path) {
    const char *name = basename(path);
    bool is_one = (folder_is_run_file(name) || strcmp(name, LOCK_NAME) == 0 ||
                   strcmp(name, KEPT_CASE_NAME) == 0) &&
                  paths_are_same(path, folder_path(folder, name).text);
    for (int f = 0; f < 2 * CASE_FILES; f++)
        is_one = is_one ||
                 paths_are_same(path, kept_case_path(folder, f / CASE_FILES, f % CASE_FILES).text);
    return is_one;
}

double run_last_output(const char *folder) {
    double minute = fmax(stats_last_minute(folder),
                         history_last_minute(folder_path(folder, GROUND_NAME).text, "time"));
    AUTO(file_list_free) const file_list files = folder_list_history(folder);
    for (int f = 0; f < files.count; f++)
        minute =
            fmax(minute,
                 history_last_minute(folder_path(folder, files.entries[f]->d_name).text, "XTIME"));
    return minute;
}

bool run_changes_step(const storm_run *run) {
    return run->kept.found.text && identity_has_other_step(run->kept.found.identity, &run->storm);
}

/* With no checkpoint, a run starts again. That must not replace a finished run by another. */
static pileus_status check_fresh_start(const storm_run *run, double reached, pileus_error *error) {
    const char *folder = run->request.folder;
    if (!run->kept.found.text)
        return BAD_INPUT(error,
                         "%s holds output, but no checkpoint, nor a %s that says of which case; "
                         "start again with --overwrite, or name another folder",
                         folder, RECORD_NAME);
    TRY(identity_compare(folder_path(folder, RECORD_NAME).text, run->kept.found.identity,
                         run->storm.identity, error));
    const double end = schedule_minutes(&run->storm.clock, run->storm.clock.end);
    if (run_changes_step(run) && reached > 0.0 && !schedule_is_later(end, reached))
        return BAD_INPUT(
            error,
            "%s has output up to %.10g minutes but no checkpoint, so another time step would "
            "replace all of it; start again with --overwrite, or name another folder",
            folder, reached);
    return PILEUS_OK;
}

/* An edited file of the history may stay, unless the run would make some of it again. */
static pileus_status check_later_history(const char *folder, double minute, pileus_error *error) {
    AUTO(file_list_free) const file_list files = folder_list_history(folder);
    for (int f = 0; f < files.count; f++) {
        const char *name = files.entries[f]->d_name;
        if (minute < 0.0 ||
            schedule_is_later(history_last_minute(folder_path(folder, name).text, "XTIME"), minute))
            TRY(folder_check_file(folder, name, error));
    }
    return PILEUS_OK;
}

/* A resume with no case named and none in the folder gets the built-in case, which must match the
 * stored run. */
static pileus_status check_case_is_known(const storm_run *run, pileus_error *error) {
    pileus_error other;
    if (run->request.input.folder || run->request.from || run->kept.is_folders ||
        !run->kept.found.text ||
        identity_compare("the run", run->kept.found.identity, run->storm.identity, &other) ==
            PILEUS_OK)
        return PILEUS_OK;
    const bool has_sets = run->request.input.set_count > 0;
    return BAD_INPUT(error,
                     "%s holds no case, as an earlier Pileus wrote it; name the case and its --set "
                     "once, as in pileus run CASE --resume, and the folder then keeps them%s%s",
                     run->request.folder, has_sets ? ". Against the built-in case, " : "",
                     has_sets ? other.message : "");
}

static pileus_status check_resume(const storm_run *run, bool has_run, pileus_error *error) {
    const case_clock *clock = &run->storm.clock;
    run_moment moment;
    run_output alone = {.team = &TEAM_ALONE, .storm = &run->storm, .folder = run->request.folder};
    TRY(check_case_is_known(run, error));
    TRY(checkpoint_restore(&alone, NULL, &moment, error));
    if (moment.step < 0 && run->kept.found.lineage.from && !run->request.from)
        return BAD_INPUT(
            error, "%s has no checkpoint, and began from another run; add --from %s --at %.10g",
            run->request.folder, run->kept.found.lineage.from, run->kept.found.lineage.at);
    if (moment.step < 0 && !run->request.resume)
        return BAD_INPUT(error,
                         "the namelist has restart = .true., and %s has no checkpoint; to start "
                         "from the beginning, add --set restart=.false.",
                         run->request.folder);
    const double from = schedule_minutes(clock, moment.ticks) + moment.head_start / 60.0;
    TRY(check_later_history(run->request.folder, moment.step < 0 ? -1.0 : from, error));
    const double reached = fmax(run_last_output(run->request.folder), from),
                 end = schedule_minutes(clock, schedule_step_at(clock, clock->end));
    if (moment.step < 0 && has_run)
        TRY(check_fresh_start(run, reached, error));
    /* The last adaptive step may pass the end. */
    if (schedule_is_later(reached, end + schedule_minutes(clock, clock->adaptive.most)))
        return BAD_INPUT(error,
                         "the run in %s is at %.10g minutes already, and this one ends at %.10g; "
                         "--minutes is the time at which the run ends",
                         run->request.folder, reached, end);
    return PILEUS_OK;
}

/* The user's own files are checked first, so that no message advises an --overwrite that would
 * destroy one. */
pileus_status run_check_folder(const storm_run *run, pileus_error *error) {
    const bool resumes = run->request.resume || run->storm.asks_to_resume;
    TRY(folder_check_files(run->request.folder, resumes, error));
    TRY(stats_check_columns(&run->output, error));
    TRY(kept_case_check(&run->kept, run->request.folder, &run->storm, error));

    const bool has_run = folder_survey(run->request.folder).files > 0;
    if (resumes)
        return check_resume(run, has_run, error);
    if (has_run && !run->request.overwrite)
        return BAD_INPUT(error,
                         "%s holds a run already; go on with it by --resume, replace it by "
                         "--overwrite, or name another folder",
                         run->request.folder);
    return PILEUS_OK;
}

pileus_status run_check(const run_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error) {
    storm_run run = {.request = *request, .team = *team};
    pileus_status status = run_load(&run, error);
    if (team->rank == 0 && request->folder) {
        THEN(status, folder_check_path(request->folder, error));
        THEN(status, run_check_folder(&run, error));
    }
    *storm = run.storm;
    kept_case_free(&run.kept);
    pool_free(&run.texts);
    return team_agree(team, status, error);
}
