/* Stage 8: masses and numbers fall by upstream differences, in as many sub-steps as the column's
 * fastest species needs. Amounts are by layer, in a m2. */
#ifndef MORRISON_FALLOUT_H
#define MORRISON_FALLOUT_H

#include "physics/microphysics/common/ground.h"
#include "physics/microphysics/morrison/tile.h"

/* Past this many sub-steps, which no weather needs, a layer passes on at most all that it holds. */
#define MOST_SUBSTEPS 10000.0f

/* Up to this many, rounding cannot add up to a change of the column's water that matters. */
#define FEW_SUBSTEPS 4.0f

/* What the processes would change, and the defaults for cells that they leave idle. WRF's scheme
 * conserves water in its own density, which counts the vapour as dry air. */
LANE_FN void prepare_layers(const mp_column *column, int top) {
    for (int k = 0; k <= top; k++) {
        const lane t = column_temperature(column, k);
        const lane rho = column->call->conserve
                             ? column_load(column, MP_DENSITY, k)
                             : air_density(t, column_load(column, MP_PRESSURE, k));
        const lane air = rho * column_load(column, MP_THICKNESS, k), inverse = 1.0f / air;
        *level_lane(column, INCOMING_T, k) = t;
        *level_lane(column, INCOMING_QV, k) = column_load(column, MP_QV, k);
        *level_lane(column, AIR_MASS, k) = air;
        *level_lane(column, INVERSE_AIR_MASS, k) = inverse;
        *level_lane(column, INVERSE_THICKNESS, k) = rho * inverse;
        *level_lane(column, FITTED_DROPLETS, k) = *level_lane(column, DROPLETS, k) = LANE(0.0f);
        *level_lane(column, MARKED, k) = LANE(0.0f);
    }
}

LANE_FN lane_bits bits_of_species(const mp_column *column, int species, int k) {
    const lane_bits mass = lane_to_bits(column_load(column, MP_QV + species, k));
    return species == CLOUD ? mass
                            : mass | lane_to_bits(column_load(column, NUMBER_ARRAY(species), k));
}

LANE_FN layer_range layers_holding(const mp_column *column, int species, layer_range within) {
    while (!range_is_empty(within) && !lane_any_bits(bits_of_species(column, species, within.high)))
        within.high--;
    while (!range_is_empty(within) && !lane_any_bits(bits_of_species(column, species, within.low)))
        within.low++;
    return within;
}

/* An empty layer takes the speeds of the one above, down to the ground. Leaves each speed over the
 * layer's thickness in its place, and returns the greatest. */
LANE_FN lane hand_speeds_down(const mp_column *column, int species, layer_range held) {
    lane mass = LANE(0.0f), number = LANE(0.0f), greatest = LANE(0.0f);
    for (int k = held.high; k >= 0; k--) {
        lane *of_mass = level_lane(column, MASS_SPEEDS + species - CLOUD, k);
        lane *of_number = level_lane(column, NUMBER_SPEEDS + species - CLOUD, k);
        if (k >= held.low) {
            const lane_mask present = lane_ge(column_load(column, MP_QV + species, k), Q_TINY);
            mass = lane_select(present, *of_mass, mass);
            number = lane_select(present, *of_number, number);
        }
        const lane inverse_thickness = *level_lane(column, INVERSE_THICKNESS, k);
        *of_mass = mass * inverse_thickness;
        *of_number = number * inverse_thickness;
        greatest = lane_max(*of_mass, greatest);
    }
    return greatest;
}

typedef struct fall_plan {
    lane substeps, seconds; /* of each column */
    int most_substeps;
} fall_plan;

/* floor(1 + courant) sub-steps. NaN takes one, as does a column that is another lane's. */
LANE_FN fall_plan plan_fall(const mp_column *column, lane crossings_a_second) {
    const float dt = coefficients_of(column->call)->dt;
    lane courant = lane_min(lane_positive(dt * crossings_a_second), MOST_SUBSTEPS - 1.0f);
#if LANE_WIDTH > 1
    courant = lane_keep(lane_mask_of(ALL_LANES << column->borrowed), courant);
#endif
    fall_plan plan;
    plan.substeps = lane_from_int(lane_to_int(courant)) + 1.0f;
    plan.seconds = dt / plan.substeps;
    plan.most_substeps = 1;
    while (lane_any(lane_gt(plan.substeps, (float)plan.most_substeps)))
        plan.most_substeps++;
    return plan;
}

LANE_FN lane starting_mass(const mp_column *column, int species, int k) {
    return column_load(column, MP_QV + species, k) * *level_lane(column, AIR_MASS, k);
}

/* A negative number does not fall. */
LANE_FN lane starting_number(const mp_column *column, int species, int k) {
    const lane number = species == CLOUD
                            ? *level_lane(column, FITTED_DROPLETS, k)
                            : lane_positive(column_load(column, NUMBER_ARRAY(species), k));
    return number * *level_lane(column, AIR_MASS, k);
}

