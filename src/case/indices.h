/* What forecasters read from a sounding, as docs/soundings.md defines it. Units are SI, and heights
 * are above the ground. A figure that the sounding does not give is NaN. */
#ifndef CASE_INDICES_H
#define CASE_INDICES_H

#include <stdbool.h>

#include "base/text.h"

typedef struct parcel_indices {
    double origin;        /* the height from which it is lifted */
    double cape, cin;     /* both are 0 if it is never free */
    double reported_cape; /* the part of it below the last dew point, at which MetPy stops */
    double lcl, lfc, el;  /* its cloud base, level of free convection and equilibrium level */
    bool is_cut_short;    /* it is still buoyant at the sounding's top, so its CAPE is too small */
} parcel_indices;

typedef struct wind_vector {
    double u, v;
} wind_vector;

typedef struct wind_indices {
    double shear_1km, shear_6km; /* the size of the wind's change from the ground */
    wind_vector mean;            /* up to 6 km; a case always has it */
    /* Bunkers's motions. Without shear there are none, and a storm drifts with the mean wind. */
    wind_vector right_mover, left_mover;
    double srh_1km, srh_3km; /* the right mover's helicity */
} wind_indices;

typedef struct sounding_indices {
    parcel_indices surface, mixed_layer, most_unstable;
    wind_indices wind;
    double precipitable_water; /* in kg/m2, which is mm */
} sounding_indices;

typedef struct sounding_report {
    text_value path;
    double surface_pressure, top;
    bool has_wind;
    sounding_indices indices;
    struct sounding *profile; /* without its path */
} sounding_report;

void sounding_report_free(sounding_report *report);

/* CAPE, CIN and shear, for a run's first lines. */
text_value sounding_summary(const sounding_indices *indices);

#endif
