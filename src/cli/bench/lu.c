/* pileus bench lu: a new solver for each repeat, on the host and then on the GPU. Under MPI the
 * ranks share each one, and a phase takes as long as on the slowest. */
#include "src/cli/bench/lu.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/cli/commands.h"
#include "src/cli/process/console.h"
#include "src/matrix/team_input.h"

enum { USUAL_REPEATS = 5, REPEATS_BY_SIZE = 3 };

static const grid_size USUAL_GRID = {3, {32, 32, 32}};

static pileus_status run_once(lu_benchmark *b, int backend, pileus_error *error) {
    solver_job *job = &b->job;
    TRY(solver_job_create(job, backend == LU_ON_HOST ? b->host : job->engine.context, error));
    MPI_Barrier(job->team->all);
    TRY(solver_job_analyse(job, error));
    TRY(solver_job_factor(job, error));
    return solver_job_solve(job, error);
}

static size_times sum_over_ranks(const solver_job *job, int backend, int size_class) {
    const pileus_lu_size_class *own = &pileus_lu_get_report(job->lu)->by_size[size_class];
    const bool on_host = backend == LU_ON_HOST;
    size_times sum;
    sum.fronts = team_sum(job->team, (double)(on_host ? own->host_fronts : own->gpu_fronts));
    sum.flops = team_sum(job->team, on_host ? own->host_flops : own->gpu_flops);
    sum.seconds = team_sum(job->team, on_host ? own->host_seconds : own->gpu_seconds);
    return sum;
}

/* Timing each front slows the whole, so these runs are apart. They also serve as the warm-up. */
static pileus_status time_sizes(lu_benchmark *b, int backend, pileus_error *error) {
    const int repeats = LESSER(b->repeats, REPEATS_BY_SIZE);
    size_times *by_size = b->times[backend].by_size;
    double seconds[PILEUS_LU_SIZE_CLASSES][REPEATS_BY_SIZE];
    b->job.settings.time_fronts = true;
    for (int repeat = 0; repeat < repeats; repeat++) {
        TRY(run_once(b, backend, error));
        for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++) {
            by_size[c] = sum_over_ranks(&b->job, backend, c);
            seconds[c][repeat] = by_size[c].seconds;
        }
    }
    for (int c = 0; c < PILEUS_LU_SIZE_CLASSES; c++)
        by_size[c].seconds = median(seconds[c], repeats);
    b->job.settings.time_fronts = false;
    return PILEUS_OK;
}

static pileus_status time_backend(lu_benchmark *b, int backend, pileus_error *error) {
    lu_times *times = &b->times[backend];
    TRY(time_sizes(b, backend, error));
    tell_progress(console_messenger(), backend == LU_ON_HOST ? "host" : "GPU", 0, b->repeats);
    for (int repeat = 0; repeat < b->repeats; repeat++) {
        TRY(run_once(b, backend, error));
        for (int p = 0; p < PHASES; p++) {
            const pileus_lu_phase phase = solver_phase(&b->job, p);
            times->seconds[p][repeat] = phase.seconds;
            times->gpu_share[p] = phase.gpu_share;
            if (p == ANALYSE || p == FACTOR || p == SOLVE)
                times->seconds[TOTAL][repeat] += phase.seconds;
        }
        tell_progress(console_messenger(), backend == LU_ON_HOST ? "host" : "GPU", repeat + 1,
                      b->repeats);
    }
    times->report =
        solver_report(&b->job, backend == LU_ON_HOST ? NO_GPU : b->job.engine.gpu, b->source);
    times->measured = true;
    return PILEUS_OK;
}

/* The ranks' rates are those of their GPUs, if they have any, so their hosts then share evenly.
 * The GPU takes all that it can, and a fault is not hidden by falling back. */
static pileus_status time_backends(lu_benchmark *b, pileus_error *error) {
    solver_job *job = &b->job;
    const rank_team *team = job->team;
    const double gpus = team_sum(team, job->engine.gpu != NO_GPU), rate = job->settings.rank_rate;
    const bool insists = team_max(team, job->options->hardware.device == PILEUS_DEVICE_GPU) > 0.0;
    job->settings.rank_rate = gpus > 0.0 ? 0.0 : rate;
    TRY(time_backend(b, LU_ON_HOST, error));
    if (gpus < team->size)
        return PILEUS_OK;
    job->settings.rank_rate = rate;
    job->engine.context->options.device = PILEUS_DEVICE_GPU;
    const pileus_status status = time_backend(b, LU_ON_GPU, error);
    if (status != PILEUS_ERROR_DEVICE || insists)
        return status;
    console_notice("%s; reporting the host alone", error->message);
    return PILEUS_OK;
}

/* A file that has a grid's name is still a file. */
pileus_status bench_lu_grid(const cli_options *options, const rank_team *team, grid_size *grid,
                            pileus_error *error) {
    const char *input = options->inputs[0];
    *grid = options->grid.dimensions || input ? options->grid : USUAL_GRID;
    if (input && grid->dimensions)
        return FAIL(error, PILEUS_ERROR_INPUT, "give either '%s' or --grid, not both", input);
    if (!input || team_max(team, team->rank == 0 && access(input, F_OK) == 0) > 0.0 ||
        !options_is_grid(input))
        return PILEUS_OK;
    return options_parse_grid(input, grid, error);
}

static pileus_status take_matrix(lu_benchmark *b, pileus_error *error) {
    solver_job *job = &b->job;
    grid_size grid;
    TRY(bench_lu_grid(job->options, job->team, &grid, error));
    if (grid.dimensions == 0) {
        snprintf(b->source, sizeof b->source, "%s", job->options->inputs[0]);
        return team_read_matrix(job->options->inputs[0], job->team, &job->matrix, NULL, error);
    }
    snprintf(b->source, sizeof b->source,
             grid.dimensions == 2 ? "a grid of %dx%d" : "a grid of %dx%dx%d", grid.points[0],
             grid.points[1], grid.points[2]);
    return team_make_grid(grid, job->team, &job->matrix, error);
}

static pileus_status run_benchmark(lu_benchmark *b, pileus_error *error) {
    solver_job *job = &b->job;
    TRY(bench_count_steps(job->options, USUAL_REPEATS, MOST_REPEATS, &b->repeats, error));
    TRY(take_matrix(b, error));
    TRY(solver_job_prepare(job, NULL, error));
    TRY(solver_job_open(job, bench_request(job->options), error));
    TRY(team_agree(job->team, engine_open_host(&job->engine, &b->host, error), error));
    TRY(team_agree(job->team, ALLOCATE(b->times, LU_BACKENDS, error), error));
    TRY(time_backends(b, error));
    return bench_lu_report(b, error);
}

pileus_status command_bench_lu(const cli_options *options, const rank_team *team,
                               pileus_error *error) {
    lu_benchmark b = {.job = {.options = options, .team = team}};
    const pileus_status status = run_benchmark(&b, error);
    for (int backend = 0; b.times && backend < LU_BACKENDS; backend++)
        json_decref(b.times[backend].report);
    free(b.times);
    solver_job_close(&b.job);
    pileus_context_destroy(b.host);
    return status;
}
