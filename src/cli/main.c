#include <limits.h>
#include <string.h>

#include "base/common.h"
#include "src/cli/commands.h"
#include "src/cli/process/console.h"
#include "src/cli/process/session.h"
#include "src/cli/report.h"
#include "src/cli/submit/submit.h"

/* The row that runs command_bench_scheme stands for one command for each scheme. */
static const cli_command ROWS[] = {
    {"run", "[CASE_FOLDER] -o FOLDER", "Simulate a storm: a case, or the built-in supercell.", 0, 1,
     FOR_RUN, .run = command_run},
    {"sounding", "FILE|CASE_FOLDER",
     "Give a sounding's CAPE, CIN, shear, helicity and storm motion.", 1, 1, FOR_SOUNDING,
     .run = command_sounding},
    {"microphysics", "[WRF_FILE] --dt S --steps N -o OUT.nc",
     "Run a scheme on a WRF file, or on the built-in storm.", 0, 1, FOR_MICROPHYSICS,
     .run = command_microphysics, .output_kind = FILE_MICROPHYSICS},
    {"solve", "A [B] -o X.mtx", "Solve the sparse system A X = B, or A x = A times ones.", 1, 2,
     FOR_SOLVE, .run = command_solve},
    {NULL, "[WRF_FILE]", NULL, 0, 1, FOR_BENCH_SCHEME, .run = command_bench_scheme},
    {"bench lu", "[FILE | NxM | NxMxK]", "Time the sparse solver on the host against the GPU.", 0,
     1, FOR_BENCH_LU, .run = command_bench_lu},
    {"bench storm", "[CASE_FOLDER]", "Time a storm's step on the host against the GPU, by phase.",
     0, 1, FOR_BENCH_STORM, .run = command_bench_storm},
    {"bench pressure", "[CASE_FOLDER]", "Time the pressure's solver alone, and weigh its memory.",
     0, 1, FOR_BENCH_PRESSURE, .run = command_bench_pressure},
    {"bench compare", "A.json B.json", "Set two benchmark or tuning reports side by side.", 2, 2,
     FOR_BENCH_COMPARE, .run = command_bench_compare},
    {"devices", "", "Show the devices that a run would use, and their speeds.", 0, 0, FOR_DEVICES,
     .run = command_devices},
    {"tune", "", "Measure every device's rates and search its settings.", 0, 0, FOR_TUNE,
     .run = command_tune},
    {"plan", "[CASE_FOLDER|WRF_FILE]", "Predict the split, time and memory, without running.", 0, 1,
     FOR_PLAN, .run = command_plan},
    {"plot", "INPUT... -o PICTURE",
     "Draw a run, a sounding or a table, as PNG, SVG, PDF, GIF or MP4.", 1, INT_MAX, FOR_PLOT,
     .run = command_plot},
    {"submit", "[OPTION]... -- COMMAND...", "Check a command's input, and queue it with Slurm.", 0,
     0, .run = NULL},
};

static cli_command commands[COUNT_OF(ROWS) + MOST_SCHEMES];
static int command_count;

static void add_benchmarks(cli_command row) {
    static char names[MOST_SCHEMES][64], summaries[MOST_SCHEMES][96];
    for (int s = 0; scheme_at(s); s++) {
        snprintf(names[s], sizeof names[s], "bench %s", scheme_at(s)->name);
        snprintf(summaries[s], sizeof summaries[s], "Time a %s step on the host against the GPU.",
                 scheme_at(s)->title);
        row.name = names[s];
        row.summary = summaries[s];
        row.scheme = s;
        commands[command_count++] = row;
    }
}

static void list_commands(void) {
    for (int r = 0; r < COUNT_OF(ROWS); r++)
        if (ROWS[r].run == command_bench_scheme)
            add_benchmarks(ROWS[r]);
        else
            commands[command_count++] = ROWS[r];
}

static void print_usage(FILE *out) {
    fputs("usage: pileus COMMAND [OPTION]...      (alone, or under mpirun or srun)\n\n", out);
    for (int c = 0; c < command_count; c++)
        fprintf(out, "  %-15s %s\n", commands[c].name, commands[c].summary);
    fputs("\nSee pileus COMMAND --help, pileus --help-all and pileus --version.\n"
          "Exit status: 0 done, 1 failed while computing or writing, 2 bad usage or input,\n"
          "75 stopped early, and can be resumed.\n",
          out);
}

static void print_help(const cli_command *command, FILE *out) {
    if (command->run)
        options_print_help(command, out);
    else
        submit_print_help(out);
}

