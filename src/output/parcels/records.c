/* The journal of the parcels' records. */
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/io/shared_file.h"
#include "src/output/folder.h"
#include "src/output/parcels/parcels.h"

static const char HEADING[RECORDS_HEADING_BYTES + 1] = "pileus-checkpoint 3 parcels    \n";

enum { PIECE_BYTES = 1 << 16 };

/* Terrain adds the height above the ground. */
static int place_columns(const storm_case *storm) {
    return AXES + case_has_terrain(storm);
}

int records_columns(const storm_case *storm) {
    const field_table table = field_table_of(storm);
    return place_columns(storm) + sample_columns(&table);
}

int64_t records_offset(const storm_case *storm, int columns, int64_t record, int column) {
    const int64_t stamp = sizeof(record_stamp),
                  each = storm->parcels.count * (int64_t)sizeof(float);
    return RECORDS_HEADING_BYTES + record * (stamp + columns * each) +
           (column < 0 ? 0 : stamp + column * each);
}

/* parcels.nc has two more columns, for the place on the ground. */
double records_disk_bytes(const storm_case *storm) {
    return (2.0 * records_columns(storm) + 2.0) * storm->parcels.count * sizeof(float);
}

/* A record's parcels with two columns, or else the releases of parcels.nc, twice. */
double records_memory_bytes(const storm_case *storm) {
    return 2.0 * storm->parcels.count * sizeof(parcel_release);
}

typedef struct record_writer {
    parcel_output *output;
    records_mark mark;
    int descriptor, cause; /* errno of the first failure */
    int64_t offset;
    item_list parcels; /* of all ranks */
    float *column;     /* by a parcel's number. Empty slots go to element 0 */
} record_writer;

static void put_bytes(record_writer *w, const void *data, size_t bytes) {
    if (w->cause == 0)
        w->cause = write_whole(w->descriptor, data, bytes, w->offset);
    w->mark.crc = libdeflate_crc32(w->mark.crc, data, bytes);
    w->offset += (int64_t)bytes;
}

static void put_column(record_writer *w) {
    put_bytes(w, w->column + 1, (size_t)w->output->storm->parcels.count * sizeof(float));
}

/* A faulty device may have written any number. What it recorded is dropped later. */
static uint32_t element_of(const air_parcel *parcel, int count) {
    return (uint32_t)parcel->number <= (uint32_t)count ? (uint32_t)parcel->number : 0;
}

static double place_in_column(const storm_case *storm, const air_parcel *parcel, int column) {
    if (column < AXIS_Z || !case_has_terrain(storm))
        return parcel_metres(axis_of(storm, column), parcel->at[column]);
    const parcel_heights heights = parcel_heights_of(storm, parcel);
    return column == AXIS_Z ? storm->terrain.datum + heights.own : heights.own - heights.ground;
}

static void put_places(record_writer *w) {
    const storm_case *storm = w->output->storm;
    const air_parcel *parcels = w->parcels.items;
    for (int c = 0; c < place_columns(storm); c++) {
        for (int p = 0; p < w->parcels.count; p++)
            w->column[element_of(&parcels[p], storm->parcels.count)] =
                (float)place_in_column(storm, &parcels[p], c);
        put_column(w);
    }
}

static void put_values(record_writer *w, item_list samples) {
    const float *values = samples.items;
    const air_parcel *parcels = w->parcels.items;
    const int count = w->output->storm->parcels.count;
    for (int p = 0; p < samples.count; p++)
        w->column[element_of(&parcels[p], count)] = values[p];
    put_column(w);
}

