#include "src/storm/placement/solve_timing.h"

#include <string.h>

#include "base/statistics.h"
#include "src/parallel/resources.h"
#include "src/storm/inside.h"
#include "src/storm/pressure/flat.h"
#include "src/storm/pressure/iteration.h"
#include "src/storm/processes.h"

/* None passes the domain's sides, the ground or the lid. */
static float random_wind(int axis, const int point[AXES]) {
    uint64_t bits = (uint64_t)axis;
    for (int along = 0; along < AXES; along++)
        bits = random_bits(bits, (uint64_t)point[along] + 1);
    return point[axis] == 0 ? 0.0f : (float)(bits >> 40) * 0x1p-23f - 1.0f;
}

static void stir(field_set *fields) {
    const column_box box = fields->layout.box;
    for (int axis = 0; axis < AXES; axis++) {
        const grid_array *wind = &fields->field[wind_field(axis)];
        if (box_columns(box) > 0)
            memset(wind->at - wind->shape.before, 0, wind->shape.size * sizeof(float));
        for (int y = 0; y < box.ny; y++)
            for (int k = 0; k < fields->table->domain.nz; k++) {
                float *row = array_row(wind, y, k);
                for (int x = 0; x < box.nx; x++)
                    row[x] = random_wind(axis, (int[]){box.x + x, box.y + y, k});
            }
    }
}

static pileus_status start_afresh(storm_model *model, pileus_error *error) {
    stir(&model->state.fields);
    subdomain_upload(&model->subdomain);
    subdomain_fill_halos(&model->subdomain);
    TRY(team_agree(model->team, executor_finish(&model->place, error), error));
    model_take_times(model, NULL);
    return PILEUS_OK;
}

static pileus_status time_solve(storm_model *model, solve_timing *timing, int number,
                                pileus_error *error) {
    subdomain *sub = &model->subdomain;
    TRY(start_afresh(model, error));
    const double began = timer_now();
    executor_begin_step(&model->place);
    project(sub, &sub->now, 0.0f, false);
    queue_run(sub->queue);
    const pileus_status status = executor_finish(&model->place, error);
    const double by_wall = timer_now() - began;
    double busy[STORM_WORKS] = {0};
    model_take_times(model, busy);
    timing->us[number] =
        1e6 * team_max(model->team,
                       timing->is_by_device ? busy[WORK_COLUMNS] + busy[WORK_MODES] : by_wall);
    TRY(team_agree(model->team, status, error));
    iteration_counts counts = {0};
    if (iteration_take_record(sub, &counts).value > 0.0f)
        return FAIL(error, PILEUS_ERROR_RESULT, "the pressure did not converge in %d iterations",
                    counts.most);
    timing->iterations = counts.most;
    return PILEUS_OK;
}

static double greatest_divergence(storm_model *model) {
    storm_statistics statistics = {0};
    subdomain_survey_divergence(&model->subdomain, &statistics);
    return statistics.divergence_after;
}

static double held_bytes(const storm_model *model) {
    return model->place.on_gpu ? (double)model->engine->context->device_bytes
                               : resources_resident_bytes();
}

static double core_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* The solver's memory is what comes free without it. It is then made again, by the clock. */
static pileus_status rebuild_solver(storm_model *model, solve_timing *timing, pileus_error *error) {
    subdomain *sub = &model->subdomain;
    pressure_solver *solver = &model->solver;
    const int first = solver->first, count = solver->count;
    const double with_solver = held_bytes(model);
    iteration_free(sub);
    flat_solver_free(sub);
    pressure_free(solver);
    sub->flat = NULL;
    sub->iteration = NULL;
    timing->bytes = team_sum(model->team, with_solver - held_bytes(model));

    const double began = core_seconds();
    pileus_status status = pressure_create(solver, model->storm, error);
    THEN(status, pressure_take_modes(solver, model->engine->context, first, count, error));
    if (status == PILEUS_OK && flat_solver_create(sub) == PILEUS_OK)
        iteration_create(sub);
    THEN(status, executor_finish(&model->place, error));
    timing->set_up_seconds = team_sum(model->team, core_seconds() - began);
    return team_agree(model->team, status, error);
}

/* The first solve is not timed, as it is the first to touch some of the memory. */
static pileus_status time_model(storm_model *model, solve_timing *timing, pileus_error *error) {
    TRY(storm_model_begin(model, error));
    TRY(start_afresh(model, error));
    const double divergence = greatest_divergence(model);
    for (int s = -1; s < timing->solves; s++)
        TRY(time_solve(model, timing, s < 0 ? 0 : s, error));
    timing->residual = greatest_divergence(model) / divergence;
    subdomain_fetch(&model->subdomain, &model->state.fields);
    for (int axis = 0; axis < AXES; axis++)
        timing->digest += field_digest(model->team, &model->state.fields, wind_field(axis));
    return rebuild_solver(model, timing, error);
}

pileus_status solve_timing_take(rank_engine *engine, const storm_case *storm, solve_timing *timing,
                                pileus_error *error) {
    storm_model *model = NULL;
    pileus_status status = storm_model_create(engine, storm, false, &model, error);
    THEN(status, time_model(model, timing, error));
    storm_model_destroy(model);
    return status;
}
