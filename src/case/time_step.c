/* Whether the step is stable in the undisturbed atmosphere, and the bounds of an adaptive one. */
#include "base/common.h"
#include "src/case/parts.h"
#include "src/case/terrain.h"

/* Third-order Runge-Kutta's limits for advection (Wicker and Skamarock, 2002) and for oscillations,
 * and a forward step's for decay. */
static const double FIFTH_ORDER_LIMIT = 1.43, THIRD_ORDER_LIMIT = 1.62;
static const double OSCILLATION_LIMIT = 1.73, DECAY_LIMIT = 2.0;

typedef struct step_limit {
    double rate; /* one over the longest step */
    const char *cause;
    double height;
} step_limit;

static void tighten(step_limit *limit, double rate, const char *cause, double height) {
    if (rate > limit->rate)
        *limit = (step_limit){rate, cause, height};
}

/* The cells that the air crosses in a second, on its way into and out of the nudged region. Its
 * speed is a fit to runs. It is half as great for a round region as for a line, and grows only as
 * the root of the flatness, since the pressure holds a flat updraft back. */
static double nudged_inflow(const storm_case *storm) {
    static const double FIT = 1.8;
    const double *radius = storm->nudging.radius;
    double per_width = 0.0, narrowest = INFINITY, finest = INFINITY;
    for (int a = 0; a < 2; a++) {
        const case_axis *axis = axis_of(storm, a);
        const double width = fmin(radius[a], 0.5 * axis->face[axis->cells]);
        if (width > 0.0) {
            per_width += 1.0 / width;
            narrowest = fmin(narrowest, width);
            finest = fmin(finest, axis->step);
        }
    }
    if (per_width == 0.0)
        return 0.0;
    const double depth = radius[2] > 0.0 ? radius[2] : 0.5 * storm->z.face[storm->z.cells];
    return FIT * storm->dynamics.nudged_speed / (sqrt(narrowest * depth) * per_width * finest);
}

static void limit_by_column(case_column column, double courant, step_limit *limit) {
    const storm_case *storm = column.storm;
    const dynamics_settings *dynamics = &storm->dynamics;
    const mixing_settings *mixing = &dynamics->mixing;
    const double per_x = storm->x.cells == 1 ? 0 : 1.0 / storm->x.step,
                 per_y = storm->y.cells == 1 ? 0 : 1.0 / storm->y.step;
    for (int k = 0; k < storm->z.cells; k++) {
        const base_level air = air_in_cell(column, k);
        const double z = centre_height(column, k), per_z = 1.0 / layer_depth(column, k);
        const double crossing = fabs(air.u - storm->first_velocity[0]) * per_x +
                                fabs(air.v - storm->first_velocity[1]) * per_y;
        const double rise =
            (air_at_face(column, k + 1).theta - air_at_face(column, k).theta) * per_z;
        const double diffusion =
            mixing->horizontal * (per_x * per_x + per_y * per_y) + mixing->vertical * per_z * per_z;
        tighten(limit, crossing / courant, "the sounding's wind", z);
        tighten(limit, sqrt(GRAVITY_D * fmax(rise, 0.0) / air.theta) / OSCILLATION_LIMIT,
                "the sounding's buoyancy oscillation", z);
        const double square = nudging_square(storm, 2, face_height(column, k));
        if (storm->nudging.is_on && square < 1.0) {
            const double shape = exact_cos_pi(0.5 * sqrt(square));
            tighten(limit, dynamics->nudged_speed * shape * shape * per_z / FIFTH_ORDER_LIMIT,
                    "the nudged updraft", z);
        }
        tighten(limit, air.damping / DECAY_LIMIT, "the damping by dampcoef", z);
        tighten(limit, storm->side_damping.rate / DECAY_LIMIT, "the damping by side_damping_rate",
                z);
        if (mixing->scheme == MIXING_CONSTANT)
            tighten(limit, 4.0 * diffusion / fmin(mixing->prandtl, 1.0) / DECAY_LIMIT,
                    "the mixing by khdif and kvdif", z);
    }
}

