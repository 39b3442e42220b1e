/* Advection in flux form, by the upwind-biased schemes of Wicker and Skamarock (2002). Two cells
 * work out the flux between them alike, to the bit, so what one loses the other gains. `on` is
 * where the advected field lies: CENTRES, or the faces along an axis. */
#ifndef DYNAMICS_ADVECTION_H
#define DYNAMICS_ADVECTION_H

#include "base/common.h"
#include "physics/dynamics/levels.h"

typedef struct advected {
    const float *field;
    int on;
    advection_orders orders;
    float typical;
} advected;

typedef struct face_pair {
    lane low, high;
} face_pair;

/* Over terrain a stage finds them once: out[] = the mass fluxes of `air`. None passes the ground.
 */
LANE_FN void find_mass_fluxes(grid_point s) {
    prefetch_shape(s, 0);
    const lane flux[] = {wind_flux(s, AXIS_X), wind_flux(s, AXIS_Y),
                         is_lowest(s) ? LANE(0.0f) : wind_flux(s, AXIS_Z)};
    UNROLLED_FOR (int axis = 0; axis < AXES; axis++) {
        prefetch(s.call->air.wind[axis], s, axis == AXIS_Y);
        prefetch(s.call->out[axis], s, 0);
        put(axis, s, flux[axis]);
    }
}

LANE_FN lane mass_flux(grid_point s, int along) {
    return OVER_TERRAIN ? value(work_array(s.grid, along), s) : wind_flux(s, along);
}

/* The mass flux into the low side of the volume around the field's point. */
LANE_FN lane carrier(grid_point s, int on, int along) {
    if (on == CENTRES)
        return mass_flux(s, along);
    const lane low = mass_flux(before(s, on), along), high = mass_flux(s, along);
    const bool is_even = on == along || (OVER_TERRAIN && on == AXIS_Z); /* these hold their mass */
    return is_even ? 0.5f * (low + high) : at_face(s, on, low, high);
}

typedef struct upwind_view {
    const float *field;
    grid_point face;
    int along;
    lane_mask flows_forth;
} upwind_view;

/* The point `n` downstream of the last one before the face. */
LANE_FN lane downstream(upwind_view view, int n) {
    const lane forth = value(view.field, moved(view.face, view.along, n - 1)),
               back = value(view.field, moved(view.face, view.along, -n));
    return lane_select(view.flows_forth, forth, back);
}

/* The field at the low face, less its typical value. */
LANE_FN lane face_value(advected q, upwind_view view, int order) {
    if (order == 2)
        return lane_fma(0.5f, downstream(view, 0) + downstream(view, 1), -q.typical);
    const bool fifth = order == 5;
    lane sum = lane_fma(fifth ? 47.0f / 60 : 5.0f / 6, downstream(view, 0), -q.typical);
    sum = lane_fma(fifth ? 27.0f / 60 : 2.0f / 6, downstream(view, 1), sum);
    sum = lane_fma(fifth ? -13.0f / 60 : -1.0f / 6, downstream(view, -1), sum);
    if (!fifth)
        return sum;
    return lane_fma(2.0f / 60, downstream(view, -2),
                    lane_fma(-3.0f / 60, downstream(view, 2), sum));
}

LANE_FN lane flux_of_order(advected q, grid_point s, int along, int order) {
    const lane carried_by = carrier(s, q.on, along);
    const upwind_view view = {q.field, s, along, lane_gt(carried_by, 0.0f)};
    return carried_by * face_value(q, view, order);
}

/* Through the low face. Near the ground and the lid, the order is what there are points for. */
LANE_FN lane low_flux(advected q, grid_point s, int along) {
    if (is_usual(s))
        return flux_of_order(q, s, along, along == AXIS_Z ? s.usual_order : 5);
    const int room = LESSER(s.k, s.grid->nz + (q.on == AXIS_Z) - s.k);
    if (along == AXIS_Z && room < 2)
        return flux_of_order(q, s, along, 2);
    const bool is_fifth =
        along == AXIS_Z ? room > 2 && q.orders.vertical == 5 : q.orders.horizontal == 5;
    return is_fifth ? flux_of_order(q, s, along, 5) : flux_of_order(q, s, along, 3);
}

/* The fluxes through both faces. With a cache, this advances the cache, so call it only once for
 * each lane and axis. */
