/* The command line. Ranks that are started as different programs may have different options. */
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include <stdio.h>

#include "pileus/lu.h"
#include "src/device/hardware.h"
#include "src/io/outputs.h"
#include "src/matrix/matrix.h"
#include "src/plot/plot.h"

enum { MOST_SETS = 256 };

typedef struct cli_options {
    const struct cli_command *command;
    const char *inputs[2];
    const char *const *all_inputs; /* for a command that takes more */
    int input_count;
    bool help;

    hardware_request hardware;
    bool balance, quiet;
    const char *json, *output;

    pileus_wsm5_settings settings; /* dt is 0 if it was not given */
    int steps;                     /* -1 likewise */
    long time;
    bool diagnostics, no_conserve;
    int tile_x, tile_y;

    double minutes; /* -1 if it was not given */
    const char *sets[MOST_SETS];
    int set_count;
    bool resume, overwrite;

    pileus_lu_options lu;
    bool transpose;
    const char *order_file, *factors, *save_factors;
    grid_size grid; /* of no dimensions if it was not given */

    const char *rates, *export_folder, *backends;
    double seconds, fail_slower; /* 0 and -1 if not given */
    long size, tasks;            /* 0 if not given */
    int nodes;
    double link; /* GB/s; 0 if not given */

    plot_options plot;
} cli_options;

typedef struct cli_command {
    const char *name; /* one word or two */
    const char *arguments, *summary;
    int least_inputs, most_inputs;
    const char *options, *required; /* long names, each with a space on both sides */
    pileus_status (*run)(const cli_options *options, const rank_team *team, pileus_error *error);
    bool conserves;        /* unless an option says otherwise */
    file_kind output_kind; /* of the file that -o names */
} cli_command;

/* argv[0] is the last word of the command's name. */
pileus_status options_parse(const cli_command *command, int argc, char **argv, cli_options *options,
                            pileus_error *error);

/* Refuses ranks whose options would lead them to different work. Collective. */
pileus_status options_check_shared(const cli_command *command, const cli_options *options,
                                   const rank_team *team, pileus_error *error);

/* Whether it is only digits and x's, as 512x512 is. */
bool options_is_grid(const char *text);
pileus_status options_parse_grid(const char *text, grid_size *grid, pileus_error *error);

void options_print_help(const cli_command *command, FILE *out);

#endif
