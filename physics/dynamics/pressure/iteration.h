/* The kernels of the conjugate gradients. In those that leave partial results, s.k counts blocks of
 * PARTIAL_LEVELS levels, and out[] is indexed by reduced_value. */
#ifndef PRESSURE_ITERATION_KERNELS_H
#define PRESSURE_ITERATION_KERNELS_H

#include "physics/dynamics/pressure/projection.h"
#include "physics/dynamics/pressure/reduction.h"

/* Of the terms of a flux across levels: what four roundings may leave. */
#define FLUX_ROUNDING 0x1p-22f

LANE_FN grid_point partial_of(grid_point s) {
    const int blocks = (s.grid->nz + PARTIAL_LEVELS - 1) / PARTIAL_LEVELS;
    s.at = s.i + (s.j * blocks + s.k) * (cell_offset)s.grid->stride_z;
    return s;
}

LANE_FN grid_point first_of_block(grid_point s) {
    return moved(s, AXIS_Z, s.k * (PARTIAL_LEVELS - 1));
}

LANE_FN bool is_in_block(grid_point cell, grid_point block) {
    return cell.k < (block.k + 1) * PARTIAL_LEVELS && cell.k < cell.grid->nz;
}

/* Prefetches the same cell of the next block. */
LANE_FN void prefetch_block(const float *field, grid_point cell, int rows) {
    lane_prefetch(field, moved(moved(cell, AXIS_Z, PARTIAL_LEVELS), AXIS_Y, rows).at);
}

LANE_FN void prefetch_levels(grid_point cell) {
    if (!OVER_TERRAIN)
        return;
    prefetch_block(base_array(cell.grid, BASE_FACE_DENSITY), cell, 0);
    prefetch_block(base_array(cell.grid, BASE_MASS), cell, 1);
    prefetch_block(base_array(cell.grid, BASE_TILT_X), cell, 0);
    prefetch_block(base_array(cell.grid, BASE_TILT_Y), cell, 1);
}

/* A flux across levels, and the size of the terms that it is made of. */
typedef struct level_flux {
    lane net, gross;
} level_flux;

LANE_FN level_flux flux_across_level(grid_point s) {
    level_flux flux = {wind_flux(s, AXIS_Z), lane_abs(upright_flux(s, AXIS_Z))};
    UNROLLED_FOR (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (OVER_TERRAIN && (axis == AXIS_X || !is_two_dimensional(s)))
            flux.gross += lane_abs(climbing(s, axis));
    }
    return flux;
}

/* The mass that leaves through the cell's sides, for each square metre. */
LANE_FN lane sideways_outflow(grid_point s) {
    const lane rate =
        is_two_dimensional(s) ? outflow(s, AXIS_X) : outflow(s, AXIS_X) + outflow(s, AXIS_Y);
    return OVER_TERRAIN ? rate : rate * base(s, BASE_MASS);
}

/* NaN becomes WILD_VALUE. */
LANE_FN lane tamed(lane x) {
    return lane_select(lane_lt(x, WILD_VALUE), x, WILD_VALUE);
}

/* A loss of mass, as the divergence that rounding does not explain. Thin layers and steep slopes
 * make that rounding far greater than the sides'. */
LANE_FN lane beyond_rounding(grid_point s, lane loss, lane gross) {
    return tamed(lane_fma(-FLUX_ROUNDING, gross, lane_abs(loss)) / base(s, BASE_MASS));
}

LANE_FN lane shorter_side(grid_point s) {
    if (is_two_dimensional(s))
        return metric(s, AXIS_X, WIDTH);
    return 1.0f / lane_max(metric(s, AXIS_X, PER_WIDTH), metric(s, AXIS_Y, PER_WIDTH));
}

/* From `air`, the right side for the flat solver: each cell's loss of mass, over the mass that it
 * would have on flat ground. No air passes the ground in that. What does is the residual of the
 * ground's own equation, and the rise that would stop it goes to level 0 of its output. The
 * greatest residual is in m/s: a divergence times the cell's shorter side. */