LANE_FN face_pair fluxes(advected q, grid_point s, int along) {
    face_pair pair;
    /* The analyser loses track of has_cache in the GPU's deep calls. */
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference,clang-analyzer-core.NonNullParamChecker) */
    if (!is_cached(s, along)) {
        pair.low = low_flux(q, s, along);
        pair.high = low_flux(q, after(s, along), along);
    } else if (along == AXIS_X) {
        pair.high = low_flux(q, after(s, along), along);
        pair.low = lane_preceding(s.cache->x, pair.high);
        s.cache->x = pair.high;
    } else {
        lane *kept = along == AXIS_Y ? s.cache->y++ : s.cache->z++;
        pair.low = *kept;
        pair.high = *kept = low_flux(q, after(s, along), along);
    }
    /* NOLINTEND(clang-analyzer-core.NullDereference,clang-analyzer-core.NonNullParamChecker) */
    return pair;
}

LANE_FN lane add_advection(lane rate, advected q, grid_point s, int along, lane share) {
    const face_pair pair = fluxes(q, s, along);
    return lane_fma(pair.low - pair.high, per_extent(s, q.on, along) * share, rate);
}

/* rate - div(rho u q) / rho */
LANE_FN lane with_advection(lane rate, advected q, grid_point s) {
    const lane share = per_mass(s, q.on);
    rate = add_advection(rate, q, s, AXIS_X, share);
    if (!is_two_dimensional(s))
        rate = add_advection(rate, q, s, AXIS_Y, share);
    return add_advection(rate, q, s, AXIS_Z, share);
}

LANE_FN advected scalar_of(grid_point s) {
    const advected q = {s.call->in, CENTRES, s.grid->settings.scalars, s.call->scalar.typical};
    return q;
}

LANE_FN advected wind_of(grid_point s, int axis) {
    const advected q = {s.call->air.wind[axis], axis, s.grid->settings.momentum, 0.0f};
    return q;
}

LANE_FN advected advected_by(dynamics_kernel kernel, grid_point s) {
    return predicts_wind(kernel) ? wind_of(s, (int)kernel - PREDICT_U) : scalar_of(s);
}

LANE_FN void prefetch_advection(grid_point s) {
    prefetch(s.call->in, s, 3);
    prefetch(s.call->start, s, 1);
    prefetch(s.call->out[0], s, 0);
    if (OVER_TERRAIN && s.call->scalar.base == BASE_THETA) {
        prefetch_base(s, BASE_MASS, 0);
        prefetch_base(s, BASE_THETA_RISE, 0);
        prefetch(s.call->air.wind[AXIS_Z], s, 0);
    }
    if (s.call->scalar.has_profile) /* the first of the scalars */
        for (int axis = 0; axis < AXES; axis++)
            prefetch(OVER_TERRAIN ? work_array(s.grid, axis) : s.call->air.wind[axis], s,
                     axis == AXIS_Y);
}

/* Whether `in` is zero as far as the fluxes reach, and `more` has no bits either. Then the fluxes
 * are zeros, whose sign no positive scalar keeps. With the host's cache it is always false, because
 * that must see every lane. */
LANE_FN bool is_all_clear(grid_point s, lane_bits more) {
    const float *in = s.call->in;
    if (is_cached(s, AXIS_X) || lane_any_bits(more | lane_to_bits(value(in, s))))
        return false;
    lane_bits around = bits_around(in, s, 1) | bits_around(in, s, 2) |
                       bits_at_distance(in, s, AXIS_X, 3) | bits_at_distance(in, s, AXIS_Y, 3);
    if (s.usual_order != 3)
        around |= bits_at_distance(in, s, AXIS_Z, 3);
    if (lane_any_bits(around))
        return false;
    if (s.has_cache)
        *s.cache->y = LANE(0.0f);
    return true;
}

/* Over terrain, `in` holds only theta's departure from the sounding, since errors in carrying the
 * sounding along the levels would stir still air. This is the rest: -w dtheta/dz. It mirrors the
 * way in which buoyancy reaches w, so the two trade energy evenly. */
LANE_FN lane lifting_of_sounding(grid_point s) {
    if (!OVER_TERRAIN || s.call->scalar.base != BASE_THETA)
        return LANE(0.0f);
    return -wind_at_centre(s, AXIS_Z) * base(s, BASE_THETA_RISE);
}

/* out[0] = start + dt advection(in) + scale source, and out[1] too if there is one. */
LANE_FN void advect_scalar(grid_point s) {
    const dynamics_call *call = s.call;
    prefetch_advection(s);
    const lane start = value(call->start, s);
    if (call->scalar.is_positive && is_all_clear(s, lane_to_bits(start))) {
        put(0, s, start);
        return;
    }
    lane result =
        lane_fma(call->dt, with_advection(lifting_of_sounding(s), scalar_of(s), s), start);
    if (call->source)
        result = lane_fma(call->scale, value(call->source, s), result);
    if (call->scalar.is_positive)
        result = lane_select(lane_lt(lane_abs(result), LEAST_AMOUNT), 0.0f, result);
    put(0, s, result);
    if (call->out[1])
        put(1, s, result);
}

#endif
