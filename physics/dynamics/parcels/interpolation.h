/* Fields at the places of a lane of parcels. A field that is even keeps its value exactly. */
#ifndef PARCELS_INTERPOLATION_H
#define PARCELS_INTERPOLATION_H

#include "physics/dynamics/parcels/places.h"

/* A place lies `share` of the way from this point to the next. */
typedef struct point_pair {
    lane point, share;
} point_pair;

LANE_FN point_pair between_faces(axis_place place) {
    const point_pair pair = {place.cell, place.part};
    return pair;
}

/* Below the lowest centre and above the highest, the share passes 0 or 1. */
LANE_FN point_pair along_centres(const parcel_call *call, int axis, axis_place place) {
    point_pair pair = {place.cell - ones_where(lane_lt(place.part, 0.5f)), place.part - 0.5f};
    if (axis == AXIS_Z)
        pair.point = lane_clamp(pair.point, 0.0f, (float)(call->grid.nz - 2));
    if (!call->axis[axis].is_even)
        pair.share *= metric_at(call, axis, WIDTH, place.cell) *
                      metric_at(call, axis, PER_GAP, pair.point + 1.0f);
    pair.share += place.cell - pair.point;
    return pair;
}

/* There, a field has the value of the nearest level. */
LANE_FN point_pair between_centres(const parcel_call *call, int axis, axis_place place) {
    point_pair pair = along_centres(call, axis, place);
    if (axis == AXIS_Z)
        pair.share = lane_min(lane_positive(pair.share), 1.0f);
    return pair;
}

LANE_FN lane_bits element_at(const dynamics_grid *grid, lane i, lane j, lane k) {
    return lane_to_int(lane_fma(k, (float)grid->stride_z, i)) +
           lane_to_int(j) * (uint32_t)grid->stride_y;
}

LANE_FN lane blend(lane low, lane high, lane share) {
    return lane_fma(share, high - low, low);
}

LANE_FN lane blend_next(const float *field, lane_bits at, lane share) {
    const lane_pair pair = lane_gather_pair(field, at);
    return blend(pair.low, pair.high, share);
}

/* The lowest of the eight points around a place, and the shares from there along each axis. */
typedef struct point_cube {
    lane_bits at;
    lane x, y, z;
} point_cube;

LANE_FN point_cube cube_of(const dynamics_grid *grid, point_pair x, point_pair y, point_pair z) {
    const point_cube cube = {element_at(grid, x.point, y.point, z.point), x.share, y.share,
                             z.share};
    return cube;
}

LANE_FN lane trilinear(const dynamics_grid *grid, const float *field, const point_cube *c) {
    const float *north = field + grid->stride_y;
    return blend(blend(blend_next(field, c->at, c->x),
                       blend_next(field + grid->stride_z, c->at, c->x), c->z),
                 blend(blend_next(north, c->at, c->x),
                       blend_next(north + grid->stride_z, c->at, c->x), c->z),
                 c->y);
}

/* Each wind comes from its own faces, so none blows through the ground, the lid or a wall. */
LANE_FN void find_wind_cubes(const parcel_call *call, const axis_place *on, point_cube *cube) {
    const point_pair x = between_centres(call, AXIS_X, on[AXIS_X]),
                     y = between_centres(call, AXIS_Y, on[AXIS_Y]),
                     z = between_centres(call, AXIS_Z, on[AXIS_Z]);
    cube[AXIS_X] = cube_of(&call->grid, between_faces(on[AXIS_X]), y, z);
    cube[AXIS_Y] = cube_of(&call->grid, x, between_faces(on[AXIS_Y]), z);
    cube[AXIS_Z] = cube_of(&call->grid, x, y, between_faces(on[AXIS_Z]));
}

/* The cubic through four centres is the value at `point`, plus these times the three differences.
 */
typedef struct cubic_weights {
    lane point, before, within, after;
} cubic_weights;

/* It is the straight line, bent by a blend of the two parabolas' curvatures. Next to the ground and
 * the lid there is only one parabola, and beyond the last centre only the line. */
LANE_FN cubic_weights cubic_between_centres(const parcel_call *call, int axis, axis_place place) {
    const point_pair pair = along_centres(call, axis, place);
    const lane low = metric_at(call, axis, WIDTH, pair.point),
               high = metric_at(call, axis, WIDTH, pair.point + 1.0f), gap = low + high,
               before = (metric_at(call, axis, WIDTH, pair.point - 1.0f) + low) / gap,
               after = (metric_at(call, axis, WIDTH, pair.point + 2.0f) + high) / gap;
    const lane bend = lane_positive(pair.share * (1.0f - pair.share));
    lane upper = (before + pair.share) / (before + after + 1.0f);
    if (axis == AXIS_Z)
        upper = lane_select(lane_lt(pair.point, 1.0f), 1.0f,
                            lane_keep(lane_lt(pair.point, (float)(call->grid.nz - 2)), upper));
    const lane first = bend * (1.0f - upper) / (before + 1.0f),
               second = bend * upper / (after + 1.0f);
    const cubic_weights weights = {pair.point, first / before, pair.share + (second - first),
                                   -(second / after)};
    return weights;
}

LANE_FN lane cubic(const cubic_weights *w, lane a, lane b, lane c, lane d) {
    return b + lane_fma(w->before, b - a, lane_fma(w->within, c - b, w->after * (d - c)));
}

LANE_FN lane cubic_of_row(const cubic_weights *w, const float *row, lane_bits at) {
    const lane_pair first = lane_gather_pair(row - 1, at), second = lane_gather_pair(row + 1, at);
    return cubic(w, first.low, first.high, second.low, second.high);
}

LANE_FN lane cubic_of_slab(const cubic_weights *w, const float *slab, lane_bits at, ptrdiff_t up) {
    return cubic(&w[AXIS_Z], cubic_of_row(w, slab - up, at), cubic_of_row(w, slab, at),
                 cubic_of_row(w, slab + up, at), cubic_of_row(w, slab + 2 * up, at));
}

/* `w` has the weights along each axis. */
LANE_FN lane tricubic(const dynamics_grid *grid, const float *field, const cubic_weights *w) {
    const lane_bits at = element_at(grid, w[AXIS_X].point, w[AXIS_Y].point, w[AXIS_Z].point);
    const ptrdiff_t north = grid->stride_y, up = grid->stride_z;
    return cubic(&w[AXIS_Y], cubic_of_slab(w, field - north, at, up),
                 cubic_of_slab(w, field, at, up), cubic_of_slab(w, field + north, at, up),
                 cubic_of_slab(w, field + 2 * north, at, up));
}

#endif
