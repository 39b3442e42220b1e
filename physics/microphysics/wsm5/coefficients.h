/* What the kernels need of the constants that a caller may set, worked out once for a call. */
#ifndef WSM5_COEFFICIENTS_H
#define WSM5_COEFFICIENTS_H

#include "pileus/wsm5.h"

/* log2(e/e0) = a log2(Tt/T) + b (1 - Tt/T) at saturation. */
typedef struct saturation_curve {
    float a, b;
    float a_per_kelvin; /* log2(e) a/Tt, for a cheap bound */
} saturation_curve;

/* S^4 = per_content rho q/G, except for a mere trace, which counts as `trace_content`. */
typedef struct size_law {
    float per_content, trace_content;
} size_law;

typedef struct wsm5_coefficients {
    float h; /* a sub-step, in seconds */
    float t_melt, t_triple, e_triple, gas_ratio, r_vapour, tiny, rho_reference;
    float l_vaporisation, l_sublimation, l_fusion;
    float cp_dry, cp_per_vapour, lv_per_kelvin;
    saturation_curve water, ice;
    float bound_scale;       /* e0 Rd/Rv */
    float conduction_factor; /* K Rv/mu */
    size_law rain, snow;
    float cloud_threshold; /* qc0, above which cloud turns to rain */

    /* Each process's leading factor, times h. */
    float autoconversion, rain_sweep, snow_sweep, snow_area, ice_surface;
    float melting, cloud_freezing, rain_freezing;

    float rho_water, rho_snow; /* for the diagnostics */
} wsm5_coefficients;

wsm5_coefficients wsm5_coefficients_make(pileus_wsm5_constants constants, float h);

#endif
