#include "src/cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"

typedef enum option_id {
    OPTION_DT,
    OPTION_STEPS,
    OPTION_TIME,
    OPTION_DIAGNOSTICS,
    OPTION_CONSERVE,
    OPTION_MINUTES,
    OPTION_SET,
    OPTION_RESUME,
    OPTION_OVERWRITE,
    OPTION_OUTPUT,
    OPTION_TILE,
    OPTION_GRID,
    OPTION_TRANSPOSE,
    OPTION_ORDERING,
    OPTION_PIVOT_THRESHOLD,
    OPTION_ACCEPT_ILL,
    OPTION_SHARE_ABOVE,
    OPTION_SAVE_FACTORS,
    OPTION_FACTORS,
    OPTION_RATES,
    OPTION_SIZE,
    OPTION_TASKS,
    OPTION_NODES,
    OPTION_LINK,
    OPTION_SECONDS,
    OPTION_EXPORT,
    OPTION_BACKENDS,
    OPTION_FAIL_SLOWER,
    OPTION_KIND,
    OPTION_FIELD,
    OPTION_HEIGHT,
    OPTION_ALONG,
    OPTION_AT,
    OPTION_WINDOW,
    OPTION_RANGE,
    OPTION_TITLE,
    OPTION_LABELS,
    OPTION_PLAIN,
    OPTION_DPI,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_ISA,
    OPTION_BALANCE,
    OPTION_SLOWDOWN,
    OPTION_QUIET,
    OPTION_JSON,
    OPTION_HELP,
    OPTIONS
} option_id;

typedef enum value_kind { FLAG, TEXT, CHOICE, WHOLE, REAL } value_kind;

/* A choice's `value` lists the words, in the order of their numbers. */
typedef struct option_description {
    const char *name, *value, *help;
    value_kind kind;
    double least, most;
} option_description;

