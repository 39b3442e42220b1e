/* What can be known of a command before it waits in the queue. */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/report.h"
#include "src/cli/run/request.h"
#include "src/cli/submit/submit.h"
#include "src/io/console.h"
#include "src/io/pending_file.h"
#include "src/io/wrf_read.h"
#include "src/io/wrf_write.h"
#include "src/matrix/matrix_file.h"

/* A login node is shared, so of a larger input only the header is read. */
static const double MOST_CELLS_READ = 1e7;

pileus_status submit_parse_command(char *const *words, job_command *job, pileus_error *error) {
    word_list *copy = &job->words; /* getopt reorders them */
    int name_words = 0;
    TRY(words_add(copy, error, "pileus"));
    TRY(words_add_all(copy, words, error));
    TRY(command_find(copy->count, copy->word, &job->command, &name_words, error));
    if (!job->command->run)
        return FAIL(error, PILEUS_ERROR_INPUT, "pileus %s cannot be submitted", job->command->name);
    return options_parse(job->command, copy->count - name_words, copy->word + name_words,
                         &job->options, error);
}

static pileus_status check_readable(const char *path, pileus_error *error) {
    if (path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
                 strncmp(path, "/dev/fd/", 8) == 0))
        return FAIL(error, PILEUS_ERROR_INPUT, "a job cannot read '%s'; name a file", path);
    if (path && access(path, R_OK) != 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    return PILEUS_OK;
}

static pileus_status check_files(const cli_options *o, const rank_team *team, pileus_error *error) {
    const char *const paths[] = {o->rates, o->order_file, o->factors};
    for (int i = 0; i < o->input_count; i++)
        TRY(check_readable(o->all_inputs[i], error));
    for (int p = 0; p < COUNT_OF(paths); p++)
        TRY(check_readable(paths[p], error));
    return report_check_path(o, team, error);
}

static pileus_status check_values(const wrf_file *file, pileus_error *error) {
    model_patch patch = {0};
    pileus_status status =
        patch_create(&patch, file->size, (column_box){0, 0, file->size.nx, file->size.ny}, error);
    THEN(status, wrf_read_patch(file, &patch, 1, error));
    patch_free(&patch);
    return status;
}

static pileus_status check_wrf(const cli_options *options, const rank_team *team,
                               pileus_error *error) {
    TRY(check_files(options, team, error));
    wrf_file file = {0};
    const wrf_output_request output = {&file, options->output, options->diagnostics,
                                       options->settings, options->steps};
    domain_size tiled;
    pileus_status status = input_open(options, team, &file, error);
    THEN(status, input_tiled_size(options, &file, &tiled, error));
    if (domain_cells(file.size) <= MOST_CELLS_READ)
        THEN(status, check_values(&file, error));
    if (options->output)
        THEN(status, wrf_output_check(&output, team, error));
    wrf_close(&file);
    return status;
}

static pileus_status check_system(const cli_options *options, pileus_error *error) {
    pileus_sparse matrix = {0};
    TRY(matrix_read(options->inputs[0], &matrix, NULL, error));
    const int32_t n = matrix.n;
    matrix_free(&matrix);
    dense_columns columns = {0};
    if (options->inputs[1])
        TRY(matrix_read_columns(options->inputs[1], n, &columns, error));
    free(columns.value);
    int32_t *order = NULL;
    if (options->order_file)
        TRY(matrix_read_order(options->order_file, n, &order, error));
    free(order);
    return PILEUS_OK;
}

static pileus_status check_solve(const cli_options *options, const rank_team *team,
                                 pileus_error *error) {
    TRY(check_files(options, team, error));
    if (options->output && strcmp(options->output, "-") != 0) {
        TRY(report_check_unused(options, "-o", &options->output, error));
        TRY(pending_probe_text(options->output, error));
    }
    if (options->save_factors) {
        TRY(report_check_unused(options, "--save-factors", &options->save_factors, error));
        TRY(pending_probe_text(options->save_factors, error));
    }
    return options->inputs[0] ? check_system(options, error) : PILEUS_OK;
}

