/* Joins history files by copying their compressed chunks. The first file is replaced whole, and
 * only then are the others removed. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/io/outputs.h"
#include "src/output/history/parts.h"
#include "src/output/schedule.h"
#include "src/wrf/file.h"

/* Reads the stamps of the file that begins with that frame, up to `room` of them, and gives how
 * many it has. That is 0 if it is absent, or if they are not the run's from that frame on. */
static int64_t read_stamps(const run_output *history, int64_t frame, frame_stamp *stamps,
                           int64_t room) {
    const case_clock *clock = &history->storm->clock;
    const text_value path = history_path(history, frame);
    AUTO(frame_values_free) const frame_values steps = frame_values_read(path.text, "ITIMESTEP");
    AUTO(frame_values_free) const frame_values times = frame_values_read(path.text, "XTIME");
    const int64_t count = steps.count == times.count ? (int64_t)steps.count : 0;
    for (int64_t f = 0; f < count; f++) {
        const int64_t due = schedule_frame_time(clock, frame + f),
                      latest = due + clock->adaptive.most;
        const bool fits = clock_adapts(clock) ? steps.at[f] >= 0.0 && steps.at[f] <= (double)latest
                                              : steps.at[f] * (double)clock->step == (double)due;
        if (!fits || !isfinite(times.at[f]) ||
            schedule_is_later(schedule_minutes(clock, due), times.at[f]) ||
            schedule_is_later(times.at[f], schedule_minutes(clock, latest)))
            return 0;
        if (f < room)
            stamps[f] = (frame_stamp){.step = (int64_t)steps.at[f], .minutes = times.at[f]};
    }
    for (int v = 0; v < MOTION_VALUES && room > 0; v++) {
        AUTO(frame_values_free)
        const frame_values values = frame_values_read(path.text, MOTION_NAMES[v]);
        for (int64_t f = 0; f < LESSER((int64_t)values.count, room); f++)
            stamps[f].motion[v] = values.at[f];
    }
    return count;
}

static int64_t frames_in_file(const run_output *history, int64_t frame) {
    return read_stamps(history, frame, NULL, 0);
}

int64_t history_first_in_file(const run_output *history, int64_t frame) {
    return frame -
           (frame - schedule_first_frame(&history->storm->clock)) % history->storm->frames_per_file;
}

/* In most cases the name of the frame before gives the answer, and no file is opened. */
bool history_is_joined(const run_output *history, int64_t frame) {
    const int64_t first = history_first_in_file(history, frame);
    if (frame - 1 > first && access(history_path(history, frame - 1).text, F_OK) == 0)
        return false;
    return history->storm->frames_per_file > 1 &&
           frames_in_file(history, first) > (frame == first ? 1 : frame - first);
}

typedef struct history_joiner {
    const run_output *history;
    frame_range frames;
    int64_t held; /* by the first file */
    file_layout layout;
} history_joiner;

enum { MOST_PARAMETERS = 4 }; /* shuffling and deflating have one each */

/* What the raw bytes of a dataset's chunks mean. It has no padding, for memcmp(). */
typedef struct chunk_form {
    hsize_t side[H5S_MAX_RANK];
    H5Z_filter_t filter[H5Z_MAX_NFILTERS];
    unsigned parameters[H5Z_MAX_NFILTERS][MOST_PARAMETERS];
} chunk_form;

static bool read_form(hid_t dataset, chunk_form *form) {
    *form = (chunk_form){.side = {0}};
    const hid_t storage = H5Dget_create_plist(dataset);
    const int filters = H5Pget_nfilters(storage);
    bool is_read = filters >= 0 && H5Pget_layout(storage) == H5D_CHUNKED &&
                   H5Pget_chunk(storage, H5S_MAX_RANK, form->side) > 0;
    for (int f = 0; f < filters && is_read; f++) {
        size_t room = COUNT_OF(form->parameters[f]);
        form->filter[f] =
            H5Pget_filter2(storage, (unsigned)f, NULL, &room, form->parameters[f], 0, NULL, NULL);
        is_read = form->filter[f] >= 0;
    }
    H5Pclose(storage);
    return is_read;
}

/* A user may have saved the file again, with other types, byte order, chunks or filters. */
static bool are_alike(hid_t a, hid_t b) {
    const hid_t type[] = {H5Dget_type(a), H5Dget_type(b)};
    chunk_form form[2];
    const bool alike = H5Tequal(type[0], type[1]) > 0 && read_form(a, &form[0]) &&
                       read_form(b, &form[1]) && memcmp(&form[0], &form[1], sizeof form[0]) == 0;
    H5Tclose(type[0]);
    H5Tclose(type[1]);
    return alike;
}

/* Reads a chunk's compressed bytes. It fails if the chunk skipped one of the dataset's filters. */
static bool read_chunk(hid_t source, const hsize_t *corner, void *data, size_t bytes) {
    uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
    const herr_t read = H5Dread_chunk2(source, H5P_DEFAULT, corner, &skipped_filters, data, &bytes);
#else
    (void)bytes;
    const herr_t read = H5Dread_chunk(source, H5P_DEFAULT, corner, &skipped_filters, data);
#endif
    return read >= 0 && skipped_filters == 0;
}

static bool copy_chunk(const file_layout *layout, hid_t source, chunk_corner corner,
                       int64_t frames_before) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(source, corner.at, &bytes) < 0 || bytes == 0)
        return false;
    AUTO_FREE char *data = memory_allocate(bytes, 1, NULL);
    const bool is_read = data && read_chunk(source, corner.at, data, bytes);
    corner.at[0] += (hsize_t)frames_before;
    if (is_read)
        layout_write(layout, corner, data, (int64_t)bytes);
    return is_read;
}

