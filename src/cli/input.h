/* The WRF file that a command was given, or the built-in storm. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <jansson.h>

#include "base/text.h"
#include "src/cli/options/options.h"
#include "src/wrf/write.h"

typedef struct wrf_input {
    const cli_options *options;
    const rank_team *team;
    wrf_file file;
    domain_size tiled; /* its size after --tile */
    const microphysics_scheme *scheme;
    microphysics_settings settings; /* with no --dt, the step is the file's own, or else 6 s */
    model_patch patch;              /* the rank's part of the even split, once that is read */
} wrf_input;

/* Collective. Close it whatever happens. */
pileus_status input_open(wrf_input *input, const cli_options *options, const rank_team *team,
                         pileus_error *error);
void input_close(wrf_input *input);

/* Collective. Reads the patch, if it will fit in memory with `extra` more arrays and `copies` times
 * over, and sets the file's theta_gap. */
pileus_status input_read(wrf_input *input, const rank_hardware *hardware, int extra, double copies,
                         pileus_error *error);

/* What pileus microphysics is to write. */
wrf_output_request input_output_request(const wrf_input *input);

/* The scheme, with its hail and any parameters that are set. */
text_value input_scheme_text(const wrf_input *input);

/* Adds `input`, `scheme`, `mp_physics`, `hail` and `parameters`. */
void input_add_to_report(const wrf_input *input, json_t *report);

#endif
