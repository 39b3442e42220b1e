/* Fall-out by the forward semi-Lagrangian remap of Juang and Hong (2010).
 *
 * Interface j is the bottom of layer j, counted from 0. Each interface drops by its speed times
 * the sub-step, and the parcel between two of them carries its layer's mass along. Positions are
 * kept relative to the parcel, never as heights, so a short drop high up loses no digits.
 *
 * Only the layers from the lowest to the highest that hold the species, in any lane, are visited.
 * A lane's result does not depend on that range, since its empty layers add nothing. */
#ifndef WSM5_FALLOUT_H
#define WSM5_FALLOUT_H

#include "physics/microphysics/wsm5/air.h"
#include "physics/microphysics/wsm5/column.h"
#include "physics/microphysics/wsm5/particles.h"

LANE_FN lane layer_thickness(const wsm5_column *column, int k) {
    return *column_work(column, WSM5_WORK_THICKNESS, k);
}

/* Brings a layer that holds none of the species into the workspace. One outside the column has no
 * thickness, so the parcel above the top fills just the space that the top interface leaves. */
LANE_FN void add_empty_layer(const wsm5_column *column, int k) {
    const bool inside = k >= 0 && k < column->nz;
    *column_work(column, WSM5_WORK_THICKNESS, k) =
        inside ? column_load(column, WSM5_THICKNESS, k) : LANE(0.0f);
    *column_work(column, WSM5_WORK_MASS, k) = *column_work(column, WSM5_WORK_ARRIVED, k) =
        LANE(0.0f);
}

/* What sets a layer's speed. A trace of rain or snow counts as none: its size is fixed. Here and
 * below, `species` is WSM5_QR, WSM5_QS or WSM5_QI. */
LANE_FN lane sizing_content(int species, lane content, lane_mask above_trace) {
    return species == WSM5_QI ? content : lane_keep(above_trace, content);
}

/* Notes the size of the layer's particles, as a logarithm. */
LANE_FN void size_layer(const wsm5_column *column, int species, int k, lane content) {
    const wsm5_coefficients *co = &column->call->co;
    lane *size = column_work(column, WSM5_WORK_SIZE, k);
    if (species == WSM5_QI)
        *size = ice_log_capped_diameter(ice_crystals_of(content));
    else if (species == WSM5_QR)
        *size = rain_log_size(co, content, lane_gt(content, 0.0f));
    else
        *size = snow_log_size(co, content, lane_gt(content, 0.0f),
                              *column_work(column, WSM5_WORK_INTERCEPT, k));
}

/* Fills in each layer's mass, in kg/m2, and what its speed depends on. */
LANE_FN void weigh_layers(const wsm5_column *column, int species, layer_range range) {
    const wsm5_coefficients *co = &column->call->co;
    for (int k = range.low; k <= range.high; k++) {
        const lane q = lane_positive(column_load(column, species, k));
        const lane rho = column_load(column, WSM5_DENSITY, k),
                   dz = column_load(column, WSM5_THICKNESS, k);
        if (species == WSM5_QS)
            *column_work(column, WSM5_WORK_INTERCEPT, k) =
                snow_log_intercept(co, column_temperature(column, k));
        if (species != WSM5_QI)
            *column_work(column, WSM5_WORK_DENSITY_FACTOR, k) = density_factor(co, 1.0f / rho);
        size_layer(column, species, k, sizing_content(species, rho * q, lane_gt(q, Q_TRACE)));
        *column_work(column, WSM5_WORK_MASS, k) = q * (rho * dz);
        *column_work(column, WSM5_WORK_THICKNESS, k) = dz;
    }
    add_empty_layer(column, range.low - 1);
    add_empty_layer(column, range.high + 1);
    for (int beyond = 1; beyond <= WSM5_WORK_MARGIN; beyond++) {
        *column_work(column, WSM5_WORK_SPEED, range.low - beyond) = LANE(0.0f);
        *column_work(column, WSM5_WORK_SPEED, range.high + beyond) = LANE(0.0f);
    }
}

LANE_FN lane fall_speed(const wsm5_column *column, int species, int k, lane size) {
    if (species == WSM5_QI)
        return ice_speed(size);
    const lane factor = *column_work(column, WSM5_WORK_DENSITY_FACTOR, k);
    return species == WSM5_QR ? rain_speed(spectrum_of(size, RAIN_B), factor)
                              : snow_speed(spectrum_of(size, SNOW_B), factor);
}

