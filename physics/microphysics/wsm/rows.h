/* The rows of the record of WSM5 or WSM6. */
#ifndef WSM_ROWS_H
#define WSM_ROWS_H

#include "base/common.h"
#include "physics/microphysics/common/rows.h"

/* clang-format off */
static const field_info FIELDS[] = {
    SPECIES_FIELDS
    ROW(MP_RE_CLOUD) = {"cloud_radius", "RE_CLOUD", "m", "Effective radius cloud water", AT_CELLS, IS_OUTPUT, NULL},
    ROW(MP_RE_ICE) = {"ice_radius", "RE_ICE", "m", "Effective radius cloud ice", AT_CELLS, IS_OUTPUT, NULL},
    ROW(MP_RE_SNOW) = {"snow_radius", "RE_SNOW", "m", "Effective radius snow", AT_CELLS, IS_OUTPUT, NULL},
};
/* clang-format on */

static const char *const WRF_DESCRIPTIONS[COUNT_OF(FIELDS)] = {SPECIES_WRF_DESCRIPTIONS};
static const scheme_rate RATES[] = {PROCESSES(MOVE_ROW, CHANGE_ROWS)};

#endif
