/* The commands, each in a file or a folder. All are collective, but rank 0 may go on alone to
 * report. So the caller must share the status among the ranks. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "src/cli/options/options.h"

/* The command that argv names after the program. Sets *words to the number in its name. */
pileus_status command_find(int argc, char **argv, const cli_command **command, int *words,
                           pileus_error *error);

/* Collective. Refuses any output that would replace a file that must be kept. A run looks after
 * what is inside its folder, and the microphysics after what a change in place would lose. */
pileus_status files_check(const cli_options *options, const rank_team *team, pileus_error *error);

/* The part of that check which needs no case, and no MPI. */
pileus_status files_check_outputs(const cli_options *options, pileus_error *error);

/* Once the input is accepted, a lack of memory is a failure while computing. */
static inline pileus_status while_computing(pileus_status status) {
    return status == PILEUS_ERROR_MEMORY ? PILEUS_ERROR_RESULT : status;
}

command_function command_microphysics, command_run, command_solve, command_bench_scheme,
    command_bench_lu, command_bench_storm, command_bench_pressure, command_bench_compare,
    command_devices, command_tune, command_plan, command_plot, command_sounding;

/* command_plot() only checks the output. This then turns the process into the Python that draws,
 * so MPI must not be running. It returns only if it fails. */
pileus_status plot_hand_over(const cli_options *options, pileus_error *error);

/* The grid that bench lu is to take. It has no dimensions if the input is a file. */
pileus_status bench_lu_grid(const cli_options *options, const rank_team *team, grid_size *grid,
                            pileus_error *error);

#endif
