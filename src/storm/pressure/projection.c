/* Keeps div(rho u) zero. The divergence goes from columns to vertical modes, each mode has a sparse
 * solve, and the solutions come back to correct the wind. They come with a ring of columns around
 * the rank's box, so the pressure needs no exchange of halos. */
#include "base/common.h"
#include "src/storm/pressure/flat.h"
#include "src/storm/processes.h"
#include "src/storm/tables.h"

/* A side has too few columns to keep a GPU busy, so several threads share each. */
enum { THREADS_A_COLUMN = 32 };

void relieve_at_open_sides(subdomain *sub, const field_set *winds, column_mean mean) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(sub, RELIEVE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->range.high[AXIS_Z] =
            sub->setting.place->on_gpu ? LESSER(THREADS_A_COLUMN, sub->grid.nz) : 1;
        call->in = mean.in;
        call->levels = mean.levels;
        call->weight = mean.weight;
        call->scale = mean.scale / (float)relief_distance(axis_of(sub->setting.storm, call->axis));
        subdomain_queue(sub, PHASE_PROJECTION, call);
    }
}

static void find_divergence_of(subdomain *sub, const field_set *winds) {
    dynamics_call call = subdomain_call(sub, FIND_DIVERGENCE);
    call.air = air_of(winds);
    call.out[0] = sub->scratch[SCRATCH_DIVERGENCE].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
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
        flat_solve(sub, sub->scratch[SCRATCH_DIVERGENCE].at);
        correct_winds(sub, winds, dt);
        if (is_kept)
            tally_w_correction(sub);
    }
    subdomain_exchange_halos(sub, EXCHANGE_WINDS, winds);
}
