/* Opens a WRF file, and finds its grid, its time and the order of its levels. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/io/netcdf_file.h"
#include "src/io/paths.h"
#include "src/wrf/dataset.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"

static pileus_status find_variables(wrf_file *file, pileus_error *error) {
    TRY(wrf_theta_find(file, error));
    file->geopotential = wrf_find_current(file, "PH");
    const char *const names[] = {"T", "P", "PB", "PH", "PHB", "QVAPOR"};
    const int ids[] = {file->temperature,  wrf_find(file, "P"),   wrf_find(file, "PB"),
                       file->geopotential, wrf_find(file, "PHB"), wrf_find(file, "QVAPOR")};
    pileus_error missing = {""};
    for (int i = 0; i < COUNT_OF(ids); i++)
        if (ids[i] == NO_VARIABLE)
            error_append(&missing, "%s%s", missing.message[0] ? ", " : "", names[i]);
    if (missing.message[0])
        return BAD_INPUT(
            error, "%s has no %s, which the microphysics needs; use a WRF file that has them all",
            file->path, missing.message);
    return PILEUS_OK;
}

/* An axis that was cut down to one index may be gone altogether. */
static pileus_status find_size(wrf_file *file, pileus_error *error) {
    const wrf_variable vapour = wrf_variable_of(file, wrf_find(file, "QVAPOR"));
    const wrf_variable temperature = wrf_variable_of(file, file->temperature);
    const wrf_variable *const fields[] = {&temperature, &vapour};
    size_t length[WRF_DIMS] = {[DIM_TIME] = 1, [DIM_LEVEL] = 0, [DIM_Y] = 1, [DIM_X] = 1};
    for (int f = 0; f < COUNT_OF(fields); f++)
        for (int d = 0; d < fields[f]->rank && fields[f]->rank <= WRF_MAX_RANK; d++)
            length[fields[f]->dimension[d].axis] = fields[f]->dimension[d].length;
    if (length[DIM_X] > 1 << 30 || length[DIM_Y] > 1 << 30 || length[DIM_LEVEL] > MP_MAX_LEVELS)
        return BAD_INPUT(error,
                         "%s: a grid of %zu x %zu x %zu is too large; the limits are 2^30 columns "
                         "a side and %d levels",
                         file->path, length[DIM_X], length[DIM_Y], length[DIM_LEVEL],
                         MP_MAX_LEVELS);
    file->size = (domain_size){(int)length[DIM_X], (int)length[DIM_Y], (int)length[DIM_LEVEL]};
    file->times = length[DIM_TIME];
    TRY(wrf_check_shape(file, &temperature, SHAPE_CELL, error));
    if (file->size.nz < 2 || file->size.nx < 1 || file->size.ny < 1)
        return BAD_INPUT(
            error,
            "%s: the grid is %d x %d x %d; the microphysics needs at least one column of 2 levels",
            file->path, file->size.nx, file->size.ny, file->size.nz);
    return PILEUS_OK;
}

static pileus_status choose_time(wrf_file *file, long time, pileus_error *error) {
    const long times = (long)LESSER(file->times, (size_t)LONG_MAX);
    if (times == 0)
        return BAD_INPUT(error, "%s holds no time at all", file->path);
    if (time >= times || time < -times)
        return BAD_INPUT(error, "--time %ld is not in %s, whose times are 0 to %ld", time,
                         file->path, times - 1);
    file->time = (size_t)(time < 0 ? time + times : time);
    return PILEUS_OK;
}

/* Whether the sum of two variables, in the first column, changes by `sign` at every level. */
static bool is_monotonic(const wrf_file *file, int first, int second, wrf_shape shape, float sign) {
    if (first == NO_VARIABLE || second == NO_VARIABLE)
        return false;
    const int n = file->size.nz + (shape == SHAPE_FACE);
    AUTO_FREE float *a = memory_allocate(2 * (size_t)n, sizeof *a, NULL);
    bool monotonic = a && wrf_read_first_column(file, first, shape, a) &&
                     wrf_read_first_column(file, second, shape, a + n);
    for (int k = 1; k < n && monotonic; k++)
        monotonic = sign * ((a[k] + a[n + k]) - (a[k - 1] + a[n + k - 1])) > 0.0f;
    return monotonic;
}

static void find_vertical_order(wrf_file *file) {
    file->reversed[DIM_LEVEL] =
        is_monotonic(file, wrf_find(file, "P"), wrf_find(file, "PB"), SHAPE_CELL, 1.0f);
    file->reversed[DIM_FACE] =
        is_monotonic(file, file->geopotential, wrf_find(file, "PHB"), SHAPE_FACE, -1.0f);
}

