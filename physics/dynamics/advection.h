/* Advection in flux form, by the upwind-biased schemes of Wicker and Skamarock (2002). Two cells
 * work out the flux between them alike, to the bit, so what one loses the other gains. `on` is
 * where the advected field lies: CENTRES, or the faces along an axis. */
#ifndef DYNAMICS_ADVECTION_H
#define DYNAMICS_ADVECTION_H

#include "base/common.h"
#include "physics/dynamics/spot.h"

typedef struct advected {
    const float *field;
    int on;
    advection_orders orders;
    float typical;
} advected;

typedef struct face_pair {
    lane low, high;
} face_pair;

LANE_FN lane mass_flux(spot s, int along) {
    return by_mass(s, along, wind(s, along));
}

/* The mass flux into the low side of the volume around the field's point. */
LANE_FN lane carrier(spot s, int on, int along) {
    if (on == CENTRES)
        return mass_flux(s, along);
    const lane low = mass_flux(before(s, on), along), high = mass_flux(s, along);
    return on == along ? 0.5f * (low + high) : at_face(s, on, low, high);
}

/* The two points that are `n`th from the low side. */
LANE_FN face_pair points_around(const float *field, spot s, int along, int n) {
    const face_pair pair = {value(field, moved(s, along, -n)),
                            value(field, moved(s, along, n - 1))};
    return pair;
}

/* F = U centred - |U| bias */
LANE_FN lane flux_of_order(advected q, spot s, int along, int order) {
    const lane carried_by = carrier(s, q.on, along);
    const face_pair a = points_around(q.field, s, along, 1);
    if (order == 2)
        return carried_by * lane_fma(0.5f, a.high + a.low, -q.typical);
    const face_pair b = points_around(q.field, s, along, 2);
    const bool fifth = order == 5;
    lane centred = lane_fma(fifth ? 37.0f / 60 : 7.0f / 12, a.high + a.low, -q.typical);
    lane bias = (fifth ? 10.0f / 60 : 3.0f / 12) * (a.high - a.low);
    centred = lane_fma(fifth ? -8.0f / 60 : -1.0f / 12, b.high + b.low, centred);
    bias = lane_fma(fifth ? -5.0f / 60 : -1.0f / 12, b.high - b.low, bias);
    if (fifth) {
        const face_pair c = points_around(q.field, s, along, 3);
        centred = lane_fma(1.0f / 60, c.high + c.low, centred);
        bias = lane_fma(1.0f / 60, c.high - c.low, bias);
    }
    return lane_fma(carried_by, centred, -(lane_abs(carried_by) * bias));
}

LANE_FN face_pair fluxes_of_order(advected q, spot s, int along, int order) {
    const face_pair pair = {flux_of_order(q, s, along, order),
                            flux_of_order(q, after(s, along), along, order)};
    return pair;
}

/* Near the ground and the lid, the order is what there are points for. */
LANE_FN lane vertical_flux(advected q, spot s) {
    const int points = s.call->grid.nz + (q.on == AXIS_Z), room = LESSER(s.k, points - s.k);
    if (room < 2)
        return flux_of_order(q, s, AXIS_Z, 2);
    return room == 2 || q.orders.vertical == 3 ? flux_of_order(q, s, AXIS_Z, 3)
                                               : flux_of_order(q, s, AXIS_Z, 5);
}

LANE_FN face_pair fluxes(advected q, spot s, int along) {
    if (along != AXIS_Z)
        return q.orders.horizontal == 5 ? fluxes_of_order(q, s, along, 5)
                                        : fluxes_of_order(q, s, along, 3);
    const face_pair pair = {vertical_flux(q, s), vertical_flux(q, after(s, AXIS_Z))};
    return pair;
}

LANE_FN bool is_flat(spot s) {
    return s.call->grid.stride_y == 0;
}

LANE_FN lane add_advection(lane rate, advected q, spot s, int along) {
    const face_pair flux = fluxes(q, s, along);
    return lane_fma(flux.low - flux.high,
                    metric(s, along, q.on == along ? PER_FACE_MASS : PER_MASS), rate);
}

/* rate - div(rho u q) / rho */
LANE_FN lane with_advection(lane rate, advected q, spot s) {
    rate = add_advection(rate, q, s, AXIS_X);
    if (!is_flat(s))
        rate = add_advection(rate, q, s, AXIS_Y);
    return add_advection(rate, q, s, AXIS_Z);
}

LANE_FN advected scalar_of(spot s) {
    const advected q = {s.call->in, CENTRES, s.call->settings.scalars, s.call->scalar.typical};
    return q;
}

/* Whether `in` has anything within the fluxes' reach, or there are `more` bits. */
LANE_FN bool has_any_in_reach(spot s, lane_bits more) {
    const float *in = s.call->in;
    return lane_any_bits(more | lane_to_bits(value(in, s))) ||
           lane_any_bits(bits_around(in, s, 1) | bits_around(in, s, 2) | bits_around(in, s, 3));
}

/* out[0] = start + dt advection(in) + scale source, and out[1] too if there is one. */
LANE_FN void advect_scalar(spot s) {
    const dynamics_call *call = s.call;
    const lane start = value(call->start, s);
    if (call->scalar.is_positive && !has_any_in_reach(s, lane_to_bits(start))) {
        put(0, s, start);
        return;
    }
    lane result = lane_fma(call->dt, with_advection(LANE(0.0f), scalar_of(s), s), start);
    if (call->source)
        result = lane_fma(call->scale, value(call->source, s), result);
    if (call->scalar.is_positive)
        result = lane_keep(lane_ge(lane_abs(result), LEAST_AMOUNT), result);
    put(0, s, result);
    if (call->out[1])
        put(1, s, result);
}

#endif
