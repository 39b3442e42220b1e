/* What an output may replace. There are two rules, and both are kept here:
 *
 *  1. An output never replaces one of the command's inputs, or another of its outputs. The one
 *     exception is a change in place that loses nothing; a run's history is never changed in place.
 *  2. Namelists, soundings and sparse matrices are never replaced or removed. Nor are NetCDF files
 *     and tables that another program wrote or changed. Pileus's own data may be replaced only by
 *     data of the same kind.
 *
 * A file is known by its contents, and links are followed. None of this is collective. */
#ifndef IO_OUTPUTS_H
#define IO_OUTPUTS_H

#include <stdbool.h>

#include "base/status.h"

/* The attribute of a file that was changed in place, and so holds the only copy of older data. */
#define IN_PLACE_ATTRIBUTE "PILEUS_IN_PLACE"

typedef enum file_kind {
    /* Any output may replace these. */
    FILE_OTHER, /* also a file that does not exist, or is empty */
    FILE_REPORT,
    /* Pileus's own data. */
    FILE_MICROPHYSICS,
    FILE_RUN_NETCDF, /* the history, or any other NetCDF file of a run */
    FILE_STATISTICS,
    FILE_CHECKPOINT,
    FILE_RUN_RECORD,
    FILE_FACTORS,
    /* No output may replace these. */
    FILE_FOREIGN_NETCDF, /* or HDF5; also one that is damaged, and WRF's after a change in place */
    FILE_EDITED_RUN,     /* a NetCDF file of a run that another program has changed */
    FILE_FOREIGN_TABLE,
    FILE_CASE, /* a namelist or a sounding */
    FILE_MATRIX,
    FILE_UNREADABLE
} file_kind;

file_kind file_kind_of(const char *path);

/* Whether it is a NetCDF file that a run wrote, even if it was edited since. */
bool file_began_in_a_run(const char *path);

typedef struct named_output {
    const char *flag, *path; /* such as "--json", and its value */
    file_kind kind;
} named_output;

/* Rule 1. `other` is an input or another output, which need not exist yet. */
pileus_status outputs_check_apart(named_output output, const char *other, pileus_error *error);

/* Rule 1's exception, for an output that is the input. `loss` names what would be lost, if any. */
pileus_status outputs_check_in_place(named_output output, const char *loss, pileus_error *error);

/* Rule 2. */
pileus_status outputs_check_kind(named_output output, pileus_error *error);

#endif
