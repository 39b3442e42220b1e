/* The checks on a storm's GPUs, and what is done when one fails. See docs/gpu-checks.md. */
#include <math.h>

#include "base/common.h"
#include "src/storm/inside.h"

/* The scheme is stable to 1.43 or 1.62, by its order. A flow may touch that and recover. */
static const float UNSTABLE_COURANT = 2.0f;

void model_try_gpu(storm_model *model) {
    executor *place = &model->place;
    if (!place->on_gpu)
        return;
    pileus_status status = executor_finish(place, NULL);
    const bool is_first = !model->trial;
    if (is_first)
        THEN(status,
             trial_create(model->storm, model->engine->context, &model->trial, &place->cause));
    THEN(status, trial_run(model->trial, is_first ? TRIAL_STEPS : 1, &place->cause));
    executor_note(place, status);
}

static pileus_status check_divergence(const storm_statistics *s, pileus_error *error) {
    if (s->divergence_after <= s->divergence_allowed)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_RESULT,
                "the pressure left a divergence of %.2g kg/m3/s, where rounding explains %.2g",
                s->divergence_after, s->divergence_allowed);
}

static pileus_status check_finite(const storm_model *model, const field_set *copy,
                                  pileus_error *error) {
    bool is_finite = ground_is_finite(&model->ground);
    FOR_EACH_FIELD (f, copy->table, 0) {
        is_finite = is_finite && field_set_is_finite(copy, f, model->host.host.threads);
    }
    return is_finite
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_RESULT, "a field held NaN or an infinity by step %lld",
                      (long long)model->state.step);
}

/* Messages spread one GPU's error to every rank within a step. If every GPU still passes its trial,
 * the faulty one cannot be identified, so all are given up. */
static pileus_status blame_every_gpu(storm_model *model, const pileus_error *doubt, bool *lost,
                                     pileus_error *error) {
    error_set(&model->place.cause, "%s wrong numbers: %s",
              model->gpus > 1 ? "it or another of the run's GPUs gave" : "it gave", doubt->message);
    if (model->place.on_gpu)
        executor_note(&model->place, PILEUS_ERROR_DEVICE);
    return model_gather_reports(model, lost, error);
}

pileus_status model_vouch_for_survey(storm_model *model, const storm_statistics *statistics,
                                     bool *lost, pileus_error *error) {
    pileus_error doubt;
    const bool is_doubted = model->gpus > 0 && model->has_projected &&
                            check_divergence(statistics, &doubt) != PILEUS_OK;
    if (is_doubted)
        model_try_gpu(model);
    TRY(model_gather_reports(model, lost, error));
    return is_doubted && !*lost ? blame_every_gpu(model, &doubt, lost, error) : PILEUS_OK;
}

pileus_status model_vouch_for_copy(storm_model *model, const field_set *copy, bool *lost,
                                   pileus_error *error) {
    pileus_error doubt = {""};
    pileus_status status = check_finite(model, copy, &doubt);
    if (model->gpus > 0 && model->has_projected) {
        storm_statistics statistics = {0};
        subdomain_survey_divergence(&model->subdomain, &statistics);
        THEN(status, check_divergence(&statistics, &doubt));
    }
    model_try_gpu(model);
    TRY(model_gather_reports(model, lost, error));
    if (*lost || team_agree(model->team, status, &doubt) == PILEUS_OK)
        return PILEUS_OK;
    return model->gpus > 0 ? blame_every_gpu(model, &doubt, lost, error)
                           : FAIL(error, PILEUS_ERROR_RESULT, "%s", doubt.message);
}

static void append_column(const storm_case *storm, const int *cell, pileus_error *error) {
    if (storm->x.cells > 1)
        error_append(error, "x = %.6g km, ", 1e-3 * cell_middle(&storm->x, cell[AXIS_X]));
    if (storm->y.cells > 1)
        error_append(error, "y = %.6g km, ", 1e-3 * cell_middle(&storm->y, cell[AXIS_Y]));
}

static pileus_status explain_unsolved(const storm_model *model, plane_peak unsolved,
                                      pileus_error *error) {
    const storm_case *storm = model->storm;
    error_set(error, "the pressure did not converge in %d iterations at %.6g s (step %lld): at ",
              MOST_ITERATIONS, model_seconds_now(model), (long long)model->state.step);
    append_column(storm, unsolved.cell, error);
    error_append(error, "the divergence is still %.3g times what is allowed; ",
                 (double)unsolved.value);
    if (case_has_terrain(storm))
        error_append(error, "the ground may be too steep or rough there, so smooth or lower it%s",
                     storm->pressure_depth > 0 ? ", or try --set pressure_depth=0" : "");
    else
        error_append(error, "the cells may be too uneven for multigrid, so try --set "
                            "pressure_depth=0");
    return PILEUS_ERROR_RESULT;
}

static plane_peak take_unsolved(storm_model *model) {
    return iteration_take_record(&model->subdomain, &model->usage.pressure);
}

pileus_status model_check_convergence(storm_model *model, pileus_error *error) {
    const plane_peak unsolved = take_unsolved(model);
    return unsolved.value > 0.0f ? explain_unsolved(model, unsolved, error) : PILEUS_OK;
}

