/* The WRF file that a command was given, or the built-in storm. Opening and reading are collective.
 */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <jansson.h>

#include "src/cli/options/options.h"
#include "src/wrf/file.h"

/* Close the file whatever happens. */
pileus_status input_open(const cli_options *options, const rank_team *team, wrf_file *file,
                         pileus_error *error);

/* Reads the rank's part of the even split, if `copies` times as much will fit in memory, and
 * sets the file's theta_gap. Free the patch whatever happens. */
pileus_status input_read(wrf_file *file, const microphysics_scheme *scheme, const rank_team *team,
                         const rank_hardware *hardware, double copies, model_patch *patch,
                         pileus_error *error);

/* The settings given, with the file's own time step, or else 6 s, if there was no --dt. */
microphysics_settings input_settings(const cli_options *options, const wrf_file *file);

/* The size after --tile. */
pileus_status input_tiled_size(const cli_options *options, const wrf_file *file, domain_size *size,
                               pileus_error *error);

json_t *input_to_json(const cli_options *options, const wrf_file *file);

#endif
