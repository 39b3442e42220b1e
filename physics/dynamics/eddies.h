/* Eddy viscosities and diffusivities at the cells' centres, and the source of turbulent energy, as
 * in section 4.2 of the description of WRF version 4 (Skamarock and others 2019). */
#ifndef DYNAMICS_EDDIES_H
#define DYNAMICS_EDDIES_H

#include "physics/dynamics/moist_air.h"
#include "physics/dynamics/strain.h"

/* Turbulent energy counts as at least this, in m2/s2, so that it can start from none. */
#define ENERGY_SEED 1e-6f

/* Of K dt / spacing^2 for scalars. Three axes together then take less than a cell holds. */
#define MOST_DIFFUSION 0.15f

typedef struct across_and_up {
    lane across, up;
} across_and_up;

LANE_FN lane shear_at_centre(grid_point s, int a, int b) {
    const grid_point next = after(s, b);
    return 0.25f * ((strain(s, a, b) + strain(after(s, a), a, b)) +
                    (strain(next, a, b) + strain(after(next, a), a, b)));
}

/* The square of the deformation, split by the viscosity that works on it. */
LANE_FN across_and_up deformation(grid_point s) {
    const across_and_up parts = {
        lane_fma(2.0f, squared(strain(s, AXIS_X, AXIS_X)) + squared(strain(s, AXIS_Y, AXIS_Y)),
                 squared(shear_at_centre(s, AXIS_X, AXIS_Y))),
        lane_fma(2.0f, squared(strain(s, AXIS_Z, AXIS_Z)),
                 squared(shear_at_centre(s, AXIS_X, AXIS_Z)) +
                     squared(shear_at_centre(s, AXIS_Y, AXIS_Z)))};
    return parts;
}

LANE_FN lane cell_size(grid_point s) {
    const lane up =
        OVER_TERRAIN ? lane_pow(width(s, AXIS_Z), 1.0f / 3.0f) : metric(s, AXIS_Z, CUBE_ROOT_WIDTH);
    return metric(s, AXIS_X, CUBE_ROOT_WIDTH) * (metric(s, AXIS_Y, CUBE_ROOT_WIDTH) * up);
}

LANE_FN across_and_up grid_lengths(grid_point s) {
    if (s.grid->settings.mixing.isotropic) {
        const across_and_up alike = {cell_size(s), cell_size(s)};
        return alike;
    }
    const across_and_up apart = {metric(s, AXIS_X, ROOT_WIDTH) * metric(s, AXIS_Y, ROOT_WIDTH),
                                 width(s, AXIS_Z)};
    return apart;
}

LANE_FN lane steeper_side(grid_point s, int along) {
    const float *height = base_array(s.grid, BASE_HEIGHT);
    const grid_point next = after(s, along);
    return lane_max(squared(rise(height, s, along) * per_gap(s, along)),
                    squared(rise(height, next, along) * per_gap(next, along)));
}

/* The square of the number of levels that a metre at constant height crosses. */
LANE_FN lane steepness(grid_point s) {
    return (steeper_side(s, AXIS_X) + steeper_side(s, AXIS_Y)) / squared(width(s, AXIS_Z));
}

/* At most `number` spacing^2 / dt. On a slope, the levels shorten the horizontal spacing. */
LANE_FN across_and_up bounded(grid_point s, across_and_up k, float number) {
    const float rate = number / s.call->step;
    const lane finest = lane_min(metric(s, AXIS_X, ROOT_WIDTH), metric(s, AXIS_Y, ROOT_WIDTH));
    lane area = squared(squared(finest));
    if (OVER_TERRAIN)
        area = area / lane_fma(area, steepness(s), 1.0f);
    k.across = lane_min(k.across, rate * area);
    k.up = lane_min(k.up, rate * squared(width(s, AXIS_Z)));
    return k;
}

LANE_FN void put_eddies(grid_point s, across_and_up viscosity, across_and_up diffusivity) {
    put(VISCOSITY_ACROSS, s, viscosity.across);
    put(VISCOSITY_UP, s, viscosity.up);
    put(DIFFUSIVITY_ACROSS, s, diffusivity.across);
    put(DIFFUSIVITY_UP, s, diffusivity.up);
}

LANE_FN across_and_up by_prandtl(grid_point s, across_and_up viscosity) {
    const float ratio = 1.0f / s.grid->settings.mixing.prandtl;
    const across_and_up diffusivity = {ratio * viscosity.across, ratio * viscosity.up};
    return diffusivity;
}

