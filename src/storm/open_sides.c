/* The wind through the domain's open sides. */
#include "src/storm/processes.h"
#include "src/storm/tables.h"

enum { SIDES = 4 };

/* A call on the faces of each open side that the rank's box touches. Returns how many. */
static int open_side_calls(const subdomain *sub, dynamics_kernel kernel, const field_set *winds,
                           dynamics_call *calls) {
    int count = 0;
    for (int side = 0; side < SIDES; side++) {
        const int axis = side / 2;
        const cell_box with = subdomain_faces(sub, axis, true),
                       without = subdomain_faces(sub, axis, false);
        dynamics_call call = subdomain_call(sub, kernel);
        call.axis = axis;
        call.outward = side % 2 ? 1 : -1;
        call.range.low[axis] = call.outward > 0 ? without.high[axis] : with.low[axis];
        call.range.high[axis] = call.outward > 0 ? with.high[axis] : without.low[axis];
        call.start = call.out[0] = winds->field[wind_field(axis)].at;
        if (call.range.low[axis] < call.range.high[axis])
            calls[count++] = call;
    }
    return count;
}

void relieve_at_open_sides(subdomain *sub, const field_set *winds, column_mean mean) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(sub, RELIEVE, winds, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->range.high[AXIS_Z] = 1;
        call->in = mean.in;
        call->levels = mean.levels;
        call->weight = mean.weight;
        call->scale = mean.scale / (float)relief_distance(axis_of(sub->setting.storm, call->axis));
        subdomain_queue(sub, PHASE_PROJECTION, call);
    }
}

void radiate_at_open_sides(subdomain *sub, const rk_stage *stage) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(sub, RADIATE, stage->to, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->dt = stage->dt;
        call->air = air_of(stage->from);
        call->start = sub->mixed.field[wind_field(call->axis)].at;
        subdomain_queue(sub, PHASE_ADVECTION, call);
    }
    const float *pressure = sub->now.field[sub->table->pressure].at;
    relieve_at_open_sides(sub, stage->to,
                          (column_mean){pressure, sub->usual.grid.nz, BASE_MASS_SHARE, stage->dt});
}
