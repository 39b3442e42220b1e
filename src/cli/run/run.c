/* pileus run */

#include "pileus/storm.h"
#include "src/cli/commands.h"
#include "src/cli/process/session.h"
#include "src/cli/run/ways.h"

static pileus_status create(const cli_options *o, const rank_team *team, pileus_storm **storm,
                            pileus_error *error) {
    const run_request request = run_request_of(o);
    pileus_storm_options options = run_options_of(&request, o->hardware);
    options.keeps_split = !o->balance;
    options.listener = team->messages->listener;
    options.should_stop = stop_is_asked;
    return pileus_storm_create(team->all, &options, storm, error);
}

static pileus_status run_and_report(pileus_storm *storm, const cli_options *options,
                                    pileus_error *error) {
    pileus_storm_time now = pileus_storm_get_time(storm);
    const pileus_status status = pileus_storm_advance_to(storm, now.last_minutes, error);
    if (status == PILEUS_OK || status == PILEUS_STOPPED)
        TRY(run_report(storm, options, error));
    now = pileus_storm_get_time(storm);
    if (status == PILEUS_STOPPED)
        error_set(error,
                  "stopped by a signal at %.6g of %.6g minutes, with a checkpoint in %s; "
                  "go on with --resume",
                  now.minutes, now.last_minutes, options->output);
    return status;
}

/* The report may lie in the folder, which is there only once the storm is. */
pileus_status command_run(const cli_options *options, const rank_team *team, pileus_error *error) {
    if (options->dry_run)
        return command_dry_run(options, team, error);
    if (is_of_a_study(options, team))
        return command_study(options, team, error);
    pileus_storm *storm = NULL;
    pileus_status status = create(options, team, &storm, error);
    THEN(status, report_probe_path(options, team, error));
    THEN(status, run_and_report(storm, options, error));
    pileus_storm_destroy(storm);
    return status;
}
