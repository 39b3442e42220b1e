/* A storm that is drawn from formulas. */
#include <math.h>

#include "base/constants.h"
#include "base/exact_math.h"
#include "src/fields/patch.h"

static const double TROPOPAUSE = 12000.0;

typedef struct sounding_level {
    double z, theta, exner, pressure, t;
    double humidity, over_water, over_ice; /* the last two are saturation mixing ratios */
} sounding_level;

static double theta_at(double z) {
    if (z < TROPOPAUSE)
        return 300.0 + 43.0 * exact_pow(z / TROPOPAUSE, 1.25);
    return 343.0 * exact_exp(GRAVITY_D * (z - TROPOPAUSE) / (CP_DRY_D * 213.0));
}

/* Tetens' formula. */
static double saturation(const sounding_level *level, double a, double b) {
    const double e = E_TRIPLE_D * exact_exp(a * (level->t - 273.16) / (level->t - b));
    return 0.622 * e / (level->pressure - e);
}

/* Hydrostatic: the Exner function falls by g dz/(cp theta). */
static sounding_level level_above(const sounding_level *below, double z) {
    sounding_level level = {.z = z, .theta = theta_at(z)};
    level.exner =
        below->exner - GRAVITY_D * (z - below->z) / (CP_DRY_D * 0.5 * (level.theta + below->theta));
    level.pressure = P_REFERENCE_D * exact_pow(level.exner, (double)(CP_DRY / R_DRY));
    level.t = level.theta * level.exner;
    level.humidity = 1.0 - 0.75 * exact_pow(fmin(z / TROPOPAUSE, 1.0), 1.25);
    level.over_water = saturation(&level, 17.27, 35.86);
    level.over_ice = fmin(level.over_water, saturation(&level, 21.875, 7.66));
    return level;
}

/* 1 in the middle, and exactly 0 from a squared distance of 1 outward. */
static double bump(double distance_squared) {
    return distance_squared < 1.0 ? (1.0 - distance_squared) * (1.0 - distance_squared) : 0.0;
}

static double layer(double z, double bottom, double top) {
    const double from_middle = (2.0 * z - bottom - top) / (top - bottom);
    return bump(from_middle * from_middle);
}

/* How deep a column is inside each part of the storm, from 0 to 1. */
typedef struct storm_parts {
    double tower, shaft, anvil;
} storm_parts;

static double ellipse(double x, double y, double radius_x, double radius_y) {
    return bump(x * x / (radius_x * radius_x) + y * y / (radius_y * radius_y));
}

/* x and y are fractions of the domain. A storm that is everywhere has the proportions of a
 * supercell: mostly anvil, with rain under part of it. */
static storm_parts parts_at(sample_kind kind, double x, double y) {
    if (kind == SAMPLE_CLEAR)
        return (storm_parts){0.0, 0.0, 0.0};
    if (kind == SAMPLE_IN_SOUTH_WEST)
        return (storm_parts){ellipse(x - 0.22, y - 0.22, 0.12, 0.12),
                             ellipse(x - 0.27, y - 0.25, 0.17, 0.15),
                             ellipse(x - 0.34, y - 0.30, 0.32, 0.27)};
    return (storm_parts){ellipse(x - 0.5, y - 0.5, 0.6, 0.12), ellipse(x - 0.5, y - 0.5, 0.9, 0.25),
                         ellipse(x - 0.5, y - 0.5, 1.0, 1.0)};
}

static void fill_cell(model_patch *patch, ptrdiff_t at, const sounding_level *air,
                      storm_parts parts) {
    const double cloud = parts.tower * layer(air->z, 1000.0, 9000.0);
    const double ice = parts.anvil * layer(air->z, 7000.0, 14500.0);
    const double snow = parts.shaft * layer(air->z, 3000.0, 12000.0) + 0.3 * ice;
    double qv = fmin(air->humidity * air->over_water, 0.014);
    if (ice > 0.0)
        qv = (0.9 + 0.2 * ice) * air->over_ice;
    if (cloud > 0.0)
        qv = (1.0 + 0.01 * cloud) * air->over_water;
    float *const *array = patch->array;
    array[MP_THETA][at] = (float)air->theta;
    array[MP_QV][at] = (float)qv;
    const double rain = 6e-3 * parts.shaft * layer(air->z, -4000.0, 6000.0);
    /* Frozen precipitation after the first kind is rimed, and so lies in and under the tower. */
    const double rimed = (7e-3 * parts.tower + 1e-3 * parts.shaft) * layer(air->z, 1500.0, 11500.0);
    for (int row = 0, frozen = 0; row < patch->scheme->field_count; row++) {
        const field_info *field = &patch->scheme->fields[row];
        const double amount = field_has(field, FROZEN_CLOUD)   ? 3e-4 * ice
                              : field_has(field, LIQUID_CLOUD) ? 2.5e-3 * cloud
                              : field_has(field, FROZEN_PRECIPITATION)
                                  ? (frozen++ ? rimed : 4e-3 * snow)
                                  : rain;
        if (field_has(field, IS_CARRIED))
            array[MP_ROWS + row][at] = field_has(field, CONDENSATE) ? (float)amount : 0.0f;
    }
    array[MP_PRESSURE][at] = (float)air->pressure;
    array[MP_EXNER][at] = (float)air->exner;
    array[MP_DENSITY][at] = (float)(air->pressure / (air->t * (R_DRY_D + (double)R_VAPOUR * qv)));
    array[MP_THICKNESS][at] = (float)(SAMPLE_STORM_TOP / patch->domain.nz);
}

void sample_storm_fill(model_patch *patch, sample_kind kind) {
    const domain_size size = patch->domain;
    sounding_level air = {.theta = 300.0, .exner = 1.0};
    for (int k = 0; k < size.nz; k++) {
        air = level_above(&air, (k + 0.5) * SAMPLE_STORM_TOP / size.nz);
        for (int y = 0; y < patch->box.ny; y++)
            for (int x = 0; x < patch->box.nx; x++)
                fill_cell(patch, grid_cell(&patch->grid, x, y, k), &air,
                          parts_at(kind, (patch->box.x + x + 0.5) / size.nx,
                                   (patch->box.y + y + 0.5) / size.ny));
    }
    microphysics_call call;
    if (patch_call(patch, &(microphysics_settings){.dt = 1.0f}, &call, NULL) == PILEUS_OK)
        for (int n = 0; n < patch->scheme->number_count; n++)
            microphysics_supply_number(&call, patch->scheme->numbers[n]);
}
