/* One step. Mixing goes from `now` to `mixed`, from which the three stages of Wicker and Skamarock
 * (2002) all start:
 *
 *     staged = mixed + dt/3 A(now),  now = mixed + dt/2 A(staged),  mixed = mixed + dt A(now)
 *
 * A stage's winds wait three times for messages: for their halos, and for the pressure's two
 * transposes. Its scalars depend on none of those, so a part of their work fills each wait. What
 * lies between two waits is queued together, and so is one pass over the host's memory. */
#include "base/common.h"
#include "src/storm/core.h"

static const float TYPICAL_THETA = 300.0f;

typedef struct stage {
    const sheet *from, *to;
    float dt;
    bool is_first, is_last;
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
                           .is_sparse = field_is_sparse(field),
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
    const stage whole = {core->now, core->mixed, core->usual.step, false, false};
    dynamics_call call =
        field_call(core, is_wind ? (dynamics_kernel)(MIX_U + field) : MIX_SCALAR, whole, field);
    const int across = is_wind || field == FIELD_ENERGY ? VISCOSITY_ACROSS : DIFFUSIVITY_ACROSS;
    call.lags = true;
    call.eddies[0] = core->scratch[across].at;
    call.eddies[1] = core->scratch[across + 1].at;
    call.source = field == FIELD_ENERGY ? core->scratch[ENERGY_SOURCE].at : NULL;
    if (is_wind)
        call.range = core_faces(core, field_faces(field), true);
    return call;
}

static void queue_mixing(storm_core *core) {
    dynamics_call eddies = core->usual;
    eddies.kernel = FIND_EDDIES;
    eddies.range = core_with_ring(core);
    eddies.air = air_of(core->now);
    for (int e = 0; e < EDDY_FIELDS; e++)
        eddies.out[e] = core->scratch[e].at;
    core_queue(core, PHASE_MIXING, eddies);
    for (int f = 0; f < CARRIED_FIELDS; f++)
        if (core->now[f].at) {
            core_queue(core, PHASE_MIXING, mixing_call(core, f));
            core_queue_sides(core, ROUTE_LIMITS, core->mixed, f);
        }
}

/* A lone rank waits for nothing, and reads the air only once if it advects everything together. */
static bool is_alone(const storm_core *core) {
    return core->setting.team->size == 1;
}

static stage_part part_of(const storm_core *core, stage s, int field) {
    if (is_alone(core))
        return DURING_HALOS;
    if (s.is_last)
        return field == FIELD_THETA ? DURING_SENDING : DURING_HALOS;
    return field == FIELD_THETA ? DURING_HALOS : field <= FIELD_QR ? DURING_SENDING : DURING_RETURN;
}

/* It reads the neighbours' `mixed`, so its result goes to `staged`. */
static dynamics_call limiter_call(const storm_core *core, dynamics_kernel kernel, stage s,
                                  int field) {
    dynamics_call call = field_call(core, kernel, s, field);
    call.out[0] = core->staged[field].at;
    call.cuts = call.out[1] = core->cuts[field].at;
    return call;
}

/* The last step's heating drives the early stages, as in WRF. The last stage replaces it with a
 * copy of theta, to tell what the microphysics adds. */
static dynamics_call scalar_call(const storm_core *core, stage s, int field) {
    if (s.is_last && field != FIELD_THETA)
        return limiter_call(core, FIND_CUTS, s, field);
    dynamics_call call = field_call(core, ADVECT_SCALAR, s, field);
    float *heating = field == FIELD_THETA ? core->now[FIELD_HEATING].at : NULL;
    call.source = s.is_last ? NULL : heating;
    call.out[1] = s.is_last ? heating : NULL;
    call.scale = s.dt / core->usual.step;
    return call;
}

/* The last stage's sides wait for the microphysics. */
static void queue_scalars(storm_core *core, stage s, stage_part part) {
    for (int f = FIELD_THETA; f < CARRIED_FIELDS; f++)
        if (core->now[f].at && part_of(core, s, f) == part) {
            core_queue(core, PHASE_ADVECTION, scalar_call(core, s, f));
            core_queue_sides(core, s.is_last ? ROUTE_LIMITS : ROUTE_SCALARS,
                             s.is_last ? core->cuts : s.to, f);
        }
}