static const option_description DESCRIPTIONS[OPTIONS] = {
    [OPTION_DT] = {"dt", "SECONDS", "the length of a step", REAL, 1e-6, PILEUS_WSM5_MAX_DT},
    [OPTION_STEPS] = {"steps", "N", "the number of steps", WHOLE, 0, 1e9},
    [OPTION_TIME] = {"time", "I", "the input's time: 0 is the first, -1 the last (default)", WHOLE,
                     -1e9, 1e9},
    [OPTION_DIAGNOSTICS] = {"diagnostics", NULL, "also write reflectivity and effective radii",
                            FLAG, 0, 0},
    [OPTION_CONSERVE] = {"conserve", NULL, "keep each column's water, which WRF's WSM5 does not",
                         FLAG, 0, 0},
    [OPTION_MINUTES] = {"minutes", "M", "the simulated time to run up to, or to draw", REAL, 0,
                        1e8},
    [OPTION_SET] = {"set", "KEY=VALUE", "override a key of the namelist; may be repeated", TEXT, 0,
                    0},
    [OPTION_RESUME] = {"resume", NULL, "go on from the folder's last checkpoint", FLAG, 0, 0},
    [OPTION_OVERWRITE] = {"overwrite", NULL, "replace the run that is in the folder", FLAG, 0, 0},
    [OPTION_OUTPUT] = {"output", "PATH", "(or -o) where to write the result", TEXT, 0, 0},
    [OPTION_TILE] = {"tile", "NxM", "repeat the input N times along x and M along y", TEXT, 0, 0},
    [OPTION_GRID] = {"grid", "NxM[xK]", "take the matrix of that grid (default 32x32x32)", TEXT, 0,
                     0},
    [OPTION_TRANSPOSE] = {"transpose", NULL, "solve with the transpose of A", FLAG, 0, 0},
    [OPTION_ORDERING] = {"ordering", "NAME|FILE",
                         "auto (default), amd, metis, landmarks, or a list of the columns", TEXT, 0,
                         0},
    [OPTION_PIVOT_THRESHOLD] = {"pivot-threshold", "U",
                                "a pivot's least share of its column's largest (default 0.01)",
                                REAL, 1e-16, 1},
    [OPTION_ACCEPT_ILL] = {"accept-ill-conditioned", NULL,
                           "solve even if it is singular to working precision", FLAG, 0, 0},
    [OPTION_SHARE_ABOVE] = {"share-above", "FLOPS",
                            "less work is not split between ranks (default 1e9)", REAL, 0, 1e30},
    [OPTION_SAVE_FACTORS] = {"save-factors", "F.h5", "also write the factors", TEXT, 0, 0},
    [OPTION_FACTORS] = {"factors", "F.h5", "use this matrix's saved factors", TEXT, 0, 0},
    [OPTION_RATES] = {"rates", "PATH", "a StarPU performance model, or a folder from --export",
                      TEXT, 0, 0},
    [OPTION_SIZE] = {"size", "BYTES", "the size of one task", WHOLE, 1, 1e15},
    [OPTION_TASKS] = {"tasks", "N", "place N equal tasks, and no case", WHOLE, 1, 1e12},
    [OPTION_NODES] = {"nodes", "N", "the number of such nodes (default 1)", WHOLE, 1, 65536},
    [OPTION_LINK] = {"link", "GB/S", "what each rank can send, and receive (default 10)", REAL,
                     1e-3, 1e6},
    [OPTION_SECONDS] = {"seconds", "S", "about how long to take for each device (default 30)", REAL,
                        0.01, 3600},
    [OPTION_EXPORT] = {"export", "FOLDER", "write the rates there as StarPU performance models",
                       TEXT, 0, 0},
    [OPTION_BACKENDS] = {"backends", "X,Y", "set A's back end X against B's back end Y", TEXT, 0,
                         0},
    [OPTION_FAIL_SLOWER] = {"fail-slower", "PERCENT",
                            "exit with 1 if B is that much slower in any row", REAL, 0, 1e6},
    [OPTION_KIND] = {"kind", "auto|radar|section|rain|map|series|bench", "the picture", CHOICE, 0,
                     0},
    [OPTION_FIELD] = {"field", "NAME", "a variable, THETA_PERT, CLOUD or RAIN; or columns A,B,C",
                      TEXT, 0, 0},
    [OPTION_HEIGHT] = {"height", "KM", "a map's height above the sea", TEXT, 0, 0},
    [OPTION_ALONG] = {"along", "x|y", "a section's direction (default x)", TEXT, 0, 0},
    [OPTION_AT] = {"at", "KM", "its place on the other axis (default: the strongest updraft)", TEXT,
                   0, 0},
    [OPTION_WINDOW] = {"window", "X0,X1,Y0,Y1", "the part to show, in km", TEXT, 0, 0},
    [OPTION_RANGE] = {"range", "LOW,HIGH", "of the colour bar, or of a curve's axis", TEXT, 0, 0},
    [OPTION_TITLE] = {"title", "TEXT", "a line above the picture", TEXT, 0, 0},
    [OPTION_LABELS] = {"labels", "A,B", "the inputs' names in a chart's key", TEXT, 0, 0},
    [OPTION_PLAIN] = {"plain", NULL, "no contours and no wind", FLAG, 0, 0},
    [OPTION_DPI] = {"dpi", "N", "pixels to the inch (default 200)", WHOLE, 30, 1200},
    [OPTION_DEVICE] = {"device", "auto|cpu|gpu", "auto (default) falls back to the CPU", CHOICE, 0,
                       0},
    [OPTION_THREADS] = {"threads", "N", "for each rank (default: its share of the cores)", WHOLE, 1,
                        4096},
    [OPTION_ISA] = {"isa", "portable|avx2|avx512", "the CPU's instruction set (default: its best)",
                    CHOICE, 0, 0},
    [OPTION_BALANCE] = {"balance", "on|off", "share work by measured rates (default), or evenly",
                        CHOICE, 0, 0},
    [OPTION_SLOWDOWN] = {"slowdown", "N", "repeat this rank's kernels N times, for benchmarks",
                         WHOLE, 1, 1000},
    [OPTION_QUIET] = {"quiet", NULL, "no progress and no notices", FLAG, 0, 0},
    [OPTION_JSON] = {"json", "FILE", "also write the report as JSON", TEXT, 0, 0},
    [OPTION_HELP] = {"help", NULL, "(or -h) show this", FLAG, 0, 0},
};

enum { FIRST_LONG_CODE = 256 };

static bool lists(const char *names, int id) {
    char word[32];
    snprintf(word, sizeof word, " %s ", DESCRIPTIONS[id].name);
    return id == OPTION_HELP || strstr(names, word) != NULL;
}

static pileus_status parse_number(const option_description *option, const char *text,
                                  double *number, pileus_error *error) {
    char *end = NULL;
    *number = strtod(text, &end);
    if (end != text && *end == '\0' && *number >= option->least && *number <= option->most &&
        (option->kind == REAL || *number == floor(*number)))
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_INPUT,
                "--%s must be a %snumber from %.15g to %.15g, not '%s'%s", option->name,
                option->kind == WHOLE ? "whole " : "", option->least, option->most, text,
                *end == ',' ? "; write it with no comma, and a point for decimals" : "");
}

