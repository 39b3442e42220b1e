/* Collisions among rain, ice, snow and graupel, after Hong and Lim (2006). Each function returns
 * an amount in a sub-step. */
#ifndef WSM6_COLLISIONS_H
#define WSM6_COLLISIONS_H

#include "physics/microphysics/common/collisions.h"
#include "physics/microphysics/wsm/cold_rates.h"

/* A collector that is scarcer than what it collects is less efficient: min(x/y, 1)^2. */
LANE_FN lane efficiency(const wsm_coefficients *co, lane collector, lane collected) {
    const lane ratio = lane_min(collector / lane_max(collected, co->tiny), 1.0f);
    return ratio * ratio;
}

/* That share of q, and at most all of it. */
LANE_FN lane share_of(lane_mask where, lane share, lane q) {
    return lane_keep(where, lane_min(share, 1.0f) * q);
}

/* The mean of a value for snow and one for graupel, by their masses. */
LANE_FN lane mean_by_mass(const wsm_coefficients *co, const mp_cell *c, lane weighted_sum) {
    const lane both = c->qs + c->qg;
    return lane_keep(lane_gt(both, co->tiny), weighted_sum / both);
}

LANE_FN lane rain_closing_speed(const wsm_coefficients *co, const mp_cell *c, lane speed) {
    return lane_abs(mean_speed(&co->rain, c->rain, c->factor) - speed);
}

/* The share of the mass of particles of mean size x that collectors of size y hit, at a closing
 * speed of 1 m/s: pi N0 y (5 x^2 + 2 x y + y^2/2). */
LANE_FN lane share_hit(lane area, lane x, lane y) {
    return 4.0f * area * y * overlap(x, y);
}

/* For snow or graupel of mixing ratio q. */
LANE_FN lane frozen_collects_rain(const wsm_coefficients *co, const mp_cell *c, lane area,
                                  spectrum collector, lane q) {
    const lane share = share_hit(area, c->rain.size, collector.size) *
                       rain_closing_speed(co, c, c->frozen_speed) * efficiency(co, q, c->qr);
    return share_of(lane_gt(q, Q_TRACE) & lane_gt(c->qr, Q_TRACE), share, c->qr);
}

LANE_FN lane snow_collects_rain(const wsm_coefficients *co, const mp_cell *c) {
    return frozen_collects_rain(co, c, co->snow.area * c->snow_intercept, c->snow, c->qs);
}

LANE_FN lane graupel_collects_rain(const wsm_coefficients *co, const mp_cell *c) {
    return frozen_collects_rain(co, c, LANE(co->graupel.area), c->graupel, c->qg);
}

LANE_FN lane rain_collects_snow(const wsm_coefficients *co, const mp_cell *c) {
    const lane share = share_hit(LANE(co->rain.area), c->snow.size, c->rain.size) *
                       rain_closing_speed(co, c, c->frozen_speed) * efficiency(co, c->qr, c->qs);
    return share_of(is_cold(co, c) & lane_gt(c->qs, Q_TRACE) & lane_gt(c->qr, Q_TRACE), share,
                    c->qs);
}

LANE_FN lane_mask meets_ice(const wsm_coefficients *co, const mp_cell *c, lane q) {
    return is_cold(co, c) & lane_gt(q, Q_TRACE) & lane_gt(c->qi, co->tiny);
}

/* For snow or graupel of mixing ratio q. */
LANE_FN lane frozen_collects_ice(const wsm_coefficients *co, const mp_cell *c, lane area,
                                 spectrum collector, lane q) {
    const lane share = ice_sweep(area, collector.size, c->ice_diameter) * c->sticking *
                       lane_abs(c->frozen_speed - c->ice_speed);
    return share_of(meets_ice(co, c, q), share, c->qi);
}

LANE_FN lane snow_collects_ice(const wsm_coefficients *co, const mp_cell *c) {
    return frozen_collects_ice(co, c, co->snow.area * c->snow_intercept, c->snow, c->qs);
}

LANE_FN lane graupel_collects_ice(const wsm_coefficients *co, const mp_cell *c) {
    return frozen_collects_ice(co, c, LANE(co->graupel.area), c->graupel, c->qg);
}

LANE_FN lane rain_collects_ice(const wsm_coefficients *co, const mp_cell *c) {
    const lane share = ice_sweep(LANE(co->rain.area), c->rain.size, c->ice_diameter) *
                       rain_closing_speed(co, c, c->ice_speed) * efficiency(co, c->qr, c->qi);
    return share_of(meets_ice(co, c, c->qr), share, c->qi);
}

/* The drops that crystals hit freeze: (pi/24) ar Gamma(6 + br) Ni Sr^(2 + br) F of the rain. */
LANE_FN lane ice_collects_rain(const wsm_coefficients *co, const mp_cell *c) {
    const lane share = (co->drop_sweep * c->ice_number * c->factor) *
                       (c->rain.size * c->rain.size * c->rain.size_b) *
                       efficiency(co, c->qi, c->qr);
    return share_of(meets_ice(co, c, c->qr), share, c->qr);
}

LANE_FN lane graupel_collects_cloud(const wsm_coefficients *co, const mp_cell *c) {
    return swept_cloud(co, c, c->graupel, c->qg, co->graupel.sweep * efficiency(co, c->qg, c->qc));
}

LANE_FN lane snow_collects_cloud(const wsm_coefficients *co, const mp_cell *c) {
    return swept_cloud(co, c, c->snow, c->qs,
                       co->snow.sweep * c->snow_intercept * efficiency(co, c->qs, c->qc));
}

#endif
