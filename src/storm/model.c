#include "src/storm/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "src/storm/follow.h"
#include "src/storm/inside.h"
#include "src/storm/processes.h"

static pileus_status prepare(storm_model *model, pileus_error *error) {
    rank_engine *engine = model->engine;
    const rank_team *team = model->team;
    pileus_status status = ALLOCATE(model->reports, team->size, error);
    THEN(status, timeline_create(&model->timeline, team->size, error));
    model->usage.timeline = &model->timeline;
    THEN(status, shares_create(&model->shares, model->storm, engine, error));
    TRY(team_agree(team, status, error));
    const bool has_gpu = engine->gpu != NO_GPU,
               insists = engine->hardware.request.device == PILEUS_DEVICE_GPU;
    model->may_go_back = team_any(team, has_gpu) && team_sum(team, insists) < team->size;
    const column_box box = model->shares.balancer[WORK_COLUMNS].boxes[team->rank];
    TRY(model_check_memory(model, box, model->shares.balancer[WORK_MODES].boxes[team->rank],
                           error));
    TRY(engine_prepare(engine, model->storm->z.cells, error));
    TRY(message_path_choose(team, engine->context, &model->usage.path, error));
    model->host = executor_on_host(engine->context->options.threads);
    status = pressure_create(&model->solver, model->storm, error);
    model->ground = (storm_ground){
        .team = team, .threads = engine->context->options.threads, .frame = &model->state.frame};
    THEN(status, ground_create(&model->ground, model->storm, error));
    model->state.ground = &model->ground;
    model->state.frame = frame_of_case(model->storm);
    const field_layout layout = layout_with_halos(model->table.domain, box);
    field_set_create(&model->state.fields, &model->host, &model->table, &layout, 0);
    THEN(status, executor_finish(&model->host, error));
    TRY(team_agree(team, status, error));
    fields_start_case(&model->state.fields, model->storm);
    return PILEUS_OK;
}

pileus_status storm_model_create(rank_engine *engine, const storm_case *storm, bool balance,
                                 storm_model **model, pileus_error *error) {
    TRY(team_agree(engine->team, ALLOCATE(*model, 1, error), error));
    (*model)->engine = engine;
    (*model)->team = engine->team;
    (*model)->storm = storm;
    (*model)->table = field_table_of(storm);
    (*model)->balances = balance && engine->team->size > 1;
    (*model)->place.phase = PHASE_IDLE;
    (*model)->state.pace = (step_pace){.seconds = case_dt(storm), .wanted = storm->clock.step};
    return prepare(*model, error);
}

void storm_model_destroy(storm_model *model) {
    if (!model)
        return;
    model_take_down(model);
    trial_destroy(model->trial);
    field_set_free(&model->state.fields, &model->host);
    parcel_list_free(&model->state.parcels);
    parcel_list_free(&model->second_parcels);
    ground_free(&model->ground);
    pressure_free(&model->solver);
    pool_free(&model->timeline.pool);
    shares_free(&model->shares);
    free(model->reports);
    free(model);
}

storm_state *storm_model_state(storm_model *model) {
    return &model->state;
}

void model_keep_time(storm_model *model) {
    model->state.copy_step = model->state.step;
    model->state.copy_ticks = model->state.ticks;
    model->copy_pace = model->state.pace;
    model->copy_frame = model->state.frame;
    model->copy_tracker = model->state.tracker;
    model->copy_head_start = model->state.head_start;
}

void model_take_time_back(storm_model *model) {
    model->state.step = model->state.copy_step;
    model->state.ticks = model->state.copy_ticks;
    model->state.pace = model->copy_pace;
    model->state.frame = model->copy_frame;
    model->state.tracker = model->copy_tracker;
    model->state.head_start = model->copy_head_start;
}

double model_seconds_now(const storm_model *model) {
    return state_seconds(&model->state, &model->storm->clock);
}

/* Parcels that no checkpoint has brought start here. */
static pileus_status release_first_parcels(storm_model *model, pileus_error *error) {
    storm_state *state = &model->state;
    const case_parcels *all = &model->storm->parcels;
    if (all->count > 0 && state->parcels.released == 0 && all->release->seconds == AT_THE_BEGINNING)
        state->parcels_began = model_seconds_now(model);
    return parcels_release(&state->parcels, model->storm, state->fields.layout.box,
                           model_seconds_now(model), error);
}

