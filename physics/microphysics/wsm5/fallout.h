/* How fast rain, snow and ice fall. */
#ifndef WSM5_FALLOUT_H
#define WSM5_FALLOUT_H

#include "physics/microphysics/common/fallout.h"
#include "physics/microphysics/wsm5/air.h"
#include "physics/microphysics/wsm5/arrays.h"
#include "physics/microphysics/wsm5/particles.h"

/* The last two borrow places that the remap fills only after they have been used. */
enum { WORK_INTERCEPT = WORK_SPARE, WORK_SIZE = WORK_DROP, WORK_DENSITY_FACTOR = WORK_ARRIVED };

/* What sets a layer's speed. A trace of rain or snow counts as none: its size is fixed. Here and
 * below, `species` is WSM5_QR, WSM5_QS or WSM5_QI. */
LANE_FN lane sizing_content(int species, lane content, lane_mask above_trace) {
    return species == WSM5_QI ? content : lane_keep(above_trace, content);
}

/* Notes the size of the layer's particles, as a logarithm. */
LANE_FN void size_layer(const mp_column *column, int species, int k, lane content) {
    const wsm5_coefficients *co = coefficients_of(column->call);
    lane *size = column_work(column, WORK_SIZE, k);
    if (species == WSM5_QI)
        *size = ice_log_capped_diameter(ice_crystals_of(content));
    else if (species == WSM5_QR)
        *size = rain_log_size(co, content, lane_gt(content, 0.0f));
    else
        *size = snow_log_size(co, content, lane_gt(content, 0.0f),
                              *column_work(column, WORK_INTERCEPT, k));
}

/* Fills in each layer's mass, in kg/m2, and what its speed depends on. */
LANE_FN void weigh_layers(const mp_column *column, int species, layer_range range) {
    const wsm5_coefficients *co = coefficients_of(column->call);
    for (int k = range.low; k <= range.high; k++) {
        const lane q = lane_positive(column_load(column, species, k));
        const lane rho = column_load(column, MP_DENSITY, k),
                   dz = column_load(column, MP_THICKNESS, k);
        if (species == WSM5_QS)
            *column_work(column, WORK_INTERCEPT, k) =
                snow_log_intercept(co, column_temperature(column, k));
        if (species != WSM5_QI)
            *column_work(column, WORK_DENSITY_FACTOR, k) = density_factor(co, 1.0f / rho);
        size_layer(column, species, k, sizing_content(species, rho * q, lane_gt(q, Q_TRACE)));
        *column_work(column, WORK_MASS, k) = q * (rho * dz);
        *column_work(column, WORK_THICKNESS, k) = dz;
    }
    surround_layers(column, range);
}

LANE_FN lane fall_speed(const mp_column *column, int species, int k, lane size) {
    if (species == WSM5_QI)
        return ice_speed(size);
    const lane factor = *column_work(column, WORK_DENSITY_FACTOR, k);
    return species == WSM5_QR ? rain_speed(spectrum_of(size, RAIN_B), factor)
                              : snow_speed(spectrum_of(size, SNOW_B), factor);
}

/* A speed is 0 only where the layer is empty. A `correction` is averaged with the first speed.
 * Once the speeds are final, the density factor's place is cleared for the mass that arrives. */
LANE_FN void find_speeds(const mp_column *column, int species, layer_range range, bool correction) {
    for (int k = range.low; k <= range.high; k++) {
        const lane_mask occupied = lane_gt(*column_work(column, WORK_MASS, k), 0.0f);
        if (correction)
            look_ahead(column->call, WSM5_SPECIES, column->next);
        const lane size = *column_work(column, WORK_SIZE, k);
        const lane found = lane_keep(occupied, fall_speed(column, species, k, size));
        lane *speed = column_work(column, WORK_SPEED, k);
        *speed = correction ? 0.5f * (*speed + found) : found;
        if (correction || species == WSM5_QI)
            *column_work(column, WORK_ARRIVED, k) = LANE(0.0f);
    }
}

/* Sizes each parcel by the content that it will have on arrival. */
LANE_FN void weigh_arrivals(const mp_column *column, int species, layer_range range) {
    for (int k = range.low; k <= range.high; k++) {
        const lane content = *column_work(column, WORK_MASS, k) / parcel_thickness(column, k);
        const lane trace = Q_TRACE * column_load(column, MP_DENSITY, k);
        size_layer(column, species, k, sizing_content(species, content, lane_gt(content, trace)));
    }
}

/* Lets one species fall for a sub-step, and extends `changed` to the layers that it wrote. Returns
 * what reaches the ground, in kg/m2. */
LANE_FN lane fall_out(const mp_column *column, int species, layer_range range,
                      layer_range *changed) {
    if (range.low > range.high)
        return LANE(0.0f);
    weigh_layers(column, species, range);
    find_speeds(column, species, range, false);
    drop_interfaces(column, range);
    if (species != WSM5_QI) {
        weigh_arrivals(column, species, range);
        find_speeds(column, species, range, true);
        drop_interfaces(column, range);
    }
    return finish_fall(column, species, range, WSM5_SPECIES, changed);
}

#endif
