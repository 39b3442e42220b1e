/* The kernels of the conjugate gradients. In those that leave partial results, s.k counts blocks of
 * PARTIAL_LEVELS levels, and out[] is indexed by reduced_value.
 *
 * A cell's residual is its loss of mass, over the mass that it would have on flat ground, which is
 * what the flat solver takes. No air passes the ground in that. What does is the residual of the
 * ground's own equation, which is kept as the rise that would stop it, in level 0 of GROUND_OUT. */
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

/* The air that passes a cell's low and high sides, along x and y. */
typedef struct side_fluxes {
    lane low[2], high[2];
} side_fluxes;

/* A flux across levels, and the size of the terms that it is made of. */
typedef struct level_flux {
    lane net, gross;
} level_flux;

/* A walk up a block finds each flux once. They are wind_flux() of the winds, or of what a change of
 * the pressure adds to them. */
typedef struct flux_walk {
    bool is_of_change;
    side_fluxes by_mean; /* the part of that addition which is the same on every level */
    side_fluxes sides;   /* of the present cell */
    level_flux below;
} flux_walk;

/* NOLINTBEGIN(bugprone-macro-parentheses): `axis` is a name to declare. */
#define FOR_EACH_SIDE_AXIS(axis, s)                                                                \
    UNROLLED_FOR (int axis = AXIS_X; (axis) <= AXIS_Y; (axis)++)                                   \
        if ((axis) == AXIS_X || !is_two_dimensional(s))
/* NOLINTEND(bugprone-macro-parentheses) */

LANE_FN lane walked_flux(const flux_walk *walk, grid_point s, int axis, lane by_mean) {
    return walk->is_of_change ? by_mass(s, axis, less_gradient(by_mean, s.call->in, s, axis))
                              : upright_flux(s, axis);
}

LANE_FN side_fluxes fluxes_at_sides(const flux_walk *walk, grid_point s) {
    side_fluxes flux = {{LANE(0.0f), LANE(0.0f)}, {LANE(0.0f), LANE(0.0f)}};
    FOR_EACH_SIDE_AXIS(axis, s) {
        flux.low[axis] = walked_flux(walk, s, axis, walk->by_mean.low[axis]);
        flux.high[axis] = walked_flux(walk, after(s, axis), axis, walk->by_mean.high[axis]);
    }
    return flux;
}

/* The upright flux, less the air that only climbs with the level between those sides. */
LANE_FN level_flux across_slope(grid_point s, level_flux flux, side_fluxes under, side_fluxes own) {
    lane along_level = LANE(0.0f);
    FOR_EACH_SIDE_AXIS(axis, s) {
        const lane low = tilt(s, axis) * (under.low[axis] + own.low[axis]),
                   high = tilt(after(s, axis), axis) * (under.high[axis] + own.high[axis]);
        along_level = axis == AXIS_X ? low + high : along_level + (low + high);
        flux.gross += lane_abs(low);
    }
    flux.net = lane_fma(-0.5f, along_level, flux.net);
    return flux;
}

/* From the cell below `s` to that one. Nothing passes the lid. */
LANE_FN void climb_to(flux_walk *walk, grid_point s) {
    walk->below.net = walk->below.gross = LANE(0.0f);
    if (s.k == s.grid->nz)
        return;
    const side_fluxes own = fluxes_at_sides(walk, s);
    const lane net = walked_flux(walk, s, AXIS_Z, LANE(0.0f));
    const level_flux upright = {net, lane_abs(net)};
    walk->below = OVER_TERRAIN ? across_slope(s, upright, walk->sides, own) : upright;
    walk->sides = own;
}

LANE_FN flux_walk start_walk(grid_point s, bool is_of_change) {
    const side_fluxes none = {{LANE(0.0f), LANE(0.0f)}, {LANE(0.0f), LANE(0.0f)}};
    flux_walk walk = {is_of_change, none, none, {LANE(0.0f), LANE(0.0f)}};
    FOR_EACH_SIDE_AXIS(axis, s) {
        if (!is_of_change)
            continue;
        walk.by_mean.low[axis] = less_mean_gradient(s, axis);
        walk.by_mean.high[axis] = less_mean_gradient(after(s, axis), axis);
    }
    if (OVER_TERRAIN && s.k > 0)
        walk.sides = fluxes_at_sides(&walk, before(s, AXIS_Z));
    climb_to(&walk, s);
    return walk;
}

