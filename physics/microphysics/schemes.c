/* The list of schemes, and the fields that they all have. */
#include <stddef.h>
#include <string.h>

#include "base/common.h"
#include "physics/microphysics/scheme.h"

/* The build defines PILEUS_SCHEMES as SCHEME(name) for each scheme. */
#define SCHEME(name) extern const microphysics_scheme name##_scheme;
PILEUS_SCHEMES
#undef SCHEME

#define SCHEME(name) &name##_scheme,
static const microphysics_scheme *const SCHEMES[] = {PILEUS_SCHEMES};
_Static_assert(COUNT_OF(SCHEMES) <= MOST_SCHEMES, "raise MOST_SCHEMES");

const microphysics_scheme *scheme_at(int index) {
    return index < COUNT_OF(SCHEMES) ? SCHEMES[index] : NULL;
}

const microphysics_scheme *scheme_numbered(int mp_physics) {
    int index = 0;
    while (scheme_at(index) && scheme_at(index)->mp_physics != mp_physics)
        index++;
    return scheme_at(index);
}

const microphysics_scheme *scheme_named(const char *name) {
    int index = 0;
    while (scheme_at(index) && strcmp(scheme_at(index)->name, name) != 0)
        index++;
    return scheme_at(index);
}

int parameter_named(const microphysics_scheme *scheme, const char *name) {
    for (int p = 0; p < scheme->parameter_count; p++)
        if (strcmp(scheme->parameters[p].name, name) == 0)
            return p;
    return -1;
}

/* clang-format off */
const field_info COMMON_MP_FIELDS[MP_ROWS] = {
    [MP_DENSITY] = {"density", NULL, "kg m-3", "density of dry air", AT_CELLS, IS_FIXED, NULL},
    [MP_PRESSURE] = {"pressure", NULL, "Pa", "pressure", AT_CELLS, IS_FIXED, NULL},
    [MP_EXNER] = {"exner", NULL, "1", "Exner function", AT_CELLS, IS_FIXED, NULL},
    [MP_THICKNESS] = {"thickness", NULL, "m", "thickness of the layer", AT_CELLS, IS_FIXED, NULL},
    [MP_REFLECTIVITY] = {"reflectivity", "REFL_10CM", "dBZ", "Radar reflectivity (lamda = 10 cm)", AT_CELLS, IS_OUTPUT, NULL},
    [MP_THETA] = {"theta", "T", "K", "dry potential temperature", AT_CELLS, IS_CARRIED, NULL},
    [MP_QV] = {"qv", "QVAPOR", "kg kg-1", "Water vapor mixing ratio", AT_CELLS, CARRIED_AMOUNT | IS_WATER, NULL},
};
/* clang-format on */

int array_of_kind(const microphysics_scheme *scheme, int kind) {
    for (int a = 0; a < array_count(scheme); a++)
        if (array_has(scheme, a, CONDENSATE) && condensate_kind(array_field(scheme, a)) == kind)
            return a;
    return NO_ARRAY;
}
