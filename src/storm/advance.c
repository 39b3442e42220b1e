/* One step of the model on all ranks, with the chores before it and the reports after it. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/storm/follow.h"
#include "src/storm/inside.h"
#include "src/storm/processes.h"

void model_take_times(storm_model *model, double *seconds) {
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

pileus_status model_copy_or_go_back(storm_model *model, bool diagnostics, bool *lost,
                                    pileus_error *error) {
    TRY(model_copy_to_host(model, diagnostics, lost, error));
    return *lost ? model_place_afresh(model, error) : PILEUS_OK;
}

/* Copies and moves are made just before a step, so that a survey still finds what the last step
 * left. */
static pileus_status do_chores(storm_model *model, bool *lost, pileus_error *error) {
    if (model->wants_move || model->wants_copy)
        TRY(model_copy_or_go_back(model, false, lost, error));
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

/* All that the device does in a step, with one wait unless the pressure iterates. The step ends at
 * `end`, in seconds. */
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
    model_take_times(model, NULL);
    subdomain_choose_column_check(sub, step, model->reports[model->team->rank].courant);
    const int64_t longest = GREATER(clock->step, clock->adaptive.most);
    const bool lays = ground_is_due(&model->ground, clock_seconds(clock, end_ticks + longest));
    const double end = clock_seconds(clock, end_ticks);
    subdomain_set_nudging(
        sub, (float)nudging_rate(&model->storm->nudging, 0.5 * (model_seconds_now(model) + end)));
    step_on_device(model, lays, end);
    model_take_times(model, model->own.seconds);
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
