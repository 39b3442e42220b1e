/* Takes the history back to a checkpoint, for a run that goes on from there with another step. */
#include <fcntl.h>
#include <hdf5.h>
#include <math.h>
#include <netcdf.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/memory.h"
#include "src/io/netcdf_file.h"
#include "src/io/pending_file.h"
#include "src/output/history/history.h"
#include "src/output/history/parts.h"
#include "src/output/schedule.h"

static bool read_open_times(int nc, const char *name, frame_values *times) {
    int id = 0, rank = 0, dimension = 0;
    size_t count = 1;
    if (nc_inq_varid(nc, name, &id) != NC_NOERR || nc_inq_varndims(nc, id, &rank) != NC_NOERR ||
        rank > 1)
        return false;
    if (rank == 1 && (nc_inq_vardimid(nc, id, &dimension) != NC_NOERR ||
                      nc_inq_dimlen(nc, dimension, &count) != NC_NOERR))
        return false;
    times->count = count;
    return ALLOCATE(times->at, count, NULL) == PILEUS_OK &&
           nc_get_var_double(nc, id, times->at) == NC_NOERR;
}

frame_values frame_values_read(const char *path, const char *name) {
    frame_values times = {0};
    int nc = 0;
    if (netcdf_open(path, NC_NOWRITE, &nc) != NC_NOERR)
        return times;
    const bool is_read = read_open_times(nc, name, &times);
    if (nc_close(nc) != NC_NOERR || !is_read)
        times.count = 0;
    return times;
}

double history_last_minute(const char *path, const char *name) {
    AUTO(frame_values_free) const frame_values times = frame_values_read(path, name);
    return times.count > 0 ? times.at[times.count - 1] : 0.0;
}

static herr_t shorten(hid_t file, const char *name, const H5L_info_t *link, void *count) {
    (void)link;
    const hid_t object = H5Oopen(file, name, H5P_DEFAULT);
    herr_t result = object < 0 ? -1 : 0;
    if (object >= 0 && H5Iget_type(object) == H5I_DATASET) {
        const hid_t space = H5Dget_space(object);
        hsize_t extent[H5S_MAX_RANK] = {0}, most[H5S_MAX_RANK] = {0};
        result = H5Sget_simple_extent_dims(space, extent, most) < 0 ? -1 : 0;
        if (most[0] == H5S_UNLIMITED && extent[0] > *(hsize_t *)count) {
            extent[0] = *(hsize_t *)count;
            result = H5Dset_extent(object, extent);
        }
        H5Sclose(space);
    }
    H5Oclose(object);
    return result;
}

/* How to shorten a history file. Its first `count` frames stay. Unless `steps` is NULL, they are
 * given those step numbers and the time step `dt`. */
typedef struct file_edit {
    hsize_t count;
    const int64_t *steps;
    double dt;
} file_edit;

static bool put_steps(hid_t file, file_edit edit) {
    const hid_t steps = H5Dopen2(file, "ITIMESTEP", H5P_DEFAULT),
                space = H5Screate_simple(1, &edit.count, NULL),
                dt = H5Aopen(file, "DT", H5P_DEFAULT);
    const bool done =
        H5Dwrite(steps, H5T_NATIVE_INT64, space, H5S_ALL, H5P_DEFAULT, edit.steps) >= 0 &&
        H5Aget_storage_size(dt) == sizeof(float) &&
        H5Awrite(dt, H5T_NATIVE_FLOAT, &(float){(float)edit.dt}) >= 0;
    H5Aclose(dt);
    H5Sclose(space);
    H5Dclose(steps);
    return done;
}

/* NetCDF cannot drop records, but HDF5 can. */
static bool edit_file(const char *path, file_edit edit) {
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    const bool done =
        file >= 0 &&
        H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, shorten, &edit.count) >= 0 &&
        (!edit.steps || put_steps(file, edit));
    return H5Fclose(file) >= 0 && done;
}

static bool copy_file(const char *from, const char *to) {
    AUTO(close_descriptor) const int source = open(from, O_RDONLY | O_CLOEXEC);
    const int target = open(to, O_WRONLY | O_CLOEXEC);
    ssize_t copied = source >= 0 && target >= 0 ? 1 : -1;
    while (copied > 0)
        copied = sendfile(target, source, NULL, INT_MAX);
    return target >= 0 && close(target) == 0 && copied == 0;
}

static pileus_status replace(const char *path, file_edit edit, pileus_error *error) {
    pending_file file;
    TRY(pending_begin(&file, path, error));
    if (copy_file(path, file.temporary) && edit_file(file.temporary, edit))
        return pending_commit(&file, error);
    pending_discard(&file);
    return FAIL(error, PILEUS_ERROR_WRITE,
                "cannot make a copy of %s that ends at the checkpoint; the disk may be full", path);
}

/* Numbers a file's frames by the new time step, so that later frames can be joined to them. False
 * if the new step would not have written frames at those times, or the file is full. */
static bool renumber(const run_output *history, frame_values times, run_moment moment,
                     int64_t *steps) {
    const case_clock *clock = &history->storm->clock;
    const int64_t next = schedule_count(clock, clock->history, moment.ticks);
    const int64_t first = llround(times.at[0] * 60.0 * (double)clock->ticks_per_second /
                                  (double)schedule_period(clock, clock->history));
    bool fits =
        !clock_adapts(clock) && first >= history_first_in_file(history, next) && first < next;
    for (size_t f = 0; f < times.count && fits; f++) {
        const int64_t due = schedule_frame_time(clock, first + (int64_t)f);
        steps[f] = due / clock->step;
        fits = schedule_is_same_time(schedule_minutes(clock, due), times.at[f]);
    }
    return fits;
}

static pileus_status keep_first(const run_output *history, const char *path, frame_values times,
                                size_t count, run_moment moment, pileus_error *error) {
    AUTO_FREE int64_t *steps = NULL;
    TRY(ALLOCATE(steps, count, error));
    const bool renumbers = renumber(history, (frame_values){times.at, count}, moment, steps);
    const file_edit edit = {count, renumbers ? steps : NULL, case_dt(history->storm)};
    return renumbers || count < times.count ? replace(path, edit, error) : PILEUS_OK;
}

static pileus_status cut_file(const run_output *history, const char *name, run_moment moment,
                              pileus_error *error) {
    const text_value path = folder_path(history->folder, name);
    AUTO(frame_values_free) const frame_values times = frame_values_read(path.text, "XTIME");
    const double minute =
        schedule_minutes(&history->storm->clock, moment.ticks) + moment.head_start / 60.0;
    size_t count = 0;
    while (count < times.count && !schedule_is_later(times.at[count], minute))
        count++;
    if (count < times.count)
        TRY(folder_check_file(history->folder, name, error));
    if (count > 0)
        return keep_first(history, path.text, times, count, moment, error);
    return times.count > 0 ? folder_remove(history->folder, name, error) : PILEUS_OK;
}

pileus_status history_cut(const run_output *history, run_moment moment, pileus_error *error) {
    AUTO(file_list_free) const file_list files = folder_list_history(history->folder);
    for (int f = files.count - 1; f >= 0; f--)
        TRY(cut_file(history, files.entries[f]->d_name, moment, error));
    return PILEUS_OK;
}
