/* What is applied to the winds once a step, ahead of the stages: the eddies' stresses, the ground's
 * drag, and damping. */
#ifndef DYNAMICS_STRESSES_H
#define DYNAMICS_STRESSES_H

#include "physics/dynamics/mixing.h"

/* weight K D, on the low side of the volume around the wind's point. */
LANE_FN lane weighted_stress(grid_point s, int of, int along, lane weight) {
    const float *k = s.call->eddies[of == AXIS_Z || along == AXIS_Z];
    if (of == along)
        return 2.0f * weight * value(k, before(s, along)) * strain(before(s, along), of, of);
    const lane k_sum = eddy_pair(k, before(s, along), of) + eddy_pair(k, s, of);
    return 0.25f * weight * k_sum * strain(s, of, along);
}

/* What a sloping floor lets pass of the stress along x or y, for each unit of density. */
LANE_FN lane sloping_stress(grid_point s, int of, int along) {
    const grid_point below = before(s, AXIS_Z);
    const lane quarter = LANE(0.25f);
    return floor_slope(s, of, along) * ((weighted_stress(below, of, along, quarter) +
                                         weighted_stress(after(below, along), of, along, quarter)) +
                                        (weighted_stress(s, of, along, quarter) +
                                         weighted_stress(after(s, along), of, along, quarter)));
}

/* The flux of momentum against the axis, through the low side of the volume. */
LANE_FN lane stress(grid_point s, int of, int along) {
    if (along != AXIS_Z)
        return weighted_stress(s, of, along,
                               OVER_TERRAIN
                                   ? 0.5f * (mass_around(before(s, along), of) + mass_around(s, of))
                                   : LANE(1.0f));
    const lane density =
        of == AXIS_Z ? base(before(s, of), BASE_DENSITY) : base_on(s, of, BASE_FACE_DENSITY);
    if (!OVER_TERRAIN)
        return weighted_stress(s, of, along, density);
    if (!is_usual(s) && (s.k == 0 || (s.k == s.grid->nz && of != AXIS_Z)))
        return LANE(0.0f);
    lane sloping = sloping_stress(s, of, AXIS_X);
    if (!is_two_dimensional(s))
        sloping += sloping_stress(s, of, AXIS_Y);
    return lane_fma(-density, sloping, weighted_stress(s, of, along, density));
}

LANE_FN lane add_stress(lane rate, grid_point s, int of, int along) {
    return lane_fma(stress(after(s, along), of, along) - stress(s, of, along),
                    per_extent(s, of, along) * per_mass(s, of), rate);
}

typedef struct ground_wind {
    lane own, speed;
} ground_wind;

/* Where the wind along `axis` lies. Over terrain the ground's w makes it follow the slope. */
LANE_FN ground_wind wind_over_ground(grid_point s, int axis) {
    ground_wind air;
    lane others;
    if (axis == AXIS_Z) {
        air.own = wind(s, axis);
        others = squared(wind_at_centre(s, AXIS_X)) + squared(wind_at_centre(s, AXIS_Y));
    } else {
        air.own = wind(s, axis) + changing(s, FRAME_U + axis);
        others = squared(crosswind(s, axis) + changing(s, FRAME_V - axis));
        if (OVER_TERRAIN)
            others += squared(at_face(s, axis, wind(before(s, axis), AXIS_Z), wind(s, AXIS_Z)));
    }
    air.speed = lane_sqrt(squared(air.own) + others);
    return air;
}

/* C_d |U| U */
LANE_FN lane surface_stress(grid_point s, int axis) {
    const ground_wind air = wind_over_ground(s, axis);
    return s.grid->settings.surface.drag * air.speed * air.own;
}

/* out[0] = the wind of `air` + dt mixing */
LANE_FN void mix_wind(grid_point s, int axis) {
    prefetch(s.call->in, s, 1);
    prefetch(s.call->out[0], s, 0);
    prefetch_base(s,
                  axis == AXIS_X   ? BASE_DAMPING
                  : axis == AXIS_Y ? BASE_MASS
                                   : BASE_FACE_DAMPING,
                  1);
    prefetch_base(s, axis == AXIS_Z ? BASE_DENSITY : BASE_FACE_DENSITY, 1);
    const lane own = wind(s, axis);
    lane rate = axis == AXIS_Z ? -damping_rate(s, axis) * own
                               : damping_rate(s, axis) * (base(s, BASE_U + axis) - own);
    /* The stresses on w's volume reach a level further down. */
    if (has_eddies(s) || (axis == AXIS_Z && has_eddies(level_below(s)))) {
        rate = add_stress(rate, s, axis, AXIS_X);
        rate = add_stress(rate, s, axis, AXIS_Y);
        rate = add_stress(rate, s, axis, AXIS_Z);
    }
    if ((OVER_TERRAIN || axis != AXIS_Z) && is_lowest(s) && s.grid->settings.surface.drag != 0.0f)
        rate -= from_ground(s, axis, surface_stress(s, axis));
    const lane mixed = lane_fma(s.call->dt, rate, own);
    put(0, s, OVER_TERRAIN ? mixed + 0.0f : mixed); /* a zero's sign must not show the skip */
}

#endif
