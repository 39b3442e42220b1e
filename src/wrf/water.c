/* The names of WRF's classes of ice. */
#include <string.h>

#include "src/wrf/read.h"

enum { MOST_MOMENTS = 6 };

/* With vapour, cloud, rain, ice and snow, the masses are all that any `moist` package of WRF's
 * Registry holds. */
static const char *const MOMENTS[OTHER_ICES][MOST_MOMENTS] = {
    {"QGRAUP", "QNGRAUPEL", "QVGRAUPEL", "QZGRAUPEL"},
    {"QHAIL", "QNHAIL", "QVHAIL", "QZHAIL"},
    {"QICE2", "QNICE2", "QIR2", "QIB2", "QVOLI2", "QAOLI2"}, /* P3 and ISHMAEL */
    {"QICE3", "QNICE3", "QVOLI3", "QAOLI3"},
    {"QICEP", "QNICEP"}, /* the plates, columns and dendrites of the full bin scheme */
    {"QICEC", "QNICEC"},
    {"QICED", "QNICED"}};

const char *wrf_other_ice(int index) {
    return MOMENTS[index][0];
}

/* The mass of the class that has `name` among its first moments, or NULL. */
static const char *class_of(const char *name, int moments) {
    for (int ice = 0; ice < OTHER_ICES; ice++)
        for (int m = 0; m < moments && MOMENTS[ice][m]; m++)
            if (strcmp(name, MOMENTS[ice][m]) == 0)
                return MOMENTS[ice][0];
    return NULL;
}

bool wrf_is_other_ice(const char *name) {
    return class_of(name, 1);
}

bool wrf_is_merged_into_snow(const microphysics_scheme *scheme, const char *name) {
    const char *mass = class_of(name, MOST_MOMENTS);
    return mass && wrf_array_named(scheme, mass) == NO_ARRAY &&
           array_of_kind(scheme, FROZEN_PRECIPITATION) != NO_ARRAY;
}

int wrf_array_named(const microphysics_scheme *scheme, const char *name) {
    for (int a = 0; a < array_count(scheme); a++) {
        const char *own = array_field(scheme, a)->wrf_name;
        if (own && strcmp(own, name) == 0)
            return a;
    }
    return NO_ARRAY;
}
