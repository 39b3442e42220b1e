/* A sounding's shear, storm motion (Bunkers and others, 2000) and helicity. */
#include "src/case/sounding.h"

static const double STEERING_TOP = 6000.0, END_LAYER = 500.0;
static const double DEVIATION = 7.5;    /* m/s from the mean wind, at right angles to the shear */
static const double LEAST_SHEAR = 0.01; /* m/s; less is rounding, and has no direction */

static double length_of(double u, double v) {
    return sqrt(u * u + v * v);
}

static double shear_to(const sounding *profile, double top) {
    const sounding_level *ground = profile->levels, aloft = sounding_at(profile, top);
    return top <= profile->wind_top ? length_of(aloft.u - ground->u, aloft.v - ground->v) : NAN;
}

static wind_vector mean_wind(const sounding *profile, double bottom, double top) {
    const sounding_level mean = sounding_mean(profile, bottom, top);
    return (wind_vector){mean.u, mean.v};
}

/* Twice the area that the wind, as the storm feels it, sweeps out clockwise on the hodograph. */
static double helicity_to(const sounding *profile, wind_vector storm, double top) {
    double sum = 0.0;
    sounding_level low = profile->levels[0];
    for (int k = 1; low.z < top; k++) {
        const sounding_level high = sounding_level_up_to(profile, k, top);
        sum += (high.u - storm.u) * (low.v - storm.v) - (low.u - storm.u) * (high.v - storm.v);
        low = high;
    }
    return sum;
}

wind_indices sounding_wind_indices(const sounding *profile) {
    const wind_vector unknown = {NAN, NAN};
    wind_indices wind = {.shear_1km = shear_to(profile, 1000.0),
                         .shear_6km = shear_to(profile, STEERING_TOP),
                         .mean = unknown,
                         .right_mover = unknown,
                         .left_mover = unknown,
                         .srh_1km = NAN,
                         .srh_3km = NAN};
    if (profile->wind_top < STEERING_TOP)
        return wind;
    wind.mean = mean_wind(profile, 0.0, STEERING_TOP);
    const wind_vector low = mean_wind(profile, 0.0, END_LAYER);
    const wind_vector high = mean_wind(profile, STEERING_TOP - END_LAYER, STEERING_TOP);
    const double shear = length_of(high.u - low.u, high.v - low.v);
    if (shear < LEAST_SHEAR)
        return wind;
    const wind_vector right = {DEVIATION * (high.v - low.v) / shear,
                               DEVIATION * (low.u - high.u) / shear};
    wind.right_mover = (wind_vector){wind.mean.u + right.u, wind.mean.v + right.v};
    wind.left_mover = (wind_vector){wind.mean.u - right.u, wind.mean.v - right.v};
    wind.srh_1km = helicity_to(profile, wind.right_mover, 1000.0);
    wind.srh_3km = helicity_to(profile, wind.right_mover, 3000.0);
    return wind;
}
