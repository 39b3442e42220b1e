/* Keeps div(rho u) zero: columns to modes, a sparse solve for each, and back. The modes return
 * with a ring of columns, so the pressure needs no exchange of its own. */
#include "base/common.h"
#include "src/storm/core.h"
#include "src/storm/sides.h"

/* A call on the faces of each open side that the rank's box touches. Returns how many. */
static int open_side_calls(const storm_core *core, dynamics_kernel kernel, const sheet *winds,
                           dynamics_call *calls) {
    int count = 0;
    for (int side = 0; side < SIDES; side++) {
        const int axis = side / 2;
        const cell_box with = core_faces(core, axis, true), without = core_faces(core, axis, false);
        dynamics_call call = core->usual;
        call.kernel = kernel;
        call.axis = axis;
        call.outward = side % 2 ? 1 : -1;
        call.range.low[axis] = call.outward > 0 ? without.high[axis] : with.low[axis];
        call.range.high[axis] = call.outward > 0 ? with.high[axis] : without.low[axis];
        call.start = call.out[0] = winds[FIELD_U + axis].at;
        if (call.range.low[axis] < call.range.high[axis])
            calls[count++] = call;
    }
    return count;
}

/* A column's mean pressure times the time that it acts: `scale` times the sum of `in`, by `weight`
 * over `levels`. */
typedef struct column_mean {
    const float *in;
    int levels;
    base_profile weight;
    float scale;
} column_mean;

static void queue_relief(storm_core *core, const sheet *winds, column_mean mean) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(core, RELIEVE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->range.high[AXIS_Z] = 1;
        call->in = mean.in;
        call->levels = mean.levels;
        call->weight = mean.weight;
        call->scale = mean.scale / (float)relief_distance(axis_of(core->setting.storm, call->axis));
        core_queue(core, PHASE_PROJECTION, *call);
    }
}

void core_queue_open_sides(storm_core *core, const sheet *from, const sheet *winds, float dt) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(core, RADIATE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->dt = dt;
        call->air = air_of(from);
        call->start = core->mixed[FIELD_U + call->axis].at;
        core_queue(core, PHASE_ADVECTION, *call);
    }
    const float *pressure = core->now[FIELD_PRESSURE].at;
    queue_relief(core, winds, (column_mean){pressure, core->usual.grid.nz, BASE_MASS_SHARE, dt});
}

static dynamics_call transform(const storm_core *core, dynamics_kernel kernel, int from, int to) {
    const float *matrices = core->transforms.memory;
    dynamics_call call = core->usual;
    call.kernel = kernel;
    call.range = kernel == TO_MODES ? call.range : core_with_ring(core);
    call.range.high[AXIS_Z] = CEIL_DIV(call.grid.nz, TRANSFORM_BLOCK);
    call.source =
        matrices + (kernel == TO_MODES ? 0 : core->setting.solver->vertical.matrix_floats);
    call.in = core->scratch[from].at;
    call.out[0] = core->scratch[to].at;
    return call;
}

void core_send_divergence(storm_core *core, const sheet *winds) {
    float *modes = core->scratch[SCRATCH_MODES].at, *right_sides = core->right_sides.memory;
    dynamics_call divergence = core->usual;
    divergence.kernel = FIND_DIVERGENCE;
    divergence.lags = true;
    divergence.air = air_of(winds);
    divergence.out[0] = core->scratch[SCRATCH_DIVERGENCE].at;
    core_queue(core, PHASE_PROJECTION, divergence);
    core_queue(core, PHASE_PROJECTION,
               transform(core, TO_MODES, SCRATCH_DIVERGENCE, SCRATCH_MODES));
    core_queue_own_rows(core, ROUTE_TO_MODES, FIELD_PRESSURE, modes, right_sides);
    core_run_queue(core);
    route_start(&core->route[ROUTE_TO_MODES], &modes, &right_sides);
}

/* The batch has streams of its own, so the right sides must be done. */
void core_solve_modes(storm_core *core) {
    workplace *place = core->setting.place;
    float *right_sides = core->right_sides.memory, *solutions = core->solutions.memory;
    route_finish(&core->route[ROUTE_TO_MODES]);
    workplace_phase(place, PHASE_MODES);
    workplace_wait(place);
    pileus_error cause;
    pileus_status status = place->status;
    for (int repeat = 0; repeat < place->context->repeats; repeat++)
        THEN(status, pressure_solve(core->setting.solver,
                                    place->on_gpu ? PILEUS_MEMORY_DEVICE : PILEUS_MEMORY_HOST,
                                    right_sides, solutions, &cause));
    if (status != PILEUS_OK) {
        workplace_wait(place); /* the device's own words for a fault come first */
        workplace_note(place, status, &cause);
    }
    route_start(&core->route[ROUTE_FROM_MODES], &solutions, &core->scratch[SCRATCH_MODES].at);
}

/* SCRATCH_LEVELS and mode 0 hold dt times the pressure's change, which has no gradient across the
 * domain's sides. What this leaves in the winds' halos is replaced. */
static dynamics_call correction(const storm_core *core, const sheet *winds, float dt) {
    dynamics_call call = core->usual;
    call.kernel = CORRECT;
    call.lags = true;
    call.range = core_with_ring(core);
    call.scale = dt > 0.0f ? 1.0f / dt : 0.0f;
    call.in = core->scratch[SCRATCH_LEVELS].at;
    call.source = core->scratch[SCRATCH_MODES].at;
    call.air = air_of(winds);
    for (int axis = 0; axis < AXES; axis++)
        call.out[axis] = winds[FIELD_U + axis].at;
    call.pressure = call.out[AXES] = core->now[FIELD_PRESSURE].at;
    return call;
}

/* The ring's western column is corrected apart, so that the rest starts on a cache line. */
void core_correct_winds(storm_core *core, const sheet *winds, float dt) {
    float *modes = core->scratch[SCRATCH_MODES].at;
    route_finish(&core->route[ROUTE_FROM_MODES]);
    core_queue_own_rows(core, ROUTE_FROM_MODES, FIELD_PRESSURE, core->solutions.memory, modes);
    core_queue(core, PHASE_PROJECTION, transform(core, FROM_MODES, SCRATCH_MODES, SCRATCH_LEVELS));
    dynamics_call rest = correction(core, winds, dt), west = rest;
    rest.range.low[AXIS_X] = west.range.high[AXIS_X] = 0;
    core_queue(core, PHASE_PROJECTION, rest);
    core_queue(core, PHASE_PROJECTION, west);
    queue_relief(core, winds, (column_mean){modes, 1, BASE_ONE, 1.0f});
    for (int f = FIELD_U; f <= FIELD_W; f++)
        core_queue_sides(core, ROUTE_WINDS, winds, f);
    core_run_queue(core);
}