pileus_status storm_model_begin(storm_model *model, pileus_error *error) {
    executor_note(&model->host, release_first_parcels(model, &model->host.cause));
    model_keep_time(model);
    if (model->ground.kept.laid_at < 0.0)
        model->ground.kept.laid_at = model_seconds_now(model);
    model->own.has_new_rates = true;
    bool lost = false;
    TRY(model_gather_reports(model, &lost, error));
    TRY(model_place_afresh(model, error));
    model->next_copy_at = timer_now() + SECONDS_BETWEEN_COPIES;
    model->timeline.moves = 0; /* the first split is not one */
    return PILEUS_OK;
}

/* Adds the executor's times to the usage, and gives the working ones by kind. */
static void take_times(storm_model *model, double *seconds) {
    for (int phase = 0; phase < STORM_PHASES; phase++) {
        const double spent = model->place.seconds[phase];
        model->place.seconds[phase] = 0.0;
        model->usage.seconds[phase] += spent;
        if (seconds && phase < PHASE_WAITING)
            seconds[phase == PHASE_MODES ? WORK_MODES : WORK_COLUMNS] += spent;
    }
}

/* The ranks wait for each other after each kind of work. */
static void observe_times(storm_model *model, bool is_typical) {
    double longest[STORM_WORKS] = {0};
    for (int r = 0; r < model->team->size; r++) {
        const double *seconds = model->reports[r].seconds;
        bool has_work = false;
        if (is_typical)
            shares_observe(&model->shares, r, seconds);
        for (int work = 0; work < STORM_WORKS; work++) {
            longest[work] = fmax(longest[work], seconds[work]);
            has_work = has_work || box_columns(model->shares.balancer[work].boxes[r]) > 0;
        }
        model->timeline.seconds[r] = has_work ? seconds[WORK_COLUMNS] + seconds[WORK_MODES] : 0.0;
    }
    timeline_add_step(&model->timeline, longest[WORK_COLUMNS] + longest[WORK_MODES]);
}

/* Runs a call, and counts its time on the wall clock for a phase. */
#define TIMED(model, phase, call)                                                                  \
    do {                                                                                           \
        const double began = timer_now();                                                          \
        TRY(call);                                                                                 \
        (model)->usage.seconds[phase] += timer_now() - began;                                      \
    } while (0)

static pileus_status copy_or_go_back(storm_model *model, bool diagnostics, bool *lost,
                                     pileus_error *error) {
    TRY(model_copy_to_host(model, diagnostics, lost, error));
    return *lost ? model_place_afresh(model, error) : PILEUS_OK;
}

/* Copies and moves are made just before a step, so that a survey still finds what the last step
 * left. */
static pileus_status do_chores(storm_model *model, bool *lost, pileus_error *error) {
    if (model->wants_move || model->wants_copy)
        TRY(copy_or_go_back(model, false, lost, error));
    if (model->wants_move)
        TRY(model_rebalance(model, error));
    return *lost ? PILEUS_OK : model_pursue_inquiry(model, lost, error);
}

static void add_counts(work_counts *sum, work_counts before, work_counts after) {
    sum->kernels += after.kernels - before.kernels;
    sum->launches += after.launches - before.launches;
    sum->host_waits += after.host_waits - before.host_waits;
    sum->host_bytes += after.host_bytes - before.host_bytes;
}

/* All that the device does in a step, with one wait. The step ends at `end`, in seconds. */
static void step_on_device(storm_model *model, bool lays, double end) {
    subdomain *sub = &model->subdomain;
    const work_counts before = executor_counts(&model->place);
    if (lays)
        live_ground_aim(&sub->ground, end);
    executor_begin_step(&model->place);
    subdomain_step(sub, model->state.step == 0);
    if (lays) {
        live_ground_lay(&sub->ground);
        subdomain_clear_planes(sub, 0);
    }
    executor_finish(&model->place, NULL);
    add_counts(&model->usage.counts, before, executor_counts(&model->place));
}

