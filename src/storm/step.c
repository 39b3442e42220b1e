/* One step. Mixing goes from `now` to `mixed`, from which the three stages of Wicker and Skamarock
 * (2002) all start:
 *
 *     staged = mixed + dt/3 A(now),  now = mixed + dt/2 A(staged),  mixed = mixed + dt A(now)
 *
 * The scalars are advected while the winds' halos travel, and the winds while the scalars' do. */
#include "base/common.h"
#include "physics/wsm5/arguments.h"
#include "src/storm/core.h"

static const float TYPICAL_THETA = 300.0f;

typedef struct stage {
    const sheet *from, *to;
    float dt;
} stage;

static scalar_traits traits_of(const storm_core *core, int field) {
    const surface_settings *surface = &core->usual.settings.surface;
    if (field == FIELD_THETA)
        return (scalar_traits){.is_damped = true,
                               .base = BASE_THETA,
                               .typical = TYPICAL_THETA,
                               .surface_flux = surface->heat_flux,
                               .diffusivity_scale = 1.0f};
    return (scalar_traits){.is_positive = true,
                           .is_sparse = field > FIELD_QV && field != FIELD_ENERGY,
                           .base = field == FIELD_QV ? BASE_QV : BASE_NOTHING,
                           .surface_flux = field == FIELD_QV ? surface->vapour_flux : 0.0f,
                           .diffusivity_scale = field == FIELD_ENERGY ? 2.0f : 1.0f};
}

static dynamics_call field_call(const storm_core *core, dynamics_kernel kernel, stage s,
                                int field) {
    dynamics_call call = core->usual;
    call.kernel = kernel;
    call.dt = s.dt;
    call.air = air_of(s.from);
    call.in = s.from[field].at;
    call.start = core->mixed[field].at;
    call.pressure = core->now[FIELD_PRESSURE].at;
    call.scalar = traits_of(core, field);
    call.out[0] = s.to[field].at;
    return call;
}

/* Energy spreads by the viscosities, as the winds do. */
static dynamics_call mixing_call(const storm_core *core, int field) {
    const bool is_wind = field <= FIELD_W;
    const stage whole = {core->now, core->mixed, core->usual.step};
    dynamics_call call =
        field_call(core, is_wind ? (dynamics_kernel)(MIX_U + field) : MIX_SCALAR, whole, field);
    const int across = is_wind || field == FIELD_ENERGY ? VISCOSITY_ACROSS : DIFFUSIVITY_ACROSS;
    call.eddies[0] = core->scratch[across].at;
    call.eddies[1] = core->scratch[across + 1].at;
    call.source = field == FIELD_ENERGY ? core->scratch[ENERGY_SOURCE].at : NULL;
    if (is_wind)
        call.range = core_faces(core, field_faces(field), true);
    return call;
}

static void mix(storm_core *core) {
    dynamics_call calls[CARRIED_FIELDS];
    calls[0] = core->usual;
    calls[0].kernel = FIND_EDDIES;
    calls[0].range = core_with_ring(core);
    calls[0].air = air_of(core->now);
    for (int e = 0; e < EDDY_FIELDS; e++)
        calls[0].out[e] = core->scratch[e].at;
    core_run(core, PHASE_MIXING, calls, 1);
    int count = 0;
    for (int f = 0; f < CARRIED_FIELDS; f++)
        if (core->now[f].at)
            calls[count++] = mixing_call(core, f);
    core_run(core, PHASE_MIXING, calls, count);
}

/* The last step's heating drives the early stages, as in WRF. It is not kept: the microphysics
 * adds this step's own. */
static void advect_scalars(storm_core *core, stage s) {
    dynamics_call calls[CARRIED_FIELDS];
    int count = 0;
    for (int f = FIELD_THETA; f < CARRIED_FIELDS; f++)
        if (core->now[f].at)
            calls[count++] = field_call(core, ADVECT_SCALAR, s, f);
    calls[0].source = core->now[FIELD_HEATING].at;
    calls[0].scale = s.dt / core->usual.step;
    core_run(core, PHASE_ADVECTION, calls, count);
}

/* Positive fields read their neighbours' `mixed`, so their result goes to `staged`, which then
 * takes its place. The heating takes a copy of theta, to tell what the microphysics adds. */
