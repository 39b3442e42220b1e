/* WSM5's rows, as a call's arrays. */
#ifndef WSM5_ARRAYS_H
#define WSM5_ARRAYS_H

#include "physics/microphysics/scheme.h"

enum {
    WSM5_QC = MP_ROWS,
    WSM5_QR,
    WSM5_QI,
    WSM5_QS,
    WSM5_PRECIPITATION,
    WSM5_SNOWFALL,
    WSM5_STEP_PRECIPITATION,
    WSM5_STEP_SNOWFALL,
    WSM5_FROZEN_FRACTION,
    WSM5_CLOUD_RADIUS,
    WSM5_ICE_RADIUS,
    WSM5_SNOW_RADIUS,
    WSM5_ARRAYS
};

enum { WSM5_SPECIES = 4 }; /* the first rows, which are the condensate */

extern const microphysics_scheme wsm5_scheme;

#endif