/* The layer gains what `arrives`, and then that is what leaves it. */
LANE_FN lane pass_on(lane held, lane share, lane *arrives) {
    const lane leaves = lane_min(share, 1.0f) * held, left = (held - leaves) + *arrives;
    *arrives = leaves;
    return left;
}

/* Returns the mass that leaves the lowest layer. A column that has taken all its own sub-steps
 * has 0 `seconds`. */
LANE_FN lane fall_a_substep(const mp_column *column, int species, layer_range reach, lane seconds,
                            bool is_first) {
    lane mass = LANE(0.0f), number = LANE(0.0f);
    for (int k = reach.high; k >= reach.low; k--) {
        lane *masses = level_lane(column, FALLING_MASS, k),
             *numbers = level_lane(column, FALLING_NUMBER, k);
        *masses = pass_on(is_first ? starting_mass(column, species, k) : *masses,
                          seconds * *level_lane(column, MASS_SPEEDS + species - CLOUD, k), &mass);
        *numbers =
            pass_on(is_first ? starting_number(column, species, k) : *numbers,
                    seconds * *level_lane(column, NUMBER_SPEEDS + species - CLOUD, k), &number);
    }
    return mass;
}

/* The factor that undoes the rounding of many sub-steps. */
LANE_FN lane mass_correction(const mp_column *column, int species, layer_range reach, lane substeps,
                             lane landed) {
    const lane_mask many = lane_gt(substeps, FEW_SUBSTEPS);
    if (!column->call->conserve || !lane_any(many))
        return LANE(1.0f);
    lane before = LANE(0.0f), after = LANE(0.0f);
    for (int k = reach.high; k >= reach.low; k--) {
        before += starting_mass(column, species, k);
        after += *level_lane(column, FALLING_MASS, k);
    }
    return lane_select(many & lane_gt(after + landed, 0.0f), before / (after + landed), 1.0f);
}

/* A layer that has not changed keeps its bits, and a negative number keeps its debt. */
LANE_FN void store_fallen(const mp_column *column, int species, int k, lane correction) {
    const lane inverse = *level_lane(column, INVERSE_AIR_MASS, k);
    const lane mass = correction * *level_lane(column, FALLING_MASS, k),
               number = *level_lane(column, FALLING_NUMBER, k);
    const lane q = column_load(column, MP_QV + species, k);
    const lane fallen_q =
        lane_select(lane_eq(mass, starting_mass(column, species, k)), q, mass * inverse);
    const lane gained = (number - starting_number(column, species, k)) * inverse;
    column_store(column, MP_QV + species, k, fallen_q);
    note_in_layer(column, RATE_FALL_QC + species - CLOUD, k, fallen_q - q);
    if (species == CLOUD) {
        *level_lane(column, DROPLETS, k) += gained;
        return;
    }
    column_store(column, NUMBER_ARRAY(species), k,
                 column_load(column, NUMBER_ARRAY(species), k) + gained);
    note_in_layer(column, NRATE_FALL_NR + species - RAIN, k, gained);
}

/* Extends `changed` to the layers that it wrote, and returns what lands, in mm. Nothing falls
 * further than a layer in a sub-step. */
LANE_FN lane fall_out(const mp_column *column, int species, layer_range held, const fall_plan *plan,
                      layer_range *changed) {
    if (range_is_empty(held))
        return LANE(0.0f);
    const layer_range reach = {GREATER(held.low - plan->most_substeps, 0), held.high};
    lane landed = fall_a_substep(column, species, reach, plan->seconds, true);
    for (int substep = 1; substep < plan->most_substeps; substep++)
        landed += fall_a_substep(column, species, reach,
                                 lane_keep(lane_gt(plan->substeps, (float)substep), plan->seconds),
                                 false);
    const lane correction = mass_correction(column, species, reach, plan->substeps, landed);
    for (int k = reach.low; k <= reach.high; k++) {
        look_ahead(column->call, CARRIED_ROWS, column->next);
        store_fallen(column, species, k, correction);
    }
    *changed = range_covering(*changed, reach);
    return correction * landed;
}

/* Extends `active` to the layers that anything has fallen into. */
LANE_FN landed_water precipitate(const mp_column *column, layer_range *active) {
    layer_range held[SPECIES];
    lane fastest = LANE(0.0f), landed[SPECIES];
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++) {
        held[s] = layers_holding(column, s, *active);
        if (!range_is_empty(held[s]))
            fastest = lane_max(hand_speeds_down(column, s, held[s]), fastest);
    }
    const fall_plan plan = plan_fall(column, fastest);
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++)
        landed[s] = fall_out(column, s, held[s], &plan, active);
    const lane snow = landed[ICE] + landed[SNOW];
    const landed_water total = {(landed[CLOUD] + landed[RAIN]) + (snow + landed[GRAUPEL]), snow,
                                landed[GRAUPEL]};
    return total;
}

#endif
