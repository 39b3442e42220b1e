/* Effective radii for radiation, in metres. `content` is rho q. */
#ifndef WSM_RADII_H
#define WSM_RADII_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/wsm/particles.h"

#define LEAST_CONTENT 1e-12f /* at or below it, a species has its background radius */

LANE_FN lane cloud_radius(const wsm_coefficients *co, lane content) {
    const lane volume =
        lane_max(content, LEAST_CONTENT) * (6.0f / (PI_F * co->rain.density * co->droplet_number));
    const lane radius = lane_clamp(1.5f * lane_pow(volume, 1.0f / 3.0f), 2.51e-6f, 50e-6f);
    return lane_select(lane_gt(content, LEAST_CONTENT), radius, 2.49e-6f);
}

LANE_FN lane ice_radius(lane content) {
    const lane diameter = lane_exp2(ice_crystals_of(content).log_diameter);
    const lane radius = lane_clamp((0.75f * 0.163f) * diameter, 10.01e-6f, 125e-6f);
    return lane_select(lane_gt(content, LEAST_CONTENT), radius, 4.99e-6f);
}

LANE_FN lane snow_radius(const wsm_coefficients *co, lane content, lane t) {
    const lane_mask present = lane_gt(content, LEAST_CONTENT);
    const lane size =
        spectrum_of(&co->snow, snow_log_size(co, content, present, snow_log_intercept(co, t))).size;
    return lane_select(present, lane_clamp(0.5f * size, 25e-6f, 999e-6f), 9.99e-6f);
}

LANE_FN lane content_of(const mp_column *column, int species, int k) {
    return column_load(column, MP_DENSITY, k) * column_load(column, species, k);
}

LANE_FN void write_radii(const mp_column *column) {
    const wsm_coefficients *co = coefficients_of(column->call);
    float *const *array = column->call->array;
    for (int k = 0; k < column->nz; k++) {
        if (array[MP_RE_CLOUD])
            column_store(column, MP_RE_CLOUD, k, cloud_radius(co, content_of(column, MP_QC, k)));
        if (array[MP_RE_ICE])
            column_store(column, MP_RE_ICE, k, ice_radius(content_of(column, MP_QI, k)));
        if (array[MP_RE_SNOW])
            column_store(
                column, MP_RE_SNOW, k,
                snow_radius(co, content_of(column, MP_QS, k), column_temperature(column, k)));
    }
}

#endif
