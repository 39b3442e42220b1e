/* Keeps div(rho u) zero: columns to modes, a sparse solve for each, and back. The modes return
 * with a ring of columns, so the pressure needs no exchange of its own. */
#include "base/common.h"
#include "src/storm/sides.h"
#include "src/storm/subdomain.h"

/* A call on the faces of each open side that the rank's box touches. Returns how many. */
static int open_side_calls(const subdomain *sub, dynamics_kernel kernel, const grid_array *winds,
                           dynamics_call *calls) {
    int count = 0;
    for (int side = 0; side < SIDES; side++) {
        const int axis = side / 2;
        const cell_box with = subdomain_faces(sub, axis, true),
                       without = subdomain_faces(sub, axis, false);
        dynamics_call call = sub->usual;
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

static void queue_relief(subdomain *sub, const grid_array *winds, column_mean mean) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(sub, RELIEVE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->range.high[AXIS_Z] = 1;
        call->in = mean.in;
        call->levels = mean.levels;
        call->weight = mean.weight;
        call->scale = mean.scale / (float)relief_distance(axis_of(sub->setting.storm, call->axis));
        subdomain_queue(sub, PHASE_PROJECTION, *call);
    }
}

void subdomain_queue_open_sides(subdomain *sub, const grid_array *from, const grid_array *winds,
                                float dt) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(sub, RADIATE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->dt = dt;
        call->air = air_of(from);
        call->start = sub->mixed[FIELD_U + call->axis].at;
        subdomain_queue(sub, PHASE_ADVECTION, *call);
    }
    const float *pressure = sub->now[FIELD_PRESSURE].at;
    queue_relief(sub, winds, (column_mean){pressure, sub->usual.grid.nz, BASE_MASS_SHARE, dt});
}

static dynamics_call transform(const subdomain *sub, dynamics_kernel kernel, int from, int to) {
    const float *matrices = sub->transforms.memory;
    dynamics_call call = sub->usual;
    call.kernel = kernel;
    call.range = kernel == TO_MODES ? call.range : subdomain_with_ring(sub);
    call.range.high[AXIS_Z] = CEIL_DIV(call.grid.nz, TRANSFORM_BLOCK);
    call.source = matrices + (kernel == TO_MODES ? 0 : sub->setting.solver->vertical.matrix_floats);
    call.in = sub->scratch[from].at;
    call.out[0] = sub->scratch[to].at;
    return call;
}

void subdomain_send_divergence(subdomain *sub, const grid_array *winds) {
    float *modes = sub->scratch[SCRATCH_MODES].at, *right_sides = sub->right_sides.memory;
    dynamics_call divergence = sub->usual;
    divergence.kernel = FIND_DIVERGENCE;
    divergence.lags = true;
    divergence.air = air_of(winds);
    divergence.out[0] = sub->scratch[SCRATCH_DIVERGENCE].at;
    subdomain_queue(sub, PHASE_PROJECTION, divergence);
    subdomain_queue(sub, PHASE_PROJECTION,
                    transform(sub, TO_MODES, SCRATCH_DIVERGENCE, SCRATCH_MODES));
    subdomain_queue_own_rows(sub, EXCHANGE_TO_MODES, FIELD_PRESSURE, modes, right_sides);
    subdomain_run_queue(sub);
    exchange_start(&sub->exchange[EXCHANGE_TO_MODES], &modes, &right_sides);
}

/* The batch has streams of its own, so the right sides must be done. */
void subdomain_solve_modes(subdomain *sub) {
    executor *place = sub->setting.place;
    float *right_sides = sub->right_sides.memory, *solutions = sub->solutions.memory;
    exchange_finish(&sub->exchange[EXCHANGE_TO_MODES]);
    executor_phase(place, PHASE_MODES);
    executor_wait(place);
    pileus_error cause;
    pileus_status status = place->status;
    for (int repeat = 0; repeat < place->context->repeats; repeat++)
        THEN(status, pressure_solve(sub->setting.solver,
                                    place->on_gpu ? PILEUS_MEMORY_DEVICE : PILEUS_MEMORY_HOST,
                                    right_sides, solutions, &cause));
    if (status != PILEUS_OK) {
        executor_wait(place); /* the device's own words for a fault come first */
        executor_note(place, status, &cause);
    }
    exchange_start(&sub->exchange[EXCHANGE_FROM_MODES], &solutions,
                   &sub->scratch[SCRATCH_MODES].at);
}

/* SCRATCH_LEVELS and mode 0 hold dt times the pressure's change, which has no gradient across the
 * domain's sides. What this leaves in the winds' halos is replaced. */
static dynamics_call correction(const subdomain *sub, const grid_array *winds, float dt) {
    dynamics_call call = sub->usual;
    call.kernel = CORRECT;
    call.lags = true;
    call.range = subdomain_with_ring(sub);
    call.scale = dt > 0.0f ? 1.0f / dt : 0.0f;
    call.in = sub->scratch[SCRATCH_LEVELS].at;
    call.source = sub->scratch[SCRATCH_MODES].at;
    call.air = air_of(winds);
    for (int axis = 0; axis < AXES; axis++)
        call.out[axis] = winds[FIELD_U + axis].at;
    call.pressure = call.out[AXES] = sub->now[FIELD_PRESSURE].at;
    return call;
}

/* The ring's western column is corrected apart, so that the rest starts on a cache line. */
void subdomain_correct_winds(subdomain *sub, const grid_array *winds, float dt) {
    float *modes = sub->scratch[SCRATCH_MODES].at;
    exchange_finish(&sub->exchange[EXCHANGE_FROM_MODES]);
    subdomain_queue_own_rows(sub, EXCHANGE_FROM_MODES, FIELD_PRESSURE, sub->solutions.memory,
                             modes);
    subdomain_queue(sub, PHASE_PROJECTION,
                    transform(sub, FROM_MODES, SCRATCH_MODES, SCRATCH_LEVELS));
    dynamics_call rest = correction(sub, winds, dt), west = rest;
    rest.range.low[AXIS_X] = west.range.high[AXIS_X] = 0;
    subdomain_queue(sub, PHASE_PROJECTION, rest);
    subdomain_queue(sub, PHASE_PROJECTION, west);
    queue_relief(sub, winds, (column_mean){modes, 1, BASE_ONE, 1.0f});
    for (int f = FIELD_U; f <= FIELD_W; f++)
        subdomain_queue_sides(sub, EXCHANGE_WINDS, winds, f);
    subdomain_run_queue(sub);
}
