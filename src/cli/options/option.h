/* A row of the table of options, and the functions that take its value. */
#ifndef CLI_OPTIONS_OPTION_H
#define CLI_OPTIONS_OPTION_H

#include "base/text.h"
#include "src/cli/options/options.h"

typedef struct cli_option cli_option;

typedef pileus_status option_taker(const cli_option *option, const char *text, cli_options *options,
                                   pileus_error *error);

struct cli_option {
    enum {
        OPTION_TEXT,
        OPTION_GRID,
        OPTION_BOOL,
        OPTION_ENUM,
        OPTION_INT,
        OPTION_LONG,
        OPTION_FLOAT,
        OPTION_DOUBLE
    } type;
    size_t size, offset; /* of its member of cli_options */
    const char *name;
    const char *value; /* as the help shows it; NULL for a flag */
    int commands;
    const char *help;
    double least, most, usual; /* a number's range, and its value if it is not given */
    int required_by;
    char letter;
    bool may_differ;    /* between ranks */
    option_taker *take; /* NULL for take_by_type() */
};

/* The value as the help shows it, which for --scheme is the list of schemes. */
text_value option_value(const cli_option *option);

/* Sets the option's member, if that is a number, a bool or an enum. */
void option_store(const cli_option *option, double number, cli_options *options);

option_taker take_by_type, take_word, take_scheme, take_set, take_vary, take_tile, take_grid,
    take_ordering, take_share_above;

#endif
