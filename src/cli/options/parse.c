/* From a command's words to its options. */
#include <getopt.h>
#include <string.h>

#include "base/common.h"
#include "src/cli/options/table.h"

enum { FIRST_LONG_CODE = 256 };

/* The option's place in the table; negative for getopt's refusals. */
static int place_of_code(int code) {
    const char *name = code == 'h' ? "help" : code == 'o' ? "output" : NULL;
    for (int place = 0; name && place < OPTION_COUNT; place++)
        if (strcmp(OPTIONS[place].name, name) == 0)
            return place;
    return code - FIRST_LONG_CODE;
}

static pileus_status refuse_word(const cli_command *command, int code, const char *word,
                                 pileus_error *error) {
    const char letter[] = {'-', (char)optopt, '\0'};
    if (code == ':')
        return FAIL(error, PILEUS_ERROR_INPUT, "%s needs a value", word);
    return FAIL(error, PILEUS_ERROR_INPUT,
                "'%s' is not an option of pileus %s; see pileus %s --help",
                code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE ? letter : word,
                command->name, command->name);
}

/* It leaves the other words at the end of argv, from optind on. */
static pileus_status take_options(const cli_command *command, int argc, char **argv,
                                  cli_options *options, bool *given, pileus_error *error) {
    struct option table[MOST_OPTIONS + 1] = {{NULL, 0, NULL, 0}};
    for (int place = 0, used = 0; place < OPTION_COUNT; place++)
        if (option_is_offered(&OPTIONS[place], command))
            table[used++] = (struct option){OPTIONS[place].name,
                                            OPTIONS[place].value ? required_argument : no_argument,
                                            NULL, FIRST_LONG_CODE + place};
    const char *letters = option_is_offered(&OPTIONS[place_of_code('o')], command) ? ":ho:" : ":h";
    for (int code = 0; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        const int place = place_of_code(code);
        if (place < 0)
            return refuse_word(command, code, argv[optind - 1], error);
        TRY(OPTIONS[place].take(&OPTIONS[place], optarg ? optarg : "", options, error));
        given[place] = true;
    }
    return PILEUS_OK;
}

static pileus_status take_inputs(const cli_command *command, int count, char **words,
                                 cli_options *options, pileus_error *error) {
    if (count > command->most_inputs)
        return FAIL(error, PILEUS_ERROR_INPUT, "'%s' is one argument too many; usage: pileus %s %s",
                    words[command->most_inputs], command->name, command->arguments);
    if (count < command->least_inputs)
        return FAIL(error, PILEUS_ERROR_INPUT, "an argument is missing; usage: pileus %s %s",
                    command->name, command->arguments);
    for (int i = 0; i < LESSER(count, COUNT_OF(options->inputs)); i++)
        options->inputs[i] = words[i];
    options->all_inputs = (const char *const *)words;
    options->input_count = count;
    return PILEUS_OK;
}

pileus_status options_parse(const cli_command *command, int argc, char **argv, cli_options *options,
                            pileus_error *error) {
    *options = (cli_options){.command = command,
                             .hardware.slowdown = 1,
                             .balance = true,
                             .steps = -1,
                             .time = -1,
                             .minutes = -1.0,
                             .tile_x = 1,
                             .tile_y = 1,
                             .fail_slower = -1.0,
                             .nodes = 1};
    bool given[MOST_OPTIONS] = {false};
    TRY(take_options(command, argc, argv, options, given, error));
    if (options->help)
        return PILEUS_OK;
    if (options->settings.conserve && options->no_conserve)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--conserve and --no-conserve contradict each other; give only one");
    options->settings.conserve |= command->conserves && !options->no_conserve;
    TRY(take_inputs(command, argc - optind, argv + optind, options, error));
    for (int place = 0; place < OPTION_COUNT; place++)
        if (option_is_among(&OPTIONS[place], command->required) && !given[place])
            return FAIL(error, PILEUS_ERROR_INPUT, "--%s%s is required; usage: pileus %s %s",
                        OPTIONS[place].name, place == place_of_code('o') ? " (or -o)" : "",
                        command->name, command->arguments);
    return PILEUS_OK;
}
