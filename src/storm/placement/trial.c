/* The small storm with which a GPU is tried. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/case/coarsening.h"
#include "src/storm/follow.h"
#include "src/storm/inside.h"

/* Enough levels for the widest stencil, and for two blocks of a transform. */
enum { MOST_NX = 13, MOST_NY = 5, MOST_NZ = 10 };

/* Hashes of what the steps leave. The halos are left out, as they differ between devices. */
typedef struct trial_outcome {
    uint64_t field[MOST_FIELDS], statistics, ground, parcels, updrafts;
} trial_outcome;

typedef struct trial_runner {
    executor place;
    pressure_solver solver;
    storm_ground ground;
    storm_frame frame;
    subdomain subdomain;
} trial_runner;

struct storm_trial {
    storm_case storm; /* shares the run's arrays, but for those below */
    double z_faces[MOST_NZ + 1];
    base_level level[MOST_NZ], interface[MOST_NZ + 1];
    float height[MOST_NX * MOST_NY], broad[MOST_NX * MOST_NY];
    parcel_release releases[TRIAL_PARCELS];

    field_table table;
    column_box columns, modes;
    executor host;
    field_set start, result;
    parcel_list parcels;
    trial_outcome expected[TRIAL_STEPS];
    trial_runner on_gpu;
};

/* Any nudging fills the corner, and any damping of fast updrafts acts on its gusts. */
static void bring_in_forcing(storm_case *small) {
    for (int a = 0; a < AXES; a++) {
        const case_axis *axis = axis_of(small, a);
        small->nudging.centre[a] = small->nudging.radius[a] = 0.5 * axis->face[axis->cells];
    }
    small->dynamics.nudged_speed = fminf(small->dynamics.nudged_speed, 1.0f);
    small->dynamics.critical_courant = fminf(small->dynamics.critical_courant, 1e-3f);
}

/* The corner's own ground may be flat, so it gets low, rough ground with slopes of up to 0.1. */
static void roughen_ground(storm_trial *trial) {
    storm_case *small = &trial->storm;
    const double lid = small->z.face[small->z.cells];
    const double most = fmin(0.1 * fmin(small->x.step, small->y.step), 0.01 * lid);
    uint64_t seed = 2;
    for (int column = 0; column < small->x.cells * small->y.cells; column++) {
        trial->height[column] = (float)(most * random_uniform(&seed));
        trial->broad[column] = (float)(0.5 * most);
    }
    small->terrain.height = trial->height;
    small->terrain.broad = trial->broad;
}

/* A corner of the grid, with its layers merged so that it keeps the whole depth. */
static void shrink_case(storm_trial *trial, const storm_case *storm) {
    storm_case *small = &trial->storm;
    *small = *storm;
    small->x.cells = LESSER(storm->x.cells, MOST_NX);
    small->y.cells = LESSER(storm->y.cells, MOST_NY);
    const int nz = small->z.cells = LESSER(storm->z.cells, MOST_NZ);
    for (int k = 0; k <= nz; k++) {
        const int face = k * storm->z.cells / nz;
        trial->z_faces[k] = storm->z.face[face];
        trial->interface[k] = storm->interface[face];
    }
    for (int k = 0; k < nz; k++)
        trial->level[k] = storm->level[(2 * k + 1) * storm->z.cells / (2 * nz)];
    small->z.face = trial->z_faces;
    small->level = trial->level;
    small->interface = trial->interface;
    if (case_has_terrain(storm))
        roughen_ground(trial);
    small->pressure_depth = LESSER(storm->pressure_depth, greatest_pressure_depth(small));
    bring_in_forcing(small);
    trial_choose_parcels(small, trial->releases);
    trial->columns = (column_box){0, 0, small->x.cells, small->y.cells};
    trial->modes = (column_box){0, 0, 1, nz};
}

/* `r` is -1 to 1. Gusts cross a twentieth of a cell in a step, and half the cells are clear. */
static float disturbed(const storm_trial *trial, int field, float calm, double r) {
    const int faces = field_axis(&trial->table, field);
    if (faces != CENTRES) {
        const double width = cell_width(axis_of(&trial->storm, faces), 0);
        return calm + (float)(r * fmin(2.0, 0.05 * width / case_dt(&trial->storm)));
    }
    if (!field_is(&trial->table, field, IS_POSITIVE))
        return calm + (float)r;
    if (field == FIELD_QV)
        return calm * (float)(1.2 + 0.8 * r);
    if (field_is(&trial->table, field, IS_NUMBER)) /* none, too few, enough and too many */
        return (float)(1e4 * pow(fmax(2.0 * r + 1.0, 0.0), 8.0));
    return (float)(fmax(r, 0.0) * (field_is(&trial->table, field, IS_WATER) ? 1e-3 : 1.0));
}