static double length_of_step(const storm_model *model, int64_t end_ticks) {
    return clock_seconds(&model->storm->clock, end_ticks - model->state.ticks) -
           model->state.head_start;
}

/* This rank's work in a step, and its report. */
static void advance_subdomain(storm_model *model, int64_t end_ticks) {
    subdomain *sub = &model->subdomain;
    const case_clock *clock = &model->storm->clock;
    const int64_t step = model->state.step;
    sub->usual.step = sub->usual.dt = (float)length_of_step(model, end_ticks);
    sub->step_before = (float)model->state.pace.seconds;
    executor_note(&model->host, steer_grid(sub, &model->state, &model->host.cause));
    executor_finish(&model->place, NULL);
    take_times(model, NULL);
    subdomain_choose_column_check(sub, step, model->reports[model->team->rank].courant);
    const int64_t longest = GREATER(clock->step, clock->adaptive.most);
    const bool lays = ground_is_due(&model->ground, clock_seconds(clock, end_ticks + longest));
    const double end = clock_seconds(clock, end_ticks);
    subdomain_set_nudging(
        sub, (float)nudging_rate(&model->storm->nudging, 0.5 * (model_seconds_now(model) + end)));
    step_on_device(model, lays, end);
    take_times(model, model->own.seconds);
    column_check_finish(&sub->column_check, &model->place);
    model->has_projected = true;
    model->own.courant = subdomain_fastest(sub);
    model->own.wants_copy = model->place.on_gpu && timer_now() > model->next_copy_at;
    model->own.parcels_leave = live_parcels_leave(&sub->parcels);
    model->own.was_cold = model->is_cold;
    model->is_cold = false;
    if (lays)
        executor_note(&model->host, live_ground_settle(&sub->ground, end, &model->host.cause));
}

static pileus_status settle_parcels(storm_model *model, pileus_error *error) {
    bool any_leave = false;
    for (int r = 0; r < model->team->size; r++)
        any_leave = any_leave || model->reports[r].parcels_leave;
    return live_parcels_settle(&model->subdomain.parcels, any_leave, model_seconds_now(model),
                               error);
}

/* One step of the subdomain, unless a GPU is lost, which takes it back to the host's copy. */
static pileus_status advance(storm_model *model, int64_t steps_left, pileus_error *error) {
    bool lost = false;
    TIMED(model, PHASE_BALANCING, do_chores(model, &lost, error));
    if (lost)
        return PILEUS_OK;
    const int64_t end = next_step_end(&model->storm->clock, model->state.ticks, &model->state.pace);
    advance_subdomain(model, end);
    TIMED(model, PHASE_WAITING, model_gather_reports(model, &lost, error));
    if (lost) {
        TIMED(model, PHASE_BALANCING, model_place_afresh(model, error));
        return PILEUS_OK;
    }
    model->state.pace.seconds = length_of_step(model, end);
    model->state.pace.divergence = model->state.head_start = 0.0;
    model->state.ticks = end;
    TIMED(model, PHASE_HALOS, settle_parcels(model, error));
    bool is_typical = model->state.step++ > 0; /* the first step has more projections */
    for (int r = 0; r < model->team->size; r++) {
        model->wants_copy = model->wants_copy || model->reports[r].wants_copy;
        is_typical = is_typical && !model->reports[r].was_cold;
    }
    observe_times(model, is_typical);
    model->wants_move =
        model->balances && is_typical && shares_want_move(&model->shares, steps_left);
    return model_check_stability(model, error);
}

void state_restart_rates(storm_state *state, const case_clock *clock) {
    FOR_EACH_FIELD (f, state->fields.table, IS_RATE) {
        const grid_array *sums = &state->fields.field[f];
        memset(sums->at - sums->shape.before, 0, sums->shape.size * sizeof(float));
    }
    state->rates.began = state_seconds(state, clock);
}

/* The host's copy is of this step, as the frame was made from it. If the GPU fails here, the step
 * finds that out, and goes back to this copy. */
