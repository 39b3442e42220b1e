/* The radar reflectivity of a file that holds none: by its own scheme, or else the default one. */
#ifndef PLOT_ECHO_H
#define PLOT_ECHO_H

#include "pileus/context.h"
#include "src/wrf/file.h"

typedef struct echo_source {
    wrf_file file;
    const microphysics_scheme *scheme;
    microphysics_settings settings;
    pileus_context *context;
    model_patch patch; /* the columns that were last asked for */
} echo_source;

/* Opens the same time afresh. Close it whatever happens. */
pileus_status echo_open(echo_source *echo, const wrf_file *file, pileus_error *error);
void echo_close(echo_source *echo);

/* In dBZ, to values[y][x]. All levels of the box are worked out together, and kept. */
pileus_status echo_read_level(echo_source *echo, column_box box, int level, float *values,
                              pileus_error *error);

#endif
