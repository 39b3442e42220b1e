#ifndef DRIZZLE_KERNEL_H
#define DRIZZLE_KERNEL_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/common/fallout.h"
#include "physics/microphysics/common/fill.h"
#include "physics/microphysics/common/radar.h"
#include "tests/physics/drizzle/arrays.h"

enum { GPU_THREADS = 640 };

#define RAIN_SPEED 6.0f
#define RAIN_INTERCEPT 8e6f

static inline size_t work_lanes(const microphysics_call *call, int groups) {
    (void)groups;
    return (size_t)FALLOUT_LANES(call->grid.nz);
}

/* Returns what lands, in mm. */
LANE_FN lane fall(const mp_column *column, int species, float speed) {
    const falling_arrays arrays = {species, NO_ARRAY, NO_ARRAY};
    layer_range all = {0, column->nz - 1};
    for (int k = 0; k < column->nz; k++) {
        *column_work(column, WORK_THICKNESS, k) = column_load(column, MP_THICKNESS, k);
        *column_work(column, WORK_MASS, k) =
            lane_positive(column_load(column, species, k)) * column_air_mass(column, k);
        *column_work(column, WORK_SPEED, k) = LANE(speed);
        *column_work(column, WORK_ARRIVED, k) = LANE(0.0f);
    }
    surround_layers(column, all);
    drop_interfaces(column, all);
    return finish_fall(column, arrays, all, SPECIES, &all);
}

LANE_FN void add_to_cell(const mp_column *column, int array, int k, lane amount) {
    column_store(column, array, k, column_load(column, array, k) + amount);
}

LANE_FN void move_water(const mp_column *column, int from, int to, int k, lane amount) {
    add_to_cell(column, from, k, -amount);
    add_to_cell(column, to, k, amount);
}

/* One step of Newton's method towards saturation. Returns what condenses. */
LANE_FN lane condense(const mp_column *column, const saturation_law *law, int k) {
    const float warming = L_VAPORISATION / CP_DRY;
    const lane t = column_temperature(column, k);
    const lane saturated = saturation_mixing_ratio(law, log_saturation_over_water(law, t),
                                                   column_load(column, MP_PRESSURE, k));
    const lane slope = 1.0f + warming * L_VAPORISATION / R_VAPOUR * saturated / (t * t);
    const lane excess = (column_load(column, MP_QV, k) - saturated) / slope,
               cloud = column_load(column, TOY_CLOUD, k);
    const lane amount = lane_select(lane_lt(excess, -cloud), -cloud, excess);
    move_water(column, MP_QV, TOY_CLOUD, k, amount);
    add_to_cell(column, MP_THETA, k, warming * amount / column_load(column, MP_EXNER, k));
    return amount;
}

LANE_FN void take_substep(const mp_column *column) {
    const microphysics_call *call = column->call;
    const drizzle_coefficients *co = (const drizzle_coefficients *)call->coefficients;
    const lane drizzle = fall(column, DRIZZLE, co->drizzle_speed);
    const lane rain = fall(column, TOY_RAIN, RAIN_SPEED);
    add_to_surface(column, ALL_LANDED, drizzle + rain);
    add_to_surface(column, RAIN_LANDED, rain);
    add_to_surface(column, DRIZZLE_LANDED, drizzle);
    for (int k = 0; k < column->nz; k++) {
        note_in_layer(column, CONDENSATION, k, condense(column, &co->saturation, k));
        move_water(column, DRIZZLE, TOY_RAIN, k, co->converted * column_load(column, DRIZZLE, k));
        move_water(column, TOY_CLOUD, DRIZZLE, k,
                   co->converted * column_load(column, TOY_CLOUD, k));
    }
}

LANE_FN void step_tile(const mp_tile *tile) {
    for (int group = 0; group < tile->groups; group++) {
        const mp_column column = tile_column(tile, group);
        if (column.call->conserve)
            fill_negative_water(&column, SPECIES, NO_ARRAY);
        for (int substep = 0; substep < column.call->substeps; substep++)
            take_substep(&column);
    }
}

LANE_FN void write_diagnostics(const mp_column *column) {
    for (int k = 0; k < column->nz; k++) {
        const lane rain =
            lane_positive(column_load(column, TOY_RAIN, k)) * column_load(column, MP_DENSITY, k);
        const lane size = mean_size_mm(rain, RHO_WATER, LANE(RAIN_INTERCEPT));
        column_store(column, MP_REFLECTIVITY, k,
                     dbz_of(Z_OF_NOTHING + sixth_moment(size, LANE(RAIN_INTERCEPT))));
    }
}

#endif
