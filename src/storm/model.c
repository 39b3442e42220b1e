#include "src/storm/model.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/timer.h"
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
    model->copy.pace = model->state.pace;
    model->copy.frame = model->state.frame;
    model->copy.tracker = model->state.tracker;
    model->copy.head_start = model->state.head_start;
}

void model_take_time_back(storm_model *model) {
    model->state.step = model->state.copy_step;
    model->state.ticks = model->state.copy_ticks;
    model->state.pace = model->copy.pace;
    model->state.frame = model->copy.frame;
    model->state.tracker = model->copy.tracker;
    model->state.head_start = model->copy.head_start;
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
        model_take_times(model, NULL);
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
        TRY(model_copy_or_go_back(model, diagnostics, &lost, error));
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
        TRY(model_copy_or_go_back(model, false, &lost, error));
    }
    return model_check_convergence(model, error);
}

storm_usage storm_model_usage(const storm_model *model) {
    return model->usage;
}
