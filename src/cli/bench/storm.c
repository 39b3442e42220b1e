/* pileus bench storm: the same steps of a case on the host and then on the GPU. */
#include <stdlib.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/cli/bench/bench.h"
#include "src/cli/commands.h"
#include "src/cli/run/report.h"
#include "src/output/schedule.h"

enum { WARM_UP_STEPS = 2 };
enum { BACKENDS = ON_GPU + 1 };

/* A phase's time is the mean of the ranks', and the whole step's is that of the slowest. */
enum { WHOLE_STEP = STORM_PHASES, TIMED_PARTS };

typedef struct storm_trial {
    rank_engine engine;
    bool is_simulated;
    uint64_t digest[MOST_FIELDS]; /* of the state after the last step */
    double share;
    work_counts counts; /* of a mean step, on the rank that has most of each */
    message_path path;
} storm_trial;

typedef struct storm_benchmark {
    const cli_options *options;
    const rank_team *team;
    storm_case storm;
    int64_t untimed_steps;
    double first_minutes, first_dt; /* of the timed steps */
    timing_table times;
    storm_trial trial[BACKENDS];
    bool timed_gpu;
} storm_benchmark;

/* A simulated device's time is only that of its own clock. Steps below 0 are not recorded. */
static pileus_status time_step(const storm_benchmark *b, storm_model *model, int backend,
                               int64_t step, pileus_error *error) {
    const rank_team *team = b->team;
    const storm_usage before = storm_model_usage(model);
    const double span = before.timeline->span;
    step_request request = {.steps_left = b->times.steps - 1 - step};
    MPI_Barrier(team->all);
    const double began = timer_now();
    TRY(storm_model_step(model, &request, error));
    const double by_wall = timer_now() - began;
    const storm_usage after = storm_model_usage(model);
    if (step < 0)
        return PILEUS_OK;
    const double by_devices = after.timeline->span - span;
    timings_row(&b->times, backend, WHOLE_STEP)[step] =
        1e6 * team_max(team, b->trial[backend].is_simulated ? by_devices : by_wall);
    for (int phase = 0; phase < STORM_PHASES; phase++)
        timings_row(&b->times, backend, phase)[step] =
            1e6 * team_sum(team, after.seconds[phase] - before.seconds[phase]) / team->size;
    return PILEUS_OK;
}

static work_counts counts_of_a_step(const storm_benchmark *b, work_counts before,
                                    work_counts after) {
    const double steps = b->times.steps;
    work_counts most;
    most.kernels = team_max(b->team, after.kernels - before.kernels) / steps;
    most.launches = team_max(b->team, after.launches - before.launches) / steps;
    most.host_waits = team_max(b->team, after.host_waits - before.host_waits) / steps;
    most.host_bytes = team_max(b->team, after.host_bytes - before.host_bytes) / steps;
    return most;
}

/* Steps up to --minutes. Where steps adapt, their number is known only afterwards. */
static pileus_status warm_up(storm_benchmark *b, storm_model *model, int backend, const char *unit,
                             pileus_error *error) {
    const storm_state *state = storm_model_state(model);
    const case_clock *clock = &b->storm.clock;
    for (;;) {
        const int64_t left = GREATER(clock_steps_left(clock, state->ticks, state->pace.wanted),
                                     WARM_UP_STEPS - state->step);
        tell_progress(b->team->messages, unit, (double)state->step,
                      (double)(state->step + left + b->times.steps));
        if (left <= 0)
            break;
        TRY(time_step(b, model, backend, -left, error));
    }
    b->untimed_steps = state->step;
    b->first_minutes = schedule_minutes(clock, state->ticks);
    return PILEUS_OK;
}

static pileus_status time_model(storm_benchmark *b, storm_model *model, int backend,
                                pileus_error *error) {
    storm_trial *trial = &b->trial[backend];
    const char *unit = backend == ON_HOST ? "host: step" : "GPU: step";
    TRY(storm_model_begin(model, error));
    TRY(warm_up(b, model, backend, unit, error));
    const double total = (double)(b->untimed_steps + b->times.steps);
    const work_counts before = storm_model_usage(model).counts;
    for (int step = 0; step < b->times.steps; step++) {
        TRY(time_step(b, model, backend, step, error));
        b->first_dt = step == 0 ? storm_model_state(model)->pace.seconds : b->first_dt;
        tell_progress(b->team->messages, unit, (double)(b->untimed_steps + step + 1), total);
    }
    trial->counts = counts_of_a_step(b, before, storm_model_usage(model).counts);
    trial->path = storm_model_usage(model).path;
    TRY(storm_model_fetch(model, false, error));
    const storm_state *state = storm_model_state(model);
    FOR_EACH_FIELD (f, state->fields.table, 0) {
        trial->digest[f] = field_digest(b->team, &state->fields, f);
    }
    trial->share = storm_share(&b->storm, state);
    return PILEUS_OK;
}

