#include "src/run/check.h"

#include "src/run/checkpoint.h"
#include "src/run/folder.h"
#include "src/run/identity.h"
#include "src/run/schedule.h"
#include "src/run/variables.h"

pileus_status run_check_output(const run_request *request, const storm_case *storm,
                               pileus_error *error) {
    if (request->resume && request->overwrite)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--resume keeps the folder's run and --overwrite replaces it; give only one");
    if (storm->asks_to_resume && request->overwrite)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "restart = .true. keeps the folder's run and --overwrite replaces it; to "
                    "start again, add --set restart=.false.");
    variable_list variables;
    return variables_choose(storm, &variables, error);
}

static pileus_status check_resume(const run_request *request, const storm_case *storm, bool has_run,
                                  pileus_error *error) {
    const case_clock *clock = &storm->clock;
    int64_t step = -1;
    TRY(checkpoint_check(request->folder, storm->identity, &step, error));
    if (step > schedule_last_step(clock))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the run in %s is at %.10g minutes already, and this one ends at %.10g; "
                    "--minutes is the time at which the run ends",
                    request->folder, schedule_minutes(clock, step),
                    schedule_minutes(clock, schedule_last_step(clock)));
    if (step < 0 && !request->resume)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the namelist has restart = .true., and %s has no checkpoint; to start from "
                    "the beginning, add --set restart=.false.",
                    request->folder);
    return step < 0 && has_run ? identity_check_record(request->folder, storm->identity, error)
                               : PILEUS_OK;
}

pileus_status run_check_folder(const run_request *request, const storm_case *storm,
                               pileus_error *error) {
    const bool has_run = folder_survey(request->folder).files > 0;
    if (request->resume || storm->asks_to_resume)
        return check_resume(request, storm, has_run, error);
    if (has_run && !request->overwrite)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s holds a run already; go on with it by --resume, replace it by "
                    "--overwrite, or name another folder",
                    request->folder);
    return PILEUS_OK;
}

pileus_status run_check(const run_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error) {
    TRY(case_load(&request->input, team, storm, error));
    pileus_status status = run_check_output(request, storm, error);
    if (team->rank == 0) {
        THEN(status, folder_check_path(request->folder, error));
        THEN(status, run_check_folder(request, storm, error));
    }
    return team_agree(team, status, error);
}
