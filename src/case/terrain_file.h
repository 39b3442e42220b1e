/* The ground's heights in a NetCDF file: HGT or HGT_M of WRF or WPS, or a run's own copy. */
#ifndef CASE_TERRAIN_FILE_H
#define CASE_TERRAIN_FILE_H

#include "src/case/case.h"

/* Heights as they were given, before they are fitted to the case. A gap is NaN. */
typedef struct given_ground {
    const char *name;   /* for messages */
    const float *first; /* the south-west column's */
    size_t columns[2];
    ptrdiff_t stride[2];
    double spacing[2]; /* DX and DY, or 0 where they are not known */
    float *memory;     /* of a file's values, which the caller frees */
} given_ground;

/* The first frame's. It gives a notice if the map stretches the ground. */
pileus_status terrain_file_read(const char *path, const messenger *messages, given_ground *ground,
                                pileus_error *error);

/* Makes the bytes of the case's terrain_file, as docs/formats.md has them. */
pileus_status terrain_file_keep(storm_case *storm, const double spacing[2], pileus_error *error);

#endif
