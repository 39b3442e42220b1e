/* What a start may lack, and what it may not hold. */
#ifndef MICROPHYSICS_START_H
#define MICROPHYSICS_START_H

#include "base/constants.h"
#include "base/exact_math.h"
#include "physics/microphysics/call.h"

static inline float exner_of(float pressure) {
    const float ratio = pressure / P_REFERENCE;
    return (float)exact_pow((double)ratio, (double)(R_DRY / CP_DRY));
}

static inline float dry_density_of(float pressure, float temperature, float qv) {
    return pressure / (R_DRY * temperature * (1.0f + R_VAPOUR / R_DRY * qv));
}

/* No atmosphere has a value outside it. */
typedef struct valid_range {
    const char *unit; /* NULL where any value will do */
    float low, high;
} valid_range;

static inline bool range_holds(valid_range range, float value) {
    return value >= range.low && value <= range.high;
}

extern const valid_range TEMPERATURE_RANGE;
valid_range array_range(const microphysics_scheme *scheme, int array);

/* Refuses a value in the call's host arrays that is out of its range, naming the cell. */
pileus_status microphysics_check_start(const microphysics_call *call, pileus_error *error);

/* Each sets its own array, in the host's memory. */
void microphysics_supply_exner(const microphysics_call *call);
void microphysics_supply_density(const microphysics_call *call);

#endif
