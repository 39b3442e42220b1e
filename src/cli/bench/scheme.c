/* pileus bench SCHEME: the same step, over and over, on each path from the host to the GPU. Under
 * MPI each rank times its part of the even split, and a step takes as long as the slowest. */
#include "src/cli/bench/scheme.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/process/console.h"

enum { BANDWIDTH_SAMPLES = 6 };

const scheme_backend SCHEME_BACKENDS[BACKENDS] = {
    [HOST] = {"cpu", "host", PATH_RESIDENT},
    [RESIDENT] = {"cuda", "GPU", PATH_RESIDENT},
    [STREAMED] = {"cuda_transfers", "GPU+transfers", PATH_STREAMED},
    [CALL] = {"cuda_call", "whole call", PATH_CALL},
    [COPIES] = {"cuda_copies", "copies alone", PATH_COPIES},
};

static pileus_context *context_of(const scheme_benchmark *b, int backend) {
    return backend == HOST ? b->host : b->engine.context;
}

/* Step -1 is a warm-up. Every step's result is checked against the host's first. */
static pileus_status time_steps(scheme_benchmark *b, int backend, pileus_error *error) {
    backend_times *times = &b->times[backend];
    tell_progress(console_messenger(), SCHEME_BACKENDS[backend].heading, 0, b->steps);
    bool identical = true;
    for (int step = -1; step < b->steps; step++) {
        model_patch *patch = backend == HOST && step < 0 ? &b->answer : &b->work;
        double seconds = 0.0;
        if (box_columns(patch->box) > 0)
            patch_repeat(patch, &b->start, b->host->options.threads);
        MPI_Barrier(b->team->all);
        TRY(team_agree(b->team,
                       measure_step(context_of(b, backend), SCHEME_BACKENDS[backend].path, patch,
                                    &b->settings, &seconds, error),
                       error));
        identical = identical && (backend == COPIES || patch_equal(patch, &b->answer));
        times->step_us[step < 0 ? 0 : step] = 1e6 * team_max(b->team, seconds);
        tell_progress(console_messenger(), SCHEME_BACKENDS[backend].heading, step + 1, b->steps);
    }
    times->identical = team_max(b->team, !identical) == 0.0;
    for (int step = 0; step < b->steps; step++)
        b->sorted[step] = times->step_us[step];
    times->median_us = median(b->sorted, b->steps);
    times->low_us = quantile(b->sorted, b->steps, 0.25);
    times->high_us = quantile(b->sorted, b->steps, 0.75);
    times->measured = true;
    return PILEUS_OK;
}

/* A plain copy, larger than the caches, on all ranks at once. It reads and writes each byte. */
static double measure_bandwidth(const scheme_benchmark *b, int backend) {
    const size_t bytes = (size_t)(backend == HOST ? 128 : 256) << 20;
    const size_t own =
        bytes / (size_t)(backend == HOST ? b->team->node_size : b->engine.hardware.gpu_users);
    double seconds[BANDWIDTH_SAMPLES];
    MPI_Barrier(b->team->all);
    const bool measured = measure_copies(context_of(b, backend), KERNEL_COPY, own, seconds,
                                         BANDWIDTH_SAMPLES, NULL) == PILEUS_OK;
    const double sum = team_sum(
        b->team, measured ? 2.0 * (double)own / median(seconds, BANDWIDTH_SAMPLES) : (double)NAN);
    return isnan(sum) ? 0.0 : sum;
}

static pileus_status time_backend(scheme_benchmark *b, int backend, pileus_error *error) {
    const bool registers = backend == STREAMED || backend == COPIES;
    pileus_status status = team_agree(
        b->team, registers ? measure_register(b->engine.context, &b->work, error) : PILEUS_OK,
        error);
    THEN(status, time_steps(b, backend, error));
    measure_unregister(b->engine.context, &b->work);
    if (status == PILEUS_OK && backend <= RESIDENT)
        b->times[backend].bandwidth = measure_bandwidth(b, backend);
    if (status == PILEUS_ERROR_MEMORY && backend == RESIDENT) {
        console_notice("%s, so it is timed only with transfers", error->message);
        return PILEUS_OK;
    }
    return status;
}

static pileus_status time_backends(scheme_benchmark *b, pileus_error *error) {
    TRY(time_backend(b, HOST, error));
    const bool all_have_gpus = team_max(b->team, b->engine.gpu == NO_GPU) == 0.0;
    const bool insists = team_max(b->team, b->options->hardware.device == PILEUS_DEVICE_GPU) > 0.0;
    pileus_status status = PILEUS_OK;
    for (int backend = RESIDENT; backend < BACKENDS && all_have_gpus && status == PILEUS_OK;
         backend++)
        status = time_backend(b, backend, error);
    if (status == PILEUS_OK || insists)
        return status;
    console_notice("%s; reporting what was timed before that", error->message);
    return PILEUS_OK;
}

static pileus_status prepare(scheme_benchmark *b, domain_size tiled, pileus_error *error) {
    const column_box box = {0, 0, b->start.box.nx * b->options->tile_x,
                            b->start.box.ny * b->options->tile_y};
    TRY(patch_create(&b->work, b->options->scheme, tiled, box, error));
    TRY(patch_create(&b->answer, b->options->scheme, tiled, box, error));
    for (int backend = 0; backend < BACKENDS; backend++)
        TRY(ALLOCATE(b->times[backend].step_us, b->steps, error));
    TRY(ALLOCATE(b->sorted, b->steps, error));
    return engine_open_host(&b->engine, &b->host, error);
}

static pileus_status run_benchmark(scheme_benchmark *b, pileus_error *error) {
    const cli_options *options = b->options;
    TRY(bench_count_steps(options, USUAL_STEPS, MOST_STEPS, &b->steps, error));
    domain_size tiled;
    TRY(input_open(options, b->team, &b->input, error));
    TRY(input_tiled_size(options, &b->input, &tiled, error));
    TRY(engine_open(&b->engine, b->team, bench_request(options), error));
    TRY(input_read(&b->input, options->scheme, b->team, &b->engine.hardware,
                   1.0 + 1.6 * options->tile_x * options->tile_y, &b->start, error));
    b->settings = input_settings(options, &b->input);
    b->cells = domain_cells(tiled);
    TRY(team_agree(b->team, prepare(b, tiled, error), error));
    TRY(time_backends(b, error));
    return scheme_benchmark_report(b, error);
}

pileus_status command_bench_scheme(const cli_options *options, const rank_team *team,
                                   pileus_error *error) {
    scheme_benchmark b = {.options = options, .team = team};
    const pileus_status status = run_benchmark(&b, error);
    for (int backend = 0; backend < BACKENDS; backend++)
        free(b.times[backend].step_us);
    free(b.sorted);
    patch_free(&b.start);
    patch_free(&b.work);
    patch_free(&b.answer);
    pileus_context_destroy(b.host);
    engine_close(&b.engine);
    wrf_close(&b.input);
    return status;
}
