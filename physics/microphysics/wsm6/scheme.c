/* WSM6: Hong and Lim (2006), and Dudhia, Hong and Lim (2008). */
#include "physics/microphysics/wsm6/arrays.h"

#include "physics/microphysics/wsm/coefficients.h"
#include "physics/microphysics/wsm/rows.h"

DECLARE_HOST_KERNELS(wsm6);

const microphysics_scheme wsm6_scheme = {
    .name = "wsm6",
    .title = "WSM6",
    .mp_physics = 6,
    .fields = FIELDS,
    .field_count = COUNT_OF(FIELDS),
    .wrf_descriptions = WRF_DESCRIPTIONS,
    .rates = RATES,
    .rate_count = COUNT_OF(RATES),
    .parameters = WSM_PARAMETERS,
    .parameter_count = WSM_PARAMETER_COUNT,
    .hail_key = "hail_opt",
    .substep = 120.0f,
    .set_coefficients = wsm_set_coefficients,
    HOST_KERNELS(wsm6),
};
