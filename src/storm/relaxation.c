/* Updraft nudging, and the two kinds of damping that act on w alone. */
#include "base/common.h"
#include "src/storm/pressure/projection.h"
#include "src/storm/tables.h"

void subdomain_set_nudging(subdomain *sub, float rate) {
    if (rate != sub->nudging_rate)
        tables_set(&sub->grid, sub->setting.place, NUDGING_RATE, rate);
    sub->nudging_rate = rate;
}

/* Terrain lifts the levels, so any of them may reach the damping or the nudging. */
static bool is_relaxed(const subdomain *sub, int face) {
    const storm_case *storm = sub->setting.storm;
    if (storm->dynamics.critical_courant > 0.0f)
        return true;
    if (case_has_terrain(storm))
        return storm->interface[storm->z.cells].w_damping > 0.0 || sub->nudging_rate > 0.0f;
    return storm->interface[face].w_damping > 0.0 ||
           (sub->nudging_rate > 0.0f && nudging_square(storm, AXIS_Z, storm->z.face[face]) < 1.0);
}

void relax_updrafts(subdomain *sub, const rk_stage *stage) {
    dynamics_call call = subdomain_call(sub, RELAX_W);
    call.range = subdomain_faces(sub, AXIS_Z, false);
    int *low = &call.range.low[AXIS_Z], *high = &call.range.high[AXIS_Z];
    while (*low < *high && !is_relaxed(sub, *low))
        ++*low;
    while (*low < *high && !is_relaxed(sub, *high - 1))
        --*high;
    call.dt = stage->dt;
    if (sub->grid.terrain)
        call.air = air_of(stage->to);
    call.in = guess_for(sub, stage->to);
    call.start = call.out[0] = stage->to->field[FIELD_W].at;
    if (stage->is_last) {
        call.out[W_DAMPING] = w_term_sums(sub, W_DAMPING);
        call.out[W_NUDGING] = w_term_sums(sub, W_NUDGING);
    }
    if (*low < *high)
        subdomain_queue(sub, PHASE_ADVECTION, &call);
}
