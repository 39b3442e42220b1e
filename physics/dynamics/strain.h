/* The wind's deformation. Over terrain its derivatives are at constant height, and those along x
 * and y are of the departure from the sounding, so that the sounding's own wind stays as it is. */
#ifndef DYNAMICS_STRAIN_H
#define DYNAMICS_STRAIN_H

#include "physics/dynamics/slopes.h"

LANE_FN lane departure(const float *field, grid_point s, int from) {
    return value(field, s) - base(s, from);
}

/* The difference across the low face along z that mixing acts on: that of the departure from the
 * sounding, unless full fields are mixed. */
LANE_FN lane mixed_rise(const float *field, grid_point s, int from) {
    if (s.grid->settings.mixing.full_fields)
        return rise(field, s, AXIS_Z);
    return rise(field, s, AXIS_Z) - (base(s, from) - base(before(s, AXIS_Z), from));
}

LANE_FN lane wind_departure(grid_point s, int of) {
    return of == AXIS_Z ? wind(s, of) : departure(s.call->air.wind[of], s, BASE_U + of);
}

/* Of a wind, from the point before along x or y, as if both were at one height. */
LANE_FN lane level_rise(grid_point s, int of, int along) {
    if (!OVER_TERRAIN)
        return rise(s.call->air.wind[of], s, along);
    const grid_point low = level_below(s), high = of == AXIS_Z ? after(s, of) : level_above(s);
    const grid_point back = before(s, along), back_low = before(low, along),
                     back_high = before(high, along);
    const lane change = (wind_departure(high, of) - wind_departure(low, of)) +
                        (wind_departure(back_high, of) - wind_departure(back_low, of));
    const lane span = (height_of(high, of) - height_of(low, of)) +
                      (height_of(back_high, of) - height_of(back_low, of));
    return lane_fma(height_of(back, of) - height_of(s, of), change / span,
                    wind_departure(s, of) - wind_departure(back, of));
}

/* Across the wind, on the edge where the low faces along the two axes meet. */
LANE_FN lane wind_gradient(grid_point s, int of, int along) {
    if (along != AXIS_Z)
        return level_rise(s, of, along) * per_gap(s, along);
    const lane change = mixed_rise(s.call->air.wind[of], s, BASE_U + of);
    return OVER_TERRAIN ? change / (height_of(s, of) - height_of(before(s, along), of))
                        : change * per_gap(s, along);
}

/* At the cell's centre if the axes are the same, and else on their edge. The ground is free of it.
 */
LANE_FN lane strain_of_wind(grid_point s, int a, int b) {
    if (a == b)
        return per_width(s, a) * (a == AXIS_Z ? rise(s.call->air.wind[a], after(s, a), a)
                                              : level_rise(after(s, a), a, a));
    if (OVER_TERRAIN && is_lowest(s) && (a == AXIS_Z || b == AXIS_Z))
        return LANE(0.0f);
    return wind_gradient(s, a, b) + wind_gradient(s, b, a);
}

LANE_FN int strain_index(int a, int b) {
    return a == b ? a : AXES + a + b - 1;
}

/* Over terrain it is dear, and so is worked out once: out[] = the strains of `air`. */
LANE_FN void find_strain(grid_point s) {
    prefetch_base(s, BASE_U, 0);
    prefetch_base(s, BASE_V, 1);
    prefetch_base(s, BASE_HEIGHT, 1);
    prefetch_base(s, BASE_DEPTH, 1);
    lane along[AXES], across[AXES];
    UNROLLED_FOR (int a = 0; a < AXES; a++) {
        prefetch(s.call->air.wind[a], s, 1);
        prefetch(s.call->out[a], s, 0);
        prefetch(s.call->out[AXES + a], s, 0);
        along[a] = strain_of_wind(s, a, a);
        across[a] = strain_of_wind(s, a, (a + 1) % AXES);
    }
    UNROLLED_FOR (int a = 0; a < AXES; a++) { /* an earlier store would force the loads again */
        put(strain_index(a, a), s, along[a]);
        put(strain_index(a, (a + 1) % AXES), s, across[a]);
    }
}

LANE_FN lane strain(grid_point s, int a, int b) {
    return OVER_TERRAIN ? value(work_array(s.grid, strain_index(a, b)), s)
                        : strain_of_wind(s, a, b);
}

#endif
