/* A sounding as a function of height, in moist hydrostatic balance. */
#include <stdlib.h>

#include "base/common.h"
#include "src/case/sounding.h"

static const double EXTENSION_STEP = 100.0;

/* Interpolates all but the Exner function, which is not linear in height. */
static sounding_level between(const sounding_level *low, const sounding_level *high, double z) {
    const double reach = (z - low->z) / (high->z - low->z), share = fmin(reach, 1.0);
    const double rise = high->theta - low->theta;
    return (sounding_level){.z = z,
                            .theta = low->theta + (rise > 0.0 ? reach : share) * rise,
                            .qv = low->qv + share * (high->qv - low->qv),
                            .u = low->u + share * (high->u - low->u),
                            .v = low->v + share * (high->v - low->v)};
}

/* d exner / dz = -g / (cp theta_v), by Simpson's rule on four panels. */
static double exner_between(const sounding_level *low, const sounding_level *high, double z) {
    static const double WEIGHTS[] = {1, 4, 2, 4, 2, 4, 2, 4, 1};
    const double step = (z - low->z) / 8.0;
    double sum = 0.0;
    for (int i = 0; i <= 8; i++) {
        const sounding_level air = between(low, high, low->z + i * step);
        sum += WEIGHTS[i] / (air.theta * virtual_factor(air.qv));
    }
    return low->exner - GRAVITY_D / CP_DRY_D * sum * step / 3.0;
}

void sounding_balance(sounding *profile) {
    sounding_level *levels = profile->levels;
    levels[0].exner = exner_of(profile->surface_pressure);
    for (int k = 1; k < profile->count; k++)
        levels[k].exner = exner_between(&levels[k - 1], &levels[k], levels[k].z);
}

sounding_level sounding_at(const sounding *profile, double z) {
    const int high = GREATER(LESSER(sounding_level_above(profile, z), profile->count - 1), 1);
    const int low = high - 1;
    sounding_level level = between(&profile->levels[low], &profile->levels[high], z);
    level.exner = exner_between(&profile->levels[low], &profile->levels[high], z);
    return level;
}

/* At a constant temperature T, theta grows as exp(g z / (cp T)). */
pileus_status sounding_extend(sounding *profile, double height, pileus_error *error) {
    const sounding_level top = profile->levels[profile->count - 1];
    const int added = (int)ceil((height - top.z) / EXTENSION_STEP);
    const double temperature = fmax(top.theta * top.exner, 100.0);
    sounding_level *levels =
        reallocarray(profile->levels, (size_t)profile->count + (size_t)added, sizeof top);
    if (!levels)
        return OUT_OF_MEMORY(error);
    profile->levels = levels;
    for (int a = 1; a <= added; a++) {
        sounding_level *level = &levels[profile->count++];
        *level = top;
        level->z += a * EXTENSION_STEP;
        level->theta *= exact_exp(GRAVITY_D * a * EXTENSION_STEP / (CP_DRY_D * temperature));
        level->qv = fmin(top.qv, DRY_QV);
    }
    sounding_balance(profile);
    return PILEUS_OK;
}

int sounding_level_above(const sounding *profile, double z) {
    int low = 0, high = profile->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (profile->levels[middle].z <= z)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sounding_level sounding_level_up_to(const sounding *profile, int k, double top) {
    return k < profile->count && profile->levels[k].z <= top ? profile->levels[k]
                                                             : sounding_at(profile, top);
}

/* By the trapezoidal rule. It sums departures from the bottom, so a constant is its own mean. */
sounding_level sounding_mean(const sounding *profile, double bottom, double top) {
    const sounding_level first = sounding_at(profile, bottom);
    const double depth = pressure_of(first.exner) - pressure_of(sounding_at(profile, top).exner);
    sounding_level mean = first, low = first;
    for (int k = sounding_level_above(profile, bottom); low.z < top; k++) {
        const sounding_level high = sounding_level_up_to(profile, k, top);
        const double share = (pressure_of(low.exner) - pressure_of(high.exner)) / depth;
        mean.theta += share * (0.5 * (low.theta + high.theta) - first.theta);
        mean.qv += share * (0.5 * (low.qv + high.qv) - first.qv);
        mean.u += share * (0.5 * (low.u + high.u) - first.u);
        mean.v += share * (0.5 * (low.v + high.v) - first.v);
        low = high;
    }
    return mean;
}
