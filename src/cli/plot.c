/* pileus plot */
#include "src/cli/commands.h"

pileus_status command_plot(const cli_options *options, const rank_team *team, pileus_error *error) {
    if (team->rank > 0)
        return PILEUS_OK;
    const plot_request request = {.inputs = options->all_inputs,
                                  .input_count = options->input_count,
                                  .output = options->output,
                                  .time = options->time,
                                  .minutes = options->minutes,
                                  .options = options->plot};
    TRY(plot_draw(&request, error));
    if (!options->quiet)
        printf("Wrote %s\n", options->output);
    return PILEUS_OK;
}
