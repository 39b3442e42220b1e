/* Snow and graupel fall in the same parcels, at the mean of their speeds by mass (Dudhia, Hong and
 * Lim 2008). The snow has the usual places in the workspace. */
#ifndef WSM6_FALLOUT_H
#define WSM6_FALLOUT_H

#include "physics/microphysics/wsm/fallout.h"

typedef struct snow_and_graupel {
    lane snow, graupel;
} snow_and_graupel;

LANE_FN lane *graupel_work(const mp_column *column, int array, int k) {
    return column_work_lane(column, FALLOUT_LANES(column->nz) + k * GRAUPEL_LANES + array);
}

/* Sizes the snow and the graupel of a parcel that has that thickness and density. Where there is
 * next to nothing of both, it does not move. */
LANE_FN void size_mixture(const mp_column *column, int k, lane inverse_thickness, lane rho) {
    const wsm_coefficients *co = coefficients_of(column->call);
    const lane snow = *column_work(column, WORK_MASS, k) * inverse_thickness;
    const lane graupel = *graupel_work(column, GRAUPEL_MASS, k) * inverse_thickness;
    *graupel_work(column, MOVING_FACTOR, k) = lane_keep(
        lane_gt(snow + graupel, co->tiny * rho), *column_work(column, WORK_DENSITY_FACTOR, k));
    *column_work(column, WORK_SIZE, k) = snow_log_size(co, snow, lane_gt(snow, Q_TRACE * rho),
                                                       *column_work(column, WORK_INTERCEPT, k));
    *graupel_work(column, GRAUPEL_SIZE, k) =
        log_size(&co->graupel, graupel, lane_gt(graupel, Q_TRACE * rho));
}

/* As weigh_layers(). */
LANE_FN void weigh_mixture(const mp_column *column, layer_range range) {
    const wsm_coefficients *co = coefficients_of(column->call);
    for (int k = range.low; k <= range.high; k++) {
        const lane qs = lane_positive(column_load(column, MP_QS, k)),
                   qg = lane_positive(column_load(column, MP_QG, k));
        const lane rho = column_load(column, MP_DENSITY, k),
                   dz = column_load(column, MP_THICKNESS, k);
        const lane air = rho * dz, inverse_air = 1.0f / air;
        *column_work(column, WORK_THICKNESS, k) = dz;
        *column_work(column, WORK_MASS, k) = qs * air;
        *graupel_work(column, GRAUPEL_MASS, k) = qg * air;
        *graupel_work(column, GRAUPEL_SHARE, k) = qg / lane_max(qs + qg, 1e-30f);
        *column_work(column, WORK_INTERCEPT, k) =
            snow_log_intercept(co, column_temperature(column, k));
        *column_work(column, WORK_DENSITY_FACTOR, k) = density_factor(co, dz * inverse_air);
        size_mixture(column, k, rho * inverse_air, rho);
    }
    surround_layers(column, range);
}

/* As find_speeds(). */
LANE_FN void find_shared_speeds(const mp_column *column, layer_range range, bool correction) {
    const wsm_coefficients *co = coefficients_of(column->call);
    for (int k = range.low; k <= range.high; k++) {
        if (correction)
            look_ahead(column->call, CONDENSATES, column->next);
        const lane snow =
            co->snow.speed * spectrum_of(&co->snow, *column_work(column, WORK_SIZE, k)).size_b;
        const lane graupel =
            co->graupel.speed *
            spectrum_of(&co->graupel, *graupel_work(column, GRAUPEL_SIZE, k)).size_b;
        const lane found = *graupel_work(column, MOVING_FACTOR, k) *
                           lane_fma(*graupel_work(column, GRAUPEL_SHARE, k), graupel - snow, snow);
        lane *speed = column_work(column, WORK_SPEED, k);
        *speed = correction ? 0.5f * (*speed + found) : found;
        if (correction)
            *column_work(column, WORK_ARRIVED, k) = LANE(0.0f);
    }
}

LANE_FN void put_graupel_in_parcels(const mp_column *column, layer_range range) {
    for (int k = range.low; k <= range.high; k++) {
        *column_work(column, WORK_MASS, k) = *graupel_work(column, GRAUPEL_MASS, k);
        *column_work(column, WORK_ARRIVED, k) = LANE(0.0f);
    }
    add_empty_layer(column, range.low - 1);
}

/* The parcels below a species' lowest layer hold none of it. Those above its highest are kept,
 * because a parcel can rise as far as they reach. */
LANE_FN snow_and_graupel fall_out_together(const mp_column *column, occupied_layers *occupied) {
    layer_range snow = layers_holding(occupied, SNOW), graupel = layers_holding(occupied, GRAUPEL);
    const layer_range both = range_covering(snow, graupel);
    snow_and_graupel landed = {LANE(0.0f), LANE(0.0f)};
    if (range_is_empty(both))
        return landed;
    weigh_mixture(column, both);
    find_shared_speeds(column, both, false);
    drop_interfaces(column, both);
    for (int k = both.low; k <= both.high; k++)
        size_mixture(column, k, 1.0f / parcel_thickness(column, k),
                     column_load(column, MP_DENSITY, k));
    find_shared_speeds(column, both, true);
    drop_interfaces(column, both);
    snow.high = graupel.high = both.high;
    if (!range_is_empty(snow))
        landed.snow = move_parcels(column, SNOW, snow, occupied);
    if (!range_is_empty(graupel)) {
        put_graupel_in_parcels(column, graupel);
        landed.graupel = move_parcels(column, GRAUPEL, graupel, occupied);
    }
    return landed;
}

#endif
