/* The columns' part in taking the divergence out of the wind. */
#ifndef PRESSURE_PROJECTION_H
#define PRESSURE_PROJECTION_H

#include "physics/dynamics/diagnostics.h"

LANE_FN lane outflow(grid_point s, int axis) {
    return (wind_flux(after(s, axis), axis) - wind_flux(s, axis)) * metric(s, axis, PER_MASS);
}

/* out[0] = div(rho u) / rho, from `air`. */
LANE_FN void find_divergence(grid_point s) {
    prefetch(s.call->air.wind[AXIS_X], s, 0);
    prefetch(s.call->air.wind[AXIS_Y], s, 1);
    prefetch(s.call->air.wind[AXIS_Z], s, 0);
    prefetch(s.call->out[0], s, 0);
    put(0, s, (outflow(s, AXIS_X) + outflow(s, AXIS_Y)) + outflow(s, AXIS_Z));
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

LANE_FN void correct_wind(grid_point s, int axis) {
    prefetch(s.call->out[axis], s, 0);
    lane difference = rise(s.call->in, s, axis);
    if (axis != AXIS_Z)
        difference += rise(s.call->source, moved(s, AXIS_Z, -s.k), axis);
    put(axis, s, lane_fma(-difference, metric(s, axis, PER_GAP), wind(s, axis)));
}

/* out[] = the winds of `air` - grad c, and then pressure + scale c. The change c is `in`, plus the
 * column's mean, which is level 0 of `source`. */
LANE_FN void correct(grid_point s) {
    prefetch(s.call->in, s, 0);
    prefetch(s.call->pressure, s, 0);
    correct_wind(s, AXIS_X);
    correct_wind(s, AXIS_Y);
    correct_wind(s, AXIS_Z);
    const lane change = value(s.call->in, s) + value(s.call->source, moved(s, AXIS_Z, -s.k));
    put(AXES, s, lane_fma(s.call->scale, change, value(s.call->pressure, s)));
}

/* What correct() adds to w, with the same `in`. */
LANE_FN void tally_correction(grid_point s) {
    tally(s, W_PRESSURE, -rise(s.call->in, s, AXIS_Z) * metric(s, AXIS_Z, PER_GAP));
}

/* Under a lid, no net flow may enter the domain, but the radiation condition does not ensure that.
 * So the column's mean pressure also drives air out: out[0] = start + scale mean(in), where the
 * mean is by `weight` over `levels`. The range's levels take turns on those of the column. */
LANE_FN void relieve(grid_point s) {
    const dynamics_call *call = s.call;
    lane mean = LANE(0.0f);
    for (grid_point cell = moved(inside(s), AXIS_Z, -s.k); cell.k < call->levels;
         cell = after(cell, AXIS_Z))
        mean = lane_fma(profile(cell, (int)call->weight), value(call->in, cell), mean);
    for (; s.k < s.grid->nz; s = moved(s, AXIS_Z, call->range.high[AXIS_Z]))
        put(0, s, lane_fma((float)call->outward * call->scale, mean, value(call->start, s)));
}

#endif
