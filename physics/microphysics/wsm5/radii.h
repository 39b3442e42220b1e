/* Effective radii for radiation, in metres. `content` is rho q. */
#ifndef WSM5_RADII_H
#define WSM5_RADII_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/wsm5/air.h"
#include "physics/microphysics/wsm5/arrays.h"
#include "physics/microphysics/wsm5/particles.h"

#define LEAST_CONTENT 1e-12f /* at or below it, a species has its background radius */

LANE_FN lane cloud_radius(const wsm5_coefficients *co, lane content) {
    const lane volume =
        lane_max(content, LEAST_CONTENT) * (6.0f / (PI_F * co->rho_water * CLOUD_DROPLETS));
    const lane radius = lane_clamp(1.5f * lane_pow(volume, 1.0f / 3.0f), 2.51e-6f, 50e-6f);
    return lane_select(lane_gt(content, LEAST_CONTENT), radius, 2.49e-6f);
}

LANE_FN lane ice_radius(lane content) {
    const lane diameter = lane_exp2(ice_crystals_of(content).log_diameter);
    const lane radius = lane_clamp((0.75f * 0.163f) * diameter, 10.01e-6f, 125e-6f);
    return lane_select(lane_gt(content, LEAST_CONTENT), radius, 4.99e-6f);
}

LANE_FN lane snow_radius(const wsm5_coefficients *co, lane content, lane t) {
    const lane_mask present = lane_gt(content, LEAST_CONTENT);
    const lane size =
        spectrum_of(snow_log_size(co, content, present, snow_log_intercept(co, t)), SNOW_B).size;
    return lane_select(present, lane_clamp(0.5f * size, 25e-6f, 999e-6f), 9.99e-6f);
}

LANE_FN lane content_of(const mp_column *column, int species, int k) {
    return column_load(column, MP_DENSITY, k) * column_load(column, species, k);
}

LANE_FN void write_radii(const mp_column *column) {
    const wsm5_coefficients *co = coefficients_of(column->call);
    float *const *array = column->call->array;
    for (int k = 0; k < column->nz; k++) {
        if (array[WSM5_CLOUD_RADIUS])
            column_store(column, WSM5_CLOUD_RADIUS, k,
                         cloud_radius(co, content_of(column, WSM5_QC, k)));
        if (array[WSM5_ICE_RADIUS])
            column_store(column, WSM5_ICE_RADIUS, k, ice_radius(content_of(column, WSM5_QI, k)));
        if (array[WSM5_SNOW_RADIUS])
            column_store(
                column, WSM5_SNOW_RADIUS, k,
                snow_radius(co, content_of(column, WSM5_QS, k), column_temperature(column, k)));
    }
}

#endif
