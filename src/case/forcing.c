/* Updraft nudging, which starts a storm, and the first motion of a grid that follows one. */
#include "base/common.h"
#include "src/case/parts.h"

/* The nudging fades in the last quarter of its time, unless both its times are given. */
static const double USUAL_END = 1200.0, FULL_SHARE = 0.75;

double nudging_square(const storm_case *storm, int axis, double place) {
    const case_nudging *nudging = &storm->nudging;
    if (nudging->radius[axis] == 0.0)
        return 0.0;
    const double away = place - nudging->centre[axis], period = nudging->period[axis];
    const double r = (period > 0.0 ? remainder(away, period) : away) / nudging->radius[axis];
    return r * r;
}

double nudging_rate(const case_nudging *nudging, double seconds) {
    if (seconds >= nudging->ends_at)
        return 0.0;
    return seconds <= nudging->fades_at ? nudging->rate
                                        : nudging->rate * (nudging->ends_at - seconds) /
                                              (nudging->ends_at - nudging->fades_at);
}

/* w lies over the cells' middles, on the faces between the ground and the lid. */
static bool nudging_holds_a_face(const storm_case *storm) {
    double sum = 0.0;
    for (int a = 0; a < 3; a++) {
        const case_axis *axis = axis_of(storm, a);
        double least = INFINITY;
        for (int c = a == 2; c < axis->cells; c++)
            least = fmin(least,
                         nudging_square(storm, a, a == 2 ? axis->face[c] : cell_middle(axis, c)));
        sum += least;
    }
    return sum < 1.0;
}

void make_nudging(case_settings *s, storm_case *storm) {
    if (!is_on(&s->updraft_nudging))
        return;
    case_nudging *nudging = &storm->nudging;
    nudging->is_on = true;
    nudging->rate = s->nudging_rate.value;
    nudging->ends_at = value_or(&s->nudging_end_s,
                                value_or(&s->nudging_fade_s, FULL_SHARE * USUAL_END) / FULL_SHARE);
    nudging->fades_at = value_or(&s->nudging_fade_s, FULL_SHARE * nudging->ends_at);
    storm->dynamics.nudged_speed = (float)s->nudging_speed.value;
    for (int a = 0; a < 3; a++) {
        const case_axis *axis = axis_of(storm, a);
        const setting *centre = &s->all[KEY_nudging_x + a];
        const double length = axis->face[axis->cells];
        nudging->centre[a] = isnan(centre->value) ? 0.5 * length : centre->value;
        nudging->radius[a] = axis->cells > 1 ? s->all[KEY_nudging_radius_x + a].value : 0.0;
        nudging->period[a] = axis->low == SIDE_PERIODIC ? length : 0.0;
    }
    if (nudging->fades_at > nudging->ends_at)
        problem_add(&s->problems, s->nudging_fade_s.line,
                    "nudging_fade_s = %g is after nudging_end_s = %g", nudging->fades_at,
                    nudging->ends_at);
    if (!nudging_holds_a_face(storm))
        problem_add(
            &s->problems, s->updraft_nudging.line,
            "the nudging, at (%g, %g, %g) m with radii of (%g, %g, %g) m, holds no point of "
            "the domain of %g x %g x %g m",
            nudging->centre[0], nudging->centre[1], nudging->centre[2], nudging->radius[0],
            nudging->radius[1], nudging->radius[2], storm->x.face[storm->x.cells],
            storm->y.face[storm->y.cells], storm->z.face[storm->z.cells]);
    else if (bubble_is_buried(storm, nudging->centre, nudging->radius))
        problem_add(&s->problems, s->updraft_nudging.line,
                    "the nudging lies under the ground; raise nudging_z, which counts from z = 0");
}

/* A change of speed across a wall would blow the air into it. */
void make_following(const case_settings *s, storm_case *storm) {
    if (!is_on(&s->follow_storm))
        return;
    case_following *following = &storm->following;
    following->is_left = value_or(&s->follow_left_mover, s->coriolis.value < 0.0) != 0.0;
    for (int a = 0; a < 2; a++) {
        const case_axis *axis = axis_of(storm, a);
        following->steers[a] = axis->cells > 1 && axis->low != SIDE_WALL && axis->high != SIDE_WALL;
    }
    const wind_indices *wind = &storm->indices.wind;
    const wind_vector mover = following->is_left ? wind->left_mover : wind->right_mover,
                      start = isnan(mover.u) ? wind->mean : mover;
    if (following->steers[0])
        storm->first_velocity[0] = (float)value_or(&s->follow_start_u, start.u);
    if (following->steers[1])
        storm->first_velocity[1] = (float)value_or(&s->follow_start_v, start.v);
}
