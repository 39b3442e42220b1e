/* The table and the JSON of pileus bench SCHEME. */
#include "src/cli/bench/scheme.h"
#include "src/cli/input.h"

/* A step reads each of the patch's arrays, and writes those that are carried. */
static double bytes_per_cell(const microphysics_scheme *scheme) {
    int passes = patch_count_arrays(scheme, AT_CELLS);
    for (int a = 0; a < array_count(scheme); a++)
        passes += array_has(scheme, a, IS_CARRIED);
    return (double)sizeof(float) * passes;
}

static double ns_per_cell(const scheme_benchmark *b, int backend) {
    return 1e3 * b->times[backend].median_us / b->cells;
}

static double bandwidth_share(const scheme_benchmark *b, int backend) {
    return 1e9 * bytes_per_cell(b->options->scheme) / ns_per_cell(b, backend) /
           b->times[backend].bandwidth;
}

static void print_steps(const scheme_benchmark *b) {
    printf("\n%6s", "step");
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->times[backend].measured)
            printf(" %14s us", SCHEME_BACKENDS[backend].heading);
    for (int step = 0; step < b->steps; step++) {
        printf("\n%6d", step + 1);
        for (int backend = 0; backend < BACKENDS; backend++)
            if (b->times[backend].measured)
                printf(" %17.1f", b->times[backend].step_us[step]);
    }
    printf("\n\n%-14s %12s %25s %10s %9s %10s  %s\n", "", "median us", "spread (quartiles)",
           "ns/cell", "speed-up", "identical", "share of memory bandwidth");
}

static void print_summary(const scheme_benchmark *b, int backend) {
    const backend_times *times = &b->times[backend];
    printf("%-14s %12.1f %11.1f to %10.1f %10.4g", SCHEME_BACKENDS[backend].heading,
           times->median_us, times->low_us, times->high_us, ns_per_cell(b, backend));
    if (backend != COPIES)
        printf(" %8.2fx %10s", b->times[HOST].median_us / times->median_us,
               times->identical ? "yes" : "NO");
    if (times->bandwidth > 0.0)
        printf("  %.0f%% of %.1f GB/s", 100.0 * bandwidth_share(b, backend),
               1e-9 * times->bandwidth);
    putchar('\n');
}

static void print_report(const scheme_benchmark *b) {
    const rank_hardware *hardware = &b->engine.hardware;
    printf("%s on %s: %.0f cells, steps of %g s, %d rank%s\n", b->options->scheme->title,
           b->input.path, b->cells, (double)b->settings.dt, b->team->size,
           b->team->size > 1 ? "s" : "");
    printf("Host: %s\n", hardware_identity(hardware, NO_GPU).name);
    if (b->times[RESIDENT].measured || b->times[STREAMED].measured)
        printf("GPU: %s%s\n", b->engine.known.identity.name,
               hardware->gpus[b->engine.gpu].simulated
                   ? " (simulated: its times are not measurements)"
                   : "");
    else
        bench_print_no_gpu(hardware);
    print_steps(b);
    for (int backend = 0; backend < BACKENDS; backend++)
        if (b->times[backend].measured)
            print_summary(b, backend);
    if (b->times[COPIES].measured)
        printf("With transfers, the step takes %.2f times as long as its copies alone.\n",
               b->times[STREAMED].median_us / b->times[COPIES].median_us);
}

static json_t *result_to_json(const scheme_benchmark *b, int backend) {
    const backend_times *times = &b->times[backend];
    json_t *steps = bench_times_to_json(times->step_us, b->steps);
    json_t *result = json_pack(
        "{ss ss sI sf sf s[ff] sf sb sb so}", "backend", SCHEME_BACKENDS[backend].name, "kernel",
        b->options->scheme->name, "size", (json_int_t)b->cells, "ns_per_cell",
        ns_per_cell(b, backend), "median_us", times->median_us, "quartiles_us", times->low_us,
        times->high_us, "speed_up", b->times[HOST].median_us / times->median_us, "identical",
        times->identical, "simulated",
        backend != HOST && b->engine.hardware.gpus[b->engine.gpu].simulated, "step_us", steps);
    if (times->bandwidth > 0.0)
        json_object_update_new(result,
                               json_pack("{sf sf}", "bandwidth_bytes_per_s", times->bandwidth,
                                         "bandwidth_share", bandwidth_share(b, backend)));
    return result;
}

pileus_status scheme_benchmark_report(const scheme_benchmark *b, pileus_error *error) {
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
