/* The constants that a caller may set, and what the kernels need of them, worked out once for a
 * call. Units are SI, and the symbols are those of docs/wsm5.md and docs/wsm6.md. */
#ifndef WSM_COEFFICIENTS_H
#define WSM_COEFFICIENTS_H

#include <stddef.h>

#include "physics/microphysics/common/saturation.h"
#include "physics/microphysics/scheme.h"
#include "pileus/wsm5.h"

#define Q_TRACE 1e-9f
#define MOST_SNOW_INTERCEPT 1e11f

/* N(D) = N0 exp(-D/S) particles per metre of diameter, each falling at a D^b F. */
typedef struct particle_parameters {
    float intercept, a, b;
} particle_parameters;

/* WSM5 has those before the graupel's. */
typedef struct wsm_parameters {
    pileus_wsm5_constants model;
    particle_parameters rain, snow;
    float ice_a, ice_b;
    float droplet_number, autoconversion_radius, ice_threshold;

    particle_parameters graupel;
    float rho_graupel, graupel_trace_size, snow_threshold;
} wsm_parameters;

#define WSM_PARAMETER(member) (int)(offsetof(wsm_parameters, member) / sizeof(float))
enum { WSM_PARAMETER_COUNT = sizeof(wsm_parameters) / sizeof(float) };
extern const scheme_parameter WSM_PARAMETERS[WSM_PARAMETER_COUNT];

/* Of rain, snow or graupel. Snow's intercept is also multiplied by G, which these leave out. */
typedef struct particle_law {
    float per_content, trace_content; /* S^4 = per_content rho q; a trace counts as that much */
    float b, speed;                   /* the mass falls at speed S^b F */
    float still, moving;              /* the surface is still S^2 + moving W S^(2.5 + b/2) */
    float area, sweep;                /* h (pi/4) N0, and that times a Gamma(3 + b) */
    float intercept, density;
} particle_law;

typedef struct wsm_coefficients {
    float h; /* a sub-step, in seconds */
    float t_melt, r_vapour, tiny, rho_reference;
    float l_vaporisation, l_sublimation, l_fusion;
    float cp_dry, cp_per_vapour, lv_per_kelvin;
    saturation_law saturation;
    float conduction_factor; /* K Rv/mu */
    particle_law rain, snow, graupel;
    float most_log_intercept; /* log2 of the greatest G */
    float ice_a, ice_b;
    float droplet_number;
    float cloud_threshold, ice_threshold, snow_threshold; /* above which each is converted */

    /* Each process's leading factor, times h. */
    float autoconversion, ice_surface, snow_melting, cloud_freezing, rain_freezing;
    float graupel_melting, drop_sweep;
    float melted_per_kelvin; /* by the heat of collected water, for each kg of it */
} wsm_coefficients;

/* A scheme's set_coefficients(). WSM5's parameters of graupel are 0. */
void wsm_set_coefficients(const float *parameters, float h, float *coefficients);

#endif
