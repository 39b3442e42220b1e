/* Where a lane of parcels lies on the grid, and how it moves across cells and sides. */
#ifndef PARCELS_PLACES_H
#define PARCELS_PLACES_H

#include "base/lane_gather.h"
#include "physics/dynamics/parcels/call.h"

#define FOR_EACH_AXIS(axis) UNROLLED_FOR (int axis = 0; axis < AXES; axis++) /* NOLINT */

/* The run stops if the wind crosses more cells in a step. The halos hold so much, and the stencil.
 */
#define LONGEST_MOVE 2.0f

/* The cell counts from the rank's box, and the part is of its width, from 0 to 1. */
typedef struct axis_place {
    lane cell, part;
} axis_place;

typedef struct parcel_lane {
    axis_place on[AXES];
    lane_mask is_there;
} parcel_lane;

/* 1 where it holds, and otherwise 0. */
LANE_FN lane ones_where(lane_mask where) {
    return lane_keep(where, LANE(1.0f));
}

LANE_FN lane metric_at(const parcel_call *call, int axis, int which, lane cell) {
    const float *table = call->grid.metric[axis][which];
    return call->axis[axis].is_even ? LANE(table[1]) : lane_gather(table, lane_to_int(cell));
}

LANE_FN lane_mask is_in_box(const parcel_axis *axis, lane cell) {
    return (lane_mask)(lane_ge(cell, 0.0f) & lane_lt(cell, (float)axis->count));
}

/* An empty slot gets the box's first cell, so that it may be read like any other. So does a place
 * outside the box, which only a faulty device can have written. */
LANE_FN parcel_lane load_parcels(const parcel_call *call, int slot) {
    lane_bits number = lane_to_bits(LANE(0.0f)), x = number, y = number, z = number;
    FOR_EACH_LANE(i) {
        const air_parcel own = call->slots[slot + i];
        LANE_ITEM(number, i) = (uint32_t)own.number;
        LANE_ITEM(x, i) = own.at[AXIS_X];
        LANE_ITEM(y, i) = own.at[AXIS_Y];
        LANE_ITEM(z, i) = own.at[AXIS_Z];
    }
    const lane_bits at[AXES] = {x, y, z};
    parcel_lane p;
    p.is_there = lane_gt(lane_from_int(number), 0.0f);
    FOR_EACH_AXIS(axis) {
        const uint32_t whole = 1U << call->axis[axis].fraction_bits;
        p.on[axis].cell = lane_from_int(at[axis] >> call->axis[axis].fraction_bits) -
                          (float)call->axis[axis].first;
        p.on[axis].part = lane_from_int(at[axis] & (whole - 1)) * (1.0f / (float)whole);
        p.is_there &= is_in_box(&call->axis[axis], p.on[axis].cell);
    }
    FOR_EACH_AXIS(axis) {
        p.on[axis].cell = lane_keep(p.is_there, p.on[axis].cell);
    }
    return p;
}

LANE_FN lane_bits in_fixed_point(const parcel_axis *axis, axis_place place) {
    const float whole = (float)(1U << axis->fraction_bits);
    return lane_to_int(place.cell + (float)axis->first) << axis->fraction_bits |
           lane_to_int(lane_min(lane_fma(place.part, whole, 0.5f), whole - 1.0f));
}

/* What lies beyond a face is measured again, by the width of the next cell. */
LANE_FN axis_place across_face(const parcel_call *call, int axis, axis_place place) {
    const lane_mask is_below = lane_lt(place.part, 0.0f), is_above = lane_ge(place.part, 1.0f);
    const lane down = ones_where(is_below), up = ones_where(is_above);
    const lane next = place.cell + (up - down);
    const lane ratio =
        metric_at(call, axis, WIDTH, place.cell) * metric_at(call, axis, PER_WIDTH, next);
    const axis_place moved = {next,
                              lane_select((lane_mask)(is_below | is_above),
                                          lane_fma(place.part - up, ratio, down), place.part)};
    return moved;
}

/* The ground, the lid and a wall are mirrors. */
LANE_FN axis_place reflected(const parcel_axis *axis, axis_place place) {
    const float low = -(float)axis->first, high = (float)(axis->cells - axis->first);
    const lane_mask is_below = lane_lt(place.cell, axis->low == SIDE_REFLECTS ? low : -1e9f),
                    is_above = lane_ge(place.cell, axis->high == SIDE_REFLECTS ? high : 1e9f),
                    is_beyond = (lane_mask)(is_below | is_above);
    if (!lane_any(is_beyond))
        return place;
    const lane mirror = lane_select(is_below, 2.0f * low - 1.0f, 2.0f * high - 1.0f);
    const axis_place image = {lane_select(is_beyond, mirror - place.cell, place.cell),
                              lane_select(is_beyond, 1.0f - place.part, place.part)};
    return image;
}

/* The result may lie in the halo. NaN moves as far as the greatest wind does. Nothing moves along
 * the axis that a two-dimensional case lacks. */
LANE_FN axis_place displaced(const parcel_call *call, int axis, axis_place place, lane metres) {
    if (call->axis[axis].cells == 1)
        return place;
    const lane cells = metres * metric_at(call, axis, PER_WIDTH, place.cell),
               above_least = lane_select(lane_gt(cells, -LONGEST_MOVE), cells, -LONGEST_MOVE);
    place.part += lane_min(above_least, LONGEST_MOVE);
    if (call->axis[axis].is_even) {
        const lane cut = lane_from_int(lane_to_int(place.part)),
                   whole = cut - ones_where(lane_gt(cut, place.part));
        place.cell += whole;
        place.part -= whole;
    } else {
        place = across_face(call, axis, place);
        if (lane_any((lane_mask)(lane_lt(place.part, 0.0f) | lane_ge(place.part, 1.0f))))
            place = across_face(call, axis, place);
        place.part = lane_min(lane_positive(place.part), 1.0f);
    }
    return reflected(&call->axis[axis], place);
}

LANE_FN lane wrapped(const parcel_axis *axis, lane cell) {
    if (axis->low != SIDE_WRAPS)
        return cell;
    const lane turns = ones_where(lane_lt(cell, -(float)axis->first)) -
                       ones_where(lane_ge(cell, (float)(axis->cells - axis->first)));
    return lane_fma(turns, (float)axis->cells, cell);
}

LANE_FN lane_mask is_in_domain(const parcel_axis *axis, lane cell) {
    return (lane_mask)(lane_ge(cell, -(float)axis->first) &
                       lane_lt(cell, (float)(axis->cells - axis->first)));
}

#endif
