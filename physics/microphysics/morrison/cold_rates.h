/* The rates of a cold layer, but for the collisions of snow and graupel with rain. */
#ifndef MORRISON_COLD_RATES_H
#define MORRISON_COLD_RATES_H

#include "physics/microphysics/common/air.h"
#include "physics/microphysics/morrison/liquid_rates.h"

LANE_FN lane_mask freezes(const mp_cell *c, int species) {
    return lane_lt(c->t, 269.15f) & has(c, species, Q_TINY);
}

/* B dt. The cap keeps it finite, long after everything has frozen. */
LANE_FN lane immersed_nuclei(const morrison_coefficients *co, const mp_cell *c) {
    return co->dt * freezing_nuclei(lane_clamp(T_MELT - c->t, 0.0f, 80.0f));
}

/* J dt: the nuclei of Meyers and others (1992) diffuse to the droplets. */
LANE_FN lane contact_nuclei(const morrison_coefficients *co, const mp_cell *c) {
    const lane nuclei =
        lane_exp2(lane_fma(lane_min(T_MELT - c->t, 150.0f), 0.262f * LOG2_E, -2.8f * LOG2_E));
    const lane diffusion = c->t * lane_fma(c->t / c->p, 255.9028f, 1.0f) * c->inverse_mu;
    return (2.0f * PI_F * 1000.0f * 9.2e-17f * co->dt) * nuclei * diffusion;
}

LANE_FN void cloud_freezes(const morrison_coefficients *co, mp_cell *c) {
    const float shape = co->shape;
    const lane size = lane_exp2(log_size(co->droplet_log_volume, c->of[CLOUD].per_mass));
    const lane contact = contact_nuclei(co, c) * size, immersed = immersed_nuclei(co, c);
    const lane share = lane_fma(
        (PI_F / 6.0f * (shape + 5.0f) * (shape + 6.0f)) * (size * size * size), immersed, contact);
    const lane droplets = lane_fma(contact * (shape + 1.0f), c->n[CLOUD],
                                   immersed * c->q[CLOUD] * (1.0f / law_of(co, RAIN)->density));
    c->amount[CFRZ] = lane_keep(freezes(c, CLOUD), (shape + 4.0f) * c->q[CLOUD] * share);
    count_particles(c, NRATE_CFRZ, CLOUD, ICE,
                    lane_keep(freezes(c, CLOUD), lane_min(droplets, c->n[CLOUD])));
}

LANE_FN void rain_freezes(const morrison_coefficients *co, mp_cell *c) {
    const lane size = c->of[RAIN].size;
    const lane share =
        lane_keep(freezes(c, RAIN), PI_F * (size * size * size) * immersed_nuclei(co, c));
    c->amount[RFRZ] = 20.0f * share * c->q[RAIN];
    count_particles(c, NRATE_RFRZ, RAIN, GRAUPEL, lane_min(share, 1.0f) * c->of[RAIN].number);
}

LANE_FN lane_mask collects(const mp_cell *c, int collector, int collected) {
    return is_cold(c) & has(c, collector, Q_TRACE) & has(c, collected, Q_TINY);
}

/* Seven in ten of the droplets in its path stick. Small ice catches none. */
LANE_FN void collect_cloud(mp_cell *c, int process, int collector) {
    const spectrum *s = &c->of[collector];
    lane amount = lane_keep(collects(c, collector, CLOUD), 0.7f * s->sweep * c->q[CLOUD]);
    if (collector == ICE)
        amount = lane_keep(lane_ge(s->size, 100e-6f), amount);
    c->amount[process] = amount;
    lose_droplets(c, amount);
}

/* One in ten of the crystals sticks. */
LANE_FN void snow_collects_ice(mp_cell *c) {
    const lane share = lane_keep(collects(c, SNOW, ICE), 0.1f * c->of[SNOW].sweep);
    c->amount[SACI] = share * c->q[ICE];
    count_particles(c, NRATE_SACI, ICE, NOWHERE, lane_min(share, 1.0f) * lane_positive(c->n[ICE]));
}

LANE_FN void flakes_merge(const morrison_coefficients *co, mp_cell *c) {
    const lane merged = co->aggregation * c->of[SNOW].sweep * c->n[SNOW];
    count_particles(c, NRATE_SAGG, SNOW, NOWHERE,
                    lane_keep(is_cold(c) & has(c, SNOW, Q_TRACE), merged));
}