static pileus_status inspect(wrf_file *file, long time, pileus_error *error) {
    TRY(find_variables(file, error));
    TRY(find_size(file, error));
    TRY(choose_time(file, time, error));
    find_vertical_order(file);
    return wrf_theta_choose(file, error);
}

/* Only faces may be left of an axis, as in a file of W alone. */
static size_t cells_along(const size_t *length, wrf_axis cells, wrf_axis faces) {
    return length[cells] > 0 ? length[cells] : GREATER(length[faces], 2) - 1;
}

static pileus_status inspect_dimensions(wrf_file *file, pileus_error *error) {
    size_t length[WRF_DIMS] = {[DIM_TIME] = 1};
    TRY(wrf_read_header(file, error));
    /* The variables' dimensions count, since xarray leaves an empty Time that none of them has. */
    for (int id = 0; id < file->variables; id++) {
        const wrf_variable variable = wrf_variable_of(file, id);
        for (int d = 0; d < variable.rank && variable.rank <= WRF_MAX_RANK; d++)
            length[variable.dimension[d].axis] = variable.dimension[d].length;
    }
    const size_t nx = cells_along(length, DIM_X, DIM_X_FACE),
                 ny = cells_along(length, DIM_Y, DIM_Y_FACE),
                 nz = cells_along(length, DIM_LEVEL, DIM_FACE);
    if ((double)nx * (double)ny > 1 << 29 || nz > MP_MAX_LEVELS)
        return BAD_INPUT(
            error,
            "%s: a grid of %zu x %zu x %zu is too large; the limits are 2^29 columns and %d levels",
            file->path, nx, ny, nz, MP_MAX_LEVELS);
    file->size = (domain_size){(int)nx, (int)ny, (int)nz};
    file->times = length[DIM_TIME];
    file->temperature = file->spare_temperature = NO_VARIABLE;
    file->geopotential = wrf_find_current(file, "PH");
    TRY(choose_time(file, 0, error));
    find_vertical_order(file);
    return PILEUS_OK;
}

pileus_status wrf_adopt(wrf_file *file, const char *name, int nc, long time, pileus_error *error) {
    *file = (wrf_file){.path = name, .nc = nc};
    pileus_status status = wrf_read_header(file, error);
    THEN(status, inspect(file, time, error));
    if (status != PILEUS_OK)
        wrf_close(file);
    return status;
}

pileus_status wrf_open_dataset(wrf_file *file, const pileus_wrf_dataset *dataset, long time,
                               pileus_error *error) {
    TRY(dataset_check(dataset, error));
    *file =
        (wrf_file){.path = dataset->name, .dataset = dataset, .variables = dataset->variable_count};
    return inspect(file, time, error);
}

/* HDF5 locks a file that it writes. Its own test is off, as it fails where there are no locks. */
static bool is_being_written(const char *path) {
    AUTO(close_descriptor) const int file = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* Each rank opens the file by itself, since the parallel interface cannot read classic files. */
static pileus_status open_netcdf(const char *path, int *nc, pileus_error *error) {
    TRY(netcdf_check_whole(path, error));
    if (is_being_written(path))
        return BAD_INPUT(
            error, "%s is still being written; wait until the other program has closed it", path);
    nc_set_chunk_cache(1, 1, 0.0f); /* each chunk is read once, and every variable has a cache */
    const int result = netcdf_open(path, NC_NOWRITE, nc);
    if (result == NC_ENOTNC)
        return BAD_INPUT(error, "%s is not a NetCDF file", path);
    if (result != NC_NOERR)
        return BAD_INPUT(error,
                         "%s is truncated, damaged or still being written (%s); copy it again",
                         path, nc_strerror(result));
    return PILEUS_OK;
}

pileus_status wrf_open(wrf_file *file, const char *path, long time, pileus_error *error) {
    *file = (wrf_file){.path = NULL};
    int nc = 0;
    TRY(open_netcdf(path, &nc, error));
    return wrf_adopt(file, path, nc, time, error);
}

pileus_status wrf_open_any(wrf_file *file, const char *path, pileus_error *error) {
    *file = (wrf_file){.path = NULL};
    TRY(open_netcdf(path, &file->nc, error));
    file->path = path;
    const pileus_status status = inspect_dimensions(file, error);
    if (status != PILEUS_OK)
        wrf_close(file);
    return status;
}

void wrf_close(wrf_file *file) {
    if (file->path && !file->dataset)
        (void)nc_close(file->nc); /* it was only read, so nothing can be lost */
    file->path = NULL;
}
