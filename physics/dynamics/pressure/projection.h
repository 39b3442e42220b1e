/* The columns' part in taking the divergence out of the wind. */
#ifndef PRESSURE_PROJECTION_H
#define PRESSURE_PROJECTION_H

#include "physics/dynamics/diagnostics.h"

LANE_FN lane outflow(grid_point s, int axis) {
    return (wind_flux(after(s, axis), axis) - wind_flux(s, axis)) * per_extent(s, CENTRES, axis);
}

/* out[0] = div(rho u) / rho, from `air`. */
LANE_FN void find_divergence(grid_point s) {
    prefetch(s.call->air.wind[AXIS_X], s, 0);
    prefetch(s.call->air.wind[AXIS_Y], s, 1);
    prefetch(s.call->air.wind[AXIS_Z], s, 0);
    prefetch(s.call->out[0], s, 0);
    put(0, s,
        ((outflow(s, AXIS_X) + outflow(s, AXIS_Y)) + outflow(s, AXIS_Z)) * per_mass(s, CENTRES));
}

/* Of one block of a matrix. A GPU fetches it in two loads, and the host broadcasts from memory. */
#ifdef __CUDA_ARCH__
typedef struct __align__(16) matrix_column {
    float value[TRANSFORM_BLOCK];
}
matrix_column;
#define matrix_column_at(matrix) (*(const matrix_column *)(matrix))
#else
typedef struct matrix_column {
    const float *value;
} matrix_column;
#define matrix_column_at(matrix)                                                                   \
    { matrix }
#endif

LANE_FN void put_block(grid_point ground, int first, const lane *sum, bool to_modes) {
    const lane weight =
        to_modes ? -(metric(ground, AXIS_X, WIDTH) * metric(ground, AXIS_Y, WIDTH)) : LANE(1.0f);
    UNROLLED_FOR (int row = 0; row < TRANSFORM_BLOCK; row++) {
        const grid_point level = moved(ground, AXIS_Z, first + row);
        prefetch(ground.call->in, level, 1);
        prefetch(ground.call->out[0], level, 1);
        if (first + row < ground.grid->nz)
            put(0, level, weight * sum[row]);
    }
}

/* Block s.k of out[0] = the matrix in `source` times the column of `in`. The matrix is stored by
 * block, column and row. Modes are weighed by minus their cell's area, as their equations are. */
LANE_FN void transform(grid_point s, bool to_modes) {
    const int nz = s.grid->nz, first = s.k * TRANSFORM_BLOCK;
    const float *matrix = s.call->source + (ptrdiff_t)first * nz;
    const grid_point ground = moved(s, AXIS_Z, -s.k);
    const float *in = s.call->in + ground.at;
    lane sum[TRANSFORM_BLOCK];
    UNROLLED_FOR (int row = 0; row < TRANSFORM_BLOCK; row++) {
        sum[row] = LANE(0.0f);
    }
    for (const float *end = matrix + (ptrdiff_t)nz * TRANSFORM_BLOCK; matrix < end;
         matrix += TRANSFORM_BLOCK, in += s.grid->stride_z) {
        const matrix_column column = matrix_column_at(matrix);
        const lane x = lane_load(in);
        UNROLLED_FOR (int row = 0; row < TRANSFORM_BLOCK; row++) {
            sum[row] = lane_fma(column.value[row], x, sum[row]);
        }
    }
    put_block(ground, first, sum, to_modes);
}

/* A change of the pressure is `in`, plus the column's mean, which is level 0 of `source`. Kept
 * apart, the mean's rounding has no gradient along z. This is its rise along x or y. */
LANE_FN lane mean_rise(grid_point s, int axis) {
    return rise(s.call->source, moved(s, AXIS_Z, -s.k), axis);
}

LANE_FN lane less_mean_gradient(grid_point s, int axis) {
    return -mean_rise(s, axis) * per_gap(s, axis);
}

