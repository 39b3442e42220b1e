#include "src/io/netcdf_path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int netcdf_open(const char *path, int mode, int *nc) {
    const int descriptor = open(path, O_PATH); /* not O_CLOEXEC: NetCDF's shell needs it too */
    if (descriptor < 0)
        return errno; /* as the library does */
    char alias[32];
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", descriptor);
    const int result = nc_open(alias, mode, nc);
    close(descriptor);
    return result;
}

pileus_status netcdf_check_path(const char *path, pileus_error *error) {
    char copy[PATH_MAX], resolved[PATH_MAX] = "";
    snprintf(copy, sizeof copy, "%s", path);
    char *nearest = copy;
    while (!realpath(nearest, resolved) && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    const char *whole = strchr(path, '\\') ? path : resolved;
    if (strchr(whole, '\\'))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the NetCDF library cannot take the backslash in %s; use a name without one",
                    whole);
    return PILEUS_OK;
}
