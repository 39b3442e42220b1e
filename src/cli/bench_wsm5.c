/* pileus bench wsm5: the same step, over and over, on each path from the host to the GPU. Under
 * MPI each rank times its part of the even split, and a step takes as long as the slowest. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "src/balance/measure.h"
#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/report.h"
#include "src/io/console.h"
#include "src/model/engine.h"

enum { HOST, RESIDENT, STREAMED, CALL, COPIES, BACKENDS };
enum { USUAL_STEPS = 20, MOST_STEPS = 100000, BANDWIDTH_SAMPLES = 6 };

/* Ten fields read and six written, for each cell. */
static const double BYTES_PER_CELL = 64.0;

static const struct {
    const char *name, *heading;
    step_path path;
} PATHS[BACKENDS] = {
    [HOST] = {"cpu", "host", PATH_RESIDENT},
    [RESIDENT] = {"cuda", "GPU", PATH_RESIDENT},
    [STREAMED] = {"cuda_transfers", "GPU+transfers", PATH_STREAMED},
    [CALL] = {"cuda_call", "whole call", PATH_CALL},
    [COPIES] = {"cuda_copies", "copies alone", PATH_COPIES},
};

typedef struct backend_times {
    bool measured, identical;
    double *step_us;
    double median_us, low_us, high_us; /* the last two are the quartiles */
    double bandwidth;                  /* of the memory that it works in, in bytes a second; or 0 */
} backend_times;

typedef struct benchmark {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine;
    pileus_context *host;
    wrf_file input;
    model_patch start, work, answer;
    pileus_wsm5_settings settings;
    int steps;
    double cells;
    double *sorted;
    backend_times times[BACKENDS];
} benchmark;

static pileus_context *context_of(const benchmark *b, int backend) {
    return backend == HOST ? b->host : b->engine.context;
}

/* Step -1 is a warm-up. Every step's result is checked against the host's first. */
static pileus_status time_steps(benchmark *b, int backend, pileus_error *error) {
    backend_times *times = &b->times[backend];
    progress_meter meter = progress_start(PATHS[backend].heading, b->steps);
    bool identical = true;
    for (int step = -1; step < b->steps; step++) {
        model_patch *patch = backend == HOST && step < 0 ? &b->answer : &b->work;
        double seconds = 0.0;
        if (box_columns(patch->box) > 0)
            patch_repeat(patch, &b->start, b->host->options.threads);
        MPI_Barrier(b->team->all);
        TRY(team_agree(b->team,
                       measure_step(context_of(b, backend), PATHS[backend].path, patch,
                                    &b->settings, &seconds, error),
                       error));
        identical = identical && (backend == COPIES || patch_equal(patch, &b->answer));
        times->step_us[step < 0 ? 0 : step] = 1e6 * team_max(b->team, seconds);
        progress_show(&meter, step + 1);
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
static double measure_bandwidth(const benchmark *b, int backend) {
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

static pileus_status time_backend(benchmark *b, int backend, pileus_error *error) {
    const bool registers = backend == STREAMED || backend == COPIES;
    pileus_status status = team_agree(
        b->team, registers ? measure_register(b->engine.context, &b->work, error) : PILEUS_OK,
        error);
    if (status == PILEUS_OK)
        status = time_steps(b, backend, error);
    measure_unregister(b->engine.context, &b->work);
    if (status == PILEUS_OK && backend <= RESIDENT)
        b->times[backend].bandwidth = measure_bandwidth(b, backend);
    if (status == PILEUS_ERROR_MEMORY && backend == RESIDENT) {
        console_notice("%s, so it is timed only with transfers", error->message);
        return PILEUS_OK;
    }
    return status;
}

static pileus_status time_backends(benchmark *b, pileus_error *error) {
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

static double ns_per_cell(const benchmark *b, int backend) {
    return 1e3 * b->times[backend].median_us / b->cells;
}

static double bandwidth_share(const benchmark *b, int backend) {
    return 1e9 * BYTES_PER_CELL / ns_per_cell(b, backend) / b->times[backend].bandwidth;
}

static void print_steps(const benchmark *b) {
    printf("\n%6s", "step");
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->times[backend].measured)
            printf(" %14s us", PATHS[backend].heading);
    for (int step = 0; step < b->steps; step++) {
        printf("\n%6d", step + 1);
        for (int backend = 0; backend < BACKENDS; backend++)
            if (b->times[backend].measured)
                printf(" %17.1f", b->times[backend].step_us[step]);
    }
    printf("\n\n%-14s %12s %25s %10s %9s %10s  %s\n", "", "median us", "spread (quartiles)",
           "ns/cell", "speed-up", "identical", "share of memory bandwidth");
}

static void print_summary(const benchmark *b, int backend) {
    const backend_times *times = &b->times[backend];
    printf("%-14s %12.1f %11.1f to %10.1f %10.4g", PATHS[backend].heading, times->median_us,
           times->low_us, times->high_us, ns_per_cell(b, backend));
    if (backend != COPIES)
        printf(" %8.2fx %10s", b->times[HOST].median_us / times->median_us,
               times->identical ? "yes" : "NO");
    if (times->bandwidth > 0.0)
        printf("  %.0f%% of %.1f GB/s", 100.0 * bandwidth_share(b, backend),
               1e-9 * times->bandwidth);
    putchar('\n');
}

static void print_report(const benchmark *b) {
    const rank_hardware *hardware = &b->engine.hardware;
    printf("WSM5 on %s: %.0f cells, steps of %g s, %d rank%s\n", b->input.path, b->cells,
           (double)b->settings.dt, b->team->size, b->team->size > 1 ? "s" : "");
    printf("Host: %s\n", hardware_identity(hardware, NO_GPU).name);
    if (b->times[RESIDENT].measured || b->times[STREAMED].measured)
        printf("GPU: %s%s\n", b->engine.known.identity.name,
               hardware->gpus[b->engine.gpu].simulated
                   ? " (simulated: its times are not measurements)"
                   : "");
    else
        printf("No GPU was timed%s%s, so this is the host alone.\n",
               hardware->why_no_gpu.message[0] ? ": " : "", hardware->why_no_gpu.message);
    print_steps(b);
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->times[backend].measured)
            print_summary(b, backend);
    if (b->times[COPIES].measured)
        printf("With transfers, the step takes %.2f times as long as its copies alone.\n",
               b->times[STREAMED].median_us / b->times[COPIES].median_us);
}

static json_t *result_to_json(const benchmark *b, int backend) {
    const backend_times *times = &b->times[backend];
    json_t *steps = json_array();
    for (int step = 0; step < b->steps; step++)
        json_array_append_new(steps, json_real(times->step_us[step]));
    json_t *result = json_pack(
        "{ss ss sI sf sf s[ff] sf sb sb so}", "backend", PATHS[backend].name, "kernel", "wsm5",
        "size", (json_int_t)b->cells, "ns_per_cell", ns_per_cell(b, backend), "median_us",
        times->median_us, "quartiles_us", times->low_us, times->high_us, "speed_up",
        b->times[HOST].median_us / times->median_us, "identical", times->identical, "simulated",
        backend != HOST && b->engine.hardware.gpus[b->engine.gpu].simulated, "step_us", steps);
    if (times->bandwidth > 0.0)
        json_object_update_new(result,
                               json_pack("{sf sf}", "bandwidth_bytes_per_s", times->bandwidth,
                                         "bandwidth_share", bandwidth_share(b, backend)));
    return result;
}

static pileus_status finish_report(const benchmark *b, pileus_error *error) {
    json_t *report = report_begin(b->team, &b->engine.hardware, b->engine.gpu,
                                  (double)grid_cells(&b->work.grid) / b->cells),
           *results = json_array();
    bool identical = true;
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->times[backend].measured) {
            json_array_append_new(results, result_to_json(b, backend));
            identical = identical && b->times[backend].identical;
        }
    json_object_update_new(
        report, json_pack("{so sf si sb sb so}", "input", input_to_json(b->options, &b->input),
                          "dt", (double)b->settings.dt, "steps", b->steps, "conserve",
                          b->settings.conserve, "identical", identical, "results", results));
    if (b->team->rank == 0)
        print_report(b);
    TRY(report_finish(report, b->options, b->team, error));
    return identical
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_RESULT,
                      "the results were not identical; this build or device cannot be trusted");
}

