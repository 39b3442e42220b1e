/* Rain, snow and graupel as the radar sees them. */
#ifndef WSM_RADAR_H
#define WSM_RADAR_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/common/radar.h"
#include "physics/microphysics/wsm/particles.h"

/* WRF's radar code keeps this melting point, whatever constants the caller sets. */
LANE_FN lane radar_snow_intercept(const wsm_coefficients *co, lane t) {
    const lane supercooling = lane_max(T_MELT - t, 0.001f);
    return lane_min(co->snow.intercept * lane_exp2((0.12f * LOG2_E) * supercooling),
                    MOST_SNOW_INTERCEPT);
}

LANE_FN radar_target radar_target_at(const wsm_coefficients *co, int species, lane t,
                                     lane content) {
    const particle_law *law = law_of_species(co, species);
    const lane intercept = species == SNOW ? radar_snow_intercept(co, t) : LANE(law->intercept);
    const radar_target target = {mean_size_mm(content, law->density, intercept), intercept,
                                 law->density};
    return target;
}

LANE_FN radar_target radar_target_of(const mp_column *column, int species, int k, lane rho,
                                     lane q) {
    return radar_target_at(coefficients_of(column->call), species, column_temperature(column, k),
                           rho * q);
}

#endif
