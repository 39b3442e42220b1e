/* Processes that act at any temperature. Each returns its amount in a sub-step. */
#ifndef WSM_WARM_RATES_H
#define WSM_WARM_RATES_H

#include "physics/microphysics/wsm/cell.h"

/* Where the droplets have reached the radius of autoconversion. */
LANE_FN lane_mask cloud_converts(const wsm_coefficients *co, const mp_cell *c) {
    return lane_gt(c->qc, co->cloud_threshold);
}

/* In proportion to qc^(7/3). */
LANE_FN lane autoconversion(const wsm_coefficients *co, const mp_cell *c) {
    const lane power = lane_pow(lane_max(c->qc, co->cloud_threshold), 7.0f / 3.0f);
    return lane_keep(cloud_converts(co, c), lane_min(co->autoconversion * power, c->qc));
}

/* scale S^(3+b) F qc: the cloud in the volume that a spectrum of mixing ratio q sweeps out. */
LANE_FN lane swept_cloud(const wsm_coefficients *co, const mp_cell *c, spectrum collector, lane q,
                         lane scale) {
    const lane cube = collector.size * collector.size * collector.size;
    const lane share = scale * c->factor * cube * collector.size_b;
    return lane_keep(lane_gt(q, Q_TRACE) & lane_gt(c->qc, co->tiny), lane_min(share, 1.0f) * c->qc);
}

LANE_FN lane rain_collects_cloud(const wsm_coefficients *co, const mp_cell *c) {
    return swept_cloud(co, c, c->rain, c->qr, LANE(co->rain.sweep));
}

/* `growth` toward saturation, by no more than `room`, nor by more than the q that can evaporate. */
LANE_FN lane limit_growth(lane growth, lane q, lane room_to_grow, lane room_to_shrink) {
    return lane_select(lane_lt(growth, 0.0f), lane_max(growth, lane_max(-q, room_to_shrink)),
                       lane_min(growth, room_to_grow));
}

/* Rain closes at most half of the gap to saturation. */
LANE_FN lane rain_evaporation(const wsm_coefficients *co, const mp_cell *c) {
    const lane growth =
        co->h * c->water_drive * ventilated_surface(&co->rain, c->rain, c->ventilation);
    const lane half_gap = 0.5f * vapour_excess(co, c, c->sw);
    return lane_keep(lane_gt(c->qr, 0.0f), limit_growth(growth, c->qr, half_gap, half_gap));
}

#endif