static pileus_status prepare(benchmark *b, domain_size tiled, pileus_error *error) {
    const column_box box = {0, 0, b->start.box.nx * b->options->tile_x,
                            b->start.box.ny * b->options->tile_y};
    TRY(patch_create(&b->work, tiled, box, error));
    TRY(patch_create(&b->answer, tiled, box, error));
    for (int backend = 0; backend < BACKENDS; backend++)
        TRY(ALLOCATE(b->times[backend].step_us, b->steps, error));
    TRY(ALLOCATE(b->sorted, b->steps, error));
    return engine_open_host(&b->engine, &b->host, error);
}

static pileus_status run_benchmark(benchmark *b, pileus_error *error) {
    const cli_options *options = b->options;
    if (b->steps < 1 || b->steps > MOST_STEPS)
        return FAIL(error, PILEUS_ERROR_INPUT, "--steps must be 1 to %d in a benchmark",
                    MOST_STEPS);
    hardware_request request = options->hardware;
    request.shares_gpu = true;
    domain_size tiled;
    TRY(input_open(options, b->team, &b->input, error));
    TRY(input_tiled_size(options, &b->input, &tiled, error));
    TRY(engine_open(&b->engine, b->team, request, error));
    TRY(input_read(&b->input, b->team, &b->engine.hardware,
                   1.0 + 1.6 * options->tile_x * options->tile_y, &b->start, error));
    b->settings = input_settings(options, &b->input);
    b->cells = domain_cells(tiled);
    TRY(team_agree(b->team, prepare(b, tiled, error), error));
    TRY(time_backends(b, error));
    return finish_report(b, error);
}

pileus_status command_bench_wsm5(const cli_options *options, const rank_team *team,
                                 pileus_error *error) {
    benchmark b = {.options = options,
                   .team = team,
                   .steps = options->steps < 0 ? USUAL_STEPS : options->steps};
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
