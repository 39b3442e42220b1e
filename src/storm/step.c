/* One step. Mixing goes from `now` to `mixed`, from which the three stages of Wicker and Skamarock
 * (2002) all start:
 *
 *     staged = mixed + dt/3 A(now),  now = mixed + dt/2 A(staged),  mixed = mixed + dt A(now)
 *
 * A stage's winds wait three times for messages: for their halos, and for the pressure's two
 * transposes. Its scalars depend on none of those, so a part of their work fills each wait. What
 * lies between two waits is queued together, and so is one pass over the host's memory. */
#include "base/common.h"
#include "src/storm/subdomain.h"

static const float TYPICAL_THETA = 300.0f;

typedef struct stage {
    const grid_array *from, *to;
    float dt;
    bool is_first, is_last;
} stage;

typedef enum stage_part { DURING_HALOS, DURING_SENDING, DURING_RETURN } stage_part;

static scalar_traits traits_of(const subdomain *sub, int field) {
    const surface_settings *surface = &sub->usual.settings.surface;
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

static dynamics_call field_call(const subdomain *sub, dynamics_kernel kernel, stage s, int field) {
    dynamics_call call = sub->usual;
    call.kernel = kernel;
    call.dt = s.dt;
    call.air = air_of(s.from);
    call.in = s.from[field].at;
    call.start = sub->mixed[field].at;
    call.pressure = sub->now[FIELD_PRESSURE].at;
    call.scalar = traits_of(sub, field);
    call.out[0] = s.to[field].at;
    return call;
}

/* Energy spreads by the viscosities, as the winds do. */
static dynamics_call mixing_call(const subdomain *sub, int field) {
    const bool is_wind = field <= FIELD_W;
    const stage whole = {sub->now, sub->mixed, sub->usual.step, false, false};
    dynamics_call call =
        field_call(sub, is_wind ? (dynamics_kernel)(MIX_U + field) : MIX_SCALAR, whole, field);
    const int across = is_wind || field == FIELD_ENERGY ? VISCOSITY_ACROSS : DIFFUSIVITY_ACROSS;
    call.lags = true;
    call.eddies[0] = sub->scratch[across].at;
    call.eddies[1] = sub->scratch[across + 1].at;
    call.source = field == FIELD_ENERGY ? sub->scratch[ENERGY_SOURCE].at : NULL;
    if (is_wind)
        call.range = subdomain_faces(sub, field_faces(field), true);
    return call;
}

static void queue_mixing(subdomain *sub) {
    dynamics_call eddies = sub->usual;
    eddies.kernel = FIND_EDDIES;
    eddies.range = subdomain_with_ring(sub);
    eddies.air = air_of(sub->now);
    for (int e = 0; e < EDDY_FIELDS; e++)
        eddies.out[e] = sub->scratch[e].at;
    subdomain_queue(sub, PHASE_MIXING, eddies);
    for (int f = 0; f < CARRIED_FIELDS; f++)
        if (sub->now[f].at) {
            subdomain_queue(sub, PHASE_MIXING, mixing_call(sub, f));
            subdomain_queue_sides(sub, EXCHANGE_LIMITS, sub->mixed, f);
        }
}

/* A lone rank waits for nothing, and reads the air only once if it advects everything together. */
static bool is_alone(const subdomain *sub) {
    return sub->setting.team->size == 1;
}

static stage_part part_of(const subdomain *sub, stage s, int field) {
    if (is_alone(sub))
        return DURING_HALOS;
    if (s.is_last)
        return field == FIELD_THETA ? DURING_SENDING : DURING_HALOS;
    return field == FIELD_THETA ? DURING_HALOS : field <= FIELD_QR ? DURING_SENDING : DURING_RETURN;
}

/* It reads the neighbours' `mixed`, so its result goes to `staged`. */
static dynamics_call limiter_call(const subdomain *sub, dynamics_kernel kernel, stage s,
                                  int field) {
    dynamics_call call = field_call(sub, kernel, s, field);
    call.out[0] = sub->staged[field].at;
    call.factors = call.out[1] = sub->factors[field].at;
    return call;
}

/* The last step's heating drives the early stages, as in WRF. The last stage replaces it with a
 * copy of theta, to tell what the microphysics adds. */
static dynamics_call scalar_call(const subdomain *sub, stage s, int field) {
    if (s.is_last && field != FIELD_THETA)
        return limiter_call(sub, FIND_LIMITER, s, field);
    dynamics_call call = field_call(sub, ADVECT_SCALAR, s, field);
    float *heating = field == FIELD_THETA ? sub->now[FIELD_HEATING].at : NULL;
    call.source = s.is_last ? NULL : heating;
    call.out[1] = s.is_last ? heating : NULL;
    call.scale = s.dt / sub->usual.step;
    return call;
}

/* The last stage's sides wait for the microphysics. */
static void queue_scalars(subdomain *sub, stage s, stage_part part) {
    for (int f = FIELD_THETA; f < CARRIED_FIELDS; f++)
        if (sub->now[f].at && part_of(sub, s, f) == part) {
            subdomain_queue(sub, PHASE_ADVECTION, scalar_call(sub, s, f));
            subdomain_queue_sides(sub, s.is_last ? EXCHANGE_LIMITS : EXCHANGE_SCALARS,
                                  s.is_last ? sub->factors : s.to, f);
        }
}

static void queue_winds(subdomain *sub, stage s) {
    for (int axis = 0; axis < AXES; axis++) {
        dynamics_call call =
            field_call(sub, (dynamics_kernel)(PREDICT_U + axis), s, FIELD_U + axis);
        call.range = subdomain_faces(sub, axis, false);
        subdomain_queue(sub, PHASE_ADVECTION, call);
    }
    subdomain_queue_open_sides(sub, s.from, s.to, s.dt);
}

/* Rows that need no other rank's cuts are limited as soon as theirs are found, while the host has
 * them in its cache. */
static bool cuts_inner_rows_early(const subdomain *sub) {
    const column_box box = sub->layout.box;
    return !sub->setting.place->on_gpu && box.nx == sub->setting.storm->x.cells && box.ny > 2;
}

static void queue_cuts(subdomain *sub, stage s, int low, int high) {
    for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
        if (sub->now[f].at) {
            dynamics_call call = limiter_call(sub, APPLY_LIMITER, s, f);
            call.lags = true;
            call.range.low[AXIS_Y] = low;
            call.range.high[AXIS_Y] = high;
            subdomain_queue(sub, PHASE_ADVECTION, call);
        }
}

static void finish_scalars(subdomain *sub, stage s) {
    const int ny = sub->layout.box.ny;
    exchange_finish(&sub->exchange[EXCHANGE_LIMITS]);
    if (cuts_inner_rows_early(sub)) {
        queue_cuts(sub, s, 0, 1);
        queue_cuts(sub, s, ny - 1, ny);
    } else {
        queue_cuts(sub, s, 0, ny);
    }
    subdomain_run_queue(sub);
    for (int f = FIELD_QV; f < CARRIED_FIELDS; f++)
        SWAP(grid_array, sub->mixed[f], sub->staged[f]);
    if (sub->setting.storm->microphysics)
        subdomain_run_microphysics(sub);
    for (int f = FIELD_THETA; f < CARRIED_FIELDS; f++)
        subdomain_queue_sides(sub, EXCHANGE_SCALARS, s.to, f);
}

/* All up to the winds' divergence. The limiter's halos are those of `mixed`, and then the cuts'. */
static void predict(subdomain *sub, stage s) {
    box_exchange *limits = &sub->exchange[EXCHANGE_LIMITS];
    if (s.is_last)
        exchange_finish(limits);
    queue_scalars(sub, s, DURING_HALOS);
    if (!is_alone(sub) && !s.is_first)
        subdomain_run_queue(sub);
    exchange_finish(&sub->exchange[EXCHANGE_WINDS]);
    queue_winds(sub, s);
    if (s.is_first) /* these lag behind the eddies, and the divergence must lag behind them */
        subdomain_run_queue(sub);
    if (s.is_last && cuts_inner_rows_early(sub))
        queue_cuts(sub, s, 1, sub->layout.box.ny - 1);
    subdomain_send_divergence(sub, s.to);
    if (s.is_first || s.is_last)
        exchange_start_halos(limits, s.is_first ? sub->mixed : sub->factors);
}

static void project(subdomain *sub, const grid_array *winds, float dt) {
    subdomain_send_divergence(sub, winds);
    subdomain_solve_modes(sub);
    subdomain_correct_winds(sub, winds, dt);
}

/* A projection solves for the pressure's change, and its rounding is in proportion to that. On the
 * first step the change is the whole pressure, so it is done twice. */
static void run_stage(subdomain *sub, stage s, bool is_first_step) {
    predict(sub, s);
    queue_scalars(sub, s, DURING_SENDING);
    subdomain_run_queue(sub);
    subdomain_solve_modes(sub);
    queue_scalars(sub, s, DURING_RETURN);
    if (s.is_last)
        finish_scalars(sub, s);
    subdomain_run_queue(sub);
    exchange_start_halos(&sub->exchange[EXCHANGE_SCALARS], s.to);
    subdomain_correct_winds(sub, s.to, s.dt);
    if (is_first_step)
        project(sub, s.to, s.dt);
    exchange_start_halos(&sub->exchange[EXCHANGE_WINDS], s.to);
    exchange_finish(&sub->exchange[EXCHANGE_SCALARS]);
}

static void watch_flow(subdomain *sub) {
    dynamics_call call = sub->usual;
    call.kernel = WATCH_FLOW;
    call.range.high[AXIS_Z] = 1;
    call.air = air_of(sub->now);
    for (int s = UPDRAFT_SWATH; s < COURANT; s++)
        call.swath[s] = call.out[s] = sub->now[FIELD_UPDRAFT_SWATH + s].at;
    call.out[COURANT] = sub->report[0].at;
    call.out[LEVEL_OF_COURANT] = sub->report[1].at;
    subdomain_queue(sub, PHASE_SURVEY, call);
    subdomain_run_queue(sub);
}

/* A sounding's wind may blow into a wall. */
static void close_first_winds(subdomain *sub) {
    project(sub, sub->now, 0.0f);
    project(sub, sub->now, 0.0f);
    subdomain_fill_halos(sub);
}

void subdomain_step(subdomain *sub, bool is_first) {
    const float dt = sub->usual.step;
    const stage stages[] = {{sub->now, sub->staged, dt / 3.0f, true, false},
                            {sub->staged, sub->now, dt / 2.0f, false, false},
                            {sub->now, sub->mixed, dt, false, true}};
    if (is_first)
        close_first_winds(sub);
    queue_mixing(sub);
    for (int s = 0; s < COUNT_OF(stages); s++)
        run_stage(sub, stages[s], is_first);
    exchange_finish(&sub->exchange[EXCHANGE_WINDS]);
    for (int f = 0; f < CARRIED_FIELDS; f++)
        SWAP(grid_array, sub->now[f], sub->mixed[f]);
    watch_flow(sub);
}
