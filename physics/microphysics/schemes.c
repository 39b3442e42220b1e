#include "base/common.h"
#include "physics/microphysics/scheme.h"

#include <stddef.h>

extern const microphysics_scheme wsm5_scheme;

static const microphysics_scheme *const SCHEMES[] = {&wsm5_scheme};

const microphysics_scheme *scheme_at(int index) {
    return index < COUNT_OF(SCHEMES) ? SCHEMES[index] : NULL;
}

const microphysics_scheme *scheme_numbered(int mp_physics) {
    int index = 0;
    while (scheme_at(index) && scheme_at(index)->mp_physics != mp_physics)
        index++;
    return scheme_at(index);
}
