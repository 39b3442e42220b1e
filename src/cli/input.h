/* The WRF file that a command was given, or the built-in storm. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <jansson.h>

#include "src/cli/options/options.h"
#include "src/wrf/file.h"

typedef struct wrf_input {
    const cli_options *options;
    const rank_team *team;
    wrf_file file;
    domain_size tiled;              /* its size after --tile */
    microphysics_settings settings; /* with no --dt, the step is the file's own, or else 6 s */
    model_patch patch;              /* the rank's part of the even split, once that is read */
} wrf_input;

/* Collective. Close it whatever happens. */
pileus_status input_open(wrf_input *input, const cli_options *options, const rank_team *team,
                         pileus_error *error);
void input_close(wrf_input *input);

/* Collective. Reads the patch, if `copies` times as much will fit in memory, and sets the file's
 * theta_gap. */
pileus_status input_read(wrf_input *input, const rank_hardware *hardware, double copies,
                         pileus_error *error);

json_t *input_to_json(const wrf_input *input);

#endif
