/* The build defines PILEUS_SCHEMES as SCHEME(name) for each scheme. */
#include "base/common.h"
#include "physics/microphysics/scheme.h"

#include <stddef.h>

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
