#include "src/io/outputs.h"

#include <netcdf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "src/io/netcdf_path.h"
#include "src/io/pending_file.h"

static const char *const KIND_NAMES[] = {
    [FILE_MICROPHYSICS] = "a result of pileus microphysics",
    [FILE_RUN_NETCDF] = "a file of the run (its fields)",
    [FILE_STATISTICS] = "a file of the run (its statistics)",
    [FILE_CHECKPOINT] = "a file of the run (its checkpoint)",
    [FILE_RUN_RECORD] = "a file of the run (its record)",
    [FILE_FACTORS] = "saved factors",
    [FILE_FOREIGN_NETCDF] = "a NetCDF or HDF5 file with data that Pileus did not write",
    [FILE_FOREIGN_TABLE] = "a table that Pileus did not write",
    [FILE_UNREADABLE] = "a file that cannot be read, and so may hold anything"};

/* Pileus writes no classic NetCDF, and every release's statistics begin with these columns. */
static const struct {
    const char *start;
    file_kind kind;
} SIGNATURES[] = {{"CDF\1", FILE_FOREIGN_NETCDF},
                  {"CDF\2", FILE_FOREIGN_NETCDF},
                  {"CDF\5", FILE_FOREIGN_NETCDF},
                  {"time_min,step,w_max_ms,w_min_ms,u_max_ms,u_min_ms,", FILE_STATISTICS},
                  {"pileus-checkpoint ", FILE_CHECKPOINT},
                  {"pileus-run ", FILE_RUN_RECORD},
                  {"{", FILE_REPORT},
                  {"%%MatrixMarket", FILE_OTHER}};

static bool has_attribute(int nc, const char *name) {
    return nc_inq_attid(nc, NC_GLOBAL, name, NULL) == NC_NOERR;
}

/* A result of the microphysics also has all the attributes of its input, which may be a history. */
static file_kind kind_by_attributes(int nc) {
    int attributes = 0;
    if (nc_inq_natts(nc, &attributes) != NC_NOERR)
        return FILE_FOREIGN_NETCDF;
    if (has_attribute(nc, "pileus_format"))
        return FILE_FACTORS;
    if (has_attribute(nc, IN_PLACE_ATTRIBUTE))
        return has_attribute(nc, "PILEUS_HISTORY_VERSION") ? FILE_RUN_NETCDF : FILE_FOREIGN_NETCDF;
    if (has_attribute(nc, "PILEUS_FORMAT_VERSION"))
        return FILE_MICROPHYSICS;
    return has_attribute(nc, "PILEUS_VERSION") ? FILE_RUN_NETCDF : FILE_FOREIGN_NETCDF;
}

static file_kind kind_of_hdf5(const char *path) {
    int nc = 0;
    if (netcdf_open(path, NC_NOWRITE, &nc) != NC_NOERR)
        return FILE_FOREIGN_NETCDF;
    const file_kind kind = kind_by_attributes(nc);
    return nc_close(nc) == NC_NOERR ? kind : FILE_FOREIGN_NETCDF;
}

static bool ends_in_csv(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".csv") == 0;
}

static file_kind kind_by_start(const char *path, const char *start) {
    static const char HDF5[] = "\211HDF";
    if (strncmp(start, HDF5, strlen(HDF5)) == 0)
        return kind_of_hdf5(path);
    for (int s = 0; s < COUNT_OF(SIGNATURES); s++)
        if (strncmp(start, SIGNATURES[s].start, strlen(SIGNATURES[s].start)) == 0)
            return SIGNATURES[s].kind;
    char target[PATH_MAX];
    return ends_in_csv(path) || (realpath(path, target) && ends_in_csv(target)) ? FILE_FOREIGN_TABLE
                                                                                : FILE_OTHER;
}

file_kind file_kind_of(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return FILE_OTHER;
    char start[64] = "";
    FILE *file = fopen(path, "rb");
    const bool is_read = file && fread(start, 1, sizeof start - 1, file) > 0;
    if (file)
        fclose(file);
    return is_read ? kind_by_start(path, start) : FILE_UNREADABLE;
}

bool file_is_from_pileus(const char *path) {
    const file_kind kind = file_kind_of(path);
    return kind >= FILE_MICROPHYSICS && kind < FILE_FOREIGN_NETCDF;
}

pileus_status outputs_check_apart(named_output output, const char *other, pileus_error *error) {
    if (paths_are_same(output.path, other))
        return FAIL(error, PILEUS_ERROR_INPUT, "%s %s would replace %s; name another file",
                    output.flag, output.path, other);
    return PILEUS_OK;
}

pileus_status outputs_check_in_place(named_output output, const char *loss, pileus_error *error) {
    if (loss[0])
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s %s would replace the input and lose %s; name another file", output.flag,
                    output.path, loss);
    return PILEUS_OK;
}

pileus_status outputs_check_kind(named_output output, pileus_error *error) {
    const file_kind there = file_kind_of(output.path);
    if (there < FILE_MICROPHYSICS || there == output.kind)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_INPUT,
                "%s %s would replace %s; name another file, or move that one away", output.flag,
                output.path, KIND_NAMES[there]);
}
