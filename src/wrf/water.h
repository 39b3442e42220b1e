/* The classes of ice in WRF's schemes, beyond cloud ice and snow. Where a scheme has snow and lacks
 * such a class, that class's mass is added to the snow. */
#ifndef WRF_WATER_H
#define WRF_WATER_H

#include "physics/microphysics/scheme.h"

enum { OTHER_ICES = 7 };

/* The variable that holds a class's mass. */
const char *wrf_other_ice(int index);
bool wrf_is_other_ice(const char *name);

/* Whether it is the mass, number or another moment of a class that is added to the scheme's snow.
 */
bool wrf_is_merged_into_snow(const microphysics_scheme *scheme, const char *name);

/* The scheme's array that WRF calls `name`, or NO_ARRAY. */
int wrf_array_named(const microphysics_scheme *scheme, const char *name);

#endif