/* The mass that leaves the cell, for each square metre. The walk moves on to the next. */
LANE_FN level_flux loss_of_cell(flux_walk *walk, grid_point s) {
    lane sideways = LANE(0.0f);
    FOR_EACH_SIDE_AXIS(axis, s) {
        sideways = lane_fma(walk->sides.high[axis] - walk->sides.low[axis],
                            metric(s, axis, PER_MASS), sideways);
    }
    const level_flux low = walk->below;
    climb_to(walk, after(s, AXIS_Z));
    const level_flux loss = {
        lane_fma(sideways, OVER_TERRAIN ? 1.0f : profile(s, BASE_MASS), walk->below.net - low.net),
        walk->below.gross + low.gross};
    return loss;
}

/* The mass that a unit rise across the ground would stop there. */
LANE_FN lane ground_conductance(grid_point s) {
    return face_weight(s, AXIS_Z) * per_gap(s, AXIS_Z);
}

/* NaN becomes WILD_VALUE. */
LANE_FN lane tamed(lane x) {
    return lane_select(lane_lt(x, WILD_VALUE), x, WILD_VALUE);
}

LANE_FN lane as_divergence(grid_point s, lane loss) {
    return tamed(OVER_TERRAIN ? loss / base(s, BASE_MASS) : loss * metric(s, AXIS_Z, PER_MASS));
}

/* Thin layers and steep slopes make the rounding of the fluxes across levels far greater than that
 * of the sides', so it is set aside. */
LANE_FN lane beyond_rounding(grid_point s, level_flux loss) {
    return as_divergence(s, lane_fma(-FLUX_ROUNDING, loss.gross, lane_abs(loss.net)));
}

/* In m/s: a divergence times the cell's shorter side. */
LANE_FN void put_greatest_residual(grid_point s, lane divergence) {
    const lane per_side = is_two_dimensional(s) ? 1.0f / metric(s, AXIS_X, WIDTH)
                                                : lane_max(metric(s, AXIS_X, PER_WIDTH),
                                                           metric(s, AXIS_Y, PER_WIDTH));
    put(GREATEST_RESIDUAL, partial_of(s), tamed(lane_positive(divergence) / per_side));
}

/* The true residual of the winds of `air`, and both partial maxima. */
LANE_FN void find_residual(grid_point s) {
    grid_point cell = first_of_block(s);
    flux_walk walk = start_walk(cell, false);
    lane worst = LANE(0.0f), fastest = LANE(0.0f);
    if (OVER_TERRAIN && s.k == 0) {
        put(GROUND_OUT, s, walk.below.net / ground_conductance(s));
        worst = beyond_rounding(s, walk.below);
        walk.below.net = LANE(0.0f);
    }
    for (; is_in_block(cell, s); cell = after(cell, AXIS_Z)) {
        prefetch_levels(cell);
        prefetch_block(s.call->out[CELLS_OUT], cell, 0);
        UNROLLED_FOR (int axis = 0; axis < AXES; axis++) {
            prefetch_block(s.call->air.wind[axis], cell, axis == AXIS_Y);
        }
        const level_flux loss = loss_of_cell(&walk, cell);
        worst = lane_max(worst, beyond_rounding(cell, loss));
        fastest = lane_max(fastest, tamed(lane_abs(wind(cell, AXIS_X))));
        fastest = lane_max(fastest, tamed(lane_abs(wind(cell, AXIS_Y))));
        put(CELLS_OUT, cell, loss.net * metric(cell, AXIS_Z, PER_MASS));
    }
    put_greatest_residual(s, worst);
    put(GREATEST_WIND, partial_of(s), fastest);
}

/* Level nz of out[0] = level 0 of `in`, or zeros if that is NULL. */
LANE_FN void set_ground_rise(grid_point s) {
    put(0, moved(s, AXIS_Z, s.grid->nz), s.call->in ? value(s.call->in, s) : LANE(0.0f));
}

/* A change's image is what it would add to the residual. This finds it, with the ground's part at
 * level nz, and both partial sums. The change is as correct() takes it, and is the flat solver's
 * answer to the residual in `start`. So its rise across the ground is that residual's. */
