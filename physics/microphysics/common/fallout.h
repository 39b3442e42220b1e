/* Fall-out by the forward semi-Lagrangian remap of Juang and Hong (2010).
 *
 * Interface j is the bottom of layer j, counted from 0. Each interface drops by its speed times
 * the sub-step, and the parcel between two of them carries its layer's mass along. Positions are
 * kept relative to the parcel, never as heights, so a short drop high up loses no digits.
 *
 * Only the layers from the lowest to the highest that hold the species, in any lane, are visited.
 * A lane's result does not depend on that range, since its empty layers add nothing.
 *
 * The scheme sets the thickness, mass and speed of those layers, and clears what has arrived in
 * them. It then calls surround_layers(), drop_interfaces() and finish_fall(). */
#ifndef COMMON_FALLOUT_H
#define COMMON_FALLOUT_H

#include "physics/microphysics/common/rates.h"

/* The workspace starts with these lanes for each level... */
enum {
    WORK_THICKNESS,
    WORK_MASS, /* kg/m2 */
    WORK_SPEED,
    WORK_SPARE, /* for the scheme */
    WORK_DROP,
    WORK_ARRIVED,
    WORK_ARRAYS
};

/* ...and for this many more levels below the ground and above the top. */
enum { WORK_MARGIN = 3 };

#define FALLOUT_LANES(nz) (((ptrdiff_t)(nz) + (ptrdiff_t)2 * WORK_MARGIN) * WORK_ARRAYS)

LANE_FN lane *column_work(const mp_column *column, int array, int k) {
    return column_work_lane(column, (ptrdiff_t)(k + WORK_MARGIN) * WORK_ARRAYS + array);
}

LANE_FN lane layer_thickness(const mp_column *column, int k) {
    return *column_work(column, WORK_THICKNESS, k);
}

/* Brings a layer that holds none of the species into the workspace. One outside the column has no
 * thickness, so the parcel above the top fills just the space that the top interface leaves. */
LANE_FN void add_empty_layer(const mp_column *column, int k) {
    const bool inside = k >= 0 && k < column->nz;
    *column_work(column, WORK_THICKNESS, k) =
        inside ? column_load(column, MP_THICKNESS, k) : LANE(0.0f);
    *column_work(column, WORK_MASS, k) = *column_work(column, WORK_ARRIVED, k) = LANE(0.0f);
}

LANE_FN void surround_layers(const mp_column *column, layer_range range) {
    add_empty_layer(column, range.low - 1);
    add_empty_layer(column, range.high + 1);
    for (int beyond = 1; beyond <= WORK_MARGIN; beyond++) {
        *column_work(column, WORK_SPEED, range.low - beyond) = LANE(0.0f);
        *column_work(column, WORK_SPEED, range.high + beyond) = LANE(0.0f);
    }
}

/* Fourth-order in the interior. The top of a shaft moves with the layer below it. */
LANE_FN lane interface_speed(const mp_column *column, int j, bool interior) {
    const lane above = *column_work(column, WORK_SPEED, j);
    const lane below = *column_work(column, WORK_SPEED, j - 1);
    const lane outer =
        *column_work(column, WORK_SPEED, j + 1) + *column_work(column, WORK_SPEED, j - 2);
    const lane mean = interior ? lane_fma(above + below, 9.0f / 16.0f, outer * (-1.0f / 16.0f))
                               : 0.5f * (above + below);
    return lane_select(lane_eq(above, 0.0f), below, mean);
}

/* No parcel may shrink by more than 5%. */
LANE_FN lane drop_interface(const mp_column *column, int j, lane wanted, lane drop_above) {
    const lane drop = lane_max(wanted, drop_above - 0.05f * layer_thickness(column, j));
    *column_work(column, WORK_DROP, j) = drop;
    return drop;
}

