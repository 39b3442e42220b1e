/* The names of WRF's classes of ice. */
#include <string.h>

#include "src/wrf/read.h"
#include "src/wrf/scheme.h"

enum { MOST_MOMENTS = 6 };
enum { GRAUPEL_CLASS, HAIL_CLASS };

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

int wrf_merged_into(const microphysics_scheme *scheme, const char *name) {
    const char *mass = class_of(name, MOST_MOMENTS);
    if (!mass || wrf_array_named(scheme, mass) != NO_ARRAY)
        return NO_ARRAY;
    const int graupel = wrf_array_named(scheme, wrf_other_ice(GRAUPEL_CLASS));
    return mass == wrf_other_ice(HAIL_CLASS) && graupel != NO_ARRAY
               ? graupel
               : array_of_kind(scheme, FROZEN_PRECIPITATION);
}

bool wrf_is_outdated(const wrf_file *file, const microphysics_scheme *scheme, const char *name) {
    const bool is_stepped = wrf_array_named(scheme, name) != NO_ARRAY;
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_scheme *other = scheme_at(s);
        const int a = wrf_array_named(other, name);
        if (a == NO_ARRAY)
            continue;
        const bool is_own_number = array_has(other, a, IS_NUMBER) && other == wrf_own_scheme(file);
        if (array_is_rate(other, a) ||
            (!is_stepped && (is_own_number || array_is_diagnostic(other, a))))
            return true;
    }
    return false;
}

int wrf_array_named(const microphysics_scheme *scheme, const char *name) {
    for (int a = 0; a < array_count(scheme); a++) {
        const char *own = array_field(scheme, a)->wrf_name;
        if (own && strcmp(own, name) == 0)
            return a;
    }
    return NO_ARRAY;
}