static pileus_status parse_choice(const option_description *option, const char *text,
                                  double *number, pileus_error *error) {
    int place = 0;
    for (const char *word = option->value; *word; place++) {
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(text, word, length) == 0) {
            *number = place;
            return PILEUS_OK;
        }
        word += length + (word[length] == '|');
    }
    return FAIL(error, PILEUS_ERROR_INPUT, "--%s must be one of %s, not '%s'", option->name,
                option->value, text);
}

static pileus_status parse_tile(const char *text, cli_options *options, pileus_error *error) {
    char *end = NULL;
    const long x = strtol(text, &end, 10);
    const long y = tolower((unsigned char)*end) == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || x < 1 || y < 1 || x > 100000 || y > 100000)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--tile must be two whole numbers from 1 to 100000, as in 4x3, not '%s'", text);
    options->tile_x = (int)x;
    options->tile_y = (int)y;
    return PILEUS_OK;
}

bool options_is_grid(const char *text) {
    return isdigit((unsigned char)text[0]) && text[strspn(text, "0123456789xX")] == '\0';
}

pileus_status options_parse_grid(const char *text, grid_size *grid, pileus_error *error) {
    *grid = (grid_size){0};
    double points = 1.0;
    const char *rest = text;
    while (options_is_grid(rest) && grid->dimensions < COUNT_OF(grid->points)) {
        char *end = NULL;
        const long side = strtol(rest, &end, 10);
        points *= (double)side;
        grid->points[grid->dimensions++] = (int32_t)LESSER(side, PILEUS_SPARSE_MAX_ORDER);
        rest = end + (end[0] && end[1]);
    }
    if (*rest || grid->dimensions < 2 || points < 1.0 || points > PILEUS_SPARSE_MAX_ORDER)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "a grid is two or three whole numbers, as in 512x512 or 40x40x40, with 1 to %d "
                    "points in all, not '%s'",
                    PILEUS_SPARSE_MAX_ORDER, text);
    return PILEUS_OK;
}

/* What is not a name is a file, unless it looks like a misspelt name. */
static pileus_status parse_ordering(const char *text, cli_options *options, pileus_error *error) {
    const option_description names = {.name = "ordering", .value = "auto|amd|metis|landmarks"};
    double number = PILEUS_ORDERING_GIVEN;
    const bool named = parse_choice(&names, text, &number, error) == PILEUS_OK;
    options->lu.ordering = (pileus_ordering)number;
    options->order_file = named ? NULL : text;
    if (named || strpbrk(text, "./-") || access(text, F_OK) == 0)
        return PILEUS_OK;
    error_append(error, "; nor is it a file");
    return PILEUS_ERROR_INPUT;
}

static void store_value(cli_options *o, option_id id, const char *text, double number) {
    /* clang-format off */
    switch (id) {
    case OPTION_DT:          o->settings.dt = (float)number; break;
    case OPTION_STEPS:       o->steps = (int)number; break;
    case OPTION_TIME:        o->time = (long)number; break;
    case OPTION_DIAGNOSTICS: o->diagnostics = true; break;
    case OPTION_CONSERVE:    o->settings.conserve = true; break;
    case OPTION_MINUTES:     o->minutes = number; break;
    case OPTION_SET:         o->sets[o->set_count++] = text; break;
    case OPTION_RESUME:      o->resume = true; break;
    case OPTION_OVERWRITE:   o->overwrite = true; break;
    case OPTION_OUTPUT:      o->output = text; break;
    case OPTION_TRANSPOSE:   o->transpose = true; break;
    case OPTION_PIVOT_THRESHOLD: o->lu.pivot_threshold = number; break;
    case OPTION_ACCEPT_ILL:  o->lu.accept_ill_conditioned = true; break;
    case OPTION_SHARE_ABOVE: o->lu.least_shared_flops = fmax(number, 1.0); break; /* 0 is the default */
    case OPTION_SAVE_FACTORS: o->save_factors = text; break;
    case OPTION_FACTORS:     o->factors = text; break;
    case OPTION_RATES:       o->rates = text; break;
    case OPTION_SIZE:        o->size = number; break;
    case OPTION_TASKS:       o->tasks = (long)number; break;
    case OPTION_NODES:       o->nodes = (int)number; break;
    case OPTION_LINK:        o->link = number; break;
    case OPTION_SECONDS:     o->seconds = number; break;
    case OPTION_EXPORT:      o->export_folder = text; break;
    case OPTION_BACKENDS:    o->backends = text; break;
    case OPTION_FAIL_SLOWER: o->fail_slower = number; break;
    case OPTION_KIND:        o->plot.kind = (plot_kind)number; break;
    case OPTION_FIELD:       o->plot.field = text; break;
    case OPTION_HEIGHT:      o->plot.height = text; break;
    case OPTION_ALONG:       o->plot.along = text; break;
    case OPTION_AT:          o->plot.at = text; break;
    case OPTION_WINDOW:      o->plot.window = text; break;
    case OPTION_RANGE:       o->plot.range = text; break;
    case OPTION_TITLE:       o->plot.title = text; break;
    case OPTION_LABELS:      o->plot.labels = text; break;
    case OPTION_PLAIN:       o->plot.plain = true; break;
    case OPTION_DPI:         o->plot.dpi = number; break;
    case OPTION_DEVICE:      o->hardware.device = (pileus_device)number; break;
    case OPTION_THREADS:     o->hardware.threads = (int)number; break;
    case OPTION_ISA:         o->hardware.isa = (pileus_isa)(PILEUS_ISA_PORTABLE + (int)number); break;
    case OPTION_BALANCE:     o->balance = number == 0.0; break;
    case OPTION_SLOWDOWN:    o->hardware.slowdown = (int)number; break;
    case OPTION_QUIET:       o->quiet = true; break;
    case OPTION_JSON:        o->json = text; break;
    case OPTION_HELP:        o->help = true; break;
    default:                 break;
    }
    /* clang-format on */
}

