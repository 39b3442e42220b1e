/* Sizes, fall speeds and surfaces of the five species. Powers are taken through base-2 logarithms,
 * which several of them then share. */
#ifndef MORRISON_PARTICLES_H
#define MORRISON_PARTICLES_H

#include "physics/microphysics/morrison/cell.h"

/* The number nearest to n that keeps the mean size within its limits. */
LANE_FN lane fitted_number(const particle_law *law, lane q, lane n) {
    return lane_clamp(n, q * law->least_per_mass, q * law->most_per_mass);
}

/* n/q after a fit. It is a valid ratio even where the species is absent. */
LANE_FN lane fitted_per_mass(const particle_law *law, lane q, lane n) {
    return lane_clamp(n / lane_max(q, Q_TINY), law->least_per_mass, law->most_per_mass);
}

/* log2 S, where S^3 = q/(pi rho_x n). */
LANE_FN lane log_size(float log_volume, lane per_mass) {
    return (log_volume - lane_log2(per_mass)) * (1.0f / 3.0f);
}

/* a S^b. Ice has b = 1. */
LANE_FN lane plain_speed(const particle_law *law, int species, lane log_of_size) {
    return law->a * lane_exp2(species == ICE ? log_of_size : law->b * log_of_size);
}

/* F = (rho0/rho)^gamma */
LANE_FN lane density_factor(const mp_cell *c, int species) {
    return species == ICE ? c->ice_factor : c->factor;
}

LANE_FN fall_speeds speeds_of(const morrison_coefficients *co, const mp_cell *c, int species,
                              lane plain) {
    const particle_law *law = law_of(co, species);
    const lane factor = density_factor(c, species);
    const fall_speeds speeds = {factor * lane_min(law->mass_speed * plain, law->top_speed),
                                factor * lane_min(law->number_speed * plain, law->top_speed)};
    return speeds;
}

/* Ice takes no part in a warm layer. */
LANE_FN lane_mask is_fitted(const mp_cell *c, int species) {
    const lane_mask present = has(c, species, Q_TINY);
    return species == ICE ? (lane_mask)(present & is_cold(c)) : present;
}

/* Leaves the logarithm of the size in the size's place. */
LANE_FN void fit(const morrison_coefficients *co, mp_cell *c, int species) {
    const particle_law *law = law_of(co, species);
    spectrum *s = &c->of[species];
    const lane q = c->q[species], n = c->n[species];
    s->number = lane_keep(is_fitted(c, species), fitted_number(law, q, n));
    s->per_mass = fitted_per_mass(law, q, n);
    s->size = log_size(law->log_volume, s->per_mass);
    replace_number(c, species, lane_select(is_fitted(c, species), s->number, n));
}

/* W = (pi/4) Gamma(3 + b) a F rho n S^(2+b), and C = 2 pi n S (f1 + f2 Gamma(2.5 + b/2)
 * (nu/psi)^(1/3) sqrt(a F S^(1+b)/nu)). Ice is not ventilated. */
LANE_FN void describe(const morrison_coefficients *co, mp_cell *c, int species) {
    const particle_law *law = law_of(co, species);
    spectrum *s = &c->of[species];
    const lane size = lane_exp2(s->size), speed = plain_speed(law, species, s->size);
    const lane length = s->number * size, flow = density_factor(c, species) * speed * size;
    s->size = size;
    s->speed = speed;
    s->sweep = (law->sweep * c->rho) * (length * flow);
    s->surface = species == ICE
                     ? law->still * length
                     : length * lane_fma(law->moving * c->ventilation, lane_sqrt(flow), law->still);
}

/* The cloud's number is set anew in each step, so its shape is the same everywhere. */
LANE_FN void fit_cloud(const morrison_coefficients *co, mp_cell *c) {
    const lane q = c->q[CLOUD], n = c->n[CLOUD];
    const lane fitted = lane_clamp(n, q * co->least_droplets, q * co->most_droplets);
    c->n[CLOUD] = c->fitted_droplets = lane_select(has(c, CLOUD, Q_TINY), fitted, n);
    c->of[CLOUD].per_mass =
        lane_clamp(n / lane_max(q, Q_TINY), co->least_droplets, co->most_droplets);
}

/* Stokes's law, with the size and shape that the cloud has after the processes. */
LANE_FN fall_speeds cloud_speeds(const morrison_coefficients *co, const mp_cell *c) {
    const float rho_water = law_of(co, RAIN)->density;
    const lane shape = droplet_shape(c->fitted_droplets * c->rho), first = shape + 1.0f;
    /* The cube of the mean diameter, (mu + 1) Sc. */
    const lane cube = (first * first * first) * lane_max(c->q[CLOUD], Q_TINY) /
                      (droplet_mass_factor(rho_water, shape) * c->fitted_droplets);
    const lane bounded = lane_clamp(cube, LEAST_DROPLET * LEAST_DROPLET * LEAST_DROPLET,
                                    GREATEST_DROPLET * GREATEST_DROPLET * GREATEST_DROPLET);
    const lane speed = (GRAVITY / 18.0f * rho_water) * c->inverse_mu *
                       lane_pow(bounded, 2.0f / 3.0f) / (first * first);
    const fall_speeds speeds = {(shape + 4.0f) * (shape + 5.0f) * speed,
                                first * (shape + 2.0f) * speed};
    return speeds;
}

#endif
