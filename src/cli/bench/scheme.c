/* pileus bench SCHEME: the same step, over and over, on each path from the host to the GPU. Under
 * MPI each rank times its part of the even split, and a step takes as long as the slowest. */
#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "src/cli/bench/bench.h"
#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/process/console.h"
#include "src/device/rates/measure.h"

enum { BANDWIDTH_SAMPLES = 6 };

enum { HOST = ON_HOST, RESIDENT, STREAMED, CALL, COPIES, BACKENDS };

static const struct {
    const char *name, *heading;
    step_path path;
} SCHEME_BACKENDS[BACKENDS] = {
    [HOST] = {"cpu", "host", PATH_RESIDENT},
    [RESIDENT] = {"cuda", "GPU", PATH_RESIDENT},
    [STREAMED] = {"cuda_transfers", "GPU+transfers", PATH_STREAMED},
    [CALL] = {"cuda_call", "whole call", PATH_CALL},
    [COPIES] = {"cuda_copies", "copies alone", PATH_COPIES},
};

typedef struct scheme_benchmark {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine;
    pileus_context *host;
    wrf_input input;
    model_patch work, answer;
    timing_table times;
    bool measured[BACKENDS], identical[BACKENDS];
    double bandwidth[BACKENDS]; /* of the memory that it works in, in bytes a second; or 0 */
} scheme_benchmark;

static pileus_context *context_of(const scheme_benchmark *b, int backend) {
    return backend == HOST ? b->host : b->engine.context;
}

/* Step -1 is a warm-up. Every step's result is checked against the host's first. */
static pileus_status time_steps(scheme_benchmark *b, int backend, pileus_error *error) {
    const int steps = b->times.steps;
    tell_progress(console_messenger(), SCHEME_BACKENDS[backend].heading, 0, steps);
    bool identical = true;
    for (int step = -1; step < steps; step++) {
        model_patch *patch = backend == HOST && step < 0 ? &b->answer : &b->work;
        double seconds = 0.0;
        if (box_columns(patch->box) > 0)
            patch_repeat(patch, &b->input.patch, b->host->options.threads);
        MPI_Barrier(b->team->all);
        TRY(team_agree(b->team,
                       measure_step(context_of(b, backend), SCHEME_BACKENDS[backend].path, patch,
                                    &b->input.settings, &seconds, error),
                       error));
        identical = identical && (backend == COPIES || patch_equal(patch, &b->answer));
        timings_row(&b->times, backend, 0)[step < 0 ? 0 : step] = 1e6 * team_max(b->team, seconds);
        tell_progress(console_messenger(), SCHEME_BACKENDS[backend].heading, step + 1, steps);
    }
    b->identical[backend] = !team_any(b->team, !identical);
    b->measured[backend] = true;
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
        b->bandwidth[backend] = measure_bandwidth(b, backend);
    if (status == PILEUS_ERROR_MEMORY && backend == RESIDENT) {
        console_notice("%s, so it is timed only with transfers", error->message);
        return PILEUS_OK;
    }
    return status;
}

static pileus_status time_backends(scheme_benchmark *b, pileus_error *error) {
    TRY(time_backend(b, HOST, error));
    const bool all_have_gpus = !team_any(b->team, b->engine.gpu == NO_GPU);
    const bool insists = team_any(b->team, b->options->hardware.device == PILEUS_DEVICE_GPU);
    pileus_status status = PILEUS_OK;
    for (int backend = RESIDENT; backend < BACKENDS && all_have_gpus && status == PILEUS_OK;
         backend++)
        status = time_backend(b, backend, error);
    if (status == PILEUS_OK || insists)
        return status;
    console_notice("%s; reporting what was timed before that", error->message);
    return PILEUS_OK;
}

/* A step reads each of the patch's arrays, and writes those that are carried. */
static double bytes_per_cell(const microphysics_scheme *scheme) {
    int passes = patch_count_arrays(scheme, AT_CELLS);
    for (int a = 0; a < array_count(scheme); a++)
        passes += array_has(scheme, a, IS_CARRIED);
    return (double)sizeof(float) * passes;
}

static void print_steps(const scheme_benchmark *b) {
    printf("\n%6s", "step");
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->measured[backend])
            printf(" %14s us", SCHEME_BACKENDS[backend].heading);
    for (int step = 0; step < b->times.steps; step++) {
        printf("\n%6d", step + 1);
        for (int backend = 0; backend < BACKENDS; backend++)
            if (b->measured[backend])
                printf(" %17.1f", timings_row(&b->times, backend, 0)[step]);
    }
}

