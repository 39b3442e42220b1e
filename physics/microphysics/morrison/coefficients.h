/* The constants of Morrison's scheme, and what the kernels need of those that a caller may set.
 * Units are SI, and the symbols are those of docs/morrison.md. */
#ifndef MORRISON_COEFFICIENTS_H
#define MORRISON_COEFFICIENTS_H

#include "physics/microphysics/morrison/arrays.h"

#include "base/constants.h"
#include "physics/microphysics/common/saturation.h"

#define Q_TINY 1e-14f
#define Q_TRACE 1e-8f
#define Q_HEAVY 1e-4f /* from here on, precipitation splinters rime and makes graupel */
#define HEAVY_CLOUD 5e-4f
#define RHO_STANDARD (85000.0f / (287.15f * T_MELT)) /* rho0 */
#define LF (3.4837e6f - 3.1484e6f)                   /* Ls - Lv, at any temperature */
#define LEAST_DROPLET 1e-6f
#define GREATEST_DROPLET 60e-6f

/* Of spheres that have an exponential spectrum of diameters, and fall at a D^b F. */
typedef struct particle_law {
    float density;
    float least_per_mass, most_per_mass; /* n/q at the greatest mean size, and at the least */
    float log_volume;                    /* log2 of S^3 n/q */
    float a, b;
    float mass_speed, number_speed, top_speed; /* Gamma(4 + b)/6, Gamma(1 + b) and Vmax */
    float sweep;                               /* dt (pi/4) Gamma(3 + b) */
    float still, moving;                       /* 2 pi f1, and 2 pi f2 Gamma(2.5 + b/2) */
} particle_law;

typedef struct morrison_coefficients {
    float dt;
    particle_law law[GRAUPEL + 1 - RAIN];
    saturation_law bound; /* below the true saturation, for the survey */

    float droplet_number, cloud_threshold;
    float shape;                         /* mu, where the cloud has that number */
    float least_droplets, most_droplets; /* nc/qc at the limits of size */
    float droplet_log_volume;            /* log2 of Sc^3 nc/qc */
    float snow_size;                     /* D0, from which ice is snow */
    float per_new_drop, per_new_flake;   /* particles in a kg */
    float nucleus_mass, splinter_mass;

    /* Each process's leading factor. */
    float aggregation, drop_mass, riming, rimed_number, density_ratio_squared;
} morrison_coefficients;

LANE_FN const particle_law *law_of(const morrison_coefficients *co, int species) {
    return &co->law[species - RAIN];
}

/* mu = clamp(1/(5.714e-10 nc p/(287.15 T) + 0.2714)^2 - 1, 2, 10), for `number` droplets in a m3.
 */
LANE_FN lane droplet_shape(lane number) {
    const lane dispersion = lane_fma(number, 5.714e-10f * R_DRY / 287.15f, 0.2714f);
    return lane_clamp(1.0f / (dispersion * dispersion) - 1.0f, 2.0f, 10.0f);
}

/* m = (pi/6) rho_w (mu + 1)(mu + 2)(mu + 3): the mean droplet weighs m Sc^3. */
LANE_FN lane droplet_mass_factor(float rho_water, lane shape) {
    return (PI_F / 6.0f * rho_water) * (shape + 1.0f) * (shape + 2.0f) * (shape + 3.0f);
}

enum { MORRISON_PARAMETER_COUNT = 14 };
extern const scheme_parameter MORRISON_PARAMETERS[MORRISON_PARAMETER_COUNT];

void morrison_set_coefficients(const float *parameters, float dt, float *coefficients);

#endif