/* How far each interface falls, in metres. */
LANE_FN void drop_interfaces(const mp_column *column, layer_range range) {
    const float h = column->call->h;
    const int lowest = range.low - 1, lowest_interior = lowest > 2 ? lowest : 2;
    int j = range.high;
    lane drop = h * *column_work(column, WORK_SPEED, j);
    *column_work(column, WORK_DROP, j + 2) = LANE(0.0f);
    *column_work(column, WORK_DROP, j + 1) = drop;
    for (; j == column->nz - 1; j--)
        drop = drop_interface(column, j, h * interface_speed(column, j, false), drop);
    for (; j >= lowest_interior; j--)
        drop = drop_interface(column, j, h * interface_speed(column, j, true), drop);
    if (j == 1 && lowest <= 1)
        drop = drop_interface(column, 1, h * interface_speed(column, 1, false), drop);
    if (lowest <= 0)
        drop_interface(column, 0, h * *column_work(column, WORK_SPEED, 0), drop);
}

/* From the parcel's bottom to the top of the layer that it came from. */
LANE_FN lane depth_below_old_top(const mp_column *column, int k) {
    return layer_thickness(column, k) + *column_work(column, WORK_DROP, k);
}

LANE_FN lane parcel_thickness(const mp_column *column, int k) {
    return depth_below_old_top(column, k) - *column_work(column, WORK_DROP, k + 1);
}

typedef struct parcel {
    lane mass, thickness, inverse_thickness;
    lane content; /* the mean, in kg/m3 */
    lane tilt;    /* the content is this much higher at the top, and lower at the bottom */
} parcel;

LANE_FN parcel parcel_at(const mp_column *column, int k) {
    parcel p;
    p.thickness = parcel_thickness(column, k);
    p.mass = *column_work(column, WORK_MASS, k);
    p.inverse_thickness =
        1.0f / lane_max(p.thickness, 1e-30f); /* the one above the top may have none */
    p.content = p.mass * p.inverse_thickness;
    p.tilt = LANE(0.0f);
    return p;
}

LANE_FN lane half_gradient(const parcel *lower, const parcel *upper) {
    return (upper->content - lower->content) / (upper->thickness + lower->thickness);
}

/* Flat at an extremum, and wherever an edge would be negative. */
LANE_FN lane limited_tilt(const parcel *p, lane gradient_below, lane gradient_above) {
    const lane tilt = (gradient_below + gradient_above) * (0.5f * p->thickness);
    return lane_keep(
        lane_gt(gradient_below * gradient_above, 0.0f) & lane_le(lane_abs(tilt), p->content), tilt);
}

/* The mass in the parcel's lowest `depth` metres: exactly 0 and exactly all of it at the ends. */
LANE_FN lane mass_below(const parcel *p, lane depth) {
    const lane inside = lane_max(depth, 0.0f);
    const lane mean = lane_fma(p->tilt, lane_fma(inside, p->inverse_thickness, -1.0f), p->content);
    return lane_select(lane_lt(depth, p->thickness), lane_min(inside * mean, p->mass), p->mass);
}

/* Interpolated speeds can be negative, so parcel k can reach into higher layers, though never
 * past the highest parcel, which falls. Hands those layers their parts, and returns the rest. */
LANE_FN lane spread_upward(const mp_column *column, const parcel *p, int k, int highest) {
    lane depth = depth_below_old_top(column, k);
    if (!lane_any(lane_lt(depth, p->thickness)))
        return p->mass;
    const lane rest = mass_below(p, depth);
    lane placed = rest;
    for (int layer = k + 1; layer <= highest && lane_any(lane_lt(placed, p->mass)); layer++) {
        depth += layer_thickness(column, layer);
        const lane reached = lane_max(mass_below(p, depth), placed);
        *column_work(column, WORK_ARRIVED, layer) += reached - placed;
        placed = reached;
    }
    return rest;
}

/* Shares `mass` of parcel k among layer k and those below, extending `reached` to them, and
 * returns what lands. WRF counts that at the parcel's mean content, and so makes or loses water. */