/* A frame at a time, so that the bytes do not depend on how the frames were grouped before. */
static pileus_status copy_frame(history_joiner *joiner, int64_t frame, pileus_error *error) {
    const run_output *history = joiner->history;
    const int64_t frames_before = frame < joiner->held ? 0 : frame;
    const text_value path = history_path(history, joiner->frames.first + frames_before);
    const hid_t file = H5Fopen(path.text, H5F_ACC_RDONLY, H5P_DEFAULT);
    bool copied = file >= 0;
    for (int v = 0; v < history->variables.count && copied; v++) {
        const history_variable *variable = &history->variables.variable[v];
        const chunk_grid grid = chunk_grid_of(history->storm, variable);
        const hid_t source = H5Dopen2(file, variable->name, H5P_DEFAULT);
        layout_select(&joiner->layout, variable, joiner->frames.count);
        copied = source >= 0 && are_alike(source, joiner->layout.dataset);
        for (int chunk = 0; chunk < chunk_total(&grid) && copied; chunk++)
            copied = copy_chunk(&joiner->layout, source,
                                layout_corner(variable, &grid, frame - frames_before, chunk),
                                frames_before);
        H5Dclose(source);
    }
    H5Fclose(file);
    return copied ? PILEUS_OK
                  : BAD_INPUT(error, "%s is not as it was written: its chunks or filters differ",
                              path.text);
}

/* The frame with which the next file begins. */
static int64_t next_file(const history_joiner *joiner, int64_t frame) {
    return frame == 0 ? joiner->held : frame + 1;
}

/* A join copies only the fields' chunks and makes the rest anew. So it is refused if a user has
 * changed or added anything else. */
static pileus_status check_nothing_is_lost(const history_joiner *joiner, const char *joined,
                                           pileus_error *error) {
    for (int64_t f = 0; f < joiner->frames.count; f = next_file(joiner, f)) {
        const text_value path = history_path(joiner->history, joiner->frames.first + f);
        const wrf_part part = {path.text, (size_t)f, (size_t)(next_file(joiner, f) - f)};
        TRY(wrf_check_subset(part, joined, error));
    }
    return PILEUS_OK;
}

static pileus_status copy_files(history_joiner *joiner, netcdf_output *output,
                                pileus_error *error) {
    const run_output *history = joiner->history;
    TRY(wrfout_create(output, history, joiner->frames, error));
    TRY(check_nothing_is_lost(joiner, output->file.temporary, error));
    joiner->layout = layout_open(output);
    pileus_status status = PILEUS_OK;
    for (int64_t frame = 0; frame < joiner->frames.count; frame++)
        THEN(status, copy_frame(joiner, frame, error));
    TRY(layout_close(&joiner->layout, error));
    return status;
}

static pileus_status join_files(history_joiner *joiner, pileus_error *error) {
    const run_output *history = joiner->history;
    double bytes = 0.0;
    AUTO_FREE frame_stamp *stamps = NULL;
    TRY(ALLOCATE(stamps, joiner->frames.count, error));
    joiner->frames.stamps = stamps;
    for (int64_t f = 0; f < joiner->frames.count; f = next_file(joiner, f)) {
        const text_value path = history_path(history, joiner->frames.first + f);
        struct stat file;
        if (!file_began_in_a_run(path.text) || stat(path.text, &file) != 0)
            return BAD_INPUT(error, "%s is gone or changed", path.text);
        if (!read_stamps(history, joiner->frames.first + f, stamps + f, joiner->frames.count - f))
            return BAD_INPUT(error, "in %s, ITIMESTEP or XTIME has other values than the run's",
                             path.text);
        bytes += (double)file.st_size;
    }
    netcdf_output output = {.first_failure = &(int){NC_NOERR}};
    TRY(pending_begin(&output.file, history_path(history, joiner->frames.first).text, error));
    pileus_status status = pending_reserve(&output.file, bytes, error);
    THEN(status, copy_files(joiner, &output, error));
    return pending_finish(&output.file, status, error);
}

/* A run that was killed may have left the frame beside the joined file, and a user may have saved
 * something else under its name since. */
static void remove_if_joined(const run_output *history, int64_t first, int64_t frame) {
    const text_value path = history_path(history, frame);
    const wrf_part part = {path.text, (size_t)(frame - first), 1};
    if (file_began_in_a_run(path.text) &&
        wrf_check_subset(part, history_path(history, first).text, NULL) == PILEUS_OK)
        unlink(path.text);
}

void history_join(const run_output *history, int64_t frame) {
    const int64_t first = history_first_in_file(history, frame);
    if (frame <= first || frame < schedule_first_frame(&history->storm->clock))
        return;
    history_joiner joiner = {.history = history,
                             .frames = {.first = first, .count = frame + 1 - first},
                             .held = frames_in_file(history, first)};
    pileus_error cause;
    if (joiner.held < joiner.frames.count && join_files(&joiner, &cause) != PILEUS_OK) {
        tell_notice(history->team->messages,
                    "the frames stay in separate files, in spite of frames_per_outfile: %s",
                    cause.message);
        return;
    }
    folder_sync(history->folder);
    for (int64_t f = first + 1; f <= frame || f < first + joiner.held; f++)
        remove_if_joined(history, first, f);
}
