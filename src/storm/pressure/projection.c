/* Keeps div(rho u) zero. The divergence goes from columns to vertical modes, each mode has a sparse
 * solve, and the solutions come back to correct the wind. They come with a ring of columns around
 * the rank's box, so the pressure needs no exchange of halos. */
#include "src/storm/pressure/projection.h"

#include "base/common.h"
#include "src/storm/pressure/flat.h"
#include "src/storm/pressure/iteration.h"
#include "src/storm/tables.h"

/* A side has too few columns to keep a GPU busy, so several threads share each. */
enum { THREADS_A_COLUMN = 32 };

int relief_calls(const subdomain *sub, const field_set *winds, column_mean mean,
                 dynamics_call *calls) {
    const int count = open_side_calls(sub, RELIEVE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->range.high[AXIS_Z] =
            sub->setting.place->on_gpu ? LESSER(THREADS_A_COLUMN, sub->grid.nz) : 1;
        call->in = mean.in;
        call->source = mean.plane;
        call->levels = mean.levels;
        call->weight = mean.weight;
        call->scale = mean.scale / (float)relief_distance(axis_of(sub->setting.storm, call->axis));
    }
    return count;
}

void relieve_at_open_sides(subdomain *sub, const field_set *winds, column_mean mean) {
    dynamics_call calls[SIDES];
    const int count = relief_calls(sub, winds, mean, calls);
    for (int side = 0; side < count; side++)
        subdomain_queue(sub, PHASE_PROJECTION, &calls[side]);
}

/* Over flat ground the levels have no mean of their own. */
column_mean mean_of_change(const subdomain *sub, pressure_change change) {
    if (sub->grid.terrain)
        return (column_mean){change.levels, sub->grid.nz, BASE_MASS_SHARE, 1.0f, change.mean};
    return (column_mean){.in = change.mean, .levels = 1, .weight = BASE_ONE, .scale = 1.0f};
}

void queue_with_ring(subdomain *sub, dynamics_call *call) {
    const int levels = call->range.high[AXIS_Z];
    call->range = subdomain_with_ring(sub);
    call->range.high[AXIS_Z] = levels;
    dynamics_call west = *call; /* it goes apart, so that the rest starts on a cache line */
    call->range.low[AXIS_X] = west.range.high[AXIS_X] = 0;
    subdomain_queue(sub, PHASE_PROJECTION, call);
    subdomain_queue(sub, PHASE_PROJECTION, &west);
}

/* The other stages' winds are thrown away. */
static bool is_kept(const subdomain *sub, projection_request request) {
    return request.dt == 0.0f || request.winds == &sub->mixed;
}

void correct_winds(subdomain *sub, projection_request request, pressure_change change) {
    const field_set *winds = request.winds;
    dynamics_call call = subdomain_call(sub, CORRECT);
    call.scale = request.dt > 0.0f ? 1.0f / request.dt : 0.0f;
    call.in = change.levels;
    call.source = change.mean;
    call.air = air_of(winds);
    for (int axis = 0; axis < AXES; axis++)
        call.out[axis] = winds->field[wind_field(axis)].at;
    call.pressure = call.out[AXES] = sub->now.field[sub->table->pressure].at;
    call.out[AXES + 1] = request.is_large ? NULL : guess_for(sub, winds);
    queue_with_ring(sub, &call);
    relieve_at_open_sides(sub, winds, mean_of_change(sub, change));
    if (is_kept(sub, request))
        tally_w_correction(sub, change.levels);
}

static void find_divergence_of(subdomain *sub, const field_set *winds) {
    dynamics_call call = subdomain_call(sub, FIND_DIVERGENCE);
    call.air = air_of(winds);
    call.out[0] = sub->scratch[SCRATCH_DIVERGENCE].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

void project(subdomain *sub, const field_set *winds, float dt, bool is_large) {
    const projection_request request = {winds, dt, is_large};
    if (case_iterates(sub->setting.storm)) {
        if (is_kept(sub, request)) /* for the statistics */
            find_divergence_of(sub, winds);
        iterate(sub, request);
    } else {
        for (int solves = is_large ? 2 : 1; solves > 0; solves--) {
            find_divergence_of(sub, winds);
            flat_solve(sub, sub->scratch[SCRATCH_DIVERGENCE].at);
            correct_winds(sub, request, flat_answer(sub));
        }
    }
    subdomain_exchange_halos(sub, EXCHANGE_WINDS, winds);
}
