/* The files that a command line names, under the rules of src/io/outputs.h. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "src/cli/options/options.h"

/* Collective. Refuses any output that would replace a file that must be kept. A run looks after
 * what is inside its folder, and the microphysics after what a change in place would lose. */
pileus_status files_check(const cli_options *options, const rank_team *team, pileus_error *error);

#endif
