/* A sounding, in any of the formats that docs/soundings.md describes. */
#ifndef CASE_SOUNDING_H
#define CASE_SOUNDING_H

#include "src/case/case.h"

typedef struct sounding_level {
    double z; /* above the ground */
    double theta, qv, u, v;
    double exner; /* in hydrostatic balance */
} sounding_level;

typedef struct sounding {
    const char *path;
    const messenger *messages;
    double surface_pressure;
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

/* Sets each level's exner, from the ground upwards. */
void sounding_balance(sounding *profile);

/* Above the top, theta keeps its slope and the rest their values. */
sounding_level sounding_at(const sounding *profile, double z);

typedef struct sounding_indices {
    double cape, cin, shear;
} sounding_indices;

sounding_indices sounding_survey(const sounding *profile);

#define DRY_QV 4e-6 /* the stratosphere's */

#endif
