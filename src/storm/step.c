/* One step. Mixing goes from `now` to `mixed`, from which the three stages of Wicker and Skamarock
 * (2002) all start:
 *
 *     staged = mixed + dt/3 A(now),  now = mixed + dt/2 A(staged),  mixed = mixed + dt A(now)
 *
 * A stage's winds wait three times for messages: for their halos, and for the pressure's two
 * transposes. Its scalars depend on none of those, so a part of their work fills each wait. */
#include "base/common.h"
#include "src/storm/core.h"

static const float TYPICAL_THETA = 300.0f;

typedef struct stage {
    const sheet *from, *to;
    float dt;
    bool is_last;
} stage;

typedef enum stage_part { DURING_HALOS, DURING_SENDING, DURING_RETURN } stage_part;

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
    const stage whole = {core->now, core->mixed, core->usual.step, false};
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

/* A lone rank waits for nothing, and reads the winds only once if it takes all scalars together. */
static stage_part part_of(const storm_core *core, int field) {
    if (field == FIELD_THETA || core->setting.team->size == 1)
        return DURING_HALOS;
    return field <= FIELD_QR ? DURING_SENDING : DURING_RETURN;
}

/* The last step's heating drives the early stages, as in WRF. It is not kept: the microphysics
 * adds this step's own. */
static void advect_scalars(storm_core *core, stage s, stage_part part) {
    dynamics_call calls[CARRIED_FIELDS];
    int count = 0;
    for (int f = FIELD_THETA; f < CARRIED_FIELDS; f++)
        if (core->now[f].at && part_of(core, f) == part) {
            dynamics_call *call = &calls[count++];
            *call = field_call(core, ADVECT_SCALAR, s, f);
            call->source = f == FIELD_THETA ? core->now[FIELD_HEATING].at : NULL;
            call->scale = s.dt / core->usual.step;
        }
    core_run(core, PHASE_ADVECTION, calls, count);
}

/* It reads the neighbours' `mixed`, so its result goes to `staged`. */
static void advect_positive_fields(storm_core *core, dynamics_kernel kernel, stage s) {
    dynamics_call calls[CARRIED_FIELDS];
    int count = 0;
    for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
        if (core->now[f].at) {
            dynamics_call *call = &calls[count++];
            *call = field_call(core, kernel, s, f);
            call->out[0] = core->staged[f].at;
            call->cuts = call->out[1] = core->cuts[f].at;
        }
    core_run(core, PHASE_ADVECTION, calls, count);
}

/* The heating takes a copy of theta, to tell what the microphysics adds. */
static void finish_scalars(storm_core *core, stage s, stage_part part) {
    storm_route *limits = &core->route[ROUTE_LIMITS];
    if (part == DURING_HALOS) {
        route_finish(limits);
        advect_positive_fields(core, FIND_CUTS, s);
        route_start_halos(limits, core->cuts);
    } else if (part == DURING_SENDING) {
        dynamics_call theta = field_call(core, ADVECT_SCALAR, s, FIELD_THETA);
        theta.out[1] = core->now[FIELD_HEATING].at;
        core_run(core, PHASE_ADVECTION, &theta, 1);
        route_finish(limits);
        advect_positive_fields(core, APPLY_CUTS, s);
        for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
            SWAP(sheet, core->mixed[f], core->staged[f]);
    } else if (core->setting.storm->microphysics) {
        core_run_microphysics(core);
    }
}

static void predict_winds(storm_core *core, stage s) {
    dynamics_call calls[AXES + 2 * SIDES];
    for (int axis = 0; axis < AXES; axis++) {
        calls[axis] = field_call(core, (dynamics_kernel)(PREDICT_U + axis), s, FIELD_U + axis);
        calls[axis].range = core_faces(core, axis, false);
    }
    core_run(core, PHASE_ADVECTION, calls,
             AXES + core_open_side_calls(core, s.from, s.to, s.dt, calls + AXES));
}

static void project(storm_core *core, const sheet *winds, float dt) {
    core_send_divergence(core, winds);
    core_solve_modes(core);
    core_correct_winds(core, winds, dt);
}

/* A projection solves for the pressure's change, and its rounding is in proportion to that. On the
 * first step the change is the whole pressure, so it is done twice. */
static void run_stage(storm_core *core, stage s, bool is_first_step) {
    void (*const advance_scalars)(storm_core *, stage, stage_part) =
        s.is_last ? finish_scalars : advect_scalars;
    advance_scalars(core, s, DURING_HALOS);
    route_finish(&core->route[ROUTE_WINDS]);
    predict_winds(core, s);
    core_send_divergence(core, s.to);
    advance_scalars(core, s, DURING_SENDING);
    core_solve_modes(core);
    advance_scalars(core, s, DURING_RETURN);
    route_start_halos(&core->route[ROUTE_SCALARS], s.to);
    core_correct_winds(core, s.to, s.dt);
    if (is_first_step)
        project(core, s.to, s.dt);
    route_start_halos(&core->route[ROUTE_WINDS], s.to);
    route_finish(&core->route[ROUTE_SCALARS]);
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
    project(core, core->now, 0.0f);
    project(core, core->now, 0.0f);
    core_fill_halos(core);
}

void core_step(storm_core *core, bool is_first) {
    const float dt = core->usual.step;
    const stage stages[] = {{core->now, core->staged, dt / 3.0f, false},
                            {core->staged, core->now, dt / 2.0f, false},
                            {core->now, core->mixed, dt, true}};
    if (is_first)
        close_first_winds(core);
    mix(core);
    route_start_halos(&core->route[ROUTE_LIMITS], core->mixed);
    for (int s = 0; s < COUNT_OF(stages); s++)
        run_stage(core, stages[s], is_first);
    route_finish(&core->route[ROUTE_WINDS]);
    for (int f = 0; f < CARRIED_FIELDS; f++)
        SWAP(sheet, core->now[f], core->mixed[f]);
    watch_flow(core);
}