LANE_FN lane spread_downward(const mp_column *column, const parcel *p, int k, lane mass,
                             layer_range *reached) {
    lane depth = *column_work(column, WORK_DROP, k);
    for (int layer = k;; layer--) {
        const lane deeper = lane_min(mass_below(p, depth), mass);
        *column_work(column, WORK_ARRIVED, layer) += mass - deeper;
        mass = deeper;
        if (layer == 0)
            return column->call->conserve ? mass
                                          : p->content * lane_clamp(depth, 0.0f, p->thickness);
        if (layer == reached->low)
            add_empty_layer(column, --reached->low);
        depth -= layer_thickness(column, layer - 1);
        if (layer > 1 && !lane_any(lane_gt(depth, 0.0f) & lane_gt(p->mass, 0.0f))) {
            *column_work(column, WORK_ARRIVED, layer - 1) += mass;
            return LANE(0.0f);
        }
    }
}

/* Returns the mass that lands. */
LANE_FN lane remap_parcels(const mp_column *column, layer_range range, int prefetched,
                           layer_range *reached) {
    lane landed = LANE(0.0f), gradient_below = LANE(0.0f);
    parcel here = parcel_at(column, range.low);
    if (range.low > 0) {
        const parcel below = parcel_at(column, range.low - 1);
        gradient_below = half_gradient(&below, &here);
    }
    for (int k = range.low; k <= range.high; k++) {
        const parcel above = parcel_at(column, k + 1);
        look_ahead(column->call, prefetched, column->next);
        const lane gradient_above = half_gradient(&here, &above);
        here.tilt = limited_tilt(&here, gradient_below, gradient_above);
        const lane falling = spread_upward(column, &here, k, range.high);
        landed += spread_downward(column, &here, k, falling, reached);
        here = above;
        gradient_below = gradient_above;
    }
    return landed;
}

/* WRF empties the top layer, and every layer whose top is above the top parcel's bottom. */
LANE_FN void delete_top_layers(const mp_column *column, layer_range reached) {
    const int top = column->nz - 1;
    if (reached.high < top - 1)
        return;
    *column_work(column, WORK_ARRIVED, top) = LANE(0.0f);
    lane depth = *column_work(column, WORK_DROP, top);
    for (int k = top - 1; k >= reached.low && lane_any(lane_gt(depth, 0.0f)); k--) {
        lane *arrived = column_work(column, WORK_ARRIVED, k);
        *arrived = lane_keep(lane_le(depth, 0.0f), *arrived);
        depth -= layer_thickness(column, k);
    }
}

/* A species' array, and the rates of its fall and of clipping it, which may be NO_ARRAY. */
typedef struct falling_arrays {
    int species, fall_rate, fix_rate;
} falling_arrays;

/* Moves the species, and extends `changed` to the layers that it wrote. Meanwhile it prefetches
 * that many species of the next tile. Returns what reaches the ground, in kg/m2. */
LANE_FN lane finish_fall(const mp_column *column, falling_arrays arrays, layer_range range,
                         int prefetched, layer_range *changed) {
    layer_range reached = range;
    const lane landed = remap_parcels(column, range, prefetched, &reached);
    if (!column->call->conserve)
        delete_top_layers(column, reached);
    for (int k = reached.low; k <= reached.high; k++) {
        const lane q =
            lane_positive(*column_work(column, WORK_ARRIVED, k) / column_air_mass(column, k));
        const lane before = column_load(column, arrays.species, k);
        column_store(column, arrays.species, k, lane_keeping_nan(q, before));
        if (WANTS_RATES(column->has_rates)) {
            note_in_layer(column, arrays.fall_rate, k, q - lane_positive(before));
            note_in_layer(column, arrays.fix_rate, k, lane_positive(-before));
        }
    }
    *changed = range_covering(*changed, reached);
    return landed;
}

#endif
