/* Carries a WRF file's dimensions, attributes and untouched variables over to the output: at the
 * chosen time alone, with their stored types, and in WRF's own order of axes and levels. */
#ifndef WRF_COPY_H
#define WRF_COPY_H

#include "src/io/netcdf_output.h"
#include "src/wrf/file.h"

typedef struct wrf_copier {
    const wrf_file *input;
    netcdf_output *output;
    int axis_dimension[WRF_DIMS]; /* the output's, for time, levels, y and x */
    bool is_added[WRF_DIMS];      /* the input had lost that dimension */
} wrf_copier;

/* Defines the dimensions. */
pileus_status wrf_copy_start(wrf_copier *copier, const wrf_file *input, netcdf_output *output,
                             pileus_error *error);

/* `repacked` leaves out those that describe the stored values, for a variable written anew. */
void wrf_copy_attributes(const wrf_copier *copier, int from, int to, bool repacked);

bool wrf_can_copy(const wrf_variable *variable);
void wrf_copy_definition(const wrf_copier *copier, const wrf_variable *variable);

/* Collective while the output is parallel, and each rank then copies a part. */
pileus_status wrf_copy_values(const wrf_copier *copier, const wrf_variable *variable,
                              pileus_error *error);

/* The bytes that the copy of a variable takes. */
double wrf_copy_bytes(const wrf_variable *variable);

#endif
