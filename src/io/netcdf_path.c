#include "src/io/netcdf_path.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
