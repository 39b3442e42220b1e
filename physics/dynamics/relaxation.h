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

/* Naylor and Gilmore (2012). */
LANE_FN lane nudged(grid_point s, lane w, float rate) {
    const lane r2 = (metric(s, AXIS_X, NUDGING_SQUARE) + metric(s, AXIS_Y, NUDGING_SQUARE)) +
                    metric(s, AXIS_Z, NUDGING_SQUARE);
    const lane cosine = quarter_cosine(lane_min(r2, 1.0f));
    const lane target = s.grid->settings.nudged_speed * (cosine * cosine);
    const lane within = lane_select(lane_lt(w, target), relaxed(s, w, target, LANE(rate)), w);
    return lane_select(lane_lt(r2, 1.0f), within, w);
}

/* The target is the speed that has the critical Courant number. */
LANE_FN lane within_courant(grid_point s, lane w) {
    const float critical = s.grid->settings.critical_courant;
    const lane per_speed = s.call->step * metric(s, AXIS_Z, PER_GAP);
    const lane_mask is_fast = lane_gt(lane_abs(w) * per_speed, critical);
    if (!lane_any(is_fast))
        return w;
    const lane target = lane_select(lane_lt(w, 0.0f), -critical, critical) / per_speed;
    return lane_select(is_fast, relaxed(s, w, target, COURANT_DAMPING * per_speed), w);
}

/* out[0] = start, which is w as predicted with the last pressure, once it is relaxed. The changes
 * are tallied in out[W_NUDGING] and out[W_DAMPING]. */
LANE_FN void relax_w(grid_point s) {
    const float nudging = changing(s, NUDGING_RATE), damping = profile(s, BASE_W_DAMPING);
    const lane predicted = value(s.call->start, s);
    const lane undamped = nudging > 0.0f ? nudged(s, predicted, nudging) : predicted;
    lane w = undamped;
    if (damping > 0.0f)
        w = relaxed(s, w, LANE(0.0f), LANE(damping));
    if (s.grid->settings.critical_courant > 0.0f)
        w = within_courant(s, w);
    put(0, s, w);
    tally(s, W_NUDGING, undamped - predicted);
    tally(s, W_DAMPING, w - undamped);
}

#endif
