/* Keeps div(rho u) zero. The divergence goes from columns to vertical modes, each mode has a sparse
 * solve, and the solutions come back to correct the wind. They come with a ring of columns around
 * the rank's box, so the pressure needs no exchange of halos. */
#include "base/common.h"
#include "src/storm/processes.h"

static void find_divergence_of(subdomain *sub, const field_set *winds) {
    dynamics_call call = subdomain_call(sub, FIND_DIVERGENCE);
    call.air = air_of(winds);
    call.out[0] = sub->scratch[SCRATCH_DIVERGENCE].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

static void transform_columns(subdomain *sub, dynamics_kernel kernel, scratch_use from,
                              scratch_use to) {
    const float *matrices = sub->transforms.memory;
    dynamics_call call = subdomain_call(sub, kernel);
    call.range = kernel == TO_MODES ? call.range : subdomain_with_ring(sub);
    call.range.high[AXIS_Z] = CEIL_DIV(sub->grid.nz, TRANSFORM_BLOCK);
    call.source = matrices + (kernel == TO_MODES ? 0 : sub->setting.solver->vertical.matrix_floats);
    call.in = sub->scratch[from].at;
    call.out[0] = sub->scratch[to].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

static void run_solves(const task_action *action) {
    const subdomain *sub = action->subject;
    const dynamics_grid *grid = &sub->grid;
    const int nx = sub->table->domain.nx;
    batch_planes planes = {action->from[0], action->to[0], nx, nx,
                           (ptrdiff_t)nx * sub->table->domain.ny};
    if (solves_in_place(sub)) {
        planes.row_stride = grid->stride_y;
        planes.member_stride = grid->stride_z;
    }
    executor_phase(sub->setting.place, PHASE_MODES);
    pressure_solve(sub->setting.solver, sub->setting.place, planes);
}

/* The ring is then all that is left to copy. */
static void solve_modes_in_place(subdomain *sub) {
    float *modes = sub->scratch[SCRATCH_MODES].at;
    queue_action(sub->queue,
                 &(task_action){TASK_WORK, run_solves, sub, {modes}, {modes}, ARRAY_CELLS});
    exchange_queue(&sub->exchange[EXCHANGE_PRESSURE], sub->queue, &sub->usual, &modes, &modes);
}

static void solve_modes(subdomain *sub) {
    float *modes = sub->scratch[SCRATCH_MODES].at;
    float *right_sides = sub->right_sides.memory, *solutions = sub->solutions.memory;
    exchange_queue(&sub->exchange[EXCHANGE_TO_MODES], sub->queue, &sub->usual, &modes,
                   &right_sides);
    queue_action(
        sub->queue,
        &(task_action){TASK_WORK, run_solves, sub, {right_sides}, {solutions}, WHOLE_ARRAY});
    exchange_queue(&sub->exchange[EXCHANGE_FROM_MODES], sub->queue, &sub->usual, &solutions,
                   &modes);
}

/* SCRATCH_LEVELS and mode 0 hold dt times the pressure's change. The ring's western column is
 * corrected apart, so that the rest starts on a cache line. */
static void correct_winds(subdomain *sub, const field_set *winds, float dt) {
    dynamics_call rest = subdomain_call(sub, CORRECT);
    rest.range = subdomain_with_ring(sub);
    rest.scale = dt > 0.0f ? 1.0f / dt : 0.0f;
    rest.in = sub->scratch[SCRATCH_LEVELS].at;
    rest.source = sub->scratch[SCRATCH_MODES].at;
    rest.air = air_of(winds);
    for (int axis = 0; axis < AXES; axis++)
        rest.out[axis] = winds->field[wind_field(axis)].at;
    rest.pressure = rest.out[AXES] = sub->now.field[sub->table->pressure].at;
    dynamics_call west = rest;
    rest.range.low[AXIS_X] = west.range.high[AXIS_X] = 0;
    subdomain_queue(sub, PHASE_PROJECTION, &rest);
    subdomain_queue(sub, PHASE_PROJECTION, &west);
    relieve_at_open_sides(sub, winds, (column_mean){rest.source, 1, BASE_ONE, 1.0f});
}

void project(subdomain *sub, const field_set *winds, float dt, bool is_large) {
    const bool is_kept = dt == 0.0f || winds == &sub->mixed;
    for (int solves = is_large ? 2 : 1; solves > 0; solves--) {
        find_divergence_of(sub, winds);
        transform_columns(sub, TO_MODES, SCRATCH_DIVERGENCE, SCRATCH_MODES);
        (solves_in_place(sub) ? solve_modes_in_place : solve_modes)(sub);
        transform_columns(sub, FROM_MODES, SCRATCH_MODES, SCRATCH_LEVELS);
        correct_winds(sub, winds, dt);
        if (is_kept)
            tally_w_correction(sub);
    }
    subdomain_exchange_halos(sub, EXCHANGE_WINDS, winds);
}
