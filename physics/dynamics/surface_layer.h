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
#include "physics/dynamics/mixing.h"

#define VON_KARMAN 0.4f
#define NATURAL_LOG_OF_2 0.69314718f

/* 3.6 |z / L|^(2/3) at z / L = -10. In calmer air the similarity fails, and psi stays there. */
#define MOST_INSTABILITY 16.7f

enum { SIMILARITY_ITERATIONS = 5 };

/* (u* / U)^2 */
LANE_FN lane rough_drag(grid_point s, lane speed, float roughness) {
    const surface_settings *surface = &s.grid->settings.surface;
    const float lifting = profile(s, BASE_BUOYANCY_PER_KELVIN) *
                          (surface->heat_flux + (R_VAPOUR / R_DRY - 1.0f) * profile(s, BASE_THETA) *
                                                    surface->vapour_flux);
    const lane z = 0.5f * metric(s, AXIS_Z, WIDTH), neutral = lane_log2(z / roughness);
    lane ratio = (VON_KARMAN / NATURAL_LOG_OF_2) / neutral;
    if (lifting < 1e-12f)
        return squared(ratio);
    const lane convection = 3.6f * lane_pow((VON_KARMAN * lifting) * z, 2.0f / 3.0f);
    const lane at_roughness = lane_exp2((-2.0f / 3.0f) * neutral);
    for (int n = 0; n < SIMILARITY_ITERATIONS; n++) {
        const lane x =
            convection / lane_max(squared(ratio * speed), convection * (1.0f / MOST_INSTABILITY));
        const lane psi = 3.0f * lane_log2((1.0f + lane_sqrt(1.0f + x)) /
                                          (1.0f + lane_sqrt(lane_fma(x, at_roughness, 1.0f))));
        ratio = (VON_KARMAN / NATURAL_LOG_OF_2) / (neutral - psi);
    }
    return squared(ratio);
}

/* The step is implicit, so that it never reverses the wind of a thin layer. */
LANE_FN lane slowing(grid_point s, int axis) {
    const ground_wind air = wind_over_ground(s, axis);
    const lane share =
        s.call->dt * from_ground(s, rough_drag(s, air.speed, s.call->scale) * air.speed);
    return air.own * share / (1.0f + share);
}

/* out[0] = start - dt stress / depth, along the call's axis. `scale` is the roughness length. */
LANE_FN void rub_on_ground(grid_point s) {
    put(0, s,
        value(s.call->start, s) -
            (s.call->axis == AXIS_X ? slowing(s, AXIS_X) : slowing(s, AXIS_Y)));
}

#endif
