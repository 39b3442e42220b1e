#include "src/wrf/water.h"

#include <string.h>

enum { MOST_MOMENTS = 6 };

/* With WSM5's five, the masses are all that any `moist` package of WRF's Registry holds. */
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

static bool is_among_first(const char *name, int moments) {
    for (int ice = 0; ice < OTHER_ICES; ice++)
        for (int m = 0; m < moments && MOMENTS[ice][m]; m++)
            if (strcmp(name, MOMENTS[ice][m]) == 0)
                return true;
    return false;
}

bool wrf_is_other_ice(const char *name) {
    return is_among_first(name, 1);
}

bool wrf_is_merged_into_snow(const char *name) {
    return is_among_first(name, MOST_MOMENTS);
}
