/* The classes of ice that WRF's other schemes have and WSM5 lacks. Their mass is added to the snow.
 */
#ifndef WRF_WATER_H
#define WRF_WATER_H

#include <stdbool.h>

enum { OTHER_ICES = 7 };

/* The variable that holds a class's mass. */
const char *wrf_other_ice(int index);
bool wrf_is_other_ice(const char *name);

/* Whether it is such a mass, or the number, volume or another moment of such a class. */
bool wrf_is_merged_into_snow(const char *name);

#endif