/* The case has checked them against the spacing of flat ground, but not against the slopes. */
LANE_FN across_and_up within_slopes(grid_point s, across_and_up k) {
    if (OVER_TERRAIN)
        k.across =
            lane_min(k.across, (MOST_DIFFUSION / s.call->step) / lane_max(steepness(s), 1e-20f));
    return k;
}

/* K = (c_s l)^2 sqrt(D^2 - N^2 / Pr) */
LANE_FN void smagorinsky_eddies(grid_point s, across_and_up squares, lane n2) {
    const mixing_settings *mixing = &s.grid->settings.mixing;
    const lane excess = lane_fma(n2, -1.0f / mixing->prandtl, squares.across + squares.up);
    const lane rate = (mixing->c_s * mixing->c_s) * lane_sqrt(lane_positive(excess));
    const across_and_up length = grid_lengths(s);
    across_and_up k = {rate * squared(length.across), rate * squared(length.up)};
    k = bounded(s, k, mixing->upper_bound);
    put_eddies(s, k, bounded(s, by_prandtl(s, k), MOST_DIFFUSION));
}

/* C e^(3/2) / l */
LANE_FN lane dissipation(grid_point s, lane energy, lane speed, lane stable_length) {
    const float least = 1.9f * s.grid->settings.mixing.c_k;
    const lane size = cell_size(s), length = lane_min(size, stable_length);
    const lane c_times_size = lane_fma(least < 0.93f ? 0.93f - least : 0.0f, length, least * size);
    return c_times_size * (energy * speed) / (size * length);
}

/* K = c_k l sqrt(e), where stable air shortens l to 0.76 sqrt(e) / N (Deardorff 1980). */
LANE_FN void energy_eddies(grid_point s, across_and_up squares, lane n2) {
    const dynamics_settings *settings = &s.grid->settings;
    const lane energy = value(s.call->air.energy, s);
    const lane speed = lane_sqrt(lane_max(energy, ENERGY_SEED));
    const lane stable_length = 0.76f * speed / lane_sqrt(lane_max(n2, 1e-20f));
    const across_and_up grid = grid_lengths(s);
    const lane up = lane_min(grid.up, stable_length), scale = settings->mixing.c_k * speed;
    across_and_up k = {scale * (settings->mixing.isotropic ? up : grid.across), scale * up};
    k = bounded(s, k, settings->mixing.upper_bound);

    const lane heat_ratio = lane_fma(2.0f, up / grid.up, 1.0f);
    across_and_up heat = {settings->mixing.isotropic ? heat_ratio * k.across
                                                     : by_prandtl(s, k).across,
                          heat_ratio * k.up};
    heat = bounded(s, heat, MOST_DIFFUSION);
    put_eddies(s, k, heat);

    lane lifting = -(heat.up * n2);
    if (is_lowest(s) && settings->surface.heat_flux != 0.0f)
        lifting = 0.5f * (lifting + settings->surface.heat_flux * buoyancy_per_kelvin(s));
    const lane production = lane_fma(k.across, squares.across, lane_fma(k.up, squares.up, lifting));
    put(ENERGY_SOURCE, s, production - dissipation(s, energy, speed, stable_length));
}

/* out[] = the eddy fields of `air`. */
LANE_FN void find_eddies(grid_point s) {
    const mixing_settings *mixing = &s.grid->settings.mixing;
    if (mixing->scheme == MIXING_NONE || mixing->scheme == MIXING_CONSTANT) {
        const bool mixes = mixing->scheme == MIXING_CONSTANT;
        const across_and_up k = {LANE(mixes ? mixing->horizontal : 0.0f),
                                 LANE(mixes ? mixing->vertical : 0.0f)};
        put_eddies(s, within_slopes(s, k), within_slopes(s, mixes ? by_prandtl(s, k) : k));
        return;
    }
    prefetch_air(s);
    for (int axis = 0; axis < AXES; axis++)
        prefetch(s.call->air.wind[axis], s, 1);
    for (int e = 0; e < EDDY_FIELDS; e++)
        prefetch(s.call->out[e], s, 0);
    const across_and_up squares = deformation(s);
    const lane n2 = stability(s);
    if (mixing->scheme == MIXING_ENERGY)
        energy_eddies(s, squares, n2);
    else
        smagorinsky_eddies(s, squares, n2);
}

#endif
