/* Processes that act at any temperature. Each returns its amount in a sub-step of `h` seconds. */
#ifndef WSM5_WARM_RATES_H
#define WSM5_WARM_RATES_H

#include "physics/wsm5/cell.h"

/* Where the droplets have reached a radius of 8 micrometres. */
LANE_FN lane_mask cloud_converts(const wsm5_cell *c) {
    return lane_gt(c->qc, 5.026548e-4f);
}

/* 6.773894 qc^(7/3) */
LANE_FN lane autoconversion(const wsm5_cell *c, float h) {
    const lane power = lane_pow(lane_max(c->qc, 5e-4f), 7.0f / 3.0f);
    return lane_keep(cloud_converts(c), lane_min((h * 6.773894f) * power, c->qc));
}

/* scale S^(3+b) F qc: the cloud in the volume that a spectrum of mixing ratio q sweeps out. */
LANE_FN lane swept_cloud(const wsm5_cell *c, spectrum collector, lane q, lane scale) {
    const lane cube = collector.size * collector.size * collector.size;
    const lane share = scale * c->factor * cube * collector.size_b;
    return lane_keep(lane_gt(q, Q_TRACE) & lane_gt(c->qc, Q_TINY), lane_min(share, 1.0f) * c->qc);
}

LANE_FN lane rain_collects_cloud(const wsm5_cell *c, float h) {
    return swept_cloud(c, c->rain, c->qr,
                       LANE(h * (PI_F / 4.0f * RAIN_N0 * RAIN_A * RAIN_GAMMA_AREA)));
}

LANE_FN lane snow_collects_cloud(const wsm5_cell *c, float h) {
    const float scale = h * (PI_F / 4.0f * SNOW_N0 * SNOW_A * SNOW_GAMMA_AREA);
    return swept_cloud(c, c->snow, c->qs, scale * c->snow_intercept);
}

/* `growth` toward saturation, by no more than `room`, nor by more than the q that can evaporate. */
LANE_FN lane limit_growth(lane growth, lane q, lane room_to_grow, lane room_to_shrink) {
    return lane_select(lane_lt(growth, 0.0f), lane_max(growth, lane_max(-q, room_to_shrink)),
                       lane_min(growth, room_to_grow));
}

/* Rain closes at most half of the gap to saturation. */
LANE_FN lane rain_evaporation(const wsm5_cell *c, float h) {
    const lane growth = h * c->water_drive * rain_surface(c->rain, c->ventilation);
    const lane half_gap = 0.5f * vapour_excess(c, c->sw);
    return lane_keep(lane_gt(c->qr, 0.0f), limit_growth(growth, c->qr, half_gap, half_gap));
}

#endif
