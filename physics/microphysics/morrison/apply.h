/* Stage 6: scales the amounts so that no species is overdrawn, and then moves the water, its heat
 * and its particles. The sums are made from the lists of processes, so that once `species` is a
 * constant only its own terms are left. */
#ifndef MORRISON_APPLY_H
#define MORRISON_APPLY_H

#include "physics/microphysics/common/air.h"
#include "physics/microphysics/morrison/liquid_rates.h"

/* Adding to -0 costs nothing. */
#define EMPTY_SUM (-LANE(0.0f))

LANE_FN void add_if(bool wanted, lane *sum, lane amount) {
    if (wanted)
        *sum += amount;
}

#define ADD_GAIN(name, from, to, words) add_if((to) == species, &sum, c->amount[name]);
#define ADD_LOSS(name, from, to, words) add_if((from) == species, &sum, c->amount[name]);
#define SCALE_LOSS(name, from, to, words)                                                          \
    if ((from) == species)                                                                         \
        c->amount[name] *= share;
#define ADD_FROZEN(name, from, to, words)                                                          \
    add_if(is_frozen(from) != is_frozen(to), &sum,                                                 \
           is_frozen(to) ? c->amount[name] : -c->amount[name]);
#define NOTE_MOVE(name, from, to, words) note_amount(&c->place, RATE_##name, c->amount[name]);
#define NOTE_CHANGE(name, from, to, words)                                                         \
    note_with_heat(c, RATE_##name, from, to, c->amount[name]);

LANE_FN lane gains_of(const mp_cell *c, int species) {
    lane sum = EMPTY_SUM;
    LIMITED_PROCESSES(ADD_GAIN, ADD_GAIN)
    return sum;
}

/* But for melting, which melt() has applied already. */
LANE_FN lane losses_of(const mp_cell *c, int species) {
    lane sum = EMPTY_SUM;
    OTHER_LIMITED_PROCESSES(ADD_LOSS, ADD_LOSS)
    return sum;
}

typedef struct limited_loss {
    lane share, left; /* of the loss that the species can afford, and what it has then */
} limited_loss;

/* A species that is used up ends as exactly 0. */
LANE_FN limited_loss limit_loss(lane q, lane available, lane loss) {
    const lane_mask overdrawn = lane_ge(q, Q_TINY) & lane_gt(loss, lane_positive(available));
    const limited_loss result = {lane_select(overdrawn, available / loss, 1.0f),
                                 lane_keep(lane_not(overdrawn), available - loss)};
    return result;
}

/* The particles that go with that much of the species' mass. */
LANE_FN lane particles_in(const mp_cell *c, int species, lane amount) {
    const spectrum *s = &c->of[species];
    return lane_min(lane_positive(amount) * s->per_mass, s->number);
}

/* Returns what the species has after its losses and these `gains`. */
LANE_FN lane limit_species(mp_cell *c, int species, lane gains) {
    const limited_loss limited =
        limit_loss(c->q[species], c->q[species] + gains, losses_of(c, species));
    const lane share = limited.share;
    OTHER_LIMITED_PROCESSES(SCALE_LOSS, SCALE_LOSS)
    return limited.left;
}

/* The arrays and amounts by which snow or graupel melts. */
typedef struct melting_species {
    int species, melting, evaporation, melted_number, evaporated_number;
} melting_species;

/* (K C + cl X)(T - T0)/Lf melts, of which some evaporates. The collisions have left cl X in the
 * melting's place. WRF lets rain refreeze where small amounts have cooled the layer below T0, which
 * can overdraw the rain or the vapour. */
LANE_FN void melt(const morrison_coefficients *co, mp_cell *c, melting_species m, bool conserve) {
    const lane surface = c->of[m.species].surface, q = c->q[m.species];
    const lane warmth = conserve ? lane_positive(c->t - T_MELT) : c->t - T_MELT;
    const lane heat = lane_fma((CONDUCTIVITY_PER_VISCOSITY * co->dt) / c->inverse_mu, surface,
                               c->amount[m.melting]);
    const lane_mask melts = c->warm & has(c, m.species, Q_TRACE);
    const lane all = lane_keep(melts, heat * warmth * (1.0f / LF));
    const lane evaporated = lane_keep(melts & lane_lt(c->incoming_qv, c->sw),
                                      lane_min(evaporation(co, c, m.species, conserve), all));
    const limited_loss limited = limit_loss(q, q, all);
    c->q[m.species] = limited.left;
    c->amount[m.evaporation] = limited.share * evaporated;
    c->amount[m.melting] = limited.share * (all - evaporated);
    const lane drops = particles_in(c, m.species, c->amount[m.melting]);
    count_particles(c, m.melted_number, m.species, RAIN, drops);
    count_particles(c, m.evaporated_number, m.species, NOWHERE,
                    particles_in(c, m.species, limited.share * all) - drops);
}

/* WRF lets the ice count on splinters that the rain may then not afford, and so go negative. */
LANE_FN void limit_cloud_ice_and_rain(mp_cell *c, bool conserve) {
    c->q[CLOUD] = limit_species(c, CLOUD, EMPTY_SUM);
    const lane splinters = c->amount[RSPL], counted = conserve ? LANE(0.0f) : splinters;
    c->amount[RSPL] = counted;
    const lane ice = limit_species(c, ICE, gains_of(c, ICE));
    c->amount[RSPL] = splinters;
    c->q[RAIN] = limit_species(c, RAIN, gains_of(c, RAIN));
    c->q[ICE] = ice + (c->amount[RSPL] - counted);
}

LANE_FN void limit_snow_and_graupel(mp_cell *c) {
    c->q[SNOW] = limit_species(c, SNOW, gains_of(c, SNOW));
    c->q[GRAUPEL] = limit_species(c, GRAUPEL, gains_of(c, GRAUPEL));
}

LANE_FN lane net_freezing(const mp_cell *c) {
    lane sum = EMPTY_SUM;
    LIMITED_PROCESSES(ADD_FROZEN, ADD_FROZEN)
    return sum;
}

/* The numbers may end negative. */
LANE_FN void apply_vapour_heat_and_numbers(mp_cell *c) {
    if (WANTS_RATES(c->place.is_wanted)) {
        LIMITED_PROCESSES(NOTE_MOVE, NOTE_CHANGE)
    }
    const lane condensed = losses_of(c, VAPOUR) - gains_of(c, VAPOUR);
    c->q[VAPOUR] -= condensed;
    c->t = lane_fma(lane_fma(c->lv, condensed, LF * net_freezing(c)), c->inverse_cp, c->t);
    count_particles(c, NRATE_REVP, RAIN, NOWHERE, particles_in(c, RAIN, c->amount[REVP]));
    count_particles(c, NRATE_ISUB, ICE, NOWHERE, particles_in(c, ICE, c->amount[ISUB]));
    count_particles(c, NRATE_SSUB, SNOW, NOWHERE, particles_in(c, SNOW, c->amount[SSUB]));
    count_particles(c, NRATE_GSUB, GRAUPEL, NOWHERE, particles_in(c, GRAUPEL, c->amount[GSUB]));
    UNROLLED_FOR (int s = CLOUD; s <= GRAUPEL; s++)
        c->n[s] += c->gained[s];
}

#endif
