/* How fast rain, snow and ice fall. */
#ifndef WSM_FALLOUT_H
#define WSM_FALLOUT_H

#include "physics/microphysics/common/fallout.h"
#include "physics/microphysics/common/ground.h"
#include "physics/microphysics/common/survey.h"
#include "physics/microphysics/wsm/particles.h"

/* The last two borrow places that the remap fills only after they have been used. */
enum { WORK_INTERCEPT = WORK_SPARE, WORK_SIZE = WORK_DROP, WORK_DENSITY_FACTOR = WORK_ARRIVED };

/* What sets a layer's speed. A trace of anything but ice counts as none: its size is fixed. */
LANE_FN lane sizing_content(int species, lane content, lane_mask above_trace) {
    return species == ICE ? content : lane_keep(above_trace, content);
}

/* Notes the size of the layer's particles, as a logarithm. */
LANE_FN void size_layer(const mp_column *column, int species, int k, lane content) {
    const wsm_coefficients *co = coefficients_of(column->call);
    lane *size = column_work(column, WORK_SIZE, k);
    if (species == ICE)
        *size = ice_log_capped_diameter(ice_crystals_of(content));
    else if (species == RAIN)
        *size = log_size(&co->rain, content, lane_gt(content, 0.0f));
    else
        *size = snow_log_size(co, content, lane_gt(content, 0.0f),
                              *column_work(column, WORK_INTERCEPT, k));
}

/* Fills in each layer's mass, in kg/m2, and what its speed depends on. */
LANE_FN void weigh_layers(const mp_column *column, int species, layer_range range) {
    const wsm_coefficients *co = coefficients_of(column->call);
    for (int k = range.low; k <= range.high; k++) {
        const lane q = lane_positive(column_load(column, MP_QV + species, k));
        const lane rho = column_load(column, MP_DENSITY, k),
                   dz = column_load(column, MP_THICKNESS, k);
        if (species == SNOW)
            *column_work(column, WORK_INTERCEPT, k) =
                snow_log_intercept(co, column_temperature(column, k));
        if (species != ICE)
            *column_work(column, WORK_DENSITY_FACTOR, k) = density_factor(co, 1.0f / rho);
        size_layer(column, species, k, sizing_content(species, rho * q, lane_gt(q, Q_TRACE)));
        *column_work(column, WORK_MASS, k) = q * (rho * dz);
        *column_work(column, WORK_THICKNESS, k) = dz;
    }
    surround_layers(column, range);
}

LANE_FN lane fall_speed(const mp_column *column, int species, int k, lane size) {
    const wsm_coefficients *co = coefficients_of(column->call);
    if (species == ICE)
        return ice_speed(co, size);
    const particle_law *law = law_of_species(co, species);
    return mean_speed(law, spectrum_of(law, size), *column_work(column, WORK_DENSITY_FACTOR, k));
}

/* A speed is 0 only where the layer is empty. A `correction` is averaged with the first speed.
 * Once the speeds are final, the density factor's place is cleared for the mass that arrives. */
LANE_FN void find_speeds(const mp_column *column, int species, layer_range range, bool correction) {
    for (int k = range.low; k <= range.high; k++) {
        const lane_mask occupied = lane_gt(*column_work(column, WORK_MASS, k), 0.0f);
        if (correction)
            look_ahead(column->call, CONDENSATES, column->next);
        const lane size = *column_work(column, WORK_SIZE, k);
        const lane found = lane_keep(occupied, fall_speed(column, species, k, size));
        lane *speed = column_work(column, WORK_SPEED, k);
        *speed = correction ? 0.5f * (*speed + found) : found;
        if (correction || species == ICE)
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

LANE_FN layer_range layers_holding(const occupied_layers *occupied, int species) {
    return occupied->marked[mark_of(MP_QV + species)];
}

/* Returns what reaches the ground, in kg/m2. */
LANE_FN lane move_parcels(const mp_column *column, int species, layer_range range,
                          occupied_layers *occupied) {
    const falling_arrays arrays = {MP_QV + species, RATE_FALL_QR + species - RAIN,
                                   RATE_FIX_QV + species};
    return finish_fall(column, arrays, range, CONDENSATES, &occupied->active);
}

/* Lets one species fall for a sub-step, and returns what lands. */
LANE_FN lane fall_out(const mp_column *column, int species, occupied_layers *occupied) {
    const layer_range range = layers_holding(occupied, species);
    if (range_is_empty(range))
        return LANE(0.0f);
    weigh_layers(column, species, range);
    find_speeds(column, species, range, false);
    drop_interfaces(column, range);
    if (species != ICE) {
        weigh_arrivals(column, species, range);
        find_speeds(column, species, range, true);
        drop_interfaces(column, range);
    }
    return move_parcels(column, species, range, occupied);
}

#endif
