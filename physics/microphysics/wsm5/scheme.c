#include <stddef.h>
#include <string.h>

#include "base/common.h"
#include "physics/microphysics/call.h"
#include "physics/microphysics/wsm5/arrays.h"
#include "physics/microphysics/wsm5/coefficients.h"
#include "physics/microphysics/wsm5/constants.h"

#define ROW(array) [(array)-MP_ROWS]

/* clang-format off */
static const field_info FIELDS[] = {
    ROW(WSM5_QC) = {"qc", "QCLOUD", "kg kg-1", "cloud water mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD | IS_DROPLETS, NULL},
    ROW(WSM5_QR) = {"qr", "QRAIN", "kg kg-1", "rain mixing ratio", AT_CELLS, CONDENSATE, NULL},
    ROW(WSM5_QI) = {"qi", "QICE", "kg kg-1", "cloud ice mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD | IS_FROZEN, NULL},
    ROW(WSM5_QS) = {"qs", "QSNOW", "kg kg-1", "snow mixing ratio", AT_CELLS, CONDENSATE | IS_FROZEN, NULL},
    ROW(WSM5_PRECIPITATION) = {"rain", "RAINNC", "mm", "accumulated precipitation", AT_COLUMNS, IS_TOTAL | IS_WATER, "lwe_thickness_of_precipitation_amount"},
    ROW(WSM5_SNOWFALL) = {"snow", "SNOWNC", "mm", "accumulated snow and ice", AT_COLUMNS, IS_TOTAL, "lwe_thickness_of_snowfall_amount"},
    ROW(WSM5_STEP_PRECIPITATION) = {"step_rain", "RAINNCV", "mm", "TIME-STEP NONCONVECTIVE PRECIPITATION", AT_COLUMNS, IS_OUTPUT, NULL},
    ROW(WSM5_STEP_SNOWFALL) = {"step_snow", "SNOWNCV", "mm", "TIME-STEP NONCONVECTIVE SNOW AND ICE", AT_COLUMNS, IS_OUTPUT, NULL},
    ROW(WSM5_FROZEN_FRACTION) = {"frozen_fraction", "SR", "-", "fraction of frozen precipitation", AT_COLUMNS, IS_OUTPUT, NULL},
    ROW(WSM5_CLOUD_RADIUS) = {"cloud_radius", "RE_CLOUD", "m", "Effective radius cloud water", AT_CELLS, IS_OUTPUT, NULL},
    ROW(WSM5_ICE_RADIUS) = {"ice_radius", "RE_ICE", "m", "Effective radius cloud ice", AT_CELLS, IS_OUTPUT, NULL},
    ROW(WSM5_SNOW_RADIUS) = {"snow_radius", "RE_SNOW", "m", "Effective radius snow", AT_CELLS, IS_OUTPUT, NULL},
};
/* clang-format on */

static const char *const WRF_DESCRIPTIONS[COUNT_OF(FIELDS)] = {
    ROW(WSM5_QC) = "Cloud water mixing ratio",
    ROW(WSM5_QR) = "Rain water mixing ratio",
    ROW(WSM5_QI) = "Ice mixing ratio",
    ROW(WSM5_QS) = "Snow mixing ratio",
    ROW(WSM5_PRECIPITATION) = "ACCUMULATED TOTAL GRID SCALE PRECIPITATION",
    ROW(WSM5_SNOWFALL) = "ACCUMULATED TOTAL GRID SCALE SNOW AND ICE",
};

/* The parameters lie as the members of pileus_wsm5_constants do. */
#define CONSTANT(name, usual, low, high)                                                           \
    [offsetof(pileus_wsm5_constants, name) / sizeof(float)] = {#name, usual, low, high}

/* The ranges hold the values that models of the Earth use. Within them ice saturates before water
 * does, and snow is porous, both of which the kernels rely on. */
static const scheme_parameter PARAMETERS[] = {
    CONSTANT(gas_ratio, R_DRY / R_VAPOUR, 0.6f, 0.65f),
    CONSTANT(r_vapour, R_VAPOUR, 450.0f, 470.0f),
    CONSTANT(cp_dry, CP_DRY, 950.0f, 1050.0f),
    CONSTANT(cp_vapour, CP_VAPOUR, 1800.0f, 2000.0f),
    CONSTANT(c_liquid, C_LIQUID, 4100.0f, 4250.0f),
    CONSTANT(c_ice, C_ICE, 2050.0f, 2200.0f),
    CONSTANT(t_melt, T_MELT, 270.0f, 276.0f),
    CONSTANT(e_triple, E_TRIPLE, 590.0f, 630.0f),
    CONSTANT(l_vaporisation, L_VAPORISATION, 2.4e6f, 2.52e6f),
    CONSTANT(l_sublimation, L_SUBLIMATION, 2.82e6f, 2.9e6f),
    CONSTANT(l_fusion, L_FUSION, 3e5f, 4e5f),
    CONSTANT(rho_reference, RHO_REFERENCE, 1.0f, 1.5f),
    CONSTANT(rho_water, RHO_WATER, 950.0f, 1050.0f),
    CONSTANT(rho_snow, RHO_SNOW, 10.0f, 800.0f),
    CONSTANT(q_tiny, Q_TINY, 1e-20f, 1e-10f),
};

static void set_coefficients(const float *parameters, float h, float *coefficients) {
    pileus_wsm5_constants constants;
    memcpy(&constants, parameters, sizeof constants);
    const wsm5_coefficients co = wsm5_coefficients_make(constants, h);
    _Static_assert(sizeof co <= MOST_COEFFICIENTS * sizeof(float), "raise MOST_COEFFICIENTS");
    memcpy(coefficients, &co, sizeof co);
}

DECLARE_HOST_KERNELS(wsm5);

const microphysics_scheme wsm5_scheme = {
    .name = "wsm5",
    .title = "WSM5",
    .mp_physics = 4,
    .fields = FIELDS,
    .field_count = COUNT_OF(FIELDS),
    .wrf_descriptions = WRF_DESCRIPTIONS,
    .parameters = PARAMETERS,
    .parameter_count = COUNT_OF(PARAMETERS),
    .substep = 120.0f,
    .set_coefficients = set_coefficients,
    HOST_KERNELS(wsm5),
};