/* Either way the wind is rounded only once. */
LANE_FN lane corrected_wind(grid_point s, int axis) {
    prefetch(s.call->out[axis], s, 0);
    if (axis == AXIS_Z)
        return less_gradient(wind(s, axis), s.call->in, s, axis);
    if (OVER_TERRAIN)
        return wind(s, axis) + less_gradient(less_mean_gradient(s, axis), s.call->in, s, axis);
    return lane_fma(-(rise(s.call->in, s, axis) + mean_rise(s, axis)), per_gap(s, axis),
                    wind(s, axis));
}

LANE_FN void add_to_pressure(grid_point s, lane change) {
    const dynamics_call *call = s.call;
    if (OVER_TERRAIN && call->out[AXES + 1])
        put(AXES + 1, s, lane_fma(call->scale, change, value(call->out[AXES + 1], s)));
    put(AXES, s, lane_fma(call->scale, change, value(call->pressure, s)));
}

/* out[] = the winds of `air` - grad c, and then pressure + scale c, for the change c. Over
 * terrain, any further output also gains scale c. */
LANE_FN void correct(grid_point s) {
    prefetch(s.call->in, s, 0);
    prefetch(s.call->pressure, s, 0);
    const lane u = corrected_wind(s, AXIS_X), v = corrected_wind(s, AXIS_Y),
               w = corrected_wind(s, AXIS_Z);
    const lane change = value(s.call->in, s) + value(s.call->source, moved(s, AXIS_Z, -s.k));
    put(AXIS_X, s, u);
    put(AXIS_Y, s, v);
    put(AXIS_Z, s, w);
    add_to_pressure(s, change);
    if (OVER_TERRAIN && is_lowest(s))
        add_to_pressure(moved(s, AXIS_Z, s.grid->nz), pressure_rise(s.call->in, s));
}

/* out[0] = the pressure in `start`, plus the guess in `in`, less any constant at `source`. The rise
 * across the ground has no share in that constant. */
LANE_FN void add_guess(grid_point s) {
    const dynamics_call *call = s.call;
    prefetch(call->in, s, 0);
    prefetch(call->start, s, 0);
    const float offset = call->source && s.k < s.grid->nz ? load_fixed(call->source) : 0.0f;
    put(0, s, value(call->start, s) + (value(call->in, s) - offset));
}

/* What correct() adds to w, with the same `in`. */
LANE_FN void tally_correction(grid_point s) {
    tally(s, W_PRESSURE, -pressure_rise(s.call->in, s) * per_gap(s, AXIS_Z));
}

typedef struct column_average {
    lane value, mass; /* the second is for each square metre */
} column_average;

/* The mean of `in` over `levels`, plus level 0 of any `source`, with `s` on level 0. Over flat
 * ground it is by `weight`. Over terrain it is by the column's own masses, since only that keeps
 * the operator symmetric. */
LANE_FN column_average mean_of_column(grid_point s) {
    const dynamics_call *call = s.call;
    column_average mean = {LANE(0.0f), LANE(0.0f)};
    for (grid_point cell = s; cell.k < call->levels; cell = after(cell, AXIS_Z)) {
        const lane weight = base(cell, OVER_TERRAIN ? BASE_MASS : (int)call->weight);
        mean.value = lane_fma(weight, value(call->in, cell), mean.value);
        mean.mass += weight;
    }
    if (OVER_TERRAIN)
        mean.value = mean.value / mean.mass;
    else
        mean.mass = LANE(profile(s, BASE_MASS) / profile(s, BASE_MASS_SHARE));
    if (call->source)
        mean.value += value(call->source, s);
    return mean;
}

/* Under a lid, no net flow may enter the domain, but the radiation condition does not ensure that.
 * So the column's mean pressure also drives air out: out[0] = start + scale mean. The range's
 * levels take turns on those of the column. */
LANE_FN void relieve(grid_point s) {
    const dynamics_call *call = s.call;
    const lane mean = mean_of_column(moved(inside(s), AXIS_Z, -s.k)).value;
    for (; s.k < s.grid->nz; s = moved(s, AXIS_Z, call->range.high[AXIS_Z]))
        put(0, s, lane_fma((float)call->outward * call->scale, mean, value(call->start, s)));
}

#endif
