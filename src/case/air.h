/* Moist air, in SI units. */
#ifndef CASE_AIR_H
#define CASE_AIR_H

#include <math.h>

#include "base/constants.h"
#include "base/exact_math.h"

static inline double exner_of(double pressure) {
    return exact_pow(pressure / P_REFERENCE_D, R_DRY_D / CP_DRY_D);
}

static inline double pressure_of(double exner) {
    return P_REFERENCE_D * (exner * exner * exner) * sqrt(exner); /* cp / R is 7/2 */
}

/* Virtual temperature over temperature. */
static inline double virtual_factor(double qv) {
    return (1.0 + qv * (R_VAPOUR_D / R_DRY_D)) / (1.0 + qv);
}

/* The mixing ratio over water (Bolton, 1980). */
static inline double saturation_qv(double temperature, double pressure) {
    const double t = fmax(temperature, 100.0);
    const double vapour = fmin(
        BOLTON_E0_D * exact_exp(BOLTON_A_D * (t - T_MELT_D) / (t - BOLTON_T1_D)), 0.5 * pressure);
    return R_DRY_D / R_VAPOUR_D * vapour / (pressure - vapour);
}

#endif
