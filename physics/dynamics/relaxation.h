/* The forces on w that are too fast for a forward step. Each draws w to a target at some rate, and
 * is taken at the end of the stage, so no length of step makes it overshoot. */
#ifndef DYNAMICS_RELAXATION_H
#define DYNAMICS_RELAXATION_H

#include "physics/dynamics/diagnostics.h"

/* In m/s^2, for each unit of excess Courant number (Skamarock and others 2019, section 4.5). */
#define COURANT_DAMPING 0.3f

LANE_FN lane relaxed(grid_point s, lane w, lane target, lane rate) {
    const lane pull = s.call->dt * rate;
    return lane_fma(pull, target, w) / (1.0f + pull);
}

/* cos(pi r / 2) for r up to 1, by its series in r^2. */
LANE_FN lane quarter_cosine(lane r2) {
    lane sum = lane_fma(r2, 4.710875e-7f, -2.5202042e-5f);
    sum = lane_fma(r2, sum, 9.1926027e-4f);
    sum = lane_fma(r2, sum, -2.0863481e-2f);
    sum = lane_fma(r2, sum, 0.25366951f);
    sum = lane_fma(r2, sum, -1.2337006f);
    return lane_fma(r2, sum, 1.0f);
}

LANE_FN lane nudging_square_up(grid_point s) {
    if (!OVER_TERRAIN)
        return metric(s, AXIS_Z, NUDGING_SQUARE);
    return squared((base(s, BASE_HEIGHT) - changing(s, NUDGING_HEIGHT)) *
                   changing(s, PER_NUDGING_RADIUS));
}

/* Naylor and Gilmore (2012). */
LANE_FN lane nudged(grid_point s, lane w, float rate) {
    const lane r2 = (metric(s, AXIS_X, NUDGING_SQUARE) + metric(s, AXIS_Y, NUDGING_SQUARE)) +
                    nudging_square_up(s);
    const lane cosine = quarter_cosine(lane_min(r2, 1.0f));
    const lane target = s.grid->settings.nudged_speed * (cosine * cosine);
    const lane within = lane_select(lane_lt(w, target), relaxed(s, w, target, LANE(rate)), w);
    return lane_select(lane_lt(r2, 1.0f), within, w);
}

/* The w of air that only climbs with its level, by the winds of `air`. */
LANE_FN lane climbing_speed(grid_point s) {
    return wind(s, AXIS_Z) - wind_flux(s, AXIS_Z) / base(s, BASE_FACE_DENSITY);
}

/* The target is the speed that crosses the levels with the critical Courant number. */
LANE_FN lane within_courant(grid_point s, lane w) {
    const float critical = s.grid->settings.critical_courant;
    const lane per_speed = s.call->step * per_gap(s, AXIS_Z);
    const lane level = OVER_TERRAIN ? climbing_speed(s) : LANE(0.0f);
    const lane_mask is_fast = lane_gt(lane_abs(w - level) * per_speed, critical);
    if (!lane_any(is_fast))
        return w;
    const lane target = level + lane_select(lane_lt(w, level), -critical, critical) / per_speed;
    return lane_select(is_fast, relaxed(s, w, target, COURANT_DAMPING * per_speed), w);
}

/* out[0] = start, which is w as predicted with the last pressure, once it is relaxed. The changes
 * are tallied in out[W_NUDGING] and out[W_DAMPING].
 *
 * Over terrain, `in` is the guess at the pressure's change, which has pushed w already. That push
 * is spared, like the rest of the change. Otherwise strong damping would make the guesses grow. */
LANE_FN void relax_w(grid_point s) {
    const float nudging = changing(s, NUDGING_RATE);
    const lane damping = base(s, BASE_W_DAMPING), pushed = value(s.call->start, s);
    const lane predicted =
        OVER_TERRAIN ? pushed - s.call->dt * less_gradient(LANE(0.0f), s.call->in, s, AXIS_Z)
                     : pushed;
    const lane undamped = nudging > 0.0f ? nudged(s, predicted, nudging) : predicted;
    lane w = undamped;
    if (lane_any(lane_gt(damping, 0.0f)))
        w = lane_select(lane_gt(damping, 0.0f), relaxed(s, w, LANE(0.0f), damping), w);
    if (s.grid->settings.critical_courant > 0.0f)
        w = within_courant(s, w);
    put(0, s, OVER_TERRAIN ? pushed + (w - predicted) : w);
    tally(s, W_NUDGING, undamped - predicted);
    tally(s, W_DAMPING, w - undamped);
}

#endif
