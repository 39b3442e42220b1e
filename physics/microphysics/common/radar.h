/* Rayleigh reflectivity at 10 cm, of exponential distributions of sizes. Z is in mm6/m3, and sizes
 * are in mm, which keeps their seventh powers well inside a float's range. */
#ifndef COMMON_RADAR_H
#define COMMON_RADAR_H

#include "base/constants.h"
#include "base/lane_math.h"

#define Z_OF_NOTHING 1e-4f
#define LEAST_DBZ (-35.0f)

/* Particles with N0 exp(-D/S) of them per m4. Where there are none, any values will do. */
typedef struct radar_target {
    lane size, intercept; /* S, in mm, and N0 */
    float density;
} radar_target;

/* WRF's radar code has its own density of air, whatever constants the caller sets. */
LANE_FN lane radar_density(lane t, lane p, lane qv) {
    return 0.622f * p / (R_DRY * t * (lane_max(qv, 1e-10f) + 0.622f));
}

/* `content` is in kg/m3, and `intercept` per m4. */
LANE_FN lane mean_size_mm(lane content, float particle_density, lane intercept) {
    return lane_sqrt(lane_sqrt(content * (1e12f / (PI_F * particle_density)) / intercept));
}

/* The integral of N0 exp(-D/S) D^6 is 720 N0 S^7. */
LANE_FN lane sixth_moment(lane size, lane intercept) {
    const lane cube = size * size * size;
    return 0.720f * intercept * cube * cube * size;
}

/* 50 bins of size, spaced geometrically from 0.1 mm. */
typedef struct size_bins {
    float ratio, width_over_middle, first_middle;
} size_bins;

/* The bins reach 20 mm for snow, and 50 mm for graupel. */
LANE_FN size_bins size_bins_of(bool is_graupel) {
    const size_bins snow = {1.11178446f, 0.106015933f, 0.105441190f};
    const size_bins graupel = {1.13234665f, 0.124372183f, 0.106411778f};
    return is_graupel ? graupel : snow;
}

/* The same integral by WRF's Simpson rule. */
LANE_FN lane binned_sixth_moment(lane size, lane intercept, size_bins bins) {
    const lane decay = -LOG2_E / size;
    float middle = bins.first_middle;
    lane sum = LANE(0.0f);
    for (int bin = 1; bin <= 50; bin++) {
        const float weight = bin == 1 ? 1.0f : bin % 2 == 0 ? 4.0f : 2.0f;
        const float cube = middle * middle * middle;
        sum = lane_fma(lane_exp2(lane_max(middle * decay, -100.0f)), weight * cube * cube * middle,
                       sum);
        middle *= bins.ratio;
    }
    return (1e-3f * bins.width_over_middle / 3.0f) * intercept * sum;
}

/* 10 log10 Z */
LANE_FN lane dbz_of(lane z) {
    return lane_max(3.01029996f * lane_log2(z), LEAST_DBZ);
}

#endif
