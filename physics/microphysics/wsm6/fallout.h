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

/* Sizes the graupel, and finds each species' weight in the mean speed, for a parcel that holds that
 * much air, in kg/m2. Where there is next to nothing, both weights are 0. */
LANE_FN void weigh_mixture(const mp_column *column, int k, lane thickness, lane air) {
    const wsm_coefficients *co = coefficients_of(column->call);
    const lane snow = *column_work(column, WORK_MASS, k);
    const lane graupel = *graupel_work(column, GRAUPEL_MASS, k), both = snow + graupel;
    const lane_mask moves = lane_gt(both, co->tiny * air);
    const lane per_mass = 1.0f / both;
    *graupel_work(column, SNOW_WEIGHT, k) = lane_keep(moves, snow * per_mass);
    *graupel_work(column, GRAUPEL_WEIGHT, k) = lane_keep(moves, graupel * per_mass);
    *graupel_work(column, GRAUPEL_SIZE, k) =
        log_size(&co->graupel, graupel / thickness, lane_gt(graupel, Q_TRACE * air));
}

LANE_FN void weigh_graupel(const mp_column *column, layer_range range) {
    for (int k = range.low; k <= range.high; k++) {
        const lane air = column_air_mass(column, k);
        *graupel_work(column, GRAUPEL_MASS, k) = lane_positive(column_load(column, MP_QG, k)) * air;
        weigh_mixture(column, k, layer_thickness(column, k), air);
    }
}

LANE_FN void weigh_arriving_graupel(const mp_column *column, layer_range range) {
    for (int k = range.low; k <= range.high; k++) {
        const lane thickness = parcel_thickness(column, k);
        weigh_mixture(column, k, thickness, column_load(column, MP_DENSITY, k) * thickness);
    }
}

/* As find_speeds(). */
LANE_FN void find_shared_speeds(const mp_column *column, layer_range range, bool correction) {
    for (int k = range.low; k <= range.high; k++) {
        if (correction)
            look_ahead(column->call, CONDENSATES, column->next);
        const lane snow = fall_speed(column, SNOW, k, *column_work(column, WORK_SIZE, k));
        const lane graupel = fall_speed(column, GRAUPEL, k, *graupel_work(column, GRAUPEL_SIZE, k));
        const lane found = lane_fma(*graupel_work(column, SNOW_WEIGHT, k), snow,
                                    *graupel_work(column, GRAUPEL_WEIGHT, k) * graupel);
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
    weigh_layers(column, SNOW, both);
    weigh_graupel(column, both);
    find_shared_speeds(column, both, false);
    drop_interfaces(column, both);
    weigh_arriving_graupel(column, both); /* first, as the snow's sizes replace the drops */
    weigh_arrivals(column, SNOW, both);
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