static pileus_status run_trial(storm_benchmark *b, int backend, pileus_error *error) {
    storm_trial *trial = &b->trial[backend];
    trial->is_simulated = team_any(b->team, bench_is_simulated(&trial->engine));
    storm_model *model = NULL;
    pileus_status status =
        storm_model_create(&trial->engine, &b->storm, b->options->balance, &model, error);
    THEN(status, time_model(b, model, backend, error));
    storm_model_destroy(model);
    return status;
}

static double median_us(const storm_benchmark *b, int backend, int part) {
    return timings_of(&b->times, backend, part).median;
}

static double ns_per_cell(const storm_benchmark *b, int backend, int part) {
    return 1e3 * median_us(b, backend, part) / storm_cells(&b->storm);
}

/* The names of the fields whose bits differ; empty if none do. */
static pileus_error differing_fields(const storm_benchmark *b) {
    pileus_error names = {""};
    const field_table table = field_table_of(&b->storm);
    for (int field = 0; field < table.count && b->timed_gpu; field++)
        if (b->trial[ON_HOST].digest[field] != b->trial[ON_GPU].digest[field])
            error_append(&names, "%s%s", names.message[0] ? ", " : "", table.row[field].name);
    return names;
}

static void print_steps(const storm_benchmark *b) {
    const storm_case *storm = &b->storm;
    printf("Storm %s: %d x %d x %d = %.0f cells, steps of %g s from %.6g minutes, %d rank%s\n",
           storm->name, storm->x.cells, storm->y.cells, storm->z.cells, storm_cells(storm),
           b->first_dt, b->first_minutes, b->team->size, plural(b->team->size));
    bench_print_devices(&b->trial[ON_GPU].engine, b->timed_gpu, b->trial[ON_GPU].is_simulated);
    printf("\n%6s %14s%s\n", "step", "host us", b->timed_gpu ? "         GPU us" : "");
    for (int step = 0; step < b->times.steps; step++) {
        printf("%6d", step + 1);
        for (int backend = 0; backend <= b->timed_gpu; backend++)
            printf(" %14.1f", timings_row(&b->times, backend, WHOLE_STEP)[step]);
        putchar('\n');
    }
}

static void print_phases(const storm_benchmark *b) {
    printf("\n%-24s %12s %9s%s\n", "median of the steps", "host us", "ns/cell",
           b->timed_gpu ? "       GPU us   ns/cell  speed-up" : "");
    for (int part = 0; part < TIMED_PARTS; part++) {
        printf("%-24s", part == WHOLE_STEP ? "whole step" : PHASE_LABELS[part].heading);
        for (int backend = 0; backend <= b->timed_gpu; backend++)
            printf(" %12.1f %9.3f", median_us(b, backend, part), ns_per_cell(b, backend, part));
        if (b->timed_gpu && median_us(b, ON_GPU, part) > 0.0 && part != PHASE_WAITING &&
            part != PHASE_BALANCING)
            printf(" %8.2fx", timings_of(&b->times, ON_GPU, part).speed_up);
        putchar('\n');
    }
    putchar('\n');
    for (int backend = 0; backend <= b->timed_gpu; backend++) {
        const timing_summary us = timings_of(&b->times, backend, WHOLE_STEP);
        printf("%s: %.4g million cell-steps a second; half of the steps took %.1f to %.1f us.\n",
               backend == ON_HOST ? "Host" : "GPU", 1e3 / ns_per_cell(b, backend, WHOLE_STEP),
               us.low, us.high);
    }
}

static void print_counts(const storm_trial *gpu) {
    const work_counts *counts = &gpu->counts;
    printf("For each step a GPU runs %.1f kernels in %.1f launches, the host waits %.1f times, and "
           "%.3g MB cross the bus.\n",
           counts->kernels, counts->launches, counts->host_waits, 1e-6 * counts->host_bytes);
    report_print_path(gpu->path);
}

