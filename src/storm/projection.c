/* Keeps div(rho u) zero: columns to modes, a sparse solve for each, and back. The modes return
 * with a ring of columns, so the pressure needs no exchange of its own. */
#include "base/common.h"
#include "src/storm/core.h"
#include "src/storm/sides.h"

enum { SIDES = 4 };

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

static void relieve(storm_core *core, const sheet *winds, const float *pressure, float dt) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(core, RELIEVE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->range.high[AXIS_Z] = 1;
        call->in = pressure;
        call->scale = dt / (float)relief_distance(axis_of(core->setting.storm, call->axis));
    }
    core_run(core, PHASE_PROJECTION, calls, count);
}

void core_radiate(storm_core *core, const sheet *from, const sheet *winds, float dt) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(core, RADIATE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->dt = dt;
        call->air = air_of(from);
        call->start = core->mixed[FIELD_U + call->axis].at;
    }
    core_run(core, PHASE_ADVECTION, calls, count);
    relieve(core, winds, core->now[FIELD_PRESSURE].at, dt);
}

static void transform(storm_core *core, dynamics_kernel kernel, int from, int to) {
    const float *matrices = core->transforms.memory;
    dynamics_call call = core->usual;
    call.kernel = kernel;
    call.range = kernel == TO_MODES ? call.range : core_with_ring(core);
    call.range.high[AXIS_Z] = CEIL_DIV(call.grid.nz, TRANSFORM_BLOCK);
    call.source =
        matrices + (kernel == TO_MODES ? 0 : core->setting.solver->vertical.matrix_floats);
    call.in = core->scratch[from].at;
    call.out[0] = core->scratch[to].at;
    core_run(core, PHASE_PROJECTION, &call, 1);
}

/* In place, in SCRATCH_MODES. The batch has streams of its own, so the right sides must be done. */
static void solve_modes(storm_core *core) {
    workplace *place = core->setting.place;
    float *columns = core->scratch[SCRATCH_MODES].at, *right_sides = core->right_sides.memory,
          *solutions = core->solutions.memory;
    route_start(&core->route[ROUTE_TO_MODES], &columns, &right_sides);
    route_finish(&core->route[ROUTE_TO_MODES]);
    workplace_phase(place, PHASE_MODES);
    workplace_wait(place);
    pileus_error cause;
    for (int repeat = 0; repeat < place->context->repeats && place->status == PILEUS_OK; repeat++)
        workplace_note(place,
                       pressure_solve(core->setting.solver,
                                      place->on_gpu ? PILEUS_MEMORY_DEVICE : PILEUS_MEMORY_HOST,
                                      right_sides, solutions, &cause),
                       &cause);
    route_start(&core->route[ROUTE_FROM_MODES], &solutions, &columns);
    route_finish(&core->route[ROUTE_FROM_MODES]);
}

/* SCRATCH_LEVELS holds dt times the pressure's change. */
static void correct(storm_core *core, const sheet *winds, float dt) {
    dynamics_call calls[AXES + 1];
    for (int c = 0; c <= AXES; c++) {
        calls[c] = core->usual;
        calls[c].kernel = c < AXES ? CORRECT_WIND : ADD_SCALED;
        calls[c].axis = c;
        calls[c].range = c < AXES ? core_faces(core, c, false) : core_with_ring(core);
        calls[c].scale = dt > 0.0f ? 1.0f / dt : 0.0f;
        calls[c].in = core->scratch[SCRATCH_LEVELS].at;
        calls[c].start = calls[c].out[0] =
            c < AXES ? winds[FIELD_U + c].at : core->now[FIELD_PRESSURE].at;
    }
    core_run(core, PHASE_PROJECTION, calls, COUNT_OF(calls));
    relieve(core, winds, core->scratch[SCRATCH_LEVELS].at, 1.0f);
}

void core_project(storm_core *core, const sheet *winds, float dt) {
    dynamics_call divergence = core->usual;
    divergence.kernel = FIND_DIVERGENCE;
    divergence.air = air_of(winds);
    divergence.out[0] = core->scratch[SCRATCH_DIVERGENCE].at;
    core_run(core, PHASE_PROJECTION, &divergence, 1);
    transform(core, TO_MODES, SCRATCH_DIVERGENCE, SCRATCH_MODES);
    solve_modes(core);
    transform(core, FROM_MODES, SCRATCH_MODES, SCRATCH_LEVELS);
    correct(core, winds, dt);
}
