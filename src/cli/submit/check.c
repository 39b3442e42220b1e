/* What can be known of a command before it waits in the queue. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/process/console.h"
#include "src/cli/process/session.h"
#include "src/cli/report.h"
#include "src/cli/run/ways.h"
#include "src/cli/submit/submit.h"
#include "src/io/pending_file.h"
#include "src/matrix/matrix_file.h"
#include "src/wrf/read.h"
#include "src/wrf/write.h"

/* A login node is shared, so of a larger input only the header is read. */
static const double MOST_CELLS_READ = 1e7;

pileus_status submit_parse_command(char *const *words, job_command *job, pileus_error *error) {
    word_list *copy = &job->words; /* getopt reorders them */
    int name_words = 0;
    TRY(words_add(copy, error, "pileus"));
    TRY(words_add_all(copy, words, error));
    TRY(command_find(copy->count, copy->word, &job->command, &name_words, error));
    if (!job->command->run)
        return BAD_INPUT(error, "pileus %s cannot be submitted", job->command->name);
    optind = 0; /* getopt starts afresh */
    return options_parse(job->command, copy->count - name_words, copy->word + name_words,
                         &job->options, error);
}

/* A check that passes also sets `need`, if the job's memory can be predicted. */
typedef struct job_check {
    const job_command *job;
    const rank_team *team;
    memory_need need;
} job_check;

static pileus_status check_readable(const char *path, pileus_error *error) {
    if (path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
                 strncmp(path, "/dev/fd/", 8) == 0))
        return BAD_INPUT(error, "a job cannot read '%s'; name a file", path);
    if (path && access(path, R_OK) != 0)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    return PILEUS_OK;
}

static pileus_status check_files(const cli_options *o, const rank_team *team, pileus_error *error) {
    const char *const paths[] = {o->rates, o->order_file, o->factors};
    for (int i = 0; i < o->input_count; i++)
        TRY(check_readable(o->all_inputs[i], error));
    for (int p = 0; p < COUNT_OF(paths); p++)
        TRY(check_readable(paths[p], error));
    TRY(files_check(o, team, error));
    return report_probe_path(o, team, error);
}

static pileus_status check_wrf(job_check *c, pileus_error *error) {
    const cli_options *o = &c->job->options;
    AUTO(input_close) wrf_input input = {0};
    TRY(input_open(&input, o, c->team, error));
    const domain_size size = input.file.size;
    if (domain_cells(size) <= MOST_CELLS_READ) {
        TRY(patch_create(&input.patch, input.scheme, size, (column_box){0, 0, size.nx, size.ny},
                         error));
        TRY(wrf_read_patch(&input.file, &input.patch, 1, error));
    }
    const wrf_output_request output = input_output_request(&input);
    c->need = memory_of_microphysics(c->job, &output);
    return o->output ? wrf_output_check(&output, c->team, error) : PILEUS_OK;
}

/* The grid is a benchmark's, and has no dimensions if the matrix is in a file. */
static pileus_status check_system(job_check *c, grid_size grid, pileus_error *error) {
    const cli_options *options = &c->job->options;
    const char *path = grid.dimensions ? NULL : options->inputs[0];
    if (options->output && strcmp(options->output, "-") != 0)
        TRY(pending_probe_text(options->output, error));
    if (options->save_factors)
        TRY(pending_probe_text(options->save_factors, error));
    if (!path && !memory_can_analyse(grid_matrix_entries(grid)))
        return PILEUS_OK;
    AUTO(matrix_free) pileus_sparse matrix = {0};
    dense_columns columns = {0};
    AUTO_FREE int32_t *order = NULL;
    TRY(path ? matrix_read(path, &matrix, NULL, console_messenger(), error)
             : matrix_of_grid(grid, &matrix, error));
    if (options->inputs[1])
        TRY(matrix_read_columns(options->inputs[1], matrix.n, &columns, console_messenger(),
                                error));
    free(columns.value); /* only their number matters */
    if (options->order_file)
        TRY(matrix_read_order(options->order_file, matrix.n, &order, error));
    c->need = memory_of_system(c->job, &matrix, columns.count, order);
    return PILEUS_OK;
}

/* A requeued job may have fewer members left, and so more ranks for each, but never fewer. On nodes
 * with too little memory for one member a rank, the study runs fewer at a time. */
