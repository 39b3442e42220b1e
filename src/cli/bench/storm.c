/* pileus bench storm: the same steps of a case on the host and then on the GPU. */
#include "src/cli/bench/storm.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "base/timer.h"
#include "src/cli/commands.h"
#include "src/cli/run/request.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/output/schedule.h"

enum { WARM_UP_STEPS = 2 };

/* A simulated device's time is only that of its own clock. Steps below 0 are not recorded. */
static pileus_status time_step(const storm_benchmark *b, storm_model *model, storm_trial *trial,
                               int64_t step, pileus_error *error) {
    const rank_team *team = b->team;
    const storm_usage before = storm_model_usage(model);
    const double span = before.timeline->span;
    step_request request = {.steps_left = b->steps - 1 - step};
    MPI_Barrier(team->all);
    const double began = timer_now();
    TRY(storm_model_step(model, &request, error));
    const double by_wall = timer_now() - began;
    const storm_usage after = storm_model_usage(model);
    if (step < 0)
        return PILEUS_OK;
    const double by_devices = after.timeline->span - span;
    trial->step_us[WHOLE_STEP][step] =
        1e6 * team_max(team, trial->is_simulated ? by_devices : by_wall);
    for (int phase = 0; phase < STORM_PHASES; phase++)
        trial->step_us[phase][step] =
            1e6 * team_sum(team, after.seconds[phase] - before.seconds[phase]) / team->size;
    return PILEUS_OK;
}

static pileus_status time_model(const storm_benchmark *b, storm_model *model, storm_trial *trial,
                                pileus_error *error) {
    const char *unit = trial == b->trial ? "host: step" : "GPU: step";
    const double total = (double)(b->untimed_steps + b->steps);
    tell_progress(b->team->messages, unit, 0, total);
    TRY(storm_model_begin(model, error));
    for (int64_t step = -b->untimed_steps; step < b->steps; step++) {
        TRY(time_step(b, model, trial, step, error));
        tell_progress(b->team->messages, unit, (double)(b->untimed_steps + step + 1), total);
    }
    TRY(storm_model_fetch(model, false, error));
    const storm_state *state = storm_model_state(model);
    FOR_EACH_FIELD (f, state->fields.table, 0) {
        trial->digest[f] = field_digest(b->team, &state->fields, f);
    }
    trial->share = storm_share(&b->storm, state);
    return PILEUS_OK;
}

static pileus_status allocate_times(storm_trial *trial, int steps, pileus_error *error) {
    for (int part = 0; part < TIMED_PARTS; part++) /* the second half is for sorting */
        TRY(ALLOCATE(trial->step_us[part], 2 * steps, error));
    return PILEUS_OK;
}

static void summarise(storm_trial *trial, int steps) {
    for (int part = 0; part < TIMED_PARTS; part++) {
        double *sorted = trial->step_us[part] + steps;
        memcpy(sorted, trial->step_us[part], (size_t)steps * sizeof *sorted);
        trial->median_us[part] = median(sorted, steps);
    }
    trial->low_us = quantile(trial->step_us[WHOLE_STEP] + steps, steps, 0.25);
    trial->high_us = quantile(trial->step_us[WHOLE_STEP] + steps, steps, 0.75);
}

static bool all_have_gpus(const storm_benchmark *b) {
    return team_max(b->team, b->engine[ON_GPU].gpu == NO_GPU) == 0.0;
}

static pileus_status run_trial(storm_benchmark *b, int backend, pileus_error *error) {
    storm_trial *trial = &b->trial[backend];
    rank_engine *engine = &b->engine[backend];
    trial->is_simulated = team_max(b->team, engine->gpu != NO_GPU &&
                                                engine->hardware.gpus[engine->gpu].simulated) > 0.0;
    TRY(team_agree(b->team, allocate_times(trial, b->steps, error), error));
    storm_model *model = NULL;
    pileus_status status =
        storm_model_create(engine, &b->storm, b->options->balance, &model, error);
    THEN(status, time_model(b, model, trial, error));
    storm_model_destroy(model);
    TRY(status);
    summarise(trial, b->steps);
    trial->is_done = backend == ON_HOST || all_have_gpus(b);
    return PILEUS_OK;
}

static pileus_status run_benchmark(storm_benchmark *b, pileus_error *error) {
    const cli_options *options = b->options;
    TRY(bench_count_steps(options, USUAL_STEPS, MOST_STEPS, &b->steps, error));
    case_request input = run_request_of(options).input;
    input.minutes = GREATER(input.minutes, 0.0);
    TRY(case_load(&input, b->team, &b->storm, error));
    TRY(team_agree(b->team, case_tile(&b->storm, options->tile_x, options->tile_y, error), error));
    b->untimed_steps = GREATER(schedule_last_step(&b->storm.clock), WARM_UP_STEPS);
    hardware_request request = bench_request(options);
    TRY(engine_open(&b->engine[ON_GPU], b->team, request, error));
    request.device = PILEUS_DEVICE_CPU;
    TRY(engine_open(&b->engine[ON_HOST], b->team, request, error));
    TRY(run_trial(b, ON_HOST, error));
    if (all_have_gpus(b))
        TRY(run_trial(b, ON_GPU, error));
    return storm_benchmark_report(b, error);
}

pileus_status command_bench_storm(const cli_options *options, const rank_team *team,
                                  pileus_error *error) {
    storm_benchmark b = {.options = options, .team = team};
    const pileus_status status = run_benchmark(&b, error);
    for (int backend = 0; backend < STORM_BACKENDS; backend++) {
        for (int part = 0; part < TIMED_PARTS; part++)
            free(b.trial[backend].step_us[part]);
        engine_close(&b.engine[backend]);
    }
    case_free(&b.storm);
    return status;
}
