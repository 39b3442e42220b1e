/* Collisions of rain with snow and with graupel, in warm and in cold layers. */
#ifndef MORRISON_COLLISIONS_H
#define MORRISON_COLLISIONS_H

#include "physics/microphysics/common/collisions.h"
#include "physics/microphysics/morrison/liquid_rates.h"

/* In a step, and 0 unless there is more than a trace of both. */
typedef struct rain_collisions {
    lane rain, other; /* the masses that are hit: X and Y */
    lane number;      /* N */
} rain_collisions;

LANE_FN rain_collisions collide_with_rain(const morrison_coefficients *co, const mp_cell *c,
                                          int species) {
    const spectrum *rain = &c->of[RAIN], *other = &c->of[species];
    const fall_speeds r = speeds_of(co, c, RAIN, rain->speed),
                      o = speeds_of(co, c, species, other->speed);
    const lane mass_gap = lane_fma(r.mass, 1.2f, -0.95f * o.mass), number_gap = r.number - o.number;
    const lane scale = lane_keep(both_have(c, RAIN, species, Q_TRACE), (PI_F * co->dt) * c->rho);
    const lane by_mass = scale * lane_sqrt(lane_fma(mass_gap, mass_gap, 0.08f * r.mass * o.mass));
    const lane by_number =
        0.5f * scale *
        lane_sqrt(lane_fma(1.7f * number_gap, number_gap, 0.3f * r.number * o.number));
    const lane areas = lane_fma(rain->size, rain->size + other->size, other->size * other->size);
    const rain_collisions hit = {
        by_mass * (c->q[RAIN] * other->number) * overlap(rain->size, other->size),
        by_mass * (c->q[species] * rain->number) * overlap(other->size, rain->size),
        by_number * (rain->number * areas) * other->number};
    return hit;
}

/* In a warm layer no mass moves, but the heat of the rain that is hit adds to the melting. */
LANE_FN void collect_rain(mp_cell *c, int collection, int melting, lane hit) {
    c->amount[collection] = lane_keep(is_cold(c), lane_min(hit, c->q[RAIN]));
    c->amount[melting] = lane_keep(c->warm, 4187.0f * hit);
}

/* Warm graupel sheds what it catches, as drops of 1 mm. */
LANE_FN void graupel_meets_rain(const morrison_coefficients *co, mp_cell *c) {
    const rain_collisions hit = collide_with_rain(co, c, GRAUPEL);
    collect_rain(c, GACR, GMLT, hit.rain);
    count_particles(c, NRATE_GACR, RAIN, NOWHERE, hit.number);
    count_particles(c, NRATE_SHED, NOWHERE, RAIN, lane_keep(c->warm, hit.rain * (1.0f / 5.2e-7f)));
}

/* Where both are heavy, a share beta of the collisions make graupel. The splinters come out of the
 * collected rain first, so `gcr` holds only that share for now. */
LANE_FN void snow_meets_rain(const morrison_coefficients *co, mp_cell *c) {
    const rain_collisions hit = collide_with_rain(co, c, SNOW);
    const lane ratio = c->of[RAIN].size / c->of[SNOW].size, cube = ratio * ratio * ratio;
    const lane odds = co->density_ratio_squared * cube * cube;
    const lane share =
        lane_keep(is_cold(c) & both_have(c, RAIN, SNOW, Q_HEAVY), odds / (1.0f + odds));
    collect_rain(c, SACR, SMLT, hit.rain);
    c->amount[GCR] = share;
    c->amount[RACS] = share * hit.other;
    count_particles(c, NRATE_SACR, RAIN, NOWHERE, lane_keep(is_cold(c), hit.number));
    count_particles(c, NRATE_GCR, SNOW, GRAUPEL,
                    lane_min(share * hit.number, lane_min(c->n[RAIN], c->n[SNOW])));
}

#endif
