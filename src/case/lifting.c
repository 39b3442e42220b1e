/* Buoyancy comes from virtual temperature, and is linear in ln p between the sounding's levels. */
#include "src/case/lifting.h"

static const double LEAST_EXNER = 0.35;      /* 25 hPa, which no parcel reaches */
static const double MOST_EXNER_STEP = 0.002; /* about 60 m */
static const double NEAR_BASE = 300.0;       /* m */
static const double NEUTRAL = 1e-6;          /* K; a smaller excess is rounding */

/* dT / d ln(exner) on a pseudo-adiabat (Bakhshaii and Stull, 2013). */
static double moist_lapse(double temperature, double exner) {
    const double latent = L_VAPORISATION_D * saturation_qv(temperature, pressure_of(exner));
    return (temperature + latent / R_DRY_D) /
           (1.0 + latent * L_VAPORISATION_D / (CP_DRY_D * R_VAPOUR_D * temperature * temperature));
}

/* By the midpoint rule. */
static void follow_pseudo_adiabat(lifted_parcel *air, double exner) {
    double temperature = air->theta * air->exner;
    for (double from = air->exner; from > exner;) {
        const double to = fmax(from - MOST_EXNER_STEP, exner);
        const double middle = 0.5 * (from + to), rise = (to - from) / middle;
        const double half = temperature + 0.5 * rise * moist_lapse(temperature, from);
        temperature += rise * moist_lapse(half, middle);
        from = to;
    }
    air->theta = temperature / exner;
    air->qv = saturation_qv(temperature, pressure_of(exner));
}

static bool is_saturated_at(const sounding_level *air, double exner) {
    return air->qv >= saturation_qv(air->theta * exner, pressure_of(exner));
}

static double saturation_exner(const sounding_level *air) {
    double clear = air->exner, cloudy = LEAST_EXNER;
    if (is_saturated_at(air, clear))
        return clear;
    if (!is_saturated_at(air, cloudy))
        return 0.0;
    for (int halving = 0; halving < 50; halving++) {
        const double middle = 0.5 * (clear + cloudy);
        *(is_saturated_at(air, middle) ? &cloudy : &clear) = middle;
    }
    return cloudy;
}

lifted_parcel parcel_at(const sounding *profile, sounding_level start) {
    return (lifted_parcel){.profile = profile,
                           .next = sounding_level_above(profile, start.z),
                           .theta = start.theta,
                           .qv = start.qv,
                           .z = start.z,
                           .exner = start.exner,
                           .base_exner = saturation_exner(&start)};
}

static double virtual_temperature(double theta, double qv, double exner) {
    return theta * exner * virtual_factor(qv);
}

/* Rd times the fall of ln p, which turns an excess of temperature into work. */
static double depth_between(double low_exner, double high_exner) {
    return CP_DRY_D * exact_log(low_exner / high_exner);
}

bool parcel_rise(lifted_parcel *air) {
    if (air->next == air->profile->count || air->profile->levels[air->next].exner < LEAST_EXNER)
        return false;
    const sounding_level *level = &air->profile->levels[air->next];
    const lifted_parcel was = *air;
    double around = virtual_temperature(level->theta, level->qv, level->exner);
    if (!parcel_is_cloudy(air) && level->exner < air->base_exner) {
        const double below = virtual_temperature(was.theta, was.qv, was.exner) - was.excess;
        const double share = (was.exner - air->base_exner) / (was.exner - level->exner);
        around = below + share * (around - below);
        air->z += share * (level->z - was.z);
        air->exner = air->base_exner;
    } else {
        if (parcel_is_cloudy(air))
            follow_pseudo_adiabat(air, level->exner);
        air->z = level->z;
        air->exner = level->exner;
        air->next++;
    }
    air->excess = virtual_temperature(air->theta, air->qv, air->exner) - around;
    air->work += 0.5 * (was.excess + air->excess) * depth_between(was.exner, air->exner);
    return true;
}

/* A height on the parcel's way, and the work done on it up to there. */
typedef struct waypoint {
    double z, work;
} waypoint;

static bool is_buoyant(const lifted_parcel *air) {
    return air->excess > NEUTRAL;
}

/* Where the excess is 0, between a buoyant place and one that is not. */
static waypoint crossing(const lifted_parcel *low, const lifted_parcel *high) {
    const double share = fmin(fmax(low->excess / (low->excess - high->excess), 0.0), 1.0);
    return (waypoint){low->z + share * (high->z - low->z),
                      low->work +
                          0.5 * low->excess * share * depth_between(low->exner, high->exner)};
}

/* The parcel is free where it first turns buoyant in cloud. But if that is at or near its cloud
 * base, and a cap above takes more than it has gained since, it is free only above the cap. */
parcel_indices parcel_survey(lifted_parcel air) {
    parcel_indices found = {.origin = air.z, .lcl = parcel_is_cloudy(&air) ? air.z : NAN};
    waypoint freed = {NAN, 0.0}, spent = {NAN, 0.0};
    lifted_parcel reported = air;
    bool has_turned = false;
    for (lifted_parcel low = air; parcel_rise(&air); low = air) {
        reported = air.z <= air.profile->vapour_top ? air : reported;
        if (!parcel_is_cloudy(&air))
            continue;
        if (!parcel_is_cloudy(&low)) {
            found.lcl = air.z;
            freed = is_buoyant(&air) ? (waypoint){air.z, air.work} : freed;
        } else if (is_buoyant(&low) && !is_buoyant(&air)) {
            spent = crossing(&low, &air);
        } else if (!is_buoyant(&low) && is_buoyant(&air) && !has_turned) {
            const waypoint turn = crossing(&low, &air);
            freed = isnan(freed.z) || turn.work < freed.work ? turn : freed;
            has_turned = turn.z > found.lcl + NEAR_BASE;
        }
    }
    found.lfc = freed.z;
    found.is_cut_short = !isnan(freed.z) && is_buoyant(&air);
    found.el = found.is_cut_short ? NAN : spent.z;
    found.cape = fmax((found.is_cut_short ? air.work : spent.work) - freed.work, 0.0);
    found.cin = fmin(freed.work, 0.0);
    if (isnan(freed.z) && air.base_exner > 0.0 && pressure_of(air.exner) > DEEP_ENOUGH)
        found.cape = found.cin = NAN;
    found.reported_cape = reported.z > freed.z && is_buoyant(&reported)
                              ? fmin(fmax(reported.work - freed.work, 0.0), found.cape)
                              : found.cape;
    return found;
}
