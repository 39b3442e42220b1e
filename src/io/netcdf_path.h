/* The paths that the NetCDF library can be given. */
#ifndef IO_NETCDF_PATH_H
#define IO_NETCDF_PATH_H

#include "base/status.h"

/* Use this in place of nc_open(). NetCDF takes some paths for URLs, and its release 4.9.3 passes
 * the path of an existing NetCDF-4 file to a shell. So it gets only a descriptor's path. */
int netcdf_open(const char *path, int mode, int *nc);

/* For a file that is to be made. The library turns backslashes into slashes, so this refuses a path
 * that has one, also in the current folder or behind a link. */
pileus_status netcdf_check_path(const char *path, pileus_error *error);

#endif
