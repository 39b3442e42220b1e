/* Where a kernel works: a lane of cells that are neighbours along x. */
#ifndef DYNAMICS_POINT_H
#define DYNAMICS_POINT_H

#include "base/lane.h"
#include "physics/dynamics/call.h"

#define UNROLLED_BLOCK _Pragma("GCC unroll 8")
#ifdef __CUDACC__
#undef UNROLLED_BLOCK
#define UNROLLED_BLOCK _Pragma("unroll")
#endif

/* A face's flux serves the cells on both its sides. The host visits those cells in turn, so it
 * caches the flux. These are the fluxes through the high faces of the previous lanes, along each
 * axis. */
typedef struct flux_cache {
    lane x;
    lane *y, *z;
    lane *buoyancy; /* of the cells below */
} flux_cache;

typedef struct grid_point {
    const dynamics_call *call;
    ptrdiff_t at;
    int shift; /* columns beyond `at`; kept apart, so that the host's loads stay aligned */
    int i, j, k;
    int first, end;    /* the lanes in the range; the others are read, but never written */
    bool is_usual;     /* see row_is_usual(); where that is known, the compiler drops the choices */
    flux_cache *cache; /* or NULL */
} grid_point;

LANE_FN grid_point point_at(const dynamics_call *call, int i, int j, int k) {
    const ptrdiff_t at = i + j * call->grid.stride_y + k * call->grid.stride_z;
    const grid_point s = {call, at, 0, i, j, k, 0, LANE_WIDTH, false, NULL};
    return s;
}

/* Three dimensions, WRF's default orders, and room for them above and below. */
LANE_FN bool row_is_usual(const dynamics_call *call, int k) {
    const advection_orders momentum = call->settings.momentum, scalars = call->settings.scalars;
    return k >= 2 && k + 3 <= call->grid.nz && call->grid.stride_y != 0 &&
           momentum.horizontal == 5 && scalars.horizontal == 5 && momentum.vertical == 3 &&
           scalars.vertical == 3;
}

LANE_FN bool is_two_dimensional(grid_point s) {
    return !s.is_usual && s.call->grid.stride_y == 0;
}

LANE_FN bool is_lowest(grid_point s) {
    return !s.is_usual && s.k == 0;
}

LANE_FN grid_point moved(grid_point s, int axis, int cells) {
    s.shift += axis == AXIS_X ? cells : 0;
    s.at += axis == AXIS_X   ? 0
            : axis == AXIS_Y ? cells * s.call->grid.stride_y
                             : cells * s.call->grid.stride_z;
    s.i += axis == AXIS_X ? cells : 0;
    s.j += axis == AXIS_Y ? cells : 0;
    s.k += axis == AXIS_Z ? cells : 0;
    return s;
}

LANE_FN grid_point before(grid_point s, int axis) {
    return moved(s, axis, -1);
}

LANE_FN grid_point after(grid_point s, int axis) {
    return moved(s, axis, 1);
}

LANE_FN grid_point next_lane(grid_point s) {
    s.at += LANE_WIDTH;
    s.i += LANE_WIDTH;
    s.first = 0;
    s.end -= LANE_WIDTH;
    return s;
}

/* The same columns, as an element of a plane. */
LANE_FN grid_point in_plane(grid_point s) {
    s.at = s.i - s.shift + s.j * s.call->grid.stride_z;
    return s;
}

LANE_FN lane value(const float *field, grid_point s) {
    return lane_load_beside(field + s.at, s.shift);
}

/* A stencil reads more streams of memory than a processor prefetches by itself. This prefetches the
 * one that is not yet in the cache, which lies `rows` further along y. */
LANE_FN void prefetch(const float *field, grid_point s, int rows) {
    enum { FLOATS_AHEAD = 768 };
    lane_prefetch(field, s.at + rows * s.call->grid.stride_y + FLOATS_AHEAD);
}

LANE_FN void put(int output, grid_point s, lane x) {
    lane_store_part(s.call->out[output] + s.at, x, s.first, s.end);
}

LANE_FN lane wind(grid_point s, int axis) {
    return value(s.call->air.wind[axis], s);
}

LANE_FN float profile(grid_point s, int which) {
    return s.call->grid.profile[which][s.k];
}

LANE_FN lane metric(grid_point s, int axis, int which) {
    const float *table = s.call->grid.metric[axis][which];
    return axis == AXIS_X ? lane_load(table + s.i) : LANE(table[axis == AXIS_Y ? s.j : s.k]);
}

/* The field's difference across the low face. */
LANE_FN lane rise(const float *field, grid_point s, int axis) {
    return value(field, s) - value(field, before(s, axis));
}

/* The mean by mass of the two cells around the low face. */
LANE_FN lane at_face(grid_point s, int axis, lane low, lane high) {
    return lane_fma(metric(s, axis, LOW_SHARE), low, metric(s, axis, HIGH_SHARE) * high);
}

/* A flux through the low face, weighed as the axis's masses are. */
LANE_FN lane by_mass(grid_point s, int axis, lane flux) {
    return axis == AXIS_Z ? flux * profile(s, BASE_FACE_DENSITY) : flux;
}

LANE_FN lane wind_at_centre(grid_point s, int axis) {
    return 0.5f * (wind(s, axis) + wind(after(s, axis), axis));
}

/* The other horizontal wind, where that along `axis` lies. */
LANE_FN lane crosswind(grid_point s, int axis) {
    const int other = AXIS_Y - axis;
    return at_face(s, axis, wind_at_centre(before(s, axis), other), wind_at_centre(s, other));
}

/* Less of a positive scalar than this is none. That keeps clear air zero, and quick to skip. */
#define LEAST_AMOUNT 1e-14f

/* Sets a negligible amount to zero. NaN stays NaN. */
LANE_FN lane without_traces(lane amount) {
    return lane_select(lane_lt(amount, LEAST_AMOUNT), 0.0f, amount);
}

LANE_FN lane_bits bits_at_distance(const float *field, grid_point s, int axis, int cells) {
    return lane_to_bits(value(field, moved(s, axis, -cells))) |
           lane_to_bits(value(field, moved(s, axis, cells)));
}

/* The bits of the six cells that are this far away, together. */
LANE_FN lane_bits bits_around(const float *field, grid_point s, int cells) {
    return bits_at_distance(field, s, AXIS_X, cells) | bits_at_distance(field, s, AXIS_Y, cells) |
           bits_at_distance(field, s, AXIS_Z, cells);
}

LANE_FN lane_bits bits_within_one(const float *field, grid_point s) {
    return lane_to_bits(value(field, s)) | bits_around(field, s, 1);
}

#endif