/* Over terrain, the highest column has the thinnest layers. */
static step_limit find_limit(const storm_case *storm) {
    const dynamics_settings *dynamics = &storm->dynamics;
    const double courant = GREATER(dynamics->momentum.horizontal, dynamics->scalars.horizontal) == 5
                               ? FIFTH_ORDER_LIMIT
                               : THIRD_ORDER_LIMIT;
    step_limit limit = {0};
    limit_by_column((case_column){.storm = storm}, courant, &limit);
    if (case_has_terrain(storm))
        limit_by_column(column_numbered(storm, terrain_survey(storm).highest), courant, &limit);
    if (storm->nudging.is_on)
        tighten(&limit, nudged_inflow(storm) / courant, "the inflow to the nudged updraft",
                storm->nudging.centre[2]);
    return limit;
}

/* Rounds down to 1, 2, 3 or 6 times a power of ten, since those divide a minute. */
static double round_step(double most) {
    static const double FACTORS[] = {6.0, 3.0, 2.0, 1.0};
    double scale = 1000.0;
    while (scale > most && scale > 2e-6)
        scale /= 10.0;
    int f = 0;
    while (f < COUNT_OF(FACTORS) - 1 && FACTORS[f] * scale > most)
        f++;
    return FACTORS[f] * scale;
}

/* NAME_den follows each of these keys. WRF's -1 asks for the default. */
static double seconds_or(const setting *key, double otherwise) {
    return key->value > 0.0 ? key->value / fmax(key[1].value, 1.0) : otherwise;
}

/* The shortest of these minutes that holds the longest step, and two of the first. */
static int64_t beat_of(const case_clock *clock) {
    static const int64_t MINUTES[] = {1, 5, 15, 60};
    const int64_t minute = 60 * clock->ticks_per_second;
    int m = 0;
    while (m < COUNT_OF(MINUTES) - 1 &&
           MINUTES[m] * minute < GREATER(clock->adaptive.most, 2 * clock->step))
        m++;
    return MINUTES[m] * minute;
}

/* The Courant number is all that the steps watch, so they keep well within the other limits. */
static void bound_adaptive_step(case_settings *s, storm_case *storm, step_limit limit) {
    static const double SAFE_SHARE = 0.8, WRF_SECONDS_PER_METRE = 8e-3, LEAST_SHARE = 1.0 / 16.0;
    case_clock *clock = &storm->clock;
    const double ticks = (double)clock->ticks_per_second, stable = SAFE_SHARE / limit.rate,
                 usual = fmax(2.0 * case_dt(storm), WRF_SECONDS_PER_METRE * storm->x.step);
    const double asked =
                     seconds_or(&s->max_time_step, fmax(usual, seconds_or(&s->min_time_step, 0.0))),
                 most = fmin(fmin(asked, stable), s->time_step.rule->most),
                 first = fmin(seconds_or(&s->starting_time_step, case_dt(storm)), most),
                 least = seconds_or(&s->min_time_step, LEAST_SHARE * first);
    if (least > most)
        problem_add(&s->problems, s->min_time_step.line,
                    "min_time_step is %g s, but %s allows %.3g s", least,
                    stable < asked ? limit.cause : "max_time_step", most);
    clock->step = GREATER(llround(fmax(first, least) * ticks), 1);
    clock->adaptive = (adaptive_step){
        .least = GREATER(llround(least * ticks), 1),
        .most = GREATER(llround(most * ticks), 1),
        .courant = fmin(fmin(s->target_cfl.value, s->target_hcfl.value), FIFTH_ORDER_LIMIT),
        .growth = 1.0 + 0.01 * s->max_step_increase_pct.value};
    clock->adaptive.beat = beat_of(clock);
    if (clock->history % clock->adaptive.beat != 0 && clock->history <= clock->end)
        tell_notice(s->problems.messages,
                    "adaptive steps end on each multiple of %g s, and history_interval is none, "
                    "so a frame comes at the first step after its time",
                    clock_seconds(clock, clock->adaptive.beat));
}

void settle_time_step(case_settings *s, storm_case *storm) {
    const step_limit limit = find_limit(storm);
    if (clock_adapts(&storm->clock))
        bound_adaptive_step(s, storm, limit);
    else if (limit.rate * case_dt(storm) > 1.0)
        problem_add(&s->problems, s->time_step.line,
                    "a time_step of %g s is unstable: %s at %.0f m allows %.3g s, and a storm "
                    "needs less; try --set time_step=%g%s",
                    case_dt(storm), limit.cause, limit.height, 1.0 / limit.rate,
                    round_step(0.5 / limit.rate),
                    is_on(&s->time_step_fract_num) ? " --set time_step_fract_num=0" : "");
}
