/* The parcels that a sounding is judged by, as MetPy chooses them. */
#include "src/case/lifting.h"

static const double MIXED_DEPTH = 1e4, UNSTABLE_DEPTH = 3e4; /* Pa */

/* NaN if that is above the top. */
static double height_of(const sounding *profile, double pressure) {
    const double exner = exner_of(pressure);
    for (const sounding_level *low = profile->levels; low < profile->levels + profile->count - 1;
         low++)
        if (low[1].exner <= exner)
            return low->z +
                   (low[1].z - low->z) * (low->exner - exner) / (low->exner - low[1].exner);
    return NAN;
}

/* The layer is taken as mixed, so the parcel meets the sounding's own air only above it. */
static bool mix_lowest_layer(const sounding *profile, lifted_parcel *air) {
    const double top = height_of(profile, profile->surface_pressure - MIXED_DEPTH);
    if (isnan(top))
        return false;
    sounding_level start = sounding_mean(profile, 0.0, top);
    start.z = 0.0;
    start.exner = profile->levels->exner;
    *air = parcel_at(profile, start);
    air->next = sounding_level_above(profile, top);
    return true;
}

/* Equations 21, 24 and 39 of Bolton (1980). */
static double equivalent_theta(const sounding_level *air) {
    if (air->qv <= 0.0)
        return air->theta;
    const double pressure = pressure_of(air->exner), temperature = air->theta * air->exner;
    const double vapour = pressure * air->qv / (R_DRY_D / R_VAPOUR_D + air->qv);
    const double at_base =
        55.0 + 2840.0 / (3.5 * exact_log(temperature) - exact_log(vapour / 100.0) - 4.805);
    return temperature / exner_of(pressure - vapour) *
           exact_pow(temperature / at_base, 0.28 * air->qv) *
           exact_exp(air->qv * (1.0 + 0.448 * air->qv) * (3036.0 / at_base - 1.78));
}

static sounding_level most_unstable_level(const sounding *profile) {
    const double least_exner = exner_of(fmax(profile->surface_pressure - UNSTABLE_DEPTH, 1e4));
    const sounding_level *best = profile->levels;
    for (int k = 1; k < profile->count && profile->levels[k].exner >= least_exner; k++)
        if (equivalent_theta(&profile->levels[k]) > equivalent_theta(best))
            best = &profile->levels[k];
    return *best;
}

bool parcel_choose(const sounding *profile, parcel_choice choice, lifted_parcel *air) {
    if (choice == MIXED_LAYER_PARCEL)
        return mix_lowest_layer(profile, air);
    *air = parcel_at(profile,
                     choice == SURFACE_PARCEL ? profile->levels[0] : most_unstable_level(profile));
    return true;
}

static parcel_indices lift(const sounding *profile, parcel_choice choice) {
    lifted_parcel air;
    if (parcel_choose(profile, choice, &air))
        return parcel_survey(air);
    return (parcel_indices){
        .cape = NAN, .cin = NAN, .reported_cape = NAN, .lcl = NAN, .lfc = NAN, .el = NAN};
}

static double precipitable_water(const sounding *profile) {
    if (sounding_at(profile, sounding_top(profile)).exner > exner_of(DEEP_ENOUGH))
        return NAN;
    double sum = 0.0;
    for (const sounding_level *low = profile->levels;
         low < profile->levels + profile->count - 1 && low[1].exner > 0.0; low++)
        sum += 0.5 * (low->qv + low[1].qv) * (pressure_of(low->exner) - pressure_of(low[1].exner));
    return sum / GRAVITY_D;
}

sounding_indices sounding_survey(const sounding *profile) {
    return (sounding_indices){.surface = lift(profile, SURFACE_PARCEL),
                              .mixed_layer = lift(profile, MIXED_LAYER_PARCEL),
                              .most_unstable = lift(profile, MOST_UNSTABLE_PARCEL),
                              .wind = sounding_wind_indices(profile),
                              .precipitable_water = precipitable_water(profile)};
}

static text_value energies_of(const parcel_indices *parcel) {
    if (isnan(parcel->cape))
        return formatted("CAPE unknown");
    return formatted("CAPE %s%ld J/kg, CIN %ld J/kg", parcel->is_cut_short ? "over " : "",
                     lround(parcel->cape), lround(parcel->cin));
}

text_value sounding_summary(const sounding_indices *indices) {
    return formatted("%s at the surface; mixed-layer %s; shear %.1f m/s from 0 to 6 km",
                     energies_of(&indices->surface).text, energies_of(&indices->mixed_layer).text,
                     indices->wind.shear_6km);
}