static pileus_status explain_instability(const storm_model *model, plane_peak peak,
                                         pileus_error *error) {
    const storm_case *storm = model->storm;
    const double dt = model->state.pace.seconds;
    error_set(error, "the flow went unstable at %.6g s (step %lld), at ", model_seconds_now(model),
              (long long)model->state.step);
    append_column(storm, peak.cell, error);
    error_append(error, "z = %.4g km, where ",
                 1e-3 * cell_middle(&storm->z, LESSER(peak.cell[AXIS_Z], storm->z.cells - 1)));
    if (peak.value < 1e6f)
        error_append(error, "the wind crosses %.3g cells in a step of %g s", (double)peak.value,
                     dt);
    else
        error_append(error, "the wind has no bound with a step of %g s", dt);
    const double half = dt >= 2.0 ? floor(dt / 2.0) : dt / 2.0;
    if (clock_adapts(&storm->clock))
        error_append(error, "; try --set target_hcfl=%g --set min_time_step=%.3g, or less",
                     0.5 * storm->clock.adaptive.courant, half / 2.0);
    else
        error_append(error, "; try --set time_step=%g, or less", half);
    return PILEUS_ERROR_RESULT;
}

static bool is_stable(plane_peak peak) {
    return peak.value >= 0.0f && peak.value <= UNSTABLE_COURANT;
}

/* A wild flow also defeats the pressure, and is then the cause. */
static pileus_status explain_trouble(const storm_model *model, instability trouble,
                                     pileus_error *error) {
    return is_stable(trouble.peak) ? explain_unsolved(model, trouble.unsolved, error)
                                   : explain_instability(model, trouble.peak, error);
}

/* After an instability: a GPU that fails its trial is taken to be the cause. If none fails, the
 * steps are repeated. */
static pileus_status open_inquiry(storm_model *model, instability trouble, pileus_error *error) {
    bool lost = false;
    model_try_gpu(model);
    TRY(model_gather_reports(model, &lost, error));
    if (!lost)
        model->inquiry = trouble;
    return model_place_afresh(model, error);
}

pileus_status model_pursue_inquiry(storm_model *model, bool *lost, pileus_error *error) {
    if (model->inquiry.step != model->state.step + 1)
        return PILEUS_OK;
    TRY(model_copy_to_host(model, false, lost, error));
    if (*lost)
        return model_place_afresh(model, error);
    if (!model_fits_on_hosts(model))
        return PILEUS_OK;
    instability inquiry = model->inquiry;
    inquiry.is_on_hosts = true;
    inquiry.had_gpu = model->place.on_gpu;
    bool retired = false;
    context_retire_gpu(model->engine->context);
    TRY(model_gather_reports(model, &retired, error));
    TRY(model_place_afresh(model, error));
    model->inquiry = inquiry;
    return PILEUS_OK;
}

/* The GPUs were set aside for the inquiry without a notice. This gives the notice, now that they
 * stay unused. */
static pileus_status convict_retired_gpus(storm_model *model, bool had_gpu,
                                          const pileus_error *doubt, pileus_error *error) {
    pileus_error cause;
    error_set(&cause, "it or another of the run's GPUs gave wrong numbers: %s", doubt->message);
    pileus_context *context = model->engine->context;
    pileus_status status = PILEUS_OK;
    if (had_gpu) {
        context_lock_gpu(context);
        status = context_leave_after(context, PILEUS_ERROR_DEVICE, &cause, error);
    }
    return team_agree(model->team, status, error);
}

static pileus_status close_inquiry(storm_model *model, pileus_error *error) {
    const instability inquiry = model->inquiry;
    model->inquiry = (instability){0};
    pileus_error doubt;
    error_set(&doubt, "%s at step %lld, and not in the same way when that was repeated",
              is_stable(inquiry.peak) ? "the pressure did not converge" : "the flow ran wild",
              (long long)inquiry.step);
    bool lost = false;
    TRY(inquiry.is_on_hosts ? convict_retired_gpus(model, inquiry.had_gpu, &doubt, error)
                            : blame_every_gpu(model, &doubt, &lost, error));
    return model_place_afresh(model, error);
}

/* A tie goes to the first cell in the order of the rows, so any split gives the same. */
static plane_peak higher_peak(plane_peak a, plane_peak b) {
    const int axis = a.cell[AXIS_Y] == b.cell[AXIS_Y] ? AXIS_X : AXIS_Y;
    return b.value > a.value || (b.value == a.value && b.cell[axis] < a.cell[axis]) ? b : a;
}

static bool is_same_peak(plane_peak a, plane_peak b) {
    return a.value == b.value && a.cell[AXIS_X] == b.cell[AXIS_X] &&
           a.cell[AXIS_Y] == b.cell[AXIS_Y] && a.cell[AXIS_Z] == b.cell[AXIS_Z];
}

pileus_status model_check_stability(storm_model *model, pileus_error *error) {
    plane_peak peak = model->reports[0].courant;
    for (int r = 1; r < model->team->size; r++)
        peak = higher_peak(peak, model->reports[r].courant);
    model->state.pace.courant = (double)peak.value;
    const instability *inquiry = &model->inquiry;
    const instability found = {
        .step = model->state.step, .peak = peak, .unsolved = take_unsolved(model)};
    if (inquiry->step == model->state.step)
        return is_same_peak(peak, inquiry->peak) && is_same_peak(found.unsolved, inquiry->unsolved)
                   ? explain_trouble(model, found, error)
                   : close_inquiry(model, error);
    if (is_stable(peak) && found.unsolved.value == 0.0f) {
        model->state.pace.wanted = next_wanted_step(&model->storm->clock, &model->state.pace);
        return PILEUS_OK;
    }
    if (inquiry->step > 0)
        return close_inquiry(model, error);
    return model->gpus > 0 ? open_inquiry(model, found, error)
                           : explain_trouble(model, found, error);
}
