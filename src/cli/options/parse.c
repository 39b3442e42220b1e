/* From a command's words to its options, by the table. */
#include <getopt.h>
#include <stddef.h>
#include <string.h>

#include "base/common.h"
#include "base/statistics.h"
#include "base/text.h"
#include "src/cli/options/option.h"

/* A row whose member has another type does not compile. A type's name takes no parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#define TYPE_OF(x) _Generic(x, const char *: OPTION_TEXT, grid_size: OPTION_GRID, \
    bool: OPTION_BOOL, unsigned: OPTION_ENUM, int: OPTION_INT, long: OPTION_LONG, \
    float: OPTION_FLOAT, double: OPTION_DOUBLE)
#define OPTION(type, member, name, value, commands, ...) \
    {TYPE_OF(((cli_options *)0)->member), sizeof(type), \
     _Generic(((cli_options *)0)->member, type: offsetof(cli_options, member)), \
     name, value, commands, .help = __VA_ARGS__},
#define PART OPTION
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

static const cli_option OPTIONS[] = {
#include "src/cli/options/table.def"
};
enum { OPTION_COUNT = COUNT_OF(OPTIONS), FIRST_LONG_CODE = 256 };

void options_print_help(const cli_command *command, FILE *out) {
    fprintf(out, "usage: pileus %s %s\n\n%s\n\n", command->name, command->arguments,
            command->summary);
    for (const cli_option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        const text_value form = formatted("--%s %s", option->name, option_value(option).text);
        if (option->commands & command->bit)
            fprintf(out, "  %-28s%s %s\n", form.text,
                    strlen(form.text) > 28 ? "\n                              " : "", option->help);
    }
}

static pileus_status refuse_word(const cli_command *command, int code, const char *word,
                                 pileus_error *error) {
    const char letter[] = {'-', (char)optopt, '\0'};
    if (code == ':')
        return BAD_INPUT(error, "%s needs a value", word);
    return BAD_INPUT(error, "'%s' is not an option of pileus %s; see pileus %s --help",
                     code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE ? letter : word,
                     command->name, command->name);
}

/* It leaves the other words at the end of argv, from optind on. */
static pileus_status take_options(const cli_command *command, int argc, char **argv,
                                  cli_options *options, bool *given, pileus_error *error) {
    struct option table[OPTION_COUNT + 1] = {{NULL, 0, NULL, 0}};
    for (int place = 0, used = 0; place < OPTION_COUNT; place++)
        if (OPTIONS[place].commands & command->bit)
            table[used++] = (struct option){OPTIONS[place].name,
                                            OPTIONS[place].value ? required_argument : no_argument,
                                            NULL, FIRST_LONG_CODE + place};
    const char *letters = command->bit & FOR_RESULTS ? ":ho:" : ":h";
    for (int code = 0; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        int place = 0;
        while (place < OPTION_COUNT && code != FIRST_LONG_CODE + place &&
               code != OPTIONS[place].letter)
            place++;
        if (place == OPTION_COUNT)
            return refuse_word(command, code, argv[optind - 1], error);
        const cli_option *option = &OPTIONS[place];
        TRY((option->take ? option->take : take_by_type)(option, optarg ? optarg : "", options,
                                                         error));
        given[place] = true;
    }
    return PILEUS_OK;
}

static pileus_status take_inputs(const cli_command *command, int count, char **words,
                                 cli_options *options, pileus_error *error) {
    if (count > command->most_inputs)
        return BAD_INPUT(error, "'%s' is one argument too many; usage: pileus %s %s",
                         words[command->most_inputs], command->name, command->arguments);
    if (count < command->least_inputs)
        return BAD_INPUT(error, "an argument is missing; usage: pileus %s %s", command->name,
                         command->arguments);
    for (int i = 0; i < LESSER(count, COUNT_OF(options->inputs)); i++)
        options->inputs[i] = words[i];
    options->all_inputs = (const char *const *)words;
    options->input_count = count;
    return PILEUS_OK;
}

