/* The command line. Ranks that are started as different programs may have different options. */
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include <stdio.h>

#include "physics/microphysics/call.h"
#include "pileus/lu.h"
#include "src/device/hardware.h"
#include "src/io/outputs.h"
#include "src/matrix/matrix.h"

enum { MOST_SETS = 256 };

/* A bit for each command, by which an option says which commands take it. */
enum {
    FOR_RUN = 1 << 0,
    FOR_MICROPHYSICS = 1 << 1,
    FOR_SOLVE = 1 << 2,
    FOR_BENCH_SCHEME = 1 << 3,
    FOR_BENCH_LU = 1 << 4,
    FOR_BENCH_STORM = 1 << 5,
    FOR_BENCH_COMPARE = 1 << 6,
    FOR_DEVICES = 1 << 7,
    FOR_TUNE = 1 << 8,
    FOR_PLAN = 1 << 9,
    FOR_PLOT = 1 << 10,
    FOR_SOUNDING = 1 << 11,
    FOR_BENCH_PRESSURE = 1 << 12,

    FOR_CASES = FOR_RUN | FOR_BENCH_STORM | FOR_BENCH_PRESSURE | FOR_PLAN,
    FOR_WRF_FILES = FOR_MICROPHYSICS | FOR_BENCH_SCHEME | FOR_PLAN,
    FOR_MATRICES = FOR_SOLVE | FOR_BENCH_LU,
    FOR_RESULTS = FOR_RUN | FOR_MICROPHYSICS | FOR_SOLVE | FOR_PLOT,
    FOR_COMPUTING = FOR_CASES | FOR_WRF_FILES | FOR_MATRICES | FOR_DEVICES | FOR_TUNE,
    FOR_ALL = FOR_COMPUTING | FOR_BENCH_COMPARE | FOR_PLOT | FOR_SOUNDING
};

/* The options of `pileus plot` alone. The Python package reads those that are text. */
typedef struct plot_options {
    const char *kind, *field, *title, *labels;
    const char *height, *along, *at, *window, *range, *motion;
    double fps;
    int dpi;
    bool plain, relative;
} plot_options;

/* An option that was not given has its row's .usual value, or zero. */
typedef struct cli_options {
    const struct cli_command *command;
    const char *inputs[2];
    const char *const *all_inputs; /* for a command that takes more */
    int input_count;

    hardware_request hardware;
    const microphysics_scheme *scheme; /* NULL if the input is to decide */
    microphysics_settings settings;
    pileus_lu_options lu;
    plot_options plot;
    const char *sets[MOST_SETS + 1]; /* NULL follows the last */
    const char *varies[MOST_SETS];
    int tile_y;

#define OPTION(type, member, ...) type member;
#define PART(...)
#include "src/cli/options/table.def"
#undef OPTION
#undef PART
} cli_options;

typedef pileus_status command_function(const cli_options *options, const rank_team *team,
                                       pileus_error *error);

typedef struct cli_command {
    const char *name; /* one word or two */
    const char *arguments, *summary;
    int least_inputs, most_inputs;
    int bit;
    command_function *run;
    file_kind output_kind; /* of the file that -o names */
    int scheme;            /* for scheme_at() */
} cli_command;

/* argv[0] is the last word of the command's name. */
pileus_status options_parse(const cli_command *command, int argc, char **argv, cli_options *options,
                            pileus_error *error);

/* Refuses ranks whose options would lead them to different work. Collective. */
pileus_status options_check_shared(const cli_options *options, const rank_team *team,
                                   pileus_error *error);

/* Whether it is only digits and x's, as 512x512 is. */
bool options_is_grid(const char *text);
pileus_status options_parse_grid(const char *text, grid_size *grid, pileus_error *error);

void options_print_help(const cli_command *command, FILE *out);

#endif