LANE_FN lane_mask rain_meets_ice(const mp_cell *c) {
    return is_cold(c) & both_have(c, RAIN, ICE, Q_TRACE);
}

/* The drops that hit crystals freeze. Heavy rain makes graupel, and light rain snow. */
LANE_FN void rain_collects_ice(const morrison_coefficients *co, mp_cell *c) {
    const lane_mask heavy = has(c, RAIN, Q_HEAVY), light = lane_not(heavy);
    const lane share = lane_keep(rain_meets_ice(c), c->of[RAIN].sweep), size = c->of[RAIN].size;
    const lane crystals = c->of[ICE].number, ice = share * c->q[ICE];
    const lane rain = share * crystals * co->drop_mass * (size * size * size);
    const lane hits = lane_min(share * crystals, lane_min(c->of[RAIN].number, crystals));
    c->amount[RACI_S] = lane_keep(light, ice);
    c->amount[RACI_G] = lane_keep(heavy, ice);
    c->amount[IACR_S] = lane_keep(light, rain);
    c->amount[IACR_G] = lane_keep(heavy, rain);
    count_particles(c, NRATE_RACI, ICE, NOWHERE, hits);
    count_particles(c, NRATE_IACR_S, RAIN, SNOW, lane_keep(light, hits));
    count_particles(c, NRATE_IACR_G, RAIN, GRAUPEL, lane_keep(heavy, hits));
}

LANE_FN lane_mask has_heavy_liquid(const mp_cell *c) {
    return has(c, CLOUD, HEAVY_CLOUD) | has(c, RAIN, Q_HEAVY);
}

LANE_FN lane_mask rimes_heavily(const mp_cell *c) {
    return is_cold(c) & has_heavy_liquid(c) & (has(c, SNOW, Q_HEAVY) | has(c, GRAUPEL, Q_HEAVY));
}

/* Takes the splinters' mass from the riming, and returns their number. */
LANE_FN lane splinter(const morrison_coefficients *co, mp_cell *c, int riming, int splinters,
                      lane per_kg) {
    const lane number = per_kg * c->amount[riming], mass = co->splinter_mass * number;
    c->amount[riming] -= mass;
    c->amount[splinters] += mass;
    return number;
}

/* Hallett and Mossop (1974): up to 3.5e8 crystals for each kg of rime, from -3 to -8 C. */
LANE_FN void rime_splinters(const morrison_coefficients *co, mp_cell *c) {
    const lane window = lane_min((270.16f - c->t) * 0.5f, (c->t - 265.16f) * (1.0f / 3.0f));
    const lane per_kg = lane_keep(has_heavy_liquid(c), 3.5e8f * lane_positive(window));
    const lane of_snow = lane_keep(has(c, SNOW, Q_HEAVY), per_kg);
    const lane of_graupel = lane_keep(has(c, GRAUPEL, Q_HEAVY), per_kg);
    lane number = splinter(co, c, SACW, CSPL, of_snow);
    number += splinter(co, c, SACR, RSPL, of_snow);
    number += splinter(co, c, GACW, CSPL, of_graupel);
    number += splinter(co, c, GACR, RSPL, of_graupel);
    count_particles(c, NRATE_SPL, NOWHERE, ICE, number);
}

LANE_FN lane_mask snow_rimes_heavily(const mp_cell *c) {
    return is_cold(c) & has(c, SNOW, Q_HEAVY) & has(c, CLOUD, HEAVY_CLOUD);
}

/* Reisner, Rasmussen and Bruintjes (1998). Part of what the snow collects makes graupel of it. */
LANE_FN void cloud_makes_graupel(const morrison_coefficients *co, mp_cell *c) {
    const spectrum *snow = &c->of[SNOW];
    const lane flux = c->factor * snow->speed * c->q[CLOUD];
    const lane wanted = co->riming * (snow->number * snow->size) * (flux * flux) / c->rho;
    const lane amount = lane_keep(snow_rimes_heavily(c), lane_min(wanted, c->amount[SACW]));
    c->amount[GCW] = amount;
    c->amount[SACW] -= amount;
    count_particles(c, NRATE_GCW, SNOW, GRAUPEL,
                    lane_min(amount * c->rho * co->rimed_number, snow->number));
}

/* snow_meets_rain() has left the share in the amount's place. */
LANE_FN void rain_makes_graupel(mp_cell *c) {
    c->amount[GCR] *= c->amount[SACR];
    c->amount[SACR] -= c->amount[GCR];
}

#endif