/* The manual page and the completion are made from this. */
static void print_all_help(FILE *out) {
    for (int c = 0; c < command_count; c++) {
        fputs(c ? "\n" : "", out);
        print_help(&commands[c], out);
    }
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

pileus_status command_find(int argc, char **argv, const cli_command **command, int *words,
                           pileus_error *error) {
    char typed[128] = "";
    *words = argc > 2 && strcmp(argv[1], "bench") == 0 ? 2 : 1;
    if (argc > 1)
        snprintf(typed, sizeof typed, *words == 2 ? "bench %s" : "%s", argv[*words]);
    for (*command = commands; *command < commands + command_count; ++*command)
        if (strcmp(typed, (*command)->name) == 0)
            return PILEUS_OK;
    error_set(error,
              argc > 1 ? "'%s' is not a command; the commands are"
                       : "a command is missing%s; the commands are",
              typed);
    for (int c = 0; c < command_count; c++)
        error_append(error, "%s %s", c ? "," : "", commands[c].name);
    error_append(error, " (see pileus --help for usage)");
    return PILEUS_ERROR_INPUT;
}

static pileus_status run(int argc, char **argv, const rank_team *team, cli_options *options,
                         pileus_error *error) {
    const cli_command *command = NULL;
    int words = 0;
    TRY(team_agree(team, command_find(argc, argv, &command, &words, error), error));
    TRY(team_agree(team, options_parse(command, argc - words, argv + words, options, error),
                   error));
    TRY(options_check_shared(options, team, error));
    console_configure(team->rank == 0, options->quiet);
    if (options->help) {
        if (team->rank == 0)
            options_print_help(command, stdout);
        return PILEUS_OK;
    }
    TRY(files_check(options, team, error));
    if (command->run != command_run) /* which has yet to make its folder */
        TRY(report_probe_path(options, team, error));
    const bool may_use_gpu = /* which may differ from rank to rank */
        (command->bit & FOR_COMPUTING) && options->hardware.device != PILEUS_DEVICE_CPU;
    TRY(team_agree(team, may_use_gpu ? watchdog_start(error) : PILEUS_OK, error));
    pileus_status status = command->run(options, team, error);
    if (status == PILEUS_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL(error, PILEUS_ERROR_WRITE, "cannot write to standard output");
    return team_agree(team, status, error);
}

/* PILEUS_STOPPED has the value of EX_TEMPFAIL. */
static int exit_status(pileus_status status) {
    if (status == PILEUS_OK || status == PILEUS_STOPPED)
        return (int)status;
    return status == PILEUS_ERROR_INPUT || status == PILEUS_ERROR_MEMORY ||
                   status == PILEUS_ERROR_NO_DEVICE
               ? 2
               : 1;
}

static int fail(pileus_status status, const pileus_error *error) {
    fflush(stdout);
    (status == PILEUS_STOPPED ? console_alert : console_error)(error->message);
    return exit_status(status);
}

static int run_on_team(int argc, char **argv) {
    rank_team team = team_start();
    const bool is_first = team.rank == 0;
    cli_options options = {0};
    pileus_error error = {""};
    const pileus_status status = run(argc, argv, &team, &options, &error);
    if (status != PILEUS_OK && is_first)
        fail(status, &error);
    team_finish(&team);
    if (status == PILEUS_OK && is_first && options.command->bit == FOR_PLOT && !options.help)
        return fail(plot_hand_over(&options, &error), &error);
    return exit_status(status);
}

/* With no other ranks to agree with, a picture need not wait for MPI to start. */
static pileus_status plot_alone(int argc, char **argv, pileus_error *error) {
    const cli_command *command = NULL;
    cli_options options;
    int words = 0;
    TRY(command_find(argc, argv, &command, &words, error));
    TRY(options_parse(command, argc - words, argv + words, &options, error));
    if (options.help) {
        options_print_help(command, stdout);
        return PILEUS_OK;
    }
    TRY(files_check_outputs(&options, error));
    TRY(command_plot(&options, &TEAM_ALONE, error));
    return plot_hand_over(&options, error);
}

static int plot(int argc, char **argv) {
    pileus_error error = {""};
    const pileus_status status = plot_alone(argc, argv, &error);
    return status == PILEUS_OK ? 0 : fail(status, &error);
}

static int submit(char *const *words) {
    pileus_error error = {""};
    int job_status = 0;
    const pileus_status status = command_submit(words, &job_status, &error);
    return status == PILEUS_OK ? job_status : fail(status, &error);
}

/* argv[0] is the word that asks for help, and a command's name may follow it. */
static int help(int argc, char **argv) {
    const cli_command *command = NULL;
    int words = 0;
    if (command_find(argc, argv, &command, &words, NULL) == PILEUS_OK)
        print_help(command, stdout);
    else
        print_usage(stdout);
    return 0;
}

int main(int argc, char **argv) {
    list_commands();
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return printf("pileus %s\n", pileus_version()) < 0;
    if (argc > 1 && asks_for_help(argv[1]))
        return help(argc - 1, argv + 1);
    if (argc == 3 && strcmp(argv[1], "bench") == 0 && asks_for_help(argv[2]))
        return help(1, argv + 2);
    if (argc == 2 && strcmp(argv[1], "--help-all") == 0) {
        print_all_help(stdout);
        return 0;
    }
    if (argc > 1 && strcmp(argv[1], "submit") == 0)
        return submit(argv + 2);
    if (argc > 1 && strcmp(argv[1], "plot") == 0 && !team_has_launcher())
        return plot(argc, argv);
    if (argc > 1 && strcmp(argv[1], "run") == 0) /* MPI can take long to start */
        stop_listen();
    return run_on_team(argc, argv);
}
