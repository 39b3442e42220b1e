/* Whether the step is stable in the undisturbed atmosphere. */
#include "base/common.h"
#include "src/case/parts.h"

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

static step_limit find_limit(const storm_case *storm) {
    const dynamics_settings *dynamics = &storm->dynamics;
    const mixing_settings *mixing = &dynamics->mixing;
    const double per_x = 1.0 / storm->x.step,
                 per_y = case_is_two_dimensional(storm) ? 0 : 1.0 / storm->y.step;
    const double courant = GREATER(dynamics->momentum.horizontal, dynamics->scalars.horizontal) == 5
                               ? FIFTH_ORDER_LIMIT
                               : THIRD_ORDER_LIMIT;
    step_limit limit = {0};
    for (int k = 0; k < storm->z.cells; k++) {
        const base_level *air = &storm->level[k];
        const double z = cell_middle(&storm->z, k);
        const double per_z = 1.0 / cell_width(&storm->z, k);
        const double crossing =
            fabs(air->u - dynamics->frame_u) * per_x + fabs(air->v - dynamics->frame_v) * per_y;
        const double rise = (storm->interface[k + 1].theta - storm->interface[k].theta) * per_z;
        const double diffusion =
            mixing->horizontal * (per_x * per_x + per_y * per_y) + mixing->vertical * per_z * per_z;
        tighten(&limit, crossing / courant, "the sounding's wind", z);
        tighten(&limit, sqrt(GRAVITY_D * fmax(rise, 0.0) / air->theta) / OSCILLATION_LIMIT,
                "the sounding's buoyancy oscillation", z);
        tighten(&limit, air->damping / DECAY_LIMIT, "the damping by dampcoef", z);
        if (mixing->scheme == MIXING_CONSTANT)
            tighten(&limit, 4.0 * diffusion / fmin(mixing->prandtl, 1.0) / DECAY_LIMIT,
                    "the mixing by khdif and kvdif", z);
    }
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

void check_time_step(case_settings *s, const storm_case *storm) {
    const step_limit limit = find_limit(storm);
    if (limit.rate * case_dt(storm) > 1.0)
        problem_add(&s->problems, s->time_step.line,
                    "a time_step of %g s is unstable: %s at %.0f m allows %.3g s, and a storm "
                    "needs less; try --set time_step=%g%s",
                    case_dt(storm), limit.cause, limit.height, 1.0 / limit.rate,
                    round_step(0.5 / limit.rate),
                    is_on(&s->time_step_fract_num) ? " --set time_step_fract_num=0" : "");
}