static pileus_status check_bench_lu(const cli_options *options, const rank_team *team,
                                    pileus_error *error) {
    cli_options of_grid = *options;
    const char *input = options->inputs[0];
    if (input && options_is_grid(input) && access(input, F_OK) != 0) {
        TRY(options_parse_grid(input, &of_grid.grid, error));
        of_grid.inputs[0] = NULL;
        of_grid.input_count = 0;
    }
    return check_solve(&of_grid, team, error);
}

static pileus_status check_plot(const cli_options *options, const rank_team *team,
                                pileus_error *error) {
    TRY(check_files(options, team, error));
    return pending_probe_text(options->output, error);
}

/* A run's folder does not exist yet, and the report may lie in it. */
static bool report_is_in_folder(const cli_options *options) {
    char path[PATH_MAX], folder[PATH_MAX];
    snprintf(path, sizeof path, "%s", options->json ? options->json : "");
    snprintf(folder, sizeof folder, "%s/name", options->output ? options->output : "");
    const char *a = dirname(path), *b = dirname(folder);
    return options->output && (strcmp(a, b) == 0 || paths_are_same(a, b));
}

static pileus_status check_storm(const cli_options *options, const rank_team *team,
                                 pileus_error *error) {
    if (!report_is_in_folder(options))
        TRY(report_check_path(options, team, error));
    const run_request request = run_request_of(options);
    storm_case storm = {0};
    const pileus_status status = request.folder ? run_check(&request, team, &storm, error)
                                                : case_load(&request.input, team, &storm, error);
    case_free(&storm);
    return status;
}

static pileus_status check_plan(const cli_options *options, const rank_team *team,
                                pileus_error *error) {
    TRY(check_files(options, team, error));
    const bool for_storm = options->inputs[0] && path_is_folder(options->inputs[0]);
    return (for_storm ? check_storm : check_wrf)(options, team, error);
}

static pileus_status check_command(const job_command *job, const rank_team *team,
                                   pileus_error *error) {
    static const struct {
        const char *name;
        pileus_status (*check)(const cli_options *, const rank_team *, pileus_error *);
    } CHECKS[] = {{"microphysics", check_wrf}, {"bench wsm5", check_wrf},    {"plan", check_plan},
                  {"solve", check_solve},      {"bench lu", check_bench_lu}, {"plot", check_plot},
                  {"run", check_storm},        {"bench storm", check_storm}};
    for (int c = 0; c < COUNT_OF(CHECKS); c++)
        if (strcmp(job->command->name, CHECKS[c].name) == 0)
            return CHECKS[c].check(&job->options, team, error);
    return check_files(&job->options, team, error);
}

typedef struct verdict {
    pileus_status status;
    pileus_error error;
} verdict;

/* One rank needs no network, and a login node may have none. */
static __attribute__((noreturn)) void check_alone(const job_command *job, verdict *result) {
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    rank_team team = team_start();
    console_configure(true, true);
    pileus_error error = {""};
    const pileus_status status = check_command(job, &team, &error);
    *result = (verdict){status, error};
    team_finish(&team);
    _exit(0);
}

/* The readers need MPI, so they run in a process of their own. */
pileus_status submit_check(const job_command *job, pileus_error *error) {
    verdict *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL(error, PILEUS_ERROR_MEMORY, "out of memory");
    shared->status = FAIL(&shared->error, PILEUS_ERROR_MEMORY, "MPI did not start, or was killed");
    const pid_t child = fork();
    if (child == 0)
        check_alone(job, shared);
    if (child > 0)
        waitpid(child, NULL, 0);
    const verdict result = *shared;
    munmap(shared, sizeof *shared);
    if (result.status != PILEUS_ERROR_MEMORY)
        return FAIL(error, result.status, "%s", result.error.message);
    console_warning("the input could not be checked on this node: %s", result.error.message);
    return PILEUS_OK;
}
