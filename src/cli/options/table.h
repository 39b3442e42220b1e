/* Every option of every command but submit, in the order of the help. */
#ifndef CLI_OPTIONS_TABLE_H
#define CLI_OPTIONS_TABLE_H

#include "src/cli/options/values.h"

enum { MOST_OPTIONS = 64 };

extern const cli_option OPTIONS[];
extern const int OPTION_COUNT;

/* `names` has a space on both sides of each. */
bool option_is_among(const cli_option *option, const char *names);
bool option_is_offered(const cli_option *option, const cli_command *command);

#endif