/* The faces on the sides, the ground and the lid stay calm. */
static void disturb(storm_trial *trial) {
    const domain_size size = trial->table.domain;
    uint64_t seed = 1;
    FOR_EACH_FIELD (f, &trial->table, IS_CARRIED) {
        for (int j = f == FIELD_V; j < size.ny; j++)
            for (int k = f == FIELD_W; k < size.nz; k++)
                for (int i = f == FIELD_U; i < size.nx; i++) {
                    float *at = array_row(&trial->start.field[f], j, k) + i;
                    *at = disturbed(trial, f, *at, 2.0 * random_uniform(&seed) - 1.0);
                }
    }
}

static pileus_status runner_create(trial_runner *runner, storm_trial *trial,
                                   pileus_context *context, pileus_error *error) {
    executor_open(&runner->place, context);
    TRY(pressure_create(&runner->solver, &trial->storm, error));
    TRY(pressure_take_modes(&runner->solver, context, 0, trial->modes.ny, error));
    if (runner->place.on_gpu && !pileus_context_uses_gpu(context))
        return FAIL(error, PILEUS_ERROR_DEVICE, "it was given up when it got the trial's factors");
    runner->frame = frame_of_case(&trial->storm);
    runner->ground = (storm_ground){.team = &TEAM_ALONE, .threads = 1, .frame = &runner->frame};
    TRY(ground_create(&runner->ground, &trial->storm, error));
    runner->ground.kept.laid_at = 0.0;
    subdomain_create(&runner->subdomain, &(subdomain_request){.storm = &trial->storm,
                                                              .team = &TEAM_ALONE,
                                                              .place = &runner->place,
                                                              .solver = &runner->solver,
                                                              .columns = &trial->columns,
                                                              .modes = &trial->modes,
                                                              .ground = &runner->ground,
                                                              .parcels = &trial->parcels,
                                                              .frame = &runner->frame,
                                                              .copy = &trial->start});
    return executor_finish(&runner->place, error);
}

static void runner_free(trial_runner *runner) {
    subdomain_free(&runner->subdomain);
    executor_close(&runner->place);
    pressure_free(&runner->solver);
    ground_free(&runner->ground);
}

static void take_steps(storm_trial *trial, subdomain *sub, int steps) {
    FOR_EACH_FIELD (f, &trial->table, 0) {
        if (!field_is(&trial->table, f, IS_BY_COLUMN))
            array_upload(&sub->now.field[f], &trial->start.field[f], sub->setting.place);
    }
    subdomain_set_nudging(sub, (float)trial->storm.nudging.rate);
    live_parcels_upload(&sub->parcels, &trial->parcels);
    subdomain_clear_planes(sub, 0);
    subdomain_fill_halos(sub);
    if (case_follows(&trial->storm))
        subdomain_shift_winds(sub, (float[]){sub->setting.frame->velocity[0] + 0.01f,
                                             sub->setting.frame->velocity[1]});
    for (int step = 0; step < steps; step++) {
        executor_begin_step(sub->setting.place);
        subdomain_step(sub, false);
        executor_finish(sub->setting.place, NULL);
    }
}

/* Lays the fields by column while the grid moves a few cells, so that some are left behind. */
static pileus_status try_ground(trial_runner *runner, uint64_t *hash, pileus_error *error) {
    storm_ground *ground = &runner->ground;
    live_ground *live = &runner->subdomain.ground;
    const double speed = fmax(fmax(fabs(ground_speed(&ground->x)), fabs(ground_speed(&ground->y))),
                              1.0),
                 seconds = 2.5 * ground->x.grid->step / speed;
    ground_go_back(ground);
    live_ground_upload(live);
    live_ground_aim(live, seconds);
    live_ground_lay(live);
    TRY(executor_finish(&runner->place, error));
    TRY(live_ground_settle(live, seconds, error));
    live_ground_look(live, ground->planes, seconds);
    *hash = hash_bytes(HASH_OF_NOTHING, ground->seen, ground_band_floats(ground) * sizeof(float));
    *hash = hash_bytes(*hash, ground->left, ground->now.left_count * sizeof *ground->left);
    return executor_finish(&runner->place, error);
}

