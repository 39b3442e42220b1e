/* The cells' masses, the air that passes their faces, and the gradient, over flat ground or on
 * levels that follow the terrain. The other kernels ask here, and so are written once for both.
 *
 * Over flat ground, a flux along x or y is for each unit of a layer's mass. Over terrain that mass
 * varies along the layer, and a flux includes it. */
#ifndef DYNAMICS_LEVELS_H
#define DYNAMICS_LEVELS_H

#include "base/constants.h"
#include "physics/dynamics/point.h"

LANE_FN const float *base_array(const dynamics_grid *grid, int which) {
    return grid->terrain +
           (ptrdiff_t)(which - FIRST_BASE_ARRAY) * grid->terrain_lines * LINE_FLOATS;
}

LANE_FN const float *work_array(const dynamics_grid *grid, int which) {
    return base_array(grid, BASE_ARRAYS_END + which);
}

/* The sounding, at the point's true height. */
LANE_FN lane base(grid_point s, int which) {
    return OVER_TERRAIN && which >= FIRST_BASE_ARRAY ? value(base_array(s.grid, which), s)
                                                     : LANE(profile(s, which));
}

LANE_FN void prefetch_base(grid_point s, int which, int rows) {
    if (OVER_TERRAIN)
        prefetch(base_array(s.grid, which), s, rows);
}

/* What wind_flux() reads. */
LANE_FN void prefetch_shape(grid_point s, int rows) {
    prefetch_base(s, BASE_MASS, rows + 1);
    prefetch_base(s, BASE_FACE_DENSITY, rows);
    prefetch_base(s, BASE_TILT_X, rows);
    prefetch_base(s, BASE_TILT_Y, rows + 1);
}

LANE_FN lane width(grid_point s, int axis) {
    return OVER_TERRAIN && axis == AXIS_Z ? base(s, BASE_DEPTH) : metric(s, axis, WIDTH);
}

LANE_FN lane per_width(grid_point s, int axis) {
    return OVER_TERRAIN && axis == AXIS_Z ? 1.0f / width(s, axis) : metric(s, axis, PER_WIDTH);
}

/* Over terrain. For each square metre, the mass of the volume around a point that lies `on` the
 * centres or the faces along an axis. Along x and y it is interpolated by distance, so that an even
 * wind has no divergence. The ground's face has half of the lowest cell. */
LANE_FN lane mass_around(grid_point s, int on) {
    const lane own = base(s, BASE_MASS);
    if (on == CENTRES)
        return own;
    const lane low = base(before(s, on), BASE_MASS);
    return on == AXIS_Z ? 0.5f * (low + own) : lane_fma(metric(s, on, LOW_SHARE), own - low, low);
}

/* Between the centres on either side of the low face. It is 0 at the lid, and at flat ground. */
LANE_FN lane per_gap(grid_point s, int axis) {
    if (!OVER_TERRAIN || axis != AXIS_Z)
        return metric(s, axis, PER_GAP);
    return s.k < s.grid->nz ? base(s, BASE_FACE_DENSITY) / mass_around(s, AXIS_Z) : LANE(0.0f);
}

/* The mean by mass of the two cells around the low face along z. */
LANE_FN lane between_levels(grid_point s, lane low, lane high) {
    if (!OVER_TERRAIN)
        return at_face(s, AXIS_Z, low, high);
    const lane below = base(before(s, AXIS_Z), BASE_MASS), above = base(s, BASE_MASS);
    return lane_fma(below, low, above * high) / (below + above);
}

/* A rate from fluxes is per_mass() times the sum, over the axes, of their difference times this. */
LANE_FN lane per_extent(grid_point s, int on, int along) {
    if (OVER_TERRAIN && along == AXIS_Z)
        return LANE(1.0f);
    return metric(s, along, on == along ? PER_FACE_MASS : PER_MASS);
}

LANE_FN lane per_mass(grid_point s, int on) {
    return OVER_TERRAIN ? 1.0f / mass_around(s, on) : LANE(1.0f);
}

/* What turns a velocity through the low face into a flux. */
LANE_FN lane face_weight(grid_point s, int axis) {
    if (axis == AXIS_Z)
        return base(s, BASE_FACE_DENSITY);
    return OVER_TERRAIN ? mass_around(s, axis) : LANE(1.0f);
}

LANE_FN lane by_mass(grid_point s, int axis, lane flux) {
    return flux * face_weight(s, axis);
}

LANE_FN lane tilt(grid_point s, int axis) {
    return base(s, BASE_TILT_X + axis);
}

/* The flux of the wind that is normal to the low face as it would lie over flat ground. */
LANE_FN lane upright_flux(grid_point s, int axis) {
    return by_mass(s, axis, wind(s, axis));
}

/* Density times slope times wind, on the edge between the low side and the low face. */
LANE_FN lane climbing(grid_point s, int axis) {
    return tilt(s, axis) * (upright_flux(before(s, AXIS_Z), axis) + upright_flux(s, axis));
}

/* The mass that the wind takes through the low face. Air that only climbs with a level does not
 * pass it. At the ground, the pressure brings this to zero. */
LANE_FN lane wind_flux(grid_point s, int axis) {
    if (!OVER_TERRAIN || axis != AXIS_Z)
        return upright_flux(s, axis);
    lane along_level = climbing(s, AXIS_X) + climbing(after(s, AXIS_X), AXIS_X);
    if (!is_two_dimensional(s))
        along_level += climbing(s, AXIS_Y) + climbing(after(s, AXIS_Y), AXIS_Y);
    return lane_fma(-0.5f, along_level, upright_flux(s, axis));
}

/* A pressure's rise across the low face along z. Under terrain the ground has a pressure of its
 * own, as if it were a cell with no mass. The rise from that is kept at level nz. */
LANE_FN lane pressure_rise(const float *pressure, grid_point s) {
    if (OVER_TERRAIN && is_lowest(s))
        return value(pressure, moved(s, AXIS_Z, s.grid->nz));
    return rise(pressure, s, AXIS_Z);
}

/* The part of a difference along a level that is owed to the level's slope, for each metre: from
 * the rises across the low face in the columns on either side of the low side. */
LANE_FN lane owed_to_slope(grid_point s, int axis, lane low_rise, lane high_rise) {
    return tilt(s, axis) * at_face(s, axis, low_rise, high_rise);
}

LANE_FN lane pressure_owed_to_slope(const float *pressure, grid_point s, int axis) {
    return owed_to_slope(s, axis, pressure_rise(pressure, before(s, axis)),
                         pressure_rise(pressure, s));
}

/* from - the pressure's gradient at constant height. That is minus the transpose of the divergence
 * of wind_flux(), so the pressure does no work. The lid has no tilt. */
LANE_FN lane less_gradient(lane from, const float *pressure, grid_point s, int axis) {
    if (axis == AXIS_Z)
        return lane_fma(-pressure_rise(pressure, s), per_gap(s, axis), from);
    if (OVER_TERRAIN)
        from += pressure_owed_to_slope(pressure, s, axis) +
                pressure_owed_to_slope(pressure, after(s, AXIS_Z), axis);
    return lane_fma(-rise(pressure, s, axis), per_gap(s, axis), from);
}

#endif
