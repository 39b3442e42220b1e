/* WSM5 on a core's fields. */
#include "base/statistics.h"
#include "physics/wsm5/arguments.h"
#include "src/storm/core.h"

static wsm5_call microphysics_call(const storm_core *core, const sheet *fields, bool with_rain) {
    const storm_layout *layout = &core->layout;
    const pileus_grid grid = {.nx = layout->box.nx,
                              .ny = layout->box.ny,
                              .nz = core->usual.grid.nz,
                              .stride_x = 1,
                              .stride_y = layout->stride_y,
                              .stride_z = layout->stride_z,
                              .surface_stride_x = 1,
                              .surface_stride_y = layout->stride_z};
    float *array[WSM5_ARRAYS] = {[WSM5_PRECIPITATION] = with_rain ? core->now[FIELD_RAIN].at : NULL,
                                 [WSM5_SNOWFALL] = with_rain ? core->now[FIELD_SNOW].at : NULL};
    for (int a = WSM5_THETA; a <= WSM5_QS; a++)
        array[a] = fields[FIELD_THETA + a].at;
    for (int a = 0; a < FIXED_ARRAYS; a++)
        array[WSM5_DENSITY + a] = core->fixed[a].at;
    const pileus_wsm5_fields arrays = wsm5_fields_of(array);
    const pileus_wsm5_settings settings = {.dt = core->usual.step,
                                           .conserve = core->setting.storm->conserve};
    wsm5_call call = {0};
    pileus_error cause;
    workplace_note(core->setting.place, wsm5_call_make(&grid, &arrays, &settings, &call, &cause),
                   &cause);
    return call;
}

static void add_scaled(storm_core *core, const sheet *to, const sheet *start, float scale) {
    dynamics_call call = core->usual;
    call.kernel = ADD_SCALED;
    call.in = call.out[0] = to->at;
    call.start = start->at;
    call.scale = scale;
    core_queue(core, PHASE_MICROPHYSICS, call);
}

/* A check takes two launches and some tens of microseconds, so a small box has few. By turns it
 * lies in the fastest air, which is mostly in cloud, and anywhere. */
void core_choose_spot_check(storm_core *core, int64_t step, plane_peak fastest) {
    enum { MANY_CELLS = 1 << 22, FEW_CELLS_INTERVAL = 4 };
    const column_box box = core->layout.box;
    const size_t cells = box_columns(box) * (size_t)core->usual.grid.nz;
    const int interval = cells >= MANY_CELLS ? 1 : FEW_CELLS_INTERVAL;
    core->checked = (column_box){0};
    if (!core->setting.place->on_gpu || cells == 0 || step % interval != 0)
        return;
    uint64_t seed = (uint64_t)step;
    const column_box peak = {fastest.cell[AXIS_X], fastest.cell[AXIS_Y], 1, 1};
    if (step / interval % 2 == 1 && box_columns(box_overlap(box, peak)) > 0) {
        core->checked = (column_box){peak.x - box.x, peak.y - box.y, 1, 1};
        return;
    }
    const int x = (int)(random_uniform(&seed) * box.nx);
    core->checked = (column_box){x, (int)(random_uniform(&seed) * box.ny), 1, 1};
}

/* A slowed rank first repeats it on a copy in the staged arrays, which are free by now. */
void core_run_microphysics(storm_core *core) {
    workplace *place = core->setting.place;
    for (int repeat = place->context->repeats; repeat > 0; repeat--) {
        for (int f = FIELD_THETA; f <= FIELD_QS && repeat > 1; f++)
            add_scaled(core, &core->staged[f], &core->mixed[f], 0.0f);
        core_run_queue(core);
        const sheet *fields = repeat > 1 ? core->staged : core->mixed;
        const wsm5_call call = microphysics_call(core, fields, repeat == 1);
        workplace_phase(place, PHASE_MICROPHYSICS);
        if (repeat == 1 && box_columns(core->checked) > 0)
            spot_check_run(&core->spot_check, place, &call, core->checked.x, core->checked.y);
        else
            workplace_wsm5(place, &call);
        for (int f = FIELD_QC; f <= FIELD_QS; f++)
            workplace_find_clear_air(place, &core->usual, fields[f].at);
    }
    add_scaled(core, &core->now[FIELD_HEATING], &core->mixed[FIELD_THETA], -1.0f);
}

void core_find_reflectivity(storm_core *core) {
    wsm5_call call = microphysics_call(core, core->now, false);
    call.array[WSM5_REFLECTIVITY] = core->scratch[SCRATCH_REPORTED].at;
    call = wsm5_call_diagnostics(&call);
    workplace_phase(core->setting.place, PHASE_SURVEY);
    workplace_wsm5(core->setting.place, &call);
}