static void advect_scalars_finally(storm_core *core, stage s) {
    dynamics_call calls[CARRIED_FIELDS];
    int count = 0;
    for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
        if (core->now[f].at) {
            dynamics_call *call = &calls[count++];
            *call = field_call(core, FIND_CUTS, s, f);
            SWAP(sheet, core->mixed[f], core->staged[f]);
            call->out[0] = core->mixed[f].at;
            call->cuts = call->out[1] = core->cuts[f].at;
        }
    core_run(core, PHASE_ADVECTION, calls, count);
    route_start_halos(&core->route[ROUTE_LIMITS], core->cuts);
    dynamics_call theta = field_call(core, ADVECT_SCALAR, s, FIELD_THETA);
    theta.out[1] = core->now[FIELD_HEATING].at;
    core_run(core, PHASE_ADVECTION, &theta, 1);
    route_finish(&core->route[ROUTE_LIMITS]);
    for (int c = 0; c < count; c++)
        calls[c].kernel = APPLY_CUTS;
    core_run(core, PHASE_ADVECTION, calls, count);
}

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
    core_run(core, PHASE_MICROPHYSICS, &call, 1);
}

/* A slowed rank first repeats it on a copy in the staged arrays, which are free by now. */
static void run_microphysics(storm_core *core) {
    workplace *place = core->setting.place;
    for (int repeat = place->context->repeats; repeat > 0; repeat--) {
        for (int f = FIELD_THETA; f <= FIELD_QS && repeat > 1; f++)
            add_scaled(core, &core->staged[f], &core->mixed[f], 0.0f);
        const sheet *fields = repeat > 1 ? core->staged : core->mixed;
        const wsm5_call call = microphysics_call(core, fields, repeat == 1);
        workplace_phase(place, PHASE_MICROPHYSICS);
        workplace_wsm5(place, &call);
        for (int f = FIELD_QC; f <= FIELD_QS; f++)
            workplace_find_clear_rows(place, &core->usual, fields[f].at);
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

/* A projection solves for the pressure's change, and its rounding is in proportion to that. On the
 * first step the change is the whole pressure, so it is done twice. */
static void advance_winds(storm_core *core, stage s, bool is_first) {
    route_start_halos(&core->route[ROUTE_SCALARS], s.to);
    route_finish(&core->route[ROUTE_WINDS]);
    dynamics_call calls[AXES + 2 * SIDES];
    for (int axis = 0; axis < AXES; axis++) {
        calls[axis] = field_call(core, (dynamics_kernel)(PREDICT_U + axis), s, FIELD_U + axis);
        calls[axis].range = core_faces(core, axis, false);
    }
    core_run(core, PHASE_ADVECTION, calls,
             AXES + core_open_side_calls(core, s.from, s.to, s.dt, calls + AXES));
    route_finish(&core->route[ROUTE_SCALARS]);
    for (int pass = 0; pass <= is_first; pass++)
        core_project(core, s.to, s.dt);
    route_start_halos(&core->route[ROUTE_WINDS], s.to);
}

static void watch_flow(storm_core *core) {
    dynamics_call call = core->usual;
    call.kernel = WATCH_FLOW;
    call.range.high[AXIS_Z] = 1;
    call.air = air_of(core->now);
    for (int s = UPDRAFT_SWATH; s < COURANT; s++)
        call.swath[s] = call.out[s] = core->now[FIELD_UPDRAFT_SWATH + s].at;
    call.out[COURANT] = core->report[0].at;
    call.out[LEVEL_OF_COURANT] = core->report[1].at;
    core_run(core, PHASE_SURVEY, &call, 1);
}

/* A sounding's wind may blow into a wall. */
static void close_first_winds(storm_core *core) {
    core_project(core, core->now, 0.0f);
    core_project(core, core->now, 0.0f);
    core_fill_halos(core);
}

void core_step(storm_core *core, bool is_first) {
    const float dt = core->usual.step;
    const stage early[] = {{core->now, core->staged, dt / 3.0f},
                           {core->staged, core->now, dt / 2.0f}},
                last = {core->now, core->mixed, dt};
    if (is_first)
        close_first_winds(core);
    mix(core);
    route_start_halos(&core->route[ROUTE_LIMITS], core->mixed);
    for (int s = 0; s < COUNT_OF(early); s++) {
        advect_scalars(core, early[s]);
        route_finish(&core->route[ROUTE_LIMITS]);
        advance_winds(core, early[s], is_first);
    }
    advect_scalars_finally(core, last);
    if (core->setting.storm->microphysics)
        run_microphysics(core);
    advance_winds(core, last, is_first);
    route_finish(&core->route[ROUTE_WINDS]);
    for (int f = 0; f < CARRIED_FIELDS; f++)
        SWAP(sheet, core->now[f], core->mixed[f]);
    watch_flow(core);
}
