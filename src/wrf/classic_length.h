/* The NetCDF library reads a truncated classic file without complaint, and returns wrong values.
 * So the header is read here, as the format's specification gives it, for the length it implies. */
#ifndef WRF_CLASSIC_LENGTH_H
#define WRF_CLASSIC_LENGTH_H

#include "base/status.h"

/* Refuses a file that cannot be read, is empty or zipped, or is a classic one (CDF-1, 2 or 5) that
 * ends before its data do. HDF5 checks the length of a NetCDF-4 file by itself. */
pileus_status netcdf_check_whole(const char *path, pileus_error *error);

#endif