pileus_status options_parse(const cli_command *command, int argc, char **argv, cli_options *options,
                            pileus_error *error) {
    *options = (cli_options){.command = command, .tile_y = 1};
    if (command->bit == FOR_BENCH_SCHEME)
        options->scheme = scheme_at(command->scheme);
    for (int place = 0; place < OPTION_COUNT; place++)
        option_store(&OPTIONS[place], OPTIONS[place].usual, options);
    bool given[OPTION_COUNT] = {false};
    TRY(take_options(command, argc, argv, options, given, error));
    if (options->help)
        return PILEUS_OK;
    if (options->settings.conserve && options->no_conserve)
        return BAD_INPUT(error,
                         "--conserve and --no-conserve contradict each other; give only one");
    if (!options->from != (options->at < 0.0))
        return BAD_INPUT(error, "--from FOLDER and --at MINUTE go together; give both");
    options->settings.conserve |= command->bit == FOR_MICROPHYSICS && !options->no_conserve;
    options->no_conserve = !options->settings.conserve;
    TRY(take_inputs(command, argc - optind, argv + optind, options, error));
    for (int place = 0; place < OPTION_COUNT; place++)
        if (OPTIONS[place].required_by & command->bit && !given[place] &&
            (!options->dry_run || options->resume))
            return BAD_INPUT(error, "--%s%s is required; usage: pileus %s %s", OPTIONS[place].name,
                             OPTIONS[place].letter == 'o' ? " (or -o)" : "", command->name,
                             command->arguments);
    return PILEUS_OK;
}

static uint64_t hash_or_zero(const char *text) {
    return text ? hash_text(text) : 0;
}

static uint64_t hash_option(const cli_option *option, const cli_options *options) {
    const void *member = (const char *)options + option->offset;
    if (option->may_differ)
        return 0;
    return option->type == OPTION_TEXT ? hash_or_zero(*(const char *const *)member)
                                       : hash_bytes(HASH_OF_NOTHING, member, option->size);
}

pileus_status options_check_shared(const cli_options *o, const rank_team *team,
                                   pileus_error *error) {
    uint64_t sets = 0, varies = 0;
    for (int v = 0; v < o->vary_count; v++)
        varies = 31 * varies + hash_text(o->varies[v]);
    for (int s = 0; s < o->set_count; s++)
        sets = 31 * sets + hash_text(o->sets[s]);
    /* These come before the rows, whose members hold all the rest. */
    const struct {
        const char *name;
        uint64_t hash;
    } others[] = {{"command", hash_text(o->command->name)},
                  {"--help", o->help},
                  {"input", hash_or_zero(o->inputs[0])},
                  {"second input", hash_or_zero(o->inputs[1])},
                  {"--conserve or --no-conserve", o->settings.conserve},
                  {"--set", sets},
                  {"--vary", varies},
                  {"--tile", (uint64_t)o->tile_y},
                  {"--ordering", (uint64_t)o->lu.ordering}};
    enum { OTHERS = COUNT_OF(others), ALL = OTHERS + OPTION_COUNT };
    uint64_t own[ALL], first[ALL];
    for (int i = 0; i < ALL; i++)
        first[i] = own[i] = i < OTHERS ? others[i].hash : hash_option(&OPTIONS[i - OTHERS], o);
    MPI_Bcast(first, ALL, MPI_UINT64_T, 0, team->all);
    pileus_status status = PILEUS_OK;
    for (int i = 0; i < ALL && status == PILEUS_OK; i++)
        if (own[i] != first[i])
            status = BAD_INPUT(
                error, "ranks 0 and %d differ in their %s%s, which must be the same on all ranks",
                team->rank, i < OTHERS ? "" : "--",
                i < OTHERS ? others[i].name : OPTIONS[i - OTHERS].name);
    return team_agree(team, status, error);
}
