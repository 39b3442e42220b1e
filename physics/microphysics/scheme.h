/* A microphysics scheme, as the rest of the program sees it. */
#ifndef MICROPHYSICS_SCHEME_H
#define MICROPHYSICS_SCHEME_H

#include "base/field.h"

enum { MOST_SCHEME_FIELDS = 24 };

typedef struct microphysics_scheme {
    const char *name;
    int mp_physics; /* its number in WRF */

    /* Those that it adds to theta and vapour: what is carried, its totals and its outputs. */
    const field_info *fields;
    int field_count;
} microphysics_scheme;

/* In the order of schemes.c, and then NULL. The first is the default. */
const microphysics_scheme *scheme_at(int index);

/* NULL if there is none. */
const microphysics_scheme *scheme_numbered(int mp_physics);

#endif
