/* The reflectivity of rain and snow, with a bright band where snow melts. */
#ifndef WSM5_RADAR_H
#define WSM5_RADAR_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/common/radar.h"
#include "physics/microphysics/common/wet_snow.h"
#include "physics/microphysics/wsm5/air.h"
#include "physics/microphysics/wsm5/arrays.h"

/* WRF's radar code keeps this melting point, whatever constants the caller sets. */
LANE_FN lane radar_snow_intercept(lane t) {
    const lane supercooling = lane_max(T_MELT - t, 0.001f);
    return lane_min(SNOW_N0 * lane_exp2((0.12f * LOG2_E) * supercooling), 1e11f);
}

/* `unmelted` is the content of snow just above the melting layer, or 0 if there is none above. */
LANE_FN lane snow_echo(const wsm5_coefficients *co, lane content, lane t, lane unmelted) {
    const lane_mask present = lane_gt(content, 0.0f), wet = present & lane_gt(unmelted, 0.0f);
    const lane intercept = radar_snow_intercept(t);
    const lane size = mean_size_mm(content, co->rho_snow, intercept);
    const float dry_backscatter =
        0.176f / 0.93f * (co->rho_snow / RHO_ICE) * (co->rho_snow / RHO_ICE);
    const lane dry =
        lane_select(present, dry_backscatter * sixth_moment(size, intercept), Z_OF_NOTHING);
    if (!lane_any(wet))
        return dry;
    const lane melted = lane_clamp(1.0f - content / unmelted, 0.005f, 0.99f);
    return lane_select(
        wet, wet_snow_backscatter(melted, co->rho_snow) * binned_sixth_moment(size, intercept),
        dry);
}

LANE_FN lane rain_echo(const wsm5_coefficients *co, lane content) {
    const lane size = mean_size_mm(content, co->rho_water, LANE(RAIN_N0));
    return lane_select(lane_gt(content, 0.0f), sixth_moment(size, LANE(RAIN_N0)), Z_OF_NOTHING);
}

/* The melting layer is the highest one that is warm, has rain, and has snow just above it. */
LANE_FN void write_reflectivity(const mp_column *column) {
    const wsm5_coefficients *co = coefficients_of(column->call);
    lane snow_above = LANE(0.0f), unmelted = LANE(0.0f);
    for (int k = column->nz - 1; k >= 0; k--) {
        const lane qr = column_load(column, WSM5_QR, k), qs = column_load(column, WSM5_QS, k);
        const lane_mask rains = lane_gt(qr, Q_TRACE), snows = lane_gt(qs, Q_TRACE);
        lane dbz = LANE(LEAST_DBZ), snow = LANE(0.0f);
        if (lane_any(rains | snows)) {
            const lane t = column_temperature(column, k);
            const lane rho = radar_density(t, column_load(column, MP_PRESSURE, k),
                                           column_load(column, MP_QV, k));
            unmelted = lane_select(lane_eq(unmelted, 0.0f) & rains & lane_gt(t, T_MELT), snow_above,
                                   unmelted);
            snow = lane_keep(snows, rho * qs);
            const lane z =
                rain_echo(co, lane_keep(rains, rho * qr)) + snow_echo(co, snow, t, unmelted);
            dbz = dbz_of(z);
        }
        column_store(column, MP_REFLECTIVITY, k, dbz);
        snow_above = snow;
    }
}

#endif
