/* Moist air in SI units, and a sounding of it in any of the formats of docs/soundings.md. */
#ifndef CASE_SOUNDING_H
#define CASE_SOUNDING_H

#include <math.h>

#include "base/constants.h"
#include "base/exact_math.h"
#include "src/case/case.h"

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

/* The temperature at which that is the saturation_qv(). */
static inline double dew_point(double qv, double pressure) {
    const double x = exact_log(pressure * qv / (R_DRY_D / R_VAPOUR_D + qv) / BOLTON_E0_D);
    return (BOLTON_A_D * T_MELT_D - x * BOLTON_T1_D) / (BOLTON_A_D - x);
}

typedef struct sounding_level {
    double z; /* above the ground */
    double theta, qv, u, v;
    double exner; /* in hydrostatic balance */
} sounding_level;

typedef struct sounding {
    const char *path;
    const messenger *messages;
    double surface_pressure;
    double wind_top;        /* up to which the wind is known; negative if it is nowhere */
    double vapour_top;      /* above which the air is only taken to be dry */
    int count;              /* at least 2 */
    sounding_level *levels; /* rising from the ground; every quantity is linear between them */
} sounding;

/* The text's lines end in LF. Free the levels whatever happens. */
pileus_status sounding_read(const char *path, const char *whole, const messenger *messages,
                            sounding *profile, pileus_error *error);

static inline double sounding_top(const sounding *profile) {
    return profile->levels[profile->count - 1].z;
}

/* Adds levels up to `height` at least, of dry air with the top's temperature and wind. */
pileus_status sounding_extend(sounding *profile, double height, pileus_error *error);

/* Of the wind's departure from that at the ground. */
void sounding_scale_shear(sounding *profile, double scale);

/* Theta is kept. It warns if any air had to be kept from saturation. */
pileus_status sounding_scale_vapour(sounding *profile, double scale, pileus_error *error);

/* Sets each level's exner, from the ground upwards. */
void sounding_balance(sounding *profile);

/* Above the top, theta keeps its slope and the rest their values. */
sounding_level sounding_at(const sounding *profile, double z);

/* The first level above that height; `count` if there is none. */
int sounding_level_above(const sounding *profile, double z);

/* Level k, or the air at `top` if that is lower or there is no such level. */
sounding_level sounding_level_up_to(const sounding *profile, int k, double top);

/* A layer's theta, vapour and wind, averaged by mass. */
sounding_level sounding_mean(const sounding *profile, double bottom, double top);

sounding_indices sounding_survey(const sounding *profile);
wind_indices sounding_wind_indices(const sounding *profile);

/* In Pa. Of a sounding that ends lower, the water and any lack of CAPE are not known. */
#define DEEP_ENOUGH 5e4

#define DRY_QV 4e-6 /* the stratosphere's */

#endif
