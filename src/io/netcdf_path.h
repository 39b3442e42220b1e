/* The paths that the NetCDF library can be given. */
#ifndef IO_NETCDF_PATH_H
#define IO_NETCDF_PATH_H

#include "base/status.h"

/* The library turns backslashes into slashes. Refuses a path that has one, also in the current
 * folder or behind a link. The path need not exist. */
pileus_status netcdf_check_path(const char *path, pileus_error *error);

#endif
