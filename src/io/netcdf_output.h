/* A NetCDF-4 file that all ranks write together, and that appears only when it is whole. */
#ifndef IO_NETCDF_OUTPUT_H
#define IO_NETCDF_OUTPUT_H

#include <netcdf.h>

#include "src/io/pending_file.h"
#include "src/parallel/team.h"

typedef struct netcdf_output {
    const rank_team *team;
    pending_file file;
    int nc;
    bool open, parallel;
    double bytes;       /* at most, for what has been defined */
    int *first_failure; /* in a rehearsal, where the library's result is noted in place of an end */
} netcdf_output;

/* After a failed call into the library, other ranks may be stuck inside theirs, and HDF5 can crash
 * while it closes. So this removes the file, prints the error, and ends the job with status 1. */
void output_must(const netcdf_output *output, int result);

/* These are collective. Whatever fails, output_discard() cleans up. */
pileus_status output_create(netcdf_output *output, const rank_team *team, const char *path,
                            pileus_error *error);
int output_define(netcdf_output *output, const char *name, nc_type type, int rank,
                  const int *dimensions);
void output_text(const netcdf_output *output, int variable, const char *name, const char *text);
void output_number(const netcdf_output *output, int variable, const char *name, nc_type type,
                   double value);
void output_end_definitions(netcdf_output *output, int record_dimension);
void output_close(netcdf_output *output);
pileus_status output_commit(netcdf_output *output, pileus_error *error);
void output_discard(netcdf_output *output);

/* Every rank must call it; one with nothing to write gives a count of zero. */
void output_put(const netcdf_output *output, int variable, const size_t *start, const size_t *count,
                const void *values);

/* After output_close(), for one rank alone. */
void output_reopen_alone(netcdf_output *output);

#endif
