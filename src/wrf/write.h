/* The result of a microphysics run as a WRF file, which can be the next run's input. */
#ifndef WRF_WRITE_H
#define WRF_WRITE_H

#include "src/io/netcdf_output.h"
#include "src/wrf/file.h"

#define WRF_OUTPUT_VERSION 1

/* What WRF says of each variable. */
typedef struct wrf_attributes {
    enum { WRF_FLOATS = 104, WRF_DOUBLES = 105, WRF_INTEGERS = 106 } type;
    const char *order, *description, *units, *stagger;
} wrf_attributes;

void wrf_describe(const netcdf_output *output, int variable, wrf_attributes attributes);

typedef struct wrf_output_request {
    const wrf_file *input;
    const char *path;
    bool diagnostics; /* all of them, and not only those that the input holds */
    bool rates;
    const microphysics_scheme *scheme;
    microphysics_settings settings;
    int steps;
    output_abandoner *abandon;
} wrf_output_request;

/* Marks the diagnostics and rates that the output needs and a new patch lacks, and counts them. */
int wrf_output_extras(const wrf_output_request *request, bool is_needed[MOST_MP_ARRAYS]);

/* Collective. Before any work is done, refuses a path or a disk that cannot take the output, a
 * header that it cannot hold, and a change in place that would lose something. It names what the
 * output will leave out. */
pileus_status wrf_output_check(const wrf_output_request *request, const rank_team *team,
                               pileus_error *error);

/* Collective: each rank writes its own patch. */
pileus_status wrf_write(const wrf_output_request *request, const model_patch *patch,
                        const rank_team *team, pileus_error *error);

#endif