LANE_FN void find_image(grid_point s) {
    const dynamics_call *call = s.call;
    const lane mean = value(call->source, moved(s, AXIS_Z, -s.k));
    grid_point cell = first_of_block(s);
    flux_walk walk = start_walk(cell, true);
    lane product = LANE(0.0f), energy = LANE(0.0f);
    if (OVER_TERRAIN && s.k == 0) {
        const lane ground_rise = pressure_rise(call->in, s), conductance = ground_conductance(s);
        put(CELLS_OUT, moved(s, AXIS_Z, s.grid->nz), walk.below.net / conductance);
        product = ground_rise * ground_rise * conductance;
        energy = -ground_rise * walk.below.net;
        walk.below.net = LANE(0.0f);
    }
    for (; is_in_block(cell, s); cell = after(cell, AXIS_Z)) {
        prefetch_levels(cell);
        prefetch_block(call->start, cell, 0);
        prefetch_block(call->out[CELLS_OUT], cell, 0);
        const lane change = value(call->in, cell) + mean, loss = loss_of_cell(&walk, cell).net;
        product = lane_fma(-profile(cell, BASE_MASS) * value(call->start, cell), change, product);
        energy = lane_fma(loss, change, energy);
        put(CELLS_OUT, cell, loss * metric(cell, AXIS_Z, PER_MASS));
    }
    const lane area = metric(s, AXIS_X, WIDTH) * metric(s, AXIS_Y, WIDTH);
    put(PRODUCT_SUM, partial_of(s), area * product);
    put(ENERGY_SUM, partial_of(s), area * energy);
}

LANE_FN void add_to(int output, grid_point s, lane more) {
    put(output, s, value(s.call->out[output], s) + more);
}

/* Adds what relieve() would do to the image and the energy, in the columns beside an open side. The
 * range's levels take turns, as there. */
LANE_FN void add_relief(grid_point s) {
    const dynamics_call *call = s.call;
    const column_average mean = mean_of_column(moved(s, AXIS_Z, -s.k));
    const lane speed = call->scale * mean.value;
    if (s.k == 0)
        add_to(ENERGY_SUM, partial_of(s),
               metric(s, AXIS_Y - call->axis, WIDTH) * mean.mass * speed * mean.value);
    const lane rate = speed * metric(s, call->axis, PER_MASS);
    for (; s.k < s.grid->nz; s = moved(s, AXIS_Z, call->range.high[AXIS_Z]))
        add_to(CELLS_OUT, s, rate * base(s, BASE_MASS) * metric(s, AXIS_Z, PER_MASS));
}

/* source[0] in + source[1] start, where `start` may be NULL. */
LANE_FN lane next_step(grid_point s) {
    const dynamics_call *call = s.call;
    const lane fresh = load_fixed(call->source) * value(call->in, s);
    return call->start ? lane_fma(load_fixed(call->source + 1), value(call->start, s), fresh)
                       : fresh;
}

/* Adds the next step of the image to the residual at `s`, and gives the size of the result. */
LANE_FN lane step_residual(int output, grid_point s, grid_point of_image) {
    const lane step = next_step(of_image), residual = value(s.call->out[output], s) + step;
    put(STEP_OUT, of_image, step);
    put(output, s, residual);
    return lane_abs(residual);
}

/* The residual after the next step, by recurrence, and its partial maxima. */
LANE_FN void reduce_residual(grid_point s) {
    lane worst = LANE(0.0f);
    if (OVER_TERRAIN && s.k == 0)
        worst = as_divergence(s, ground_conductance(s) *
                                     step_residual(GROUND_OUT, s, moved(s, AXIS_Z, s.grid->nz)));
    for (grid_point cell = first_of_block(s); is_in_block(cell, s); cell = after(cell, AXIS_Z)) {
        prefetch_block(s.call->in, cell, 0);
        prefetch_block(s.call->out[CELLS_OUT], cell, 0);
        prefetch_block(s.call->out[STEP_OUT], cell, 0);
        if (OVER_TERRAIN)
            prefetch_block(base_array(s.grid, BASE_MASS), cell, 0);
        const lane size = step_residual(CELLS_OUT, cell, cell);
        worst = lane_max(worst, as_divergence(cell, size * profile(cell, BASE_MASS)));
    }
    put_greatest_residual(s, worst);
}

/* out[0] = the next step of the change, which is also added to any out[1]. */
LANE_FN void extend_change(grid_point s) {
    prefetch(s.call->in, s, 0);
    prefetch(s.call->out[0], s, 0);
    const lane step = next_step(s);
    if (s.call->out[1])
        add_to(1, s, step);
    put(0, s, step);
}

#endif
