/* A toy scheme, which shows that a scheme is one folder and one line. Vapour condenses to cloud,
 * cloud turns to drizzle and drizzle to rain, and those two fall at fixed speeds. The dye is
 * a row and nothing more. */
#ifndef DRIZZLE_ARRAYS_H
#define DRIZZLE_ARRAYS_H

#include "physics/microphysics/call.h"
#include "physics/microphysics/common/saturation.h"

enum {
    TOY_CLOUD = MP_ROWS,
    DRIZZLE,
    TOY_RAIN,
    DYE,
    ALL_LANDED,
    DRIZZLE_LANDED,
    RAIN_LANDED,
    CONDENSATION
};
enum { SPECIES = 3 };

typedef struct drizzle_coefficients {
    saturation_law saturation;
    float converted; /* the share of the cloud, and of the drizzle, in a sub-step */
    float drizzle_speed;
} drizzle_coefficients;

#endif