/* Prints the back end's line, and gives its result. */
static json_t *report_backend(const scheme_benchmark *b, int backend) {
    const timing_summary us = timings_of(&b->times, backend, 0);
    const double cells = domain_cells(b->input.tiled), ns = 1e3 * us.median / cells,
                 bandwidth = b->bandwidth[backend];
    json_t *result = timings_to_json(&b->times, backend, 0);
    ADD_MEMBERS(result, "{ss ss sI sf sb sb}", "backend", SCHEME_BACKENDS[backend].name, "kernel",
                b->options->scheme->name, "size", (json_int_t)cells, "ns_per_cell", ns, "identical",
                b->identical[backend], "simulated",
                backend != HOST && bench_is_simulated(&b->engine));
    printf("%-14s %12.1f %11.1f to %10.1f %10.4g", SCHEME_BACKENDS[backend].heading, us.median,
           us.low, us.high, ns);
    if (backend != COPIES)
        printf(" %8.2fx %10s", us.speed_up, b->identical[backend] ? "yes" : "NO");
    if (bandwidth > 0.0) {
        const double share = 1e9 * bytes_per_cell(b->options->scheme) / ns / bandwidth;
        printf("  %.0f%% of %.1f GB/s", 100.0 * share, 1e-9 * bandwidth);
        ADD_MEMBERS(result, "{sf sf}", "bandwidth_bytes_per_s", bandwidth, "bandwidth_share",
                    share);
    }
    putchar('\n');
    return result;
}

static pileus_status report_benchmark(const scheme_benchmark *b, json_t *report,
                                      pileus_error *error) {
    const microphysics_settings *settings = &b->input.settings;
    printf("%s on %s: %.0f cells, steps of %g s, %d rank%s\n", input_scheme_text(&b->input).text,
           b->input.file.path, domain_cells(b->input.tiled), (double)settings->dt, b->team->size,
           plural(b->team->size));
    bench_print_devices(&b->engine, b->measured[RESIDENT] || b->measured[STREAMED],
                        bench_is_simulated(&b->engine));
    print_steps(b);
    printf("\n\n%-14s %12s %25s %10s %9s %10s  %s\n", "", "median us", "spread (quartiles)",
           "ns/cell", "speed-up", "identical", "share of memory bandwidth");
    json_t *results = json_array();
    bool identical = true;
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->measured[backend]) {
            json_array_append_new(results, report_backend(b, backend));
            identical = identical && b->identical[backend];
        }
    if (b->measured[COPIES])
        printf("With transfers, the step takes %.2f times as long as its copies alone.\n",
               timings_of(&b->times, STREAMED, 0).median / timings_of(&b->times, COPIES, 0).median);
    input_add_to_report(&b->input, report);
    ADD_MEMBERS(report, "{sf si sb sb so}", "dt", (double)settings->dt, "steps", b->times.steps,
                "conserve", settings->conserve, "identical", identical, "results", results);
    TRY(report_write(report, b->options, error));
    if (!identical)
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "the results were not identical; this build or device cannot be trusted");
    return PILEUS_OK;
}

static pileus_status prepare(scheme_benchmark *b, pileus_error *error) {
    const column_box own = b->input.patch.box,
                     box = {0, 0, own.nx * b->options->tile_x, own.ny * b->options->tile_y};
    TRY(patch_create(&b->work, b->options->scheme, b->input.tiled, box, error));
    TRY(patch_create(&b->answer, b->options->scheme, b->input.tiled, box, error));
    return engine_open_host(&b->engine, &b->host, error);
}

static pileus_status run_benchmark(scheme_benchmark *b, pileus_error *error) {
    const cli_options *options = b->options;
    const rank_hardware *hardware = &b->engine.hardware;
    TRY(timings_create(&b->times, options, b->team, error));
    TRY(input_open(&b->input, options, b->team, error));
    TRY(engine_open(&b->engine, b->team, bench_request(options), error));
    TRY(input_read(&b->input, hardware, 0, 1.0 + 1.6 * options->tile_x * options->tile_y, error));
    TRY(team_agree(b->team, prepare(b, error), error));
    TRY(time_backends(b, error));
    const double share = (double)grid_cells(&b->work.grid) / domain_cells(b->input.tiled);
    json_auto_t *report = report_begin(b->team, hardware, b->engine.gpu, share);
    return b->team->rank == 0 ? report_benchmark(b, report, error) : PILEUS_OK;
}

pileus_status command_bench_scheme(const cli_options *options, const rank_team *team,
                                   pileus_error *error) {
    scheme_benchmark b = {options, team, .times = {BACKENDS, .parts = 1, USUAL_STEPS, MOST_STEPS}};
    const pileus_status status = run_benchmark(&b, error);
    free(b.times.us);
    patch_free(&b.work);
    patch_free(&b.answer);
    pileus_context_destroy(b.host);
    engine_close(&b.engine);
    input_close(&b.input);
    return status;
}
