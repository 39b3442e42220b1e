/* WSM5 on a core's fields. */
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
        workplace_wsm5(place, &call);
        for (int f = FIELD_QC; f <= FIELD_QS; f++)
            workplace_find_clear_air(place, &core->usual, fields[f].at);
    }
    add_scaled(core, &core->now[FIELD_HEATING], &core->mixed[FIELD_THETA], -1.0f);
}

void core_find_reflectivity(storm_core *core) {
    wsm5_call call = microphysics_call(core, core->now, false);
    call.array[WSM5_REFLECTIVITY] = core->scratch[SCRATCH_REFLECTIVITY].at;
    call = wsm5_call_diagnostics(&call);
    workplace_phase(core->setting.place, PHASE_SURVEY);
    workplace_wsm5(core->setting.place, &call);
}