static pileus_status begin_record(record_writer *w, const storm_state *state, pileus_error *error) {
    const storm_case *storm = w->output->storm;
    const char *folder = w->output->folder;
    TRY(ALLOCATE_UNSET(w->column, storm->parcels.count + 1, error));
    for (int p = 0; p <= storm->parcels.count; p++)
        w->column[p] = NAN;
    if (w->mark.count == 0)
        TRY(folder_set_aside_strays(folder, w->output->team->messages, error));
    w->descriptor =
        open(folder_path(folder, SAVED_PARCELS_NAME).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    w->offset =
        w->mark.count == 0 ? 0 : records_offset(storm, records_columns(storm), w->mark.count, -1);
    w->cause = w->descriptor < 0 || ftruncate(w->descriptor, w->offset) != 0 ? errno : 0;
    if (w->mark.count == 0)
        put_bytes(w, HEADING, RECORDS_HEADING_BYTES);
    const double seconds = state_seconds(state, &storm->clock);
    const record_stamp stamp = {
        seconds,
        {frame_place(&state->frame, AXIS_X, seconds), frame_place(&state->frame, AXIS_Y, seconds)}};
    put_bytes(w, &stamp, sizeof stamp);
    put_places(w);
    return PILEUS_OK;
}

/* The disk starts on it now, so that the next checkpoint has little to wait for. */
static pileus_status end_record(record_writer *w, pileus_error *error) {
    if (w->cause == 0)
        sync_file_range(w->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (w->descriptor >= 0 && close(w->descriptor) != 0 && w->cause == 0)
        w->cause = errno;
    w->descriptor = -1;
    return w->cause == 0
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_WRITE, "cannot write %s: %s",
                      folder_path(w->output->folder, SAVED_PARCELS_NAME).text, strerror(w->cause));
}

static void writer_free(const record_writer *w) {
    if (w->descriptor >= 0)
        close(w->descriptor);
    item_list_free(&w->parcels);
    free(w->column);
}

/* A lone rank's samples need no copy. */
static pileus_status gather_column(record_writer *w, item_list own, pileus_error *error) {
    const rank_team *team = w->output->team;
    AUTO(item_list_free) item_list all = {0};
    if (team->size > 1)
        TRY(team_join_lists(team, TO_FIRST_RANK, own, sizeof(float), &all, error));
    if (team->rank == 0)
        put_values(w, team->size > 1 ? all : own);
    return PILEUS_OK;
}

pileus_status records_add(parcel_output *output, const storm_state *state, parcel_samples samples,
                          pileus_error *error) {
    const rank_team *team = output->team;
    AUTO(writer_free) record_writer w = {output, output->records, .descriptor = -1};
    TRY(team_join_lists(team, TO_FIRST_RANK,
                        (item_list){(air_parcel *)samples.parcels, samples.count},
                        sizeof(air_parcel), &w.parcels, error));
    TRY(ON_FIRST_RANK(team, begin_record(&w, state, error), error));
    for (int c = 0; c < sample_columns(state->fields.table); c++) {
        float *values =
            samples.count > 0 ? (float *)samples.values + (size_t)c * samples.pitch : NULL;
        TRY(gather_column(&w, (item_list){values, samples.count}, error));
    }
    TRY(ON_FIRST_RANK(team, end_record(&w, error), error));
    output->records = (records_mark){w.mark.count + 1, w.mark.crc};
    return PILEUS_OK;
}

pileus_status records_sync(const parcel_output *output, pileus_error *error) {
    if (output->records.count == 0)
        return PILEUS_OK;
    const text_value path = folder_path(output->folder, SAVED_PARCELS_NAME);
    AUTO(close_descriptor) const int descriptor = open(path.text, O_WRONLY | O_CLOEXEC);
    return descriptor >= 0 && fsync(descriptor) == 0
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_WRITE, "cannot write %s: %s", path.text, strerror(errno));
}

bool records_are_whole(const char *folder, const storm_case *storm, records_mark mark) {
    AUTO(close_descriptor)
    const int descriptor = open(folder_path(folder, SAVED_PARCELS_NAME).text, O_RDONLY | O_CLOEXEC);
    const int64_t length = records_offset(storm, records_columns(storm), mark.count, -1);
    char piece[PIECE_BYTES];
    uint32_t crc = 0;
    for (int64_t at = 0; at < length; at += PIECE_BYTES) {
        const size_t bytes = (size_t)LESSER(PIECE_BYTES, length - at);
        if (read_whole(descriptor, piece, bytes, at) != 0)
            return false;
        crc = libdeflate_crc32(crc, piece, bytes);
    }
    return crc == mark.crc;
}