static uint64_t hash_updrafts(subdomain *sub) {
    uint64_t hash = HASH_OF_NOTHING;
    subdomain_find_updrafts(sub);
    for (int plane = STRONGEST_UPDRAFT; plane <= UPDRAFT_WEIGHT; plane++)
        for (int j = 0; j < sub->grid.ny; j++)
            hash = hash_bytes(hash, array_row(&sub->report[plane], j, 0),
                              (size_t)sub->grid.nx * sizeof(float));
    return hash;
}

static pileus_status find_outcome(storm_trial *trial, trial_runner *runner, int steps,
                                  trial_outcome *outcome, pileus_error *error) {
    subdomain *sub = &runner->subdomain;
    take_steps(trial, sub, steps);
    const float courant = subdomain_fastest(sub).value;
    storm_statistics statistics;
    subdomain_survey(sub, &statistics);
    statistics.courant = (double)courant;
    subdomain_fetch(sub, &trial->result);
    TRY(executor_finish(&runner->place, error));
    *outcome = (trial_outcome){.parcels = trial_hash_parcels(sub)};
    FOR_EACH_FIELD (f, &trial->table, 0) {
        outcome->field[f] = field_digest(&TEAM_ALONE, &trial->result, f);
    }
    for (int d = 0; d < DIAGNOSTICS; d++)
        if (has_diagnostic(&trial->table, d)) { /* theta's array is free by now */
            subdomain_diagnose(sub, d, &trial->result.field[FIELD_THETA]);
            TRY(executor_finish(&runner->place, error));
            outcome->field[diagnostic_row(&trial->table, d)] =
                field_digest(&TEAM_ALONE, &trial->result, FIELD_THETA);
        }
    if (case_follows(&trial->storm))
        outcome->updrafts = hash_updrafts(sub);
    outcome->statistics = hash_bytes(HASH_OF_NOTHING, &statistics, sizeof statistics);
    return try_ground(runner, &outcome->ground, error);
}

static pileus_status work_out_on_host(storm_trial *trial, pileus_isa isa, pileus_error *error) {
    const pileus_options options = {.device = PILEUS_DEVICE_CPU, .threads = 1, .isa = isa};
    AUTO(close_context) pileus_context *context = NULL;
    AUTO(runner_free) trial_runner runner = {0};
    TRY(pileus_context_create(&options, &context, error));
    TRY(runner_create(&runner, trial, context, error));
    for (int steps = 1; steps <= TRIAL_STEPS; steps++)
        TRY(find_outcome(trial, &runner, steps, &trial->expected[steps - 1], error));
    return PILEUS_OK;
}

pileus_status trial_create(const storm_case *storm, pileus_context *gpu, storm_trial **made,
                           pileus_error *error) {
    TRY(ALLOCATE(*made, 1, error));
    storm_trial *trial = *made;
    shrink_case(trial, storm);
    trial->table = field_table_of(&trial->storm);
    trial->host = executor_on_host(1);
    const field_layout layout = layout_with_halos(trial->table.domain, trial->columns);
    field_set_create(&trial->start, &trial->host, &trial->table, &layout, 0);
    field_set_create(&trial->result, &trial->host, &trial->table, &layout, 0);
    TRY(executor_finish(&trial->host, error));
    fields_start_case(&trial->start, &trial->storm);
    disturb(trial);
    TRY(parcels_release(&trial->parcels, &trial->storm, trial->columns, 0.0, error));
    TRY(work_out_on_host(trial, gpu->options.isa, error));
    return runner_create(&trial->on_gpu, trial, gpu, error);
}

void trial_destroy(storm_trial *trial) {
    if (!trial)
        return;
    runner_free(&trial->on_gpu);
    field_set_free(&trial->start, &trial->host);
    field_set_free(&trial->result, &trial->host);
    parcel_list_free(&trial->parcels);
    free(trial);
}

pileus_status trial_run(storm_trial *trial, int steps, pileus_error *error) {
    trial_outcome outcome;
    TRY(find_outcome(trial, &trial->on_gpu, steps, &outcome, error));
    if (memcmp(&outcome, &trial->expected[steps - 1], sizeof outcome) == 0)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_DEVICE,
                "it gives wrong numbers: its steps of a small known storm differ from the CPU's");
}