static pileus_status check_study(job_check *c, pileus_error *error) {
    const int ranks = c->job->shape.ranks, gpus = c->job->shape.gpus;
    const study_room room = {ranks, gpus > 0 ? LESSER(gpus, ranks) : ranks, .host_bytes = HUGE_VAL};
    AUTO(study_close) storm_study study = {.lock = -1};
    study_survey survey;
    TRY(open_study(&c->job->options, true, c->team, &study, error));
    TRY(study_make_survey(&study, c->team, &room, &survey, error));
    job_command crew = *c->job;
    crew.shape.ranks = ranks / survey.crews;
    for (int m = 0; m < study.members; m++) {
        AUTO(case_free) storm_case storm = {0};
        if (survey.need[m] >= NEEDS_MENDING)
            continue;
        TRY(member_check(&study, m, NULL, &storm, error));
        c->need = (memory_need){fmax(c->need.least, memory_of_storm(c->job, &storm).least),
                                fmax(c->need.ample, memory_of_storm(&crew, &storm).ample)};
    }
    return PILEUS_OK;
}

static pileus_status check_storm(job_check *c, pileus_error *error) {
    const cli_options *options = &c->job->options;
    const rank_team *team = c->team;
    TRY(files_check(options, team, error));
    if (!report_is_in_folder(options))
        TRY(report_probe_path(options, team, error));
    if (is_of_a_study(options, team))
        return check_study(c, error);
    const run_request request = run_request_of(options);
    AUTO(case_free) storm_case storm = {0};
    TRY(request.folder ? run_check(&request, team, &storm, error)
                       : case_load(&request.input, team, &storm, error));
    if (options->tile_x > 1 || options->tile_y > 1)
        TRY(case_tile(&storm, options->tile_x, options->tile_y, error));
    c->need = memory_of_storm(c->job, &storm);
    return PILEUS_OK;
}

static pileus_status check_command(job_check *c, pileus_error *error) {
    const int bit = c->job->command->bit;
    if (bit & (FOR_RUN | FOR_BENCH_STORM | FOR_BENCH_PRESSURE))
        return check_storm(c, error);
    cli_options options = c->job->options;
    grid_size grid = {0};
    if (bit == FOR_BENCH_LU)
        TRY(bench_lu_grid(&options, c->team, &grid, error));
    if (grid.dimensions > 0)
        options.input_count = 0; /* a grid's name is no file */
    TRY(check_files(&options, c->team, error));
    if (bit & FOR_MATRICES)
        return check_system(c, grid, error);
    if (bit == FOR_PLAN && options.inputs[0] && path_is_folder(options.inputs[0]))
        return check_storm(c, error);
    if (bit & FOR_WRF_FILES)
        return check_wrf(c, error);
    return bit == FOR_PLOT ? command_plot(&options, c->team, error) : PILEUS_OK;
}

typedef struct verdict {
    pileus_status status;
    pileus_error error;
    memory_need need;
} verdict;

/* One rank needs no network, and a login node may have none. */
static __attribute__((noreturn)) void check_alone(const job_command *job, bool speaks,
                                                  verdict *result) {
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    rank_team team = team_start();
    console_configure(speaks, true);
    pileus_error error = {""};
    job_check check = {.job = job, .team = &team};
    const pileus_status status = check_command(&check, &error);
    const bool has_need = status == PILEUS_OK && submit_has_prediction(job);
    *result = (verdict){status, error, has_need ? check.need : (memory_need){0.0, 0.0}};
    team_finish(&team);
    _exit(0);
}

/* The readers need MPI, so they run in a process of their own. */
static verdict check_apart(const job_command *job, bool speaks) {
    verdict result = {.status = PILEUS_ERROR_MEMORY, .error = {"MPI did not start, or was killed"}};
    verdict *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return result;
    *shared = result;
    const pid_t child = fork();
    if (child == 0)
        check_alone(job, speaks, shared);
    if (child > 0)
        waitpid(child, NULL, 0);
    result = *shared;
    munmap(shared, sizeof *shared);
    return result;
}

pileus_status submit_check(const job_command *job, memory_need *need, pileus_error *error) {
    const verdict result = check_apart(job, true);
    *need = result.need;
    if (result.status != PILEUS_ERROR_MEMORY)
        return FAIL(error, result.status, "%s", result.error.message);
    console_warning("the input could not be checked on this node: %s", result.error.message);
    return PILEUS_OK;
}

memory_need submit_predict(const job_command *job) {
    return submit_has_prediction(job) && !(job->command->bit & FOR_MATRICES)
               ? check_apart(job, false).need
               : (memory_need){0.0, 0.0};
}

/* A plan takes far less memory than what it plans. */
bool submit_has_prediction(const job_command *job) {
    return job->command->bit & (FOR_CASES | FOR_WRF_FILES | FOR_MATRICES) & ~FOR_PLAN;
}
