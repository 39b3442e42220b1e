/* pileus run */
#include "src/cli/run/request.h"

#include "src/cli/commands.h"
#include "src/cli/process/signals.h"
#include "src/cli/run/report.h"

static const double SECONDS_BETWEEN_SAVES = 600.0;

static pileus_status run_and_report(storm_run *run, const cli_options *options,
                                    pileus_error *error) {
    TRY(run_open(run, error));
    TRY(report_check_path(options, run->team, error));
    TRY(run_begin(run, error));
    pileus_error ending = {""};
    const pileus_status status = run_advance(run, &ending);
    if (status == PILEUS_OK || status == PILEUS_STOPPED) {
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
                     .balance = options->balance,
                     .seconds_between_saves = SECONDS_BETWEEN_SAVES,
                     .should_stop = stop_is_asked};
    const pileus_status status = run_and_report(&run, options, error);
    run_close(&run);
    return status;
}