/* NULL for a part that some step did not have, since times must be positive to be compared. */
static json_t *result_to_json(const storm_benchmark *b, int backend, int part) {
    for (int step = 0; step < b->times.steps; step++)
        if (timings_row(&b->times, backend, part)[step] <= 0.0)
            return NULL;
    json_t *result = timings_to_json(&b->times, backend, part);
    ADD_MEMBERS(result, "{ss so sI sf sb}", "backend", backend == ON_HOST ? "cpu" : "cuda",
                "kernel",
                part == WHOLE_STEP ? json_string("storm")
                                   : json_sprintf("storm_%s", PHASE_LABELS[part].key),
                "size", (json_int_t)storm_cells(&b->storm), "ns_per_cell",
                ns_per_cell(b, backend, part), "simulated", b->trial[backend].is_simulated);
    const work_counts *counts = &b->trial[backend].counts;
    if (backend == ON_GPU && part == WHOLE_STEP)
        ADD_MEMBERS(result, "{sf sf sf sf ss}", "kernels", counts->kernels, "launches",
                    counts->launches, "host_waits", counts->host_waits, "host_bytes",
                    counts->host_bytes, "messages", message_path_key(b->trial[backend].path));
    return result;
}

/* The whole steps come first. */
static json_t *results_to_json(const storm_benchmark *b) {
    json_t *results = json_array();
    for (int row = -1; row < PHASE_WAITING; row++)
        for (int backend = 0; backend <= b->timed_gpu; backend++)
            json_array_append_new(results, result_to_json(b, backend, row < 0 ? WHOLE_STEP : row));
    return results;
}

static pileus_status report_benchmark(const storm_benchmark *b, json_t *report,
                                      pileus_error *error) {
    const pileus_error differing = differing_fields(b);
    const bool identical = !differing.message[0];
    const int steps = b->times.steps;
    const long long all_steps = b->untimed_steps + steps;
    ADD_MEMBERS(report, "{so sf si sI sb so}", "input", storm_to_json(b->options, &b->storm), "dt",
                b->first_dt, "steps", steps, "first_step", (json_int_t)b->untimed_steps,
                "identical", identical, "results", results_to_json(b));
    print_steps(b);
    print_phases(b);
    if (b->timed_gpu) {
        print_counts(&b->trial[ON_GPU]);
        printf("Identical after %lld steps: %s\n", all_steps, identical ? "yes" : "NO");
    }
    TRY(report_write(report, b->options, error));
    if (!identical)
        return FAIL(error, PILEUS_ERROR_RESULT,
                    "after %lld steps the host and the GPU differ in %s; this build or "
                    "device cannot be trusted",
                    all_steps, differing.message);
    return PILEUS_OK;
}

static pileus_status run_benchmark(storm_benchmark *b, pileus_error *error) {
    const cli_options *options = b->options;
    storm_trial *host = &b->trial[ON_HOST], *gpu = &b->trial[ON_GPU];
    b->times = (timing_table){BACKENDS, TIMED_PARTS, USUAL_STEPS, .most = MOST_STEPS};
    TRY(timings_create(&b->times, options, b->team, error));
    case_request input = run_request_of(options).input;
    input.minutes = GREATER(input.minutes, 0.0);
    TRY(case_load(&input, b->team, &b->storm, error));
    TRY(team_agree(b->team, case_tile(&b->storm, options->tile_x, options->tile_y, error), error));
    hardware_request request = bench_request(options);
    TRY(engine_open(&gpu->engine, b->team, request, error));
    request.device = PILEUS_DEVICE_CPU;
    TRY(engine_open(&host->engine, b->team, request, error));
    TRY(run_trial(b, ON_HOST, error));
    if (!team_any(b->team, gpu->engine.gpu == NO_GPU))
        TRY(run_trial(b, ON_GPU, error));
    b->timed_gpu = !team_any(b->team, gpu->engine.gpu == NO_GPU); /* one may have failed */
    const storm_trial *last = b->timed_gpu ? gpu : host;
    json_auto_t *report =
        report_begin(b->team, &last->engine.hardware, last->engine.gpu, last->share);
    return b->team->rank == 0 ? report_benchmark(b, report, error) : PILEUS_OK;
}

pileus_status command_bench_storm(const cli_options *options, const rank_team *team,
                                  pileus_error *error) {
    storm_benchmark b = {.options = options, .team = team};
    const pileus_status status = run_benchmark(&b, error);
    for (int backend = 0; backend < BACKENDS; backend++)
        engine_close(&b.trial[backend].engine);
    free(b.times.us);
    case_free(&b.storm);
    return status;
}
