/* Moist air, with WRF's constants, in SI units. */
#ifndef CASE_AIR_H
#define CASE_AIR_H

#include <math.h>

#include "base/exact_math.h"

#define GRAVITY 9.81
#define R_DRY 287.0
#define R_VAPOUR 461.6
#define CP_DRY 1004.5
#define LATENT_HEAT 2.5e6
#define P_REFERENCE 1e5
#define FREEZING 273.15

static inline double exner_of(double pressure) {
    return exact_pow(pressure / P_REFERENCE, R_DRY / CP_DRY);
}

static inline double pressure_of(double exner) {
    return P_REFERENCE * (exner * exner * exner) * sqrt(exner); /* cp / R is 7/2 */
}

/* Virtual temperature over temperature. */
static inline double virtual_factor(double qv) {
    return (1.0 + qv * (R_VAPOUR / R_DRY)) / (1.0 + qv);
}

/* The mixing ratio over water (Bolton, 1980). */
static inline double saturation_qv(double temperature, double pressure) {
    const double t = fmax(temperature, 100.0);
    const double vapour =
        fmin(611.2 * exact_exp(17.67 * (t - FREEZING) / (t - 29.65)), 0.5 * pressure);
    return R_DRY / R_VAPOUR * vapour / (pressure - vapour);
}

#endif