static void restart_swaths_and_rates(storm_model *model) {
    FOR_EACH_FIELD (f, &model->table, IS_SWATH) {
        const grid_array *swath = &model->state.fields.field[f];
        memset(swath->at, 0, swath->shape.size * sizeof(float));
    }
    subdomain_clear_planes(&model->subdomain, IS_SWATH);
    ground_clear_swaths(&model->ground);
    live_ground_upload(&model->subdomain.ground);
    state_restart_rates(&model->state, &model->storm->clock);
    FOR_EACH_FIELD (f, &model->table, IS_RATE) {
        array_upload(&model->subdomain.now.field[f], &model->state.fields.field[f], &model->place);
    }
    model->state.rates.is_over = false;
}

pileus_status storm_model_step(storm_model *model, step_request *request, pileus_error *error) {
    if (model->state.rates.is_over && !model->has_fetched) /* the frame came before a checkpoint */
        TRY(storm_model_fetch(model, false, error));
    if (model->state.rates.is_over)
        restart_swaths_and_rates(model);
    model->wants_to_stop = model->wants_to_save = false;
    model->own.wants_to_stop = request->wants_to_stop;
    model->own.wants_to_save = request->wants_to_save;
    TRY(advance(model, request->steps_left, error));
    request->wants_to_stop = model->wants_to_stop;
    request->wants_to_save = model->wants_to_save;
    return PILEUS_OK;
}

static void survey_rain(storm_model *model, storm_statistics *statistics) {
    live_ground_look(&model->subdomain.ground, model->ground.rain + 1, model_seconds_now(model));
    const ground_rain rain = ground_total_rain(&model->ground);
    statistics->rain_mass = rain.mass;
    statistics->most_rain = rain.most;
}

pileus_status storm_model_survey(storm_model *model, storm_statistics *statistics,
                                 pileus_error *error) {
    for (bool lost = true; lost;) {
        subdomain_survey(&model->subdomain, statistics);
        if (model->storm->microphysics)
            survey_rain(model, statistics);
        TRY(model_vouch_for_survey(model, statistics, &lost, error));
        take_times(model, NULL);
        if (lost)
            TIMED(model, PHASE_BALANCING, model_place_afresh(model, error));
    }
    if (model->has_projected) /* otherwise the subdomain is new, and knows nothing of the step */
        model->state.pace.divergence = statistics->divergence_before;
    statistics->divergence_before = model->state.pace.divergence;
    statistics->courant = model->state.pace.courant;
    return PILEUS_OK;
}

pileus_status storm_model_fetch(storm_model *model, bool diagnostics, pileus_error *error) {
    subdomain *sub = &model->subdomain;
    for (bool lost = true; lost;) {
        live_ground_look(&sub->ground, model->ground.planes, model_seconds_now(model));
        TRY(copy_or_go_back(model, diagnostics, &lost, error));
    }
    model->has_fetched = true;
    const double period = model_seconds_now(model) - model->state.rates.began;
    model->state.rate_scale = period > 0.0 ? (float)(1.0 / period) : 0.0f;
    const array_shape shape = sub->layout.columns;
    const grid_planes planes = {sub->setting.columns, model->state.on_ground.at, shape.stride_y,
                                (ptrdiff_t)shape.size};
    return ground_read_under(&model->ground, planes, model_seconds_now(model), error);
}

void storm_model_end_frame(storm_model *model) {
    model->state.rates.is_over = true;
}

/* The projected winds are copied back, since a later fault would return to the host's copy. */
pileus_status storm_model_take_up(storm_model *model, bool projects, pileus_error *error) {
    subdomain *sub = &model->subdomain;
    TRY(fields_supply_numbers(&model->state.fields, model->storm, error));
    FOR_EACH_FIELD (f, &model->table, IS_NUMBER) {
        executor_find_clear_air(&model->place, &sub->grid, model->state.fields.field[f].at);
    }
    subdomain_upload(sub);
    subdomain_fill_halos(sub);
    for (bool lost = projects; lost;) {
        project(sub, &sub->now, 0.0f, true);
        queue_run(sub->queue);
        model->has_projected = true;
        TRY(copy_or_go_back(model, false, &lost, error));
    }
    return PILEUS_OK;
}

storm_usage storm_model_usage(const storm_model *model) {
    return model->usage;
}
