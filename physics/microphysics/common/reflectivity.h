/* The reflectivity of rain, snow and graupel, with a bright band where they melt. The scheme
 * defines radar_target_of(). */
#ifndef COMMON_REFLECTIVITY_H
#define COMMON_REFLECTIVITY_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/common/radar.h"
#include "physics/microphysics/common/species.h"
#include "physics/microphysics/common/wet_snow.h"

#define LEAST_ECHOING_Q 1e-9f

LANE_FN lane rain_echo(radar_target rain, lane content) {
    return lane_select(lane_gt(content, 0.0f), sixth_moment(rain.size, rain.intercept),
                       Z_OF_NOTHING);
}

/* `unmelted` is the content just above the melting layer, or 0 if there is none above. */
LANE_FN lane frozen_echo(radar_target target, size_bins bins, lane content, lane unmelted) {
    const lane_mask present = lane_gt(content, 0.0f), wet = present & lane_gt(unmelted, 0.0f);
    const float dry_backscatter =
        0.176f / 0.93f * (target.density / RHO_ICE) * (target.density / RHO_ICE);
    const lane dry = lane_select(
        present, dry_backscatter * sixth_moment(target.size, target.intercept), Z_OF_NOTHING);
    if (!lane_any(wet))
        return dry;
    const lane melted = lane_clamp(1.0f - content / unmelted, 0.005f, 0.99f);
    return lane_select(wet,
                       wet_snow_backscatter(melted, target.density) *
                           binned_sixth_moment(target.size, target.intercept, bins),
                       dry);
}

/* Contents of snow and graupel, in kg/m3. */
typedef struct frozen_contents {
    lane snow, graupel;
} frozen_contents;

LANE_FN lane echoing_q(const mp_column *column, int species, int k) {
    const lane q = species <= CONDENSATES ? column_load(column, MP_QV + species, k) : LANE(0.0f);
    return lane_keep(lane_gt(q, LEAST_ECHOING_Q), q);
}

/* The melting layer is the highest one that is warm, has rain, and has snow or graupel just above
 * it. WRF's radar code keeps this melting point, whatever constants the caller sets. */
LANE_FN void write_reflectivity(const mp_column *column) {
    const frozen_contents none = {LANE(0.0f), LANE(0.0f)};
    frozen_contents above = none, unmelted = none;
    for (int k = column->nz - 1; k >= 0; k--) {
        const lane qr = echoing_q(column, RAIN, k), qs = echoing_q(column, SNOW, k),
                   qg = echoing_q(column, GRAUPEL, k);
        if (!lane_any(lane_gt(qr + qs + qg, 0.0f))) {
            column_store(column, MP_REFLECTIVITY, k, LANE(LEAST_DBZ));
            above = none;
            continue;
        }
        const lane t = column_temperature(column, k);
        const lane rho =
            radar_density(t, column_load(column, MP_PRESSURE, k), column_load(column, MP_QV, k));
        const lane_mask melts = lane_eq(unmelted.snow + unmelted.graupel, 0.0f) &
                                lane_gt(qr, 0.0f) & lane_gt(t, T_MELT);
        unmelted.snow = lane_select(melts, above.snow, unmelted.snow);
        unmelted.graupel = lane_select(melts, above.graupel, unmelted.graupel);
        above.snow = rho * qs;
        above.graupel = rho * qg;
        lane z = rain_echo(radar_target_of(column, RAIN, k, rho, qr), rho * qr) +
                 frozen_echo(radar_target_of(column, SNOW, k, rho, qs), size_bins_of(false),
                             above.snow, unmelted.snow);
        if (HAS_GRAUPEL)
            z += frozen_echo(radar_target_of(column, GRAUPEL, k, rho, qg), size_bins_of(true),
                             above.graupel, unmelted.graupel);
        column_store(column, MP_REFLECTIVITY, k, dbz_of(z));
    }
}

#endif
