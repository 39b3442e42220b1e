/* How the text of each kind of option is checked and stored. */
#ifndef CLI_OPTIONS_VALUES_H
#define CLI_OPTIONS_VALUES_H

#include "src/cli/options/options.h"

typedef struct cli_option cli_option;

typedef pileus_status option_taker(const cli_option *option, const char *text, cli_options *options,
                                   pileus_error *error);

struct cli_option {
    const char *name;
    const char *value; /* as the help shows it; NULL for a flag */
    const char *help;
    option_taker *take;
    size_t offset;      /* of its member of cli_options */
    double least, most; /* of a number */
};

/* These set the member at `offset`. A choice's `value` lists its words, counted from `least`. */
option_taker take_flag, take_text, take_int, take_long, take_float, take_double, take_choice;

/* These know their own members. */
option_taker take_set, take_tile, take_grid, take_ordering, take_share_above, take_balance;

#endif
