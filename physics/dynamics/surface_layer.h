/* The stress of rough ground on the lowest wind, by Monin-Obukhov similarity. With L the Obukhov
 * length of the case's surface fluxes,
 *
 *     U = u* / k (ln(z / z0) - psi(z / L) + psi(z0 / L))
 *     psi(x) = 3 ln((1 + sqrt(1 + 3.6 |x|^(2/3))) / 2)       (Wilson 2001)
 *
 * Ground that does not heat the air counts as neutral. */
#ifndef DYNAMICS_SURFACE_LAYER_H
#define DYNAMICS_SURFACE_LAYER_H

#include "base/lane_math.h"
#include "physics/dynamics/stresses.h"

#define VON_KARMAN 0.4f
#define NATURAL_LOG_OF_2 0.69314718f

/* 3.6 |z / L|^(2/3) at z / L = -10. In calmer air the similarity fails, and psi stays there. */
#define MOST_INSTABILITY 16.7f

enum { SIMILARITY_ITERATIONS = 5 };

/* (u* / U)^2 */
LANE_FN lane rough_drag(grid_point s, int on, lane speed, float roughness) {
    const surface_settings *surface = &s.grid->settings.surface;
    const lane lifting = buoyancy_per_kelvin(s) *
                         (surface->heat_flux +
                          (R_VAPOUR / R_DRY - 1.0f) * base(s, BASE_THETA) * surface->vapour_flux);
    const lane z = 0.5f * (OVER_TERRAIN ? base_on(s, on, BASE_DEPTH) : width(s, AXIS_Z));
    const lane neutral = lane_log2(z / roughness);
    lane ratio = (VON_KARMAN / NATURAL_LOG_OF_2) / neutral;
    const lane neutral_drag = squared(ratio);
    const lane_mask is_heated = lane_ge(lifting, 1e-12f);
    if (!lane_any(is_heated))
        return neutral_drag;
    const lane convection = 3.6f * lane_pow((VON_KARMAN * lifting) * z, 2.0f / 3.0f);
    const lane at_roughness = lane_exp2((-2.0f / 3.0f) * neutral);
    for (int n = 0; n < SIMILARITY_ITERATIONS; n++) {
        const lane x =
            convection / lane_max(squared(ratio * speed), convection * (1.0f / MOST_INSTABILITY));
        const lane psi = 3.0f * lane_log2((1.0f + lane_sqrt(1.0f + x)) /
                                          (1.0f + lane_sqrt(lane_fma(x, at_roughness, 1.0f))));
        ratio = (VON_KARMAN / NATURAL_LOG_OF_2) / (neutral - psi);
    }
    return lane_select(is_heated, squared(ratio), neutral_drag);
}

/* The step is implicit, so that it never reverses the wind of a thin layer. */
LANE_FN lane slowing(grid_point s, int axis) {
    const ground_wind air = wind_over_ground(s, axis);
    const lane share =
        s.call->dt *
        from_ground(s, axis, rough_drag(s, axis, air.speed, s.call->scale) * air.speed);
    return air.own * share / (1.0f + share);
}

/* out[0] = start - dt stress / depth, along the call's axis. `scale` is the roughness length. */
LANE_FN void rub_on_ground(grid_point s) {
    const int axis = s.call->axis;
    put(0, s,
        value(s.call->start, s) - (OVER_TERRAIN && axis == AXIS_Z ? slowing(s, AXIS_Z)
                                   : axis == AXIS_X               ? slowing(s, AXIS_X)
                                                                  : slowing(s, AXIS_Y)));
}

#endif
