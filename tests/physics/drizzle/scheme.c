#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "tests/physics/drizzle/arrays.h"

/* clang-format off */
static const field_info FIELDS[] = {
    {"qc", "QCLOUD", "kg kg-1", "cloud water mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD | IS_DROPLETS, NULL},
    {"qd", "QDRIZZLE", "kg kg-1", "drizzle mixing ratio", AT_CELLS, CONDENSATE, NULL},
    {"qr", "QRAIN", "kg kg-1", "rain mixing ratio", AT_CELLS, CONDENSATE, NULL},
    {"dye", "DYE", "1", "a field that only the wind changes", AT_CELLS, CARRIED_AMOUNT | IS_SPARSE, NULL},
    {"rain", "RAINNC", "mm", "accumulated precipitation", AT_COLUMNS, IS_TOTAL | IS_WATER, NULL},
    {"drizzle", "DRIZZLENC", "mm", "accumulated drizzle", AT_COLUMNS, IS_TOTAL, NULL},
    {"drops", "DROPSNC", "mm", "accumulated rain", AT_COLUMNS, IS_TOTAL, NULL},
};
static const scheme_rate RATES[] = {
    {{"RATE_COND", "RATE_COND", "kg kg-1 s-1", "vapour condenses", AT_CELLS, IS_RATE, NULL}, MP_QV, TOY_CLOUD},
};
/* clang-format on */

static const scheme_parameter PARAMETERS[] = {
    {"drizzle_speed", "m s-1", 1.0f, 0.1f, 4.0f, .is_key = true}};

static void set_coefficients(const float *parameters, float h, float *coefficients) {
    const saturation_curve water =
        saturation_curve_of(T_MELT, R_VAPOUR, C_LIQUID - CP_VAPOUR, L_VAPORISATION);
    const drizzle_coefficients co = {.saturation = {.t_triple = T_MELT,
                                                    .e_triple = E_TRIPLE,
                                                    .gas_ratio = R_DRY / R_VAPOUR,
                                                    .water = water},
                                     .converted = h / (h + 300.0f),
                                     .drizzle_speed = parameters[0]};
    memcpy(coefficients, &co, sizeof co);
}

DECLARE_HOST_KERNELS(drizzle);

const microphysics_scheme drizzle_scheme = {
    .name = "drizzle",
    .title = "Drizzle",
    .mp_physics = 99,
    .fields = FIELDS,
    .field_count = COUNT_OF(FIELDS),
    .rates = RATES,
    .rate_count = COUNT_OF(RATES),
    .parameters = PARAMETERS,
    .parameter_count = COUNT_OF(PARAMETERS),
    .substep = 60.0f,
    .set_coefficients = set_coefficients,
    HOST_KERNELS(drizzle),
};
