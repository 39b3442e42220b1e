#include "src/io/netcdf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <libgen.h>
#include <limits.h>
#include <netcdf.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/io/paths.h"

static herr_t pass_over(hid_t group, const char *name, const H5L_info_t *link, void *data) {
    (void)group, (void)name, (void)link, (void)data;
    return 0;
}

/* NetCDF has HDF5 sort the variables' names, and HDF5 1.10 then frees stray pointers if one fails
 * its checksum. Reading them unsorted is safe. */
static bool has_damaged_names(const char *path) {
    bool is_damaged = false;
    H5E_BEGIN_TRY {
        const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
        is_damaged =
            file >= 0 && H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, pass_over, NULL) < 0;
        H5Fclose(file);
    }
    H5E_END_TRY;
    return is_damaged;
}

int netcdf_open(const char *path, int mode, int *nc) {
    /* Not O_CLOEXEC, as NetCDF's shell needs it too. The library also gives errno as a status. */
    AUTO(close_descriptor) const int descriptor = open(path, O_PATH);
    if (descriptor < 0)
        return errno;
    const text_value alias = formatted("/proc/self/fd/%d", descriptor);
    return has_damaged_names(alias.text) ? NC_EHDFERR : nc_open(alias.text, mode, nc);
}

pileus_status netcdf_check_path(const char *path, pileus_error *error) {
    text_value copy = formatted("%s", path);
    char resolved[PATH_MAX] = "", *nearest = copy.text;
    while (!realpath(nearest, resolved) && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    const char *whole = strchr(path, '\\') ? path : resolved;
    if (strchr(whole, '\\'))
        return BAD_INPUT(
            error, "the NetCDF library cannot take the backslash in %s; use a name without one",
            whole);
    return PILEUS_OK;
}

char *netcdf_text(int nc, int variable, const char *name) {
    nc_type type = NC_NAT;
    size_t length = 0;
    char *text = NULL, *string = NULL;
    if (nc_inq_att(nc, variable, name, &type, &length) != NC_NOERR)
        return NULL;
    if (type == NC_STRING && length == 1 &&
        nc_get_att_string(nc, variable, name, &string) == NC_NOERR) {
        text = strdup(string ? string : "");
        nc_free_string(1, &string);
    } else if (type == NC_CHAR && ALLOCATE(text, length + 1, NULL) == PILEUS_OK &&
               nc_get_att_text(nc, variable, name, text) != NC_NOERR) {
        text[0] = '\0';
    }
    return text;
}

int netcdf_numbers(int nc, int variable, const char *name, double *numbers, int room) {
    size_t count = 0;
    if (nc_inq_attlen(nc, variable, name, &count) != NC_NOERR || count == 0)
        return 0;
    return count <= (size_t)room && nc_get_att_double(nc, variable, name, numbers) == NC_NOERR
               ? (int)count
               : -1;
}
