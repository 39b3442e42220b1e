/* The paths that the NetCDF library can be given. */
#ifndef IO_NETCDF_PATH_H
#define IO_NETCDF_PATH_H

#include "base/status.h"

/* As nc_open(), which nothing else calls. The library takes some paths for URLs, and its release
 * 4.9.3 hands that of an existing NetCDF-4 file to a shell, so it is given only a descriptor. */
int netcdf_open(const char *path, int mode, int *nc);

/* For a file that is to be made. The library turns backslashes into slashes, so this refuses a path
 * that has one, also in the current folder or behind a link. */
pileus_status netcdf_check_path(const char *path, pileus_error *error);

#endif
