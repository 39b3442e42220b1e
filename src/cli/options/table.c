#include "src/cli/options/table.h"

#include <stddef.h>
#include <string.h>

#include "base/common.h"

/* It does not compile unless the member has that type. A type's name takes no parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define OFFSET(type, member)                                                                       \
    _Generic(((cli_options *)0)->member, type : offsetof(cli_options, member))
/* NOLINTEND(bugprone-macro-parentheses) */

#define FLAG(member) take_flag, OFFSET(bool, member), 0, 0
#define TEXT(member) take_text, OFFSET(const char *, member), 0, 0
#define CHOICE(member, first) take_choice, OFFSET(unsigned, member), first, 0
#define NUMBER(type, member, least, most) take_##type, OFFSET(type, member), least, most

const cli_option OPTIONS[] = {
    {"dt", "SECONDS", "the length of a step", NUMBER(float, settings.dt, 1e-6, PILEUS_WSM5_MAX_DT)},
    {"steps", "N", "the number of steps", NUMBER(int, steps, 0, 1e9)},
    {"time", "I", "the input's time: 0 is the first, -1 the last (default)",
     NUMBER(long, time, -1e9, 1e9)},
    {"diagnostics", NULL, "also write reflectivity and effective radii", FLAG(diagnostics)},
    {"conserve", NULL, "keep each column's water, as pileus microphysics does by default",
     FLAG(settings.conserve)},
    {"no-conserve", NULL, "gain and lose water as WRF's WSM5 does, as pileus bench does by default",
     FLAG(no_conserve)},
    {"minutes", "M", "the simulated time to run up to, or to draw",
     NUMBER(double, minutes, 0, 1e8)},
    {"set", "KEY=VALUE", "override a key of the namelist; may be repeated", .take = take_set},
    {"resume", NULL, "go on from the folder's last checkpoint", FLAG(resume)},
    {"overwrite", NULL, "replace the run that is in the folder", FLAG(overwrite)},
    {"output", "PATH", "(or -o) where to write the result", TEXT(output)},
    {"tile", "NxM", "repeat the input N times along x and M along y", take_tile, .most = 100000},

    {"grid", "NxM[xK]", "take the matrix of that grid (default 32x32x32)", .take = take_grid},
    {"transpose", NULL, "solve with the transpose of A", FLAG(transpose)},
    {"ordering", "NAME|FILE", "auto (default), amd, metis, landmarks, or a list of the columns",
     .take = take_ordering},
    {"pivot-threshold", "U", "a pivot's least share of its column's largest (default 0.01)",
     NUMBER(double, lu.pivot_threshold, 1e-16, 1)},
    {"accept-ill-conditioned", NULL, "solve even if it is singular to working precision",
     FLAG(lu.accept_ill_conditioned)},
    {"share-above", "FLOPS", "less work is not split between ranks (default 1e9)", take_share_above,
     .most = 1e30},
    {"save-factors", "F.h5", "also write the factors", TEXT(save_factors)},
    {"factors", "F.h5", "use this matrix's saved factors", TEXT(factors)},

    {"rates", "PATH", "a StarPU performance model, or a folder from --export", TEXT(rates)},
    {"size", "BYTES", "the size of one task", NUMBER(long, size, 1, 1e15)},
    {"tasks", "N", "place N equal tasks, and no case", NUMBER(long, tasks, 1, 1e12)},
    {"nodes", "N", "the number of such nodes (default 1)", NUMBER(int, nodes, 1, 65536)},
    {"link", "GB/S", "what each rank can send, and receive (default 10)",
     NUMBER(double, link, 1e-3, 1e6)},
    {"seconds", "S", "about how long to take for each device (default 30)",
     NUMBER(double, seconds, 0.01, 3600)},
    {"export", "FOLDER", "write the rates there as StarPU performance models", TEXT(export_folder)},
    {"backends", "X,Y", "set A's back end X against B's back end Y", TEXT(backends)},
    {"fail-slower", "PERCENT", "exit with 1 if B is that much slower in any row",
     NUMBER(double, fail_slower, 0, 1e6)},

    {"kind", "auto|radar|section|rain|map|series|bench", "the picture",
     CHOICE(plot.kind, PLOT_AUTO)},
    {"field", "NAME", "a variable, THETA_PERT, CLOUD or RAIN; or columns A,B,C", TEXT(plot.field)},
    {"height", "KM", "a map's height above the sea", TEXT(plot.height)},
    {"along", "x|y", "a section's direction (default x)", TEXT(plot.along)},
    {"at", "KM", "its place on the other axis (default: the strongest updraft)", TEXT(plot.at)},
    {"window", "X0,X1,Y0,Y1", "the part to show, in km", TEXT(plot.window)},
    {"range", "LOW,HIGH", "of the colour bar, or of a curve's axis", TEXT(plot.range)},
    {"title", "TEXT", "a line above the picture", TEXT(plot.title)},
    {"labels", "A,B", "the inputs' names in a chart's key", TEXT(plot.labels)},
    {"plain", NULL, "no contours and no wind", FLAG(plot.plain)},
    {"dpi", "N", "pixels to the inch (default 200)", NUMBER(int, plot.dpi, 30, 1200)},

    {"device", "auto|cpu|gpu", "auto (default) falls back to the CPU",
     CHOICE(hardware.device, PILEUS_DEVICE_AUTO)},
    {"threads", "N", "for each rank (default: its share of the cores)",
     NUMBER(int, hardware.threads, 1, 4096)},
    {"isa", "portable|avx2|avx512", "the CPU's instruction set (default: its best)",
     CHOICE(hardware.isa, PILEUS_ISA_PORTABLE)},
    {"balance", "on|off", "share work by measured rates (default), or evenly",
     .take = take_balance},
    {"slowdown", "N", "repeat this rank's kernels N times, for benchmarks",
     NUMBER(int, hardware.slowdown, 1, 1000)},
    {"quiet", NULL, "no progress and no notices", FLAG(quiet)},
    {"json", "FILE", "also write the report as JSON", TEXT(json)},
    {"help", NULL, "(or -h) show this", FLAG(help)},
};
const int OPTION_COUNT = COUNT_OF(OPTIONS);
_Static_assert(COUNT_OF(OPTIONS) <= MOST_OPTIONS, "raise MOST_OPTIONS");

bool option_is_among(const cli_option *option, const char *names) {
    char word[32];
    snprintf(word, sizeof word, " %s ", option->name);
    return strstr(names, word) != NULL;
}

bool option_is_offered(const cli_option *option, const cli_command *command) {
    return option_is_among(option, command->options) || option_is_among(option, " help ");
}

void options_print_help(const cli_command *command, FILE *out) {
    fprintf(out, "usage: pileus %s %s\n\n%s\n\n", command->name, command->arguments,
            command->summary);
    for (const cli_option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->value ? option->value : "");
        if (option_is_offered(option, command))
            fprintf(out, "  %-28s%s %s\n", form,
                    strlen(form) > 28 ? "\n                              " : "", option->help);
    }
}
