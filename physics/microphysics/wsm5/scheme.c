/* WSM5: Hong, Dudhia and Chen (2004), and Hong and Lim (2006). */
#include "physics/microphysics/wsm5/arrays.h"

#include "physics/microphysics/wsm/coefficients.h"
#include "physics/microphysics/wsm/rows.h"

DECLARE_HOST_KERNELS(wsm5);

const microphysics_scheme wsm5_scheme = {
    .name = "wsm5",
    .title = "WSM5",
    .mp_physics = 4,
    .fields = FIELDS,
    .field_count = COUNT_OF(FIELDS),
    .wrf_descriptions = WRF_DESCRIPTIONS,
    .rates = RATES,
    .rate_count = COUNT_OF(RATES),
    .parameters = WSM_PARAMETERS,
    .parameter_count = WSM_PARAMETER(graupel),
    .substep = 120.0f,
    .set_coefficients = wsm_set_coefficients,
    HOST_KERNELS(wsm5),
};
