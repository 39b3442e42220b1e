/* pileus bench pressure: a case's pressure solver alone, at each depth of multigrid, on the host
 * and then on the GPU. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "src/cli/bench/bench.h"
#include "src/cli/commands.h"
#include "src/cli/run/report.h"
#include "src/storm/placement/solve_timing.h"

enum { BACKENDS = ON_GPU + 1, MOST_DEPTHS = 8, USUAL_SOLVES = 5 };

typedef struct pressure_benchmark {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine[BACKENDS];
    storm_case storm[MOST_DEPTHS]; /* the table's `parts` of them */
    timing_table times;
    solve_timing solver[MOST_DEPTHS][BACKENDS];
    bool times_gpu;
    pileus_error left_out; /* why the direct solver was not timed, or empty */
} pressure_benchmark;

/* With no `depth`, the case keeps its own. */
static pileus_status add_case(pressure_benchmark *b, const char *depth, pileus_error *error) {
    if (b->times.parts == MOST_DEPTHS)
        return BAD_INPUT(error, "--depths may have at most %d numbers", MOST_DEPTHS);
    case_request input = run_request_of(b->options).input;
    const text_value set =
        formatted("pressure_depth=%.*s", depth ? (int)strcspn(depth, ",") : 0, depth ? depth : "");
    const char *sets[MOST_SETS + 1];
    memcpy(sets, b->options->sets, sizeof sets);
    sets[input.set_count] = set.text;
    input.sets = sets;
    input.set_count += depth != NULL;
    return case_load(&input, b->team, &b->storm[b->times.parts++], error);
}

static pileus_status load_cases(pressure_benchmark *b, pileus_error *error) {
    const char *depth = b->options->depths;
    TRY(add_case(b, depth, error));
    if (!depth)
        return b->storm[0].pressure_depth > 0 ? add_case(b, "0", error) : PILEUS_OK;
    while ((depth = strchr(depth, ',')))
        TRY(add_case(b, ++depth, error));
    return PILEUS_OK;
}

static pileus_status time_depth(pressure_benchmark *b, int part, pileus_error *error) {
    for (int backend = 0; backend <= b->times_gpu; backend++) {
        rank_engine *engine = &b->engine[backend];
        solve_timing *timing = &b->solver[part][backend];
        *timing = (solve_timing){.solves = b->times.steps,
                                 .us = timings_row(&b->times, backend, part),
                                 .is_by_device = team_any(b->team, bench_is_simulated(engine))};
        TRY(solve_timing_take(engine, &b->storm[part], timing, error));
    }
    b->times_gpu = !team_any(b->team, b->engine[ON_GPU].gpu == NO_GPU); /* one may have failed */
    return PILEUS_OK;
}

/* The direct solver is left out where it does not fit, unless it was asked for. */
static pileus_status time_depths(pressure_benchmark *b, pileus_error *error) {
    for (int part = 0; part < b->times.parts; part++) {
        const pileus_status status = time_depth(b, part, error);
        if (status == PILEUS_ERROR_MEMORY && part > 0 && !b->options->depths)
            b->left_out = *error;
        else
            TRY(status);
    }
    return PILEUS_OK;
}

static json_t *report_solver(const pressure_benchmark *b, int part, int backend) {
    const solve_timing *timing = &b->solver[part][backend];
    const int depth = b->storm[part].pressure_depth;
    const double cells = storm_cells(b->storm), us = timings_of(&b->times, backend, part).median;
    printf("%5d  %-6s %14.3g %12.1f %12.1f %8.3f %10d %9.2g\n", depth,
           backend == ON_HOST ? "host" : "GPU", timing->set_up_seconds, timing->bytes / cells, us,
           1e3 * us / cells, timing->iterations, timing->residual);
    json_t *result = timings_to_json(&b->times, backend, part);
    ADD_MEMBERS(result, "{ss so sI sf sb si sf sf si sf}", "backend",
                backend == ON_HOST ? "cpu" : "cuda", "kernel", json_sprintf("pressure_%d", depth),
                "size", (json_int_t)cells, "ns_per_cell", 1e3 * us / cells, "simulated",
                timing->is_by_device, "depth", depth, "set_up_core_s", timing->set_up_seconds,
                "bytes_per_cell", timing->bytes / cells, "iterations", timing->iterations,
                "residual", timing->residual);
    return result;
}

static pileus_status report_benchmark(const pressure_benchmark *b, json_t *report,
                                      pileus_error *error) {
    const storm_case *storm = b->storm;
    printf("Pressure of %s: %d x %d x %d = %.0f cells, %d rank%s\n", storm->name, storm->x.cells,
           storm->y.cells, storm->z.cells, storm_cells(storm), b->team->size,
           plural(b->team->size));
    bench_print_devices(&b->engine[ON_GPU], b->times_gpu, b->solver[0][ON_GPU].is_by_device);
    puts("\ndepth  device  set-up core-s bytes a cell   us a solve  ns/cell iterations  residual");
    json_t *results = json_array();
    bool identical = true;
    for (int part = 0; part < b->times.parts - (b->left_out.message[0] != 0); part++)
        for (int backend = 0; backend <= b->times_gpu; backend++) {
            json_array_append_new(results, report_solver(b, part, backend));
            identical &= b->solver[part][backend].digest == b->solver[part][ON_HOST].digest;
        }
    if (b->left_out.message[0])
        printf("The direct solver is left out: %s\n", b->left_out.message);
    if (b->times_gpu)
        printf("Identical: %s\n", identical ? "yes" : "NO");
    ADD_MEMBERS(report, "{so si sb so}", "input", storm_to_json(b->options, storm), "steps",
                b->times.steps, "identical", identical, "results", results);
    TRY(report_write(report, b->options, error));
    if (!identical)
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "the host and the GPU differ in the winds after a solve; this build or device "
                    "cannot be trusted");
    return PILEUS_OK;
}

static pileus_status run_benchmark(pressure_benchmark *b, pileus_error *error) {
    b->times = (timing_table){BACKENDS, 0, USUAL_SOLVES, .most = MOST_STEPS};
    TRY(load_cases(b, error));
    TRY(timings_create(&b->times, b->options, b->team, error));
    hardware_request request = bench_request(b->options);
    TRY(engine_open(&b->engine[ON_GPU], b->team, request, error));
    request.device = PILEUS_DEVICE_CPU;
    TRY(engine_open(&b->engine[ON_HOST], b->team, request, error));
    b->times_gpu = !team_any(b->team, b->engine[ON_GPU].gpu == NO_GPU);
    TRY(time_depths(b, error));
    const rank_engine *last = &b->engine[b->times_gpu ? ON_GPU : ON_HOST];
    json_auto_t *report = report_begin(b->team, &last->hardware, last->gpu, 1.0 / b->team->size);
    return b->team->rank == 0 ? report_benchmark(b, report, error) : PILEUS_OK;
}

pileus_status command_bench_pressure(const cli_options *options, const rank_team *team,
                                     pileus_error *error) {
    pressure_benchmark b = {.options = options, .team = team};
    const pileus_status status = run_benchmark(&b, error);
    for (int backend = 0; backend < BACKENDS; backend++)
        engine_close(&b.engine[backend]);
    for (int part = 0; part < b.times.parts; part++)
        case_free(&b.storm[part]);
    free(b.times.us);
    return status;
}