/* A speed is 0 only where the layer is empty. A `correction` is averaged with the first speed.
 * Once the speeds are final, the density factor's place is cleared for the mass that arrives. */
LANE_FN void find_speeds(const wsm5_column *column, int species, layer_range range,
                         bool correction) {
    for (int k = range.low; k <= range.high; k++) {
        const lane_mask occupied = lane_gt(*column_work(column, WSM5_WORK_MASS, k), 0.0f);
        if (correction)
            look_ahead(column->call, column->next);
        const lane size = *column_work(column, WSM5_WORK_SIZE, k);
        const lane found = lane_keep(occupied, fall_speed(column, species, k, size));
        lane *speed = column_work(column, WSM5_WORK_SPEED, k);
        *speed = correction ? 0.5f * (*speed + found) : found;
        if (correction || species == WSM5_QI)
            *column_work(column, WSM5_WORK_ARRIVED, k) = LANE(0.0f);
    }
}

/* Fourth-order in the interior. The top of a shaft moves with the layer below it. */
LANE_FN lane interface_speed(const wsm5_column *column, int j, bool interior) {
    const lane above = *column_work(column, WSM5_WORK_SPEED, j);
    const lane below = *column_work(column, WSM5_WORK_SPEED, j - 1);
    const lane outer =
        *column_work(column, WSM5_WORK_SPEED, j + 1) + *column_work(column, WSM5_WORK_SPEED, j - 2);
    const lane mean = interior ? lane_fma(above + below, 9.0f / 16.0f, outer * (-1.0f / 16.0f))
                               : 0.5f * (above + below);
    return lane_select(lane_eq(above, 0.0f), below, mean);
}

/* No parcel may shrink by more than 5%. */
LANE_FN lane drop_interface(const wsm5_column *column, int j, lane wanted, lane drop_above) {
    const lane drop = lane_max(wanted, drop_above - 0.05f * layer_thickness(column, j));
    *column_work(column, WSM5_WORK_DROP, j) = drop;
    return drop;
}

/* How far each interface falls, in metres. */
LANE_FN void drop_interfaces(const wsm5_column *column, layer_range range) {
    const float h = column->call->co.h;
    const int lowest = range.low - 1, lowest_interior = lowest > 2 ? lowest : 2;
    int j = range.high;
    lane drop = h * *column_work(column, WSM5_WORK_SPEED, j);
    *column_work(column, WSM5_WORK_DROP, j + 2) = LANE(0.0f);
    *column_work(column, WSM5_WORK_DROP, j + 1) = drop;
    for (; j == column->nz - 1; j--)
        drop = drop_interface(column, j, h * interface_speed(column, j, false), drop);
    for (; j >= lowest_interior; j--)
        drop = drop_interface(column, j, h * interface_speed(column, j, true), drop);
    if (j == 1 && lowest <= 1)
        drop = drop_interface(column, 1, h * interface_speed(column, 1, false), drop);
    if (lowest <= 0)
        drop_interface(column, 0, h * *column_work(column, WSM5_WORK_SPEED, 0), drop);
}

/* From the parcel's bottom to the top of the layer that it came from. */
LANE_FN lane depth_below_old_top(const wsm5_column *column, int k) {
    return layer_thickness(column, k) + *column_work(column, WSM5_WORK_DROP, k);
}

LANE_FN lane parcel_thickness(const wsm5_column *column, int k) {
    return depth_below_old_top(column, k) - *column_work(column, WSM5_WORK_DROP, k + 1);
}

/* Sizes each parcel by the content that it will have on arrival. */
LANE_FN void weigh_arrivals(const wsm5_column *column, int species, layer_range range) {
    for (int k = range.low; k <= range.high; k++) {
        const lane content = *column_work(column, WSM5_WORK_MASS, k) / parcel_thickness(column, k);
        const lane trace = Q_TRACE * column_load(column, WSM5_DENSITY, k);
        size_layer(column, species, k, sizing_content(species, content, lane_gt(content, trace)));
    }
}

typedef struct parcel {
    lane mass, thickness, inverse_thickness;
    lane content; /* the mean, in kg/m3 */
    lane tilt;    /* the content is this much higher at the top, and lower at the bottom */
} parcel;

