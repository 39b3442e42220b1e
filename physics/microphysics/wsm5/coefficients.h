/* What the kernels need of the constants that a caller may set, worked out once for a call. */
#ifndef WSM5_COEFFICIENTS_H
#define WSM5_COEFFICIENTS_H

#include "physics/microphysics/common/saturation.h"
#include "pileus/wsm5.h"

/* S^4 = per_content rho q/G, except for a mere trace, which counts as `trace_content`. */
typedef struct size_law {
    float per_content, trace_content;
} size_law;

typedef struct wsm5_coefficients {
    float h; /* a sub-step, in seconds */
    float t_melt, r_vapour, tiny, rho_reference;
    float l_vaporisation, l_sublimation, l_fusion;
    float cp_dry, cp_per_vapour, lv_per_kelvin;
    saturation_law saturation;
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