static void queue_winds(storm_core *core, stage s) {
    for (int axis = 0; axis < AXES; axis++) {
        dynamics_call call =
            field_call(core, (dynamics_kernel)(PREDICT_U + axis), s, FIELD_U + axis);
        call.range = core_faces(core, axis, false);
        core_queue(core, PHASE_ADVECTION, call);
    }
    core_queue_open_sides(core, s.from, s.to, s.dt);
}

/* Rows that need no other rank's cuts are limited as soon as theirs are found, while the host has
 * them in its cache. */
static bool cuts_inner_rows_early(const storm_core *core) {
    const column_box box = core->layout.box;
    return !core->setting.place->on_gpu && box.nx == core->setting.storm->x.cells && box.ny > 2;
}

static void queue_cuts(storm_core *core, stage s, int low, int high) {
    for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
        if (core->now[f].at) {
            dynamics_call call = limiter_call(core, APPLY_CUTS, s, f);
            call.lags = true;
            call.range.low[AXIS_Y] = low;
            call.range.high[AXIS_Y] = high;
            core_queue(core, PHASE_ADVECTION, call);
        }
}

static void finish_scalars(storm_core *core, stage s) {
    const int ny = core->layout.box.ny;
    route_finish(&core->route[ROUTE_LIMITS]);
    if (cuts_inner_rows_early(core)) {
        queue_cuts(core, s, 0, 1);
        queue_cuts(core, s, ny - 1, ny);
    } else {
        queue_cuts(core, s, 0, ny);
    }
    core_run_queue(core);
    for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
        SWAP(sheet, core->mixed[f], core->staged[f]);
    if (core->setting.storm->microphysics)
        core_run_microphysics(core);
    for (int f = FIELD_THETA; f < CARRIED_FIELDS; f++)
        core_queue_sides(core, ROUTE_SCALARS, s.to, f);
}

/* All up to the winds' divergence. The limiter's halos are those of `mixed`, and then the cuts'. */
static void predict(storm_core *core, stage s) {
    storm_route *limits = &core->route[ROUTE_LIMITS];
    if (s.is_last)
        route_finish(limits);
    queue_scalars(core, s, DURING_HALOS);
    if (!is_alone(core) && !s.is_first)
        core_run_queue(core);
    route_finish(&core->route[ROUTE_WINDS]);
    queue_winds(core, s);
    if (s.is_first) /* these lag behind the eddies, and the divergence must lag behind them */
        core_run_queue(core);
    if (s.is_last && cuts_inner_rows_early(core))
        queue_cuts(core, s, 1, core->layout.box.ny - 1);
    core_send_divergence(core, s.to);
    if (s.is_first || s.is_last)
        route_start_halos(limits, s.is_first ? core->mixed : core->cuts);
}

static void project(storm_core *core, const sheet *winds, float dt) {
    core_send_divergence(core, winds);
    core_solve_modes(core);
    core_correct_winds(core, winds, dt);
}

/* A projection solves for the pressure's change, and its rounding is in proportion to that. On the
 * first step the change is the whole pressure, so it is done twice. */
static void run_stage(storm_core *core, stage s, bool is_first_step) {
    predict(core, s);
    queue_scalars(core, s, DURING_SENDING);
    core_run_queue(core);
    core_solve_modes(core);
    queue_scalars(core, s, DURING_RETURN);
    if (s.is_last)
        finish_scalars(core, s);
    core_run_queue(core);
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
    core_queue(core, PHASE_SURVEY, call);
    core_run_queue(core);
}

/* A sounding's wind may blow into a wall. */
static void close_first_winds(storm_core *core) {
    project(core, core->now, 0.0f);
    project(core, core->now, 0.0f);
    core_fill_halos(core);
}

void core_step(storm_core *core, bool is_first) {
    const float dt = core->usual.step;
    const stage stages[] = {{core->now, core->staged, dt / 3.0f, true, false},
                            {core->staged, core->now, dt / 2.0f, false, false},
                            {core->now, core->mixed, dt, false, true}};
    if (is_first)
        close_first_winds(core);
    queue_mixing(core);
    for (int s = 0; s < COUNT_OF(stages); s++)
        run_stage(core, stages[s], is_first);
    route_finish(&core->route[ROUTE_WINDS]);
    for (int f = 0; f < CARRIED_FIELDS; f++)
        SWAP(sheet, core->now[f], core->mixed[f]);
    watch_flow(core);
}