LANE_FN void find_residual(grid_point s) {
    grid_point cell = first_of_block(s);
    level_flux low = flux_across_level(cell);
    lane worst = LANE(0.0f), fastest = LANE(0.0f);
    if (OVER_TERRAIN && is_lowest(cell)) {
        put(GROUND_RISE_OUT, cell, low.net / (face_weight(cell, AXIS_Z) * per_gap(cell, AXIS_Z)));
        worst = lane_positive(beyond_rounding(cell, low.net, low.gross));
        low.net = LANE(0.0f);
    }
    for (; is_in_block(cell, s); cell = after(cell, AXIS_Z)) {
        prefetch_levels(cell);
        prefetch_block(s.call->out[RESIDUAL_OUT], cell, 0);
        UNROLLED_FOR (int axis = 0; axis < AXES; axis++) {
            prefetch_block(s.call->air.wind[axis], cell, axis == AXIS_Y);
        }
        const level_flux high = flux_across_level(after(cell, AXIS_Z));
        const lane loss = sideways_outflow(cell) + (high.net - low.net);
        worst = lane_max(worst, beyond_rounding(cell, loss, low.gross + high.gross));
        fastest = lane_max(fastest, tamed(lane_abs(wind(cell, AXIS_X))));
        fastest = lane_max(fastest, tamed(lane_abs(wind(cell, AXIS_Y))));
        put(RESIDUAL_OUT, cell, loss * metric(cell, AXIS_Z, PER_MASS));
        low = high;
    }
    put(GREATEST_RESIDUAL, partial_of(s), tamed(worst * shorter_side(s)) + 0.0f);
    put(GREATEST_WIND, partial_of(s), fastest);
}

/* Level nz of out[0] = level 0 of `in`, or zeros if that is NULL. */
LANE_FN void set_ground_rise(grid_point s) {
    put(0, moved(s, AXIS_Z, s.grid->nz), s.call->in ? value(s.call->in, s) : LANE(0.0f));
}

/* Twice the kinetic energy that a change's gradient gives to the low face, for each square metre.
 */
LANE_FN lane face_energy(grid_point s, int axis) {
    const lane gain = wind_change(s, axis);
    if (axis == AXIS_Z)
        return -(gain * face_weight(s, axis)) * pressure_rise(s.call->in, s);
    const lane mass = OVER_TERRAIN ? mass_around(s, axis) : base(s, BASE_MASS);
    return gain * gain * mass;
}

/* The area that goes with the low face along x or y. */
LANE_FN lane area_around(grid_point s, int axis) {
    return metric(s, AXIS_Y - axis, WIDTH) / metric(s, axis, PER_GAP);
}

/* The partial sums, for the residual in `start` and a change as correct() takes it. Since L is the
 * gradient's transpose times the gradient, z.Lz is an energy, and needs no divergence. The ground's
 * equation was solved by itself, so its part of r.z is the energy of its face. */
LANE_FN void weigh_change(grid_point s) {
    const lane mean = value(s.call->source, moved(s, AXIS_Z, -s.k));
    lane product = LANE(0.0f), energy[AXES] = {LANE(0.0f), LANE(0.0f), LANE(0.0f)};
    grid_point cell = first_of_block(s);
    if (OVER_TERRAIN && is_lowest(cell))
        product = face_energy(cell, AXIS_Z);
    for (; is_in_block(cell, s); cell = after(cell, AXIS_Z)) {
        prefetch_levels(cell);
        prefetch_block(s.call->start, cell, 0);
        product = lane_fma(-profile(cell, BASE_MASS) * value(s.call->start, cell),
                           value(s.call->in, cell) + mean, product);
        UNROLLED_FOR (int axis = 0; axis < AXES; axis++) {
            if (axis != AXIS_Y || !is_two_dimensional(s))
                energy[axis] += face_energy(cell, axis);
        }
    }
    const lane area = metric(s, AXIS_X, WIDTH) * metric(s, AXIS_Y, WIDTH);
    put(PRODUCT_SUM, partial_of(s), area * product);
    put(ENERGY_SUM, partial_of(s),
        lane_fma(area_around(s, AXIS_X), energy[AXIS_X],
                 lane_fma(area_around(s, AXIS_Y), energy[AXIS_Y], area * energy[AXIS_Z])));
}

/* Adds the work of relieve() to the energy, on the columns beside an open side. */
LANE_FN void weigh_relief(grid_point s) {
    const lane mean = mean_of_column(s);
    const lane work = s.call->scale * metric(s, AXIS_Y - s.call->axis, WIDTH) * mass_of_column(s);
    put(ENERGY_SUM, partial_of(s),
        lane_fma(work * mean, mean, value(s.call->out[ENERGY_SUM], partial_of(s))));
}

/* out[0] = source[0] in + source[1] start, where `start` may be NULL. */
LANE_FN void combine(grid_point s) {
    const dynamics_call *call = s.call;
    prefetch(call->in, s, 0);
    prefetch(call->out[0], s, 0);
    const lane fresh = load_fixed(call->source) * value(call->in, s);
    put(0, s,
        call->start ? lane_fma(load_fixed(call->source + 1), value(call->start, s), fresh) : fresh);
}

#endif
