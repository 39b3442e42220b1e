/* Where a kernel works: a lane of cells that are neighbours along x. */
#ifndef DYNAMICS_POINT_H
#define DYNAMICS_POINT_H

#include "base/lane.h"
#include "physics/dynamics/call.h"

/* The kernels are compiled once for flat ground, and once for terrain. */
#ifndef OVER_TERRAIN
#define OVER_TERRAIN false
#endif

/* With 32 bits, a GPU finds an address in one instruction. */
#ifdef LANE_CUDA_STENCILS
typedef int cell_offset;
#else
typedef ptrdiff_t cell_offset;
#endif

/* A face's flux serves the cells on both its sides, so a sweep that visits them in turn keeps it.
 * These are the fluxes through the high faces of the previous lanes, along each axis. A GPU's
 * thread marches along y, and keeps only that one. */
typedef struct flux_cache {
    lane x;
    lane *y, *z;
    lane *buoyancy; /* of the cells below */
} flux_cache;

typedef struct grid_point {
    const dynamics_grid *grid;
    const dynamics_call *call;
    cell_offset at;
    int shift; /* columns beyond `at`; kept apart, so that the host's loads stay aligned */
    int i, j, k;
    int first, end;  /* the lanes in the range; the others are read, but never written */
    int usual_order; /* see usual_order(); where that is known, the compiler drops the choices */
    bool has_cache;
    flux_cache *cache;
} grid_point;

LANE_FN grid_point point_at(const dynamics_grid *grid, const dynamics_call *call, int i, int j,
                            int k) {
    const cell_offset at = i + j * (cell_offset)grid->stride_y + k * (cell_offset)grid->stride_z;
    const grid_point s = {grid, call, at, 0, i, j, k, 0, LANE_WIDTH, 0, false, NULL};
    return s;
}

LANE_FN bool predicts_wind(dynamics_kernel kernel) {
    return kernel == PREDICT_U || kernel == PREDICT_V || kernel == PREDICT_W;
}

LANE_FN bool finds_limiter(dynamics_kernel kernel) {
    return kernel == FIND_LIMITER || kernel == FIND_MONOTONIC;
}

LANE_FN bool applies_limiter(dynamics_kernel kernel) {
    return kernel == APPLY_LIMITER || kernel == APPLY_MONOTONIC;
}

LANE_FN bool advects(dynamics_kernel kernel) {
    return predicts_wind(kernel) || kernel == ADVECT_SCALAR || finds_limiter(kernel);
}

/* A usual row has three dimensions, fifth-order advection across, and room above and below for the
 * kernel's stencil. This gives its vertical order, or 0 for any other row. */
LANE_FN int usual_order(const dynamics_grid *grid, dynamics_kernel kernel, int k) {
    advection_orders orders = {5, 3};
    if (advects(kernel) || applies_limiter(kernel))
        orders = predicts_wind(kernel) ? grid->settings.momentum : grid->settings.scalars;
    const int reach = (orders.vertical + 1) / 2;
    const bool has_room = k >= reach && k + reach < grid->nz;
    return kernel < RADIATE && has_room && grid->stride_y != 0 && orders.horizontal == 5
               ? orders.vertical
               : 0;
}

LANE_FN bool is_usual(grid_point s) {
    return s.usual_order != 0;
}

LANE_FN bool is_cached(grid_point s, int axis) {

#ifdef LANE_CUDA_STENCILS
    return s.has_cache && axis == AXIS_Y;
#else
    (void)axis;
    return s.has_cache;
#endif
}

LANE_FN bool is_two_dimensional(grid_point s) {
    return !is_usual(s) && s.grid->stride_y == 0;
}

LANE_FN bool is_lowest(grid_point s) {
    return !is_usual(s) && s.k == 0;
}

LANE_FN grid_point moved(grid_point s, int axis, int cells) {
    s.shift += axis == AXIS_X ? cells : 0;
    s.at += axis == AXIS_X   ? 0
            : axis == AXIS_Y ? cells * (cell_offset)s.grid->stride_y
                             : cells * (cell_offset)s.grid->stride_z;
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
    s.at = s.i - s.shift + s.j * (cell_offset)s.grid->stride_z;
    return s;
}

LANE_FN lane value(const float *field, grid_point s) {
    return lane_load_beside(field + s.at, s.shift);
}

/* A stencil reads more streams of memory than a processor prefetches by itself. This prefetches the
 * one that is not yet in the cache, which lies `rows` further along y. */
LANE_FN void prefetch(const float *field, grid_point s, int rows) {
    enum { FLOATS_AHEAD = 768 };
    lane_prefetch(field, s.at + rows * s.grid->stride_y + FLOATS_AHEAD);
}

LANE_FN void put(int output, grid_point s, lane x) {
    lane_store_part(s.call->out[output] + s.at, x, s.first, s.end);
}

LANE_FN lane wind(grid_point s, int axis) {
    return value(s.call->air.wind[axis], s);
}

/* From a table that no kernel writes. Told so, a GPU keeps it in a register while it marches. */
LANE_FN float load_fixed(const float *from) {
#ifdef __CUDA_ARCH__
    float x;
    asm("ld.global.nc.f32 %0, [%1];" : "=f"(x) : "l"(from));
    return x;
#else
    return *from;
#endif
}

#ifdef LANE_CUDA_STENCILS
BY_LANES(lane, lane_load_fixed(const float *from), load_fixed(from + i))
#else
#define lane_load_fixed lane_load
#endif

LANE_FN float profile(grid_point s, int which) {
    return load_fixed(s.grid->profile[which] + s.k);
}

LANE_FN float changing(grid_point s, int which) {
    return load_fixed(s.grid->changing + which);
}

LANE_FN lane metric(grid_point s, int axis, int which) {
    const float *table = s.grid->metric[axis][which];
    return axis == AXIS_X ? lane_load_fixed(table + s.i)
                          : LANE(load_fixed(table + (axis == AXIS_Y ? s.j : s.k)));
}

LANE_FN lane squared(lane x) {
    return x * x;
}

/* The field's difference across the low face. */
LANE_FN lane rise(const float *field, grid_point s, int axis) {
    return value(field, s) - value(field, before(s, axis));
}

/* The mean by mass of the two cells around the low face. */
LANE_FN lane at_face(grid_point s, int axis, lane low, lane high) {
    return lane_fma(metric(s, axis, LOW_SHARE), low, metric(s, axis, HIGH_SHARE) * high);
}

LANE_FN lane wind_at_centre(grid_point s, int axis) {
    return 0.5f * (wind(s, axis) + wind(after(s, axis), axis));
}

/* A field that lies with the other horizontal wind, where that along `axis` lies. */
LANE_FN lane crossing(const float *field, grid_point s, int axis) {
    const grid_point low = before(s, axis);
    const int other = AXIS_Y - axis;
    return at_face(s, axis, 0.5f * (value(field, low) + value(field, after(low, other))),
                   0.5f * (value(field, s) + value(field, after(s, other))));
}

LANE_FN lane crosswind(grid_point s, int axis) {
    return crossing(s.call->air.wind[AXIS_Y - axis], s, axis);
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
