#include "physics/microphysics/scheme.h"

#include "base/common.h"

#include <stddef.h>

/* clang-format off */
static const field_info FIELDS[] = {
    {"qc", "QCLOUD", "kg kg-1", "cloud water mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD | IS_DROPLETS, NULL},
    {"qr", "QRAIN", "kg kg-1", "rain mixing ratio", AT_CELLS, CONDENSATE, NULL},
    {"qi", "QICE", "kg kg-1", "cloud ice mixing ratio", AT_CELLS, CONDENSATE | IS_CLOUD, NULL},
    {"qs", "QSNOW", "kg kg-1", "snow mixing ratio", AT_CELLS, CONDENSATE, NULL},
    {"rain", "RAINNC", "mm", "accumulated precipitation", AT_COLUMNS, IS_TOTAL | IS_WATER, "lwe_thickness_of_precipitation_amount"},
    {"snow", "SNOWNC", "mm", "accumulated snow and ice", AT_COLUMNS, IS_TOTAL, "lwe_thickness_of_snowfall_amount"},
};
/* clang-format on */

const microphysics_scheme wsm5_scheme = {
    .name = "wsm5", .mp_physics = 4, .fields = FIELDS, .field_count = COUNT_OF(FIELDS)};