LANE_FN parcel parcel_at(const wsm5_column *column, int k) {
    parcel p;
    p.thickness = parcel_thickness(column, k);
    p.mass = *column_work(column, WSM5_WORK_MASS, k);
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
LANE_FN lane spread_upward(const wsm5_column *column, const parcel *p, int k, int highest) {
    lane depth = depth_below_old_top(column, k);
    if (!lane_any(lane_lt(depth, p->thickness)))
        return p->mass;
    const lane rest = mass_below(p, depth);
    lane placed = rest;
    for (int layer = k + 1; layer <= highest && lane_any(lane_lt(placed, p->mass)); layer++) {
        depth += layer_thickness(column, layer);
        const lane reached = lane_max(mass_below(p, depth), placed);
        *column_work(column, WSM5_WORK_ARRIVED, layer) += reached - placed;
        placed = reached;
    }
    return rest;
}

/* Shares `mass` of parcel k among layer k and those below, extending `reached` to them, and
 * returns what lands. WRF counts that at the parcel's mean content, and so makes or loses water. */
LANE_FN lane spread_downward(const wsm5_column *column, const parcel *p, int k, lane mass,
                             layer_range *reached) {
    lane depth = *column_work(column, WSM5_WORK_DROP, k);
    for (int layer = k;; layer--) {
        const lane deeper = lane_min(mass_below(p, depth), mass);
        *column_work(column, WSM5_WORK_ARRIVED, layer) += mass - deeper;
        mass = deeper;
        if (layer == 0)
            return column->call->conserve ? mass
                                          : p->content * lane_clamp(depth, 0.0f, p->thickness);
        if (layer == reached->low)
            add_empty_layer(column, --reached->low);
        depth -= layer_thickness(column, layer - 1);
        if (layer > 1 && !lane_any(lane_gt(depth, 0.0f) & lane_gt(p->mass, 0.0f))) {
            *column_work(column, WSM5_WORK_ARRIVED, layer - 1) += mass;
            return LANE(0.0f);
        }
    }
}

/* Returns the mass that lands. */
LANE_FN lane remap_parcels(const wsm5_column *column, layer_range range, layer_range *reached) {
    lane landed = LANE(0.0f), gradient_below = LANE(0.0f);
    parcel here = parcel_at(column, range.low);
    if (range.low > 0) {
        const parcel below = parcel_at(column, range.low - 1);
        gradient_below = half_gradient(&below, &here);
    }
    for (int k = range.low; k <= range.high; k++) {
        const parcel above = parcel_at(column, k + 1);
        look_ahead(column->call, column->next);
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
LANE_FN void delete_top_layers(const wsm5_column *column, layer_range reached) {
    const int top = column->nz - 1;
    if (reached.high < top - 1)
        return;
    *column_work(column, WSM5_WORK_ARRIVED, top) = LANE(0.0f);
    lane depth = *column_work(column, WSM5_WORK_DROP, top);
    for (int k = top - 1; k >= reached.low && lane_any(lane_gt(depth, 0.0f)); k--) {
        lane *arrived = column_work(column, WSM5_WORK_ARRIVED, k);
        *arrived = lane_keep(lane_le(depth, 0.0f), *arrived);
        depth -= layer_thickness(column, k);
    }
}

/* Lets one species fall for a sub-step, and extends `changed` to the layers that it wrote. Returns
 * what reaches the ground, in kg/m2. */
LANE_FN lane fall_out(const wsm5_column *column, int species, layer_range range,
                      layer_range *changed) {
    if (range.low > range.high)
        return LANE(0.0f);
    weigh_layers(column, species, range);
    find_speeds(column, species, range, false);
    drop_interfaces(column, range);
    if (species != WSM5_QI) {
        weigh_arrivals(column, species, range);
        find_speeds(column, species, range, true);
        drop_interfaces(column, range);
    }
    layer_range reached = range;
    const lane landed = remap_parcels(column, range, &reached);
    if (!column->call->conserve)
        delete_top_layers(column, reached);
    for (int k = reached.low; k <= reached.high; k++) {
        const lane q = *column_work(column, WSM5_WORK_ARRIVED, k) / column_air_mass(column, k);
        column_store(column, species, k,
                     lane_keeping_nan(lane_positive(q), column_load(column, species, k)));
    }
    *changed = range_covering(*changed, reached);
    return landed;
}

#endif
