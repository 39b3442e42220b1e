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

/* Which way a flux goes, if that is known of all lanes. It saves choosing, and changes no bit. */
typedef enum flow { FLOWS_BACK = -1, FLOWS_EITHER_WAY, FLOWS_FORTH } flow;

typedef struct upwind_view {
    const float *field;
    spot face;
    int along;
    flow known;
    lane_mask flows_forth;
} upwind_view;

/* The point `n` downstream of the last one before the face. */
LANE_FN lane downstream(upwind_view view, int n) {
    const lane forth = value(view.field, moved(view.face, view.along, n - 1)),
               back = value(view.field, moved(view.face, view.along, -n));
    return view.known == FLOWS_FORTH  ? forth
           : view.known == FLOWS_BACK ? back
                                      : lane_select(view.flows_forth, forth, back);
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

LANE_FN lane flux_of_order(advected q, spot s, int along, int order, flow known) {
    const lane carried_by = carrier(s, q.on, along);
    const upwind_view view = {q.field, s, along, known, lane_gt(carried_by, 0.0f)};
    return carried_by * face_value(q, view, order);
}

LANE_FN face_pair fluxes_of_order(advected q, spot s, int along, int order, flow known) {
    const face_pair pair = {flux_of_order(q, s, along, order, known),
                            flux_of_order(q, after(s, along), along, order, known)};
    return pair;
}

/* Away from a storm, the horizontal wind has one sign across a whole lane. */
LANE_FN face_pair usual_fluxes(advected q, spot s, int along) {
    if (along == AXIS_Z)
        return fluxes_of_order(q, s, along, 3, FLOWS_EITHER_WAY);
    const lane_mask low = lane_gt(carrier(s, q.on, along), 0.0f),
                    high = lane_gt(carrier(after(s, along), q.on, along), 0.0f);
    if (!lane_any(lane_not(low & high)))
        return fluxes_of_order(q, s, along, 5, FLOWS_FORTH);
    if (!lane_any(low | high))
        return fluxes_of_order(q, s, along, 5, FLOWS_BACK);
    return fluxes_of_order(q, s, along, 5, FLOWS_EITHER_WAY);
}

/* Near the ground and the lid, the order is what there are points for. */
LANE_FN lane vertical_flux(advected q, spot s) {
    const int points = s.call->grid.nz + (q.on == AXIS_Z), room = LESSER(s.k, points - s.k);
    if (room < 2)
        return flux_of_order(q, s, AXIS_Z, 2, FLOWS_EITHER_WAY);
    return room == 2 || q.orders.vertical == 3 ? flux_of_order(q, s, AXIS_Z, 3, FLOWS_EITHER_WAY)
                                               : flux_of_order(q, s, AXIS_Z, 5, FLOWS_EITHER_WAY);
}

LANE_FN face_pair fluxes(advected q, spot s, int along) {
    if (s.is_usual)
        return usual_fluxes(q, s, along);
    if (along != AXIS_Z)
        return q.orders.horizontal == 5 ? fluxes_of_order(q, s, along, 5, FLOWS_EITHER_WAY)
                                        : fluxes_of_order(q, s, along, 3, FLOWS_EITHER_WAY);
    const face_pair pair = {vertical_flux(q, s), vertical_flux(q, after(s, AXIS_Z))};
    return pair;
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

LANE_FN void foresee_advection(spot s) {
    foresee(s.call->in, s, 3);
    foresee(s.call->start, s, 1);
    foresee(s.call->out[0], s, 0);
    if (s.call->scalar.base != BASE_NOTHING) /* the first of the scalars */
        for (int axis = 0; axis < AXES; axis++)
            foresee(s.call->air.wind[axis], s, axis == AXIS_Y);
}

/* Whether `in` has anything within the fluxes' reach, or there are `more` bits. */
LANE_FN bool has_any_in_reach(spot s, lane_bits more) {
    const float *in = s.call->in;
    if (lane_any_bits(more | lane_to_bits(value(in, s))))
        return true;
    lane_bits around = bits_around(in, s, 1) | bits_around(in, s, 2) |
                       bits_at_distance(in, s, AXIS_X, 3) | bits_at_distance(in, s, AXIS_Y, 3);
    if (!s.is_usual)
        around |= bits_at_distance(in, s, AXIS_Z, 3);
    return lane_any_bits(around);
}

/* out[0] = start + dt advection(in) + scale source, and out[1] too if there is one. */
LANE_FN void advect_scalar(spot s) {
    const dynamics_call *call = s.call;
    foresee_advection(s);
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
