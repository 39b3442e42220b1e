/* Rayleigh reflectivity at 10 cm, with a bright band where snow melts. Z is in mm6/m3, and sizes
 * are in mm, which keeps their seventh powers well inside a float's range. */
#ifndef WSM5_RADAR_H
#define WSM5_RADAR_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/wsm5/air.h"
#include "physics/microphysics/wsm5/arrays.h"
#include "physics/microphysics/wsm5/wet_snow.h"

#define Z_OF_NOTHING 1e-4f
#define LEAST_DBZ (-35.0f)

/* The radar code has its own density of air, melting point and intercept of snow (per m4),
 * whatever constants the caller sets. */
LANE_FN lane radar_density(lane t, lane p, lane qv) {
    return 0.622f * p / (R_DRY * t * (lane_max(qv, 1e-10f) + 0.622f));
}

LANE_FN lane radar_snow_intercept(lane t) {
    const lane supercooling = lane_max(T_MELT - t, 0.001f);
    return lane_min(SNOW_N0 * lane_exp2((0.12f * LOG2_E) * supercooling), 1e11f);
}

LANE_FN lane mean_size_mm(lane content, float particle_density, lane intercept) {
    return lane_sqrt(lane_sqrt(content * (1e12f / (PI_F * particle_density)) / intercept));
}

/* The integral of N0 exp(-D/S) D^6 is 720 N0 S^7. */
LANE_FN lane sixth_moment(lane size, lane intercept) {
    const lane cube = size * size * size;
    return 0.720f * intercept * cube * cube * size;
}

/* The same by WRF's Simpson rule, over 50 geometric bins from 0.1 to 20 mm. */
LANE_FN lane binned_sixth_moment(lane size, lane intercept) {
    const float ratio = 1.11178446f, width_over_middle = 0.106015933f; /* ratio = 200^(1/50) */
    const lane decay = -LOG2_E / size;
    float middle = 0.105441190f;
    lane sum = LANE(0.0f);
    for (int bin = 1; bin <= 50; bin++) {
        const float weight = bin == 1 ? 1.0f : bin % 2 == 0 ? 4.0f : 2.0f;
        const float cube = middle * middle * middle;
        sum = lane_fma(lane_exp2(lane_max(middle * decay, -80.0f)), weight * cube * cube * middle,
                       sum);
        middle *= ratio;
    }
    return (1e-3f * width_over_middle / 3.0f) * intercept * sum;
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
            dbz = lane_max(3.01029996f * lane_log2(z), LEAST_DBZ); /* 10 log10 z */
        }
        column_store(column, MP_REFLECTIVITY, k, dbz);
        snow_above = snow;
    }
}

#endif
