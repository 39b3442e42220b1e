/* pileus run */
#include "src/cli/run/request.h"

#include <string.h>

#include "src/cli/commands.h"
#include "src/cli/run/report.h"
#include "src/io/pending_file.h"
#include "src/run/stop.h"

static pileus_status check_report_path(const cli_options *options, const rank_team *team,
                                       pileus_error *error) {
    const char *name = options->json ? basename(options->json) : "";
    const bool clashes = folder_is_run_file(name) &&
                         paths_are_same(options->json, folder_path(options->output, name).text);
    TRY(team_agree(team,
                   clashes ? FAIL(error, PILEUS_ERROR_INPUT,
                                  "--json %s would replace a file of the run; name another",
                                  options->json)
                           : PILEUS_OK,
                   error));
    return report_check_path(options, team, error);
}

static pileus_status run_and_report(storm_run *run, const cli_options *options,
                                    pileus_error *error) {
    TRY(run_open(run, error));
    TRY(check_report_path(options, run->team, error));
    TRY(run_begin(run, error));
    pileus_error ending = {""};
    const pileus_status status = run_advance(run, &ending);
    if (status == PILEUS_OK || status == RUN_STOPPED) {
        engine_store_rates(&run->engine);
        TRY(run_report(run, options, error));
    }
    *error = ending;
    return status;
}

pileus_status command_run(const cli_options *options, const rank_team *team, pileus_error *error) {
    storm_run run = {.team = team,
                     .request = run_request_of(options),
                     .hardware = options->hardware,
                     .balance = options->balance};
    const pileus_status status = run_and_report(&run, options, error);
    run_close(&run);
    return status;
}