static pileus_status take_option(cli_options *options, option_id id, const char *text,
                                 pileus_error *error) {
    const option_description *option = &DESCRIPTIONS[id];
    double number = 0.0;
    if (id == OPTION_TILE)
        return parse_tile(text, options, error);
    if (option->kind == TEXT && (!text[0] || strncmp(text, "--", 2) == 0))
        return FAIL(error, PILEUS_ERROR_INPUT, "--%s needs a value, %s, and got '%s'", option->name,
                    option->value, text);
    if (id == OPTION_SET && options->set_count == MOST_SETS)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--set may be given %d times at most; put the rest in the namelist", MOST_SETS);
    if (id == OPTION_GRID)
        return options_parse_grid(text, &options->grid, error);
    if (id == OPTION_ORDERING)
        return parse_ordering(text, options, error);
    if (option->kind == CHOICE)
        TRY(parse_choice(option, text, &number, error));
    if (option->kind == WHOLE || option->kind == REAL)
        TRY(parse_number(option, text, &number, error));
    store_value(options, id, text, number);
    return PILEUS_OK;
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
    *options = (cli_options){.hardware.slowdown = 1,
                             .balance = true,
                             .steps = -1,
                             .time = -1,
                             .minutes = -1.0,
                             .tile_x = 1,
                             .tile_y = 1,
                             .fail_slower = -1.0,
                             .nodes = 1};
    struct option table[OPTIONS + 1] = {{NULL, 0, NULL, 0}};
    bool given[OPTIONS] = {[OPTION_HELP] = true};
    for (int id = 0, used = 0; id < OPTIONS; id++)
        if (lists(command->options, id))
            table[used++] =
                (struct option){DESCRIPTIONS[id].name,
                                DESCRIPTIONS[id].kind == FLAG ? no_argument : required_argument,
                                NULL, FIRST_LONG_CODE + id};
    const char *letters = lists(command->options, OPTION_OUTPUT) ? ":ho:" : ":h";
    for (int code = 0; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        const int id = code == 'h'   ? OPTION_HELP
                       : code == 'o' ? OPTION_OUTPUT
                                     : code - FIRST_LONG_CODE;
        if (id < 0)
            return refuse_word(command, code, argv[optind - 1], error);
        TRY(take_option(options, (option_id)id, optarg ? optarg : "", error));
        given[id] = true;
    }
    if (options->help)
        return PILEUS_OK;
    TRY(take_inputs(command, argc - optind, argv + optind, options, error));
    for (int id = 0; id < OPTIONS; id++)
        if (lists(command->required, id) && !given[id])
            return FAIL(error, PILEUS_ERROR_INPUT, "--%s%s is required; usage: pileus %s %s",
                        DESCRIPTIONS[id].name, id == OPTION_OUTPUT ? " (or -o)" : "", command->name,
                        command->arguments);
    return PILEUS_OK;
}

void options_print_help(const cli_command *command, FILE *out) {
    fprintf(out, "usage: pileus %s %s\n\n%s\n\n", command->name, command->arguments,
            command->summary);
    for (int id = 0; id < OPTIONS; id++) {
        const option_description *option = &DESCRIPTIONS[id];
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->value ? option->value : "");
        if (lists(command->options, id))
            fprintf(out, "  %-28s%s %s\n", form,
                    strlen(form) > 28 ? "\n                              " : "", option->help);
    }
}
