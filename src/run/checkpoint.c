#include "src/run/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/io/console.h"
#include "src/io/shared_file.h"
#include "src/run/checkpoint_header.h"
#include "src/run/digest.h"
#include "src/run/folder.h"
#include "src/run/identity.h"
#include "src/run/spread.h"

static const char *const NEWEST_FIRST[] = {CHECKPOINT_NAME, PREVIOUS_NAME};

/* One row along y, with all its levels. */
static int64_t row_bytes(const storm_case *storm, int field) {
    return (int64_t)sizeof(float) * field_points(storm, field).nx * field_levels(storm, field);
}

static int64_t field_bytes(const storm_case *storm, int field) {
    return row_bytes(storm, field) * field_points(storm, field).ny;
}

int64_t checkpoint_bytes(const storm_case *storm, const storm_state *state) {
    int64_t bytes = 0;
    for (int field = 0; field < STORM_FIELDS; field++)
        bytes += state->field[field] ? field_bytes(storm, field) : 0;
    return bytes;
}

static pileus_status create_bands(const checkpoint_subject *subject, state_spread *spread,
                                  pileus_error *error) {
    const storm_case *storm = subject->storm;
    *spread = (state_spread){.team = subject->team, .storm = storm, .state = subject->state};
    const size_t rows = (size_t)CEIL_DIV(storm->y.cells + 1, subject->team->size);
    return spread_create(spread, rows * (size_t)(storm->x.cells + 1) * (size_t)(storm->z.cells + 1),
                         error);
}

typedef struct byte_range {
    int64_t offset;
    size_t bytes;
} byte_range;

/* Shares out the field's rows, and gives this rank's part of its data. */
static byte_range share_rows(const state_spread *spread, int field) {
    const column_box all = field_points(spread->storm, field);
    const int ranks = spread->team->size;
    for (int64_t rank = 0; rank < ranks; rank++) {
        const int first = (int)(all.ny * rank / ranks), end = (int)(all.ny * (rank + 1) / ranks);
        spread->filed[rank] = (column_box){0, first, all.nx, end - first};
    }
    const column_box own = spread->filed[spread->team->rank];
    const int64_t row = row_bytes(spread->storm, field);
    return (byte_range){own.y * row, (size_t)(own.ny * row)};
}

static pileus_status write_header(const checkpoint_subject *subject, shared_file *file,
                                  checkpoint_index *index, pileus_error *error) {
    char *text = NULL;
    TRY(header_format(index, subject->storm->identity, subject->stats, &text, error));
    index->data_offset = (int64_t)strlen(text);
    shared_write(file, text, strlen(text), 0);
    free(text);
    return PILEUS_OK;
}

static pileus_status write_contents(const checkpoint_subject *subject, shared_file *file,
                                    pileus_error *error) {
    const rank_team *team = subject->team;
    const storm_case *storm = subject->storm;
    const storm_state *state = subject->state;
    checkpoint_index index = {.step = state->step, .data_bytes = checkpoint_bytes(storm, state)};
    for (int field = 0; field < STORM_FIELDS; field++)
        if (state->field[field]) {
            index.digest[index.count] = field_digest(team, storm, state, field);
            index.field[index.count++] = field;
        }
    TRY(team_agree(team, team->rank == 0 ? write_header(subject, file, &index, error) : PILEUS_OK,
                   error));
    int64_t offset = index.data_offset;
    MPI_Bcast(&offset, 1, MPI_INT64_T, 0, team->all);
    state_spread spread;
    const pileus_status status = create_bands(subject, &spread, error);
    for (int f = 0; f < index.count && status == PILEUS_OK; f++) {
        const byte_range own = share_rows(&spread, index.field[f]);
        spread_collect(&spread, state_array_of(storm, state, index.field[f]));
        shared_write(file, spread.values, own.bytes, offset + own.offset);
        offset += field_bytes(storm, index.field[f]);
    }
    spread_free(&spread);
    return status;
}

/* The frames before a checkpoint must be on the disk before it is. */
static pileus_status take_place(const char *folder, const pending_file *file, pileus_error *error) {
    folder_sync(folder);
    rename(folder_path(folder, CHECKPOINT_NAME).text, folder_path(folder, PREVIOUS_NAME).text);
    TRY(pending_commit(file, error));
    folder_sync(folder);
    return PILEUS_OK;
}

pileus_status checkpoint_write(const checkpoint_subject *subject, pileus_error *error) {
    const rank_team *team = subject->team;
    const char *folder = subject->folder;
    if (team->rank == 0 && folder_has(folder, CHECKPOINT_NAME)) /* the disk needs room for two */
        unlink(folder_path(folder, PREVIOUS_NAME).text);
    shared_file file;
    TRY(shared_begin(&file, team, folder_path(folder, CHECKPOINT_NAME).text, error));
    TRY(shared_finish(&file, write_contents(subject, &file, error), error));
    return team_agree(team, team->rank == 0 ? take_place(folder, &file.pending, error) : PILEUS_OK,
                      error);
}

static pileus_status read_header_of_case(const char *path, const char *identity,
                                         checkpoint_header *header, pileus_error *error) {
    TRY(header_read(path, header, error));
    return identity ? identity_compare(path, header->identity, identity, error) : PILEUS_OK;
}

static pileus_status check_fields(const checkpoint_subject *subject, const char *path,
                                  const checkpoint_index *index, pileus_error *error) {
    bool is_stored[STORM_FIELDS] = {false};
    for (int f = 0; f < index->count; f++)
        is_stored[index->field[f]] = true;
    for (int field = 0; field < STORM_FIELDS; field++)
        if (is_stored[field] != (subject->state->field[field] != NULL))
            return FAIL(error, PILEUS_ERROR_INPUT, "%s %s the field %s, unlike this case", path,
                        is_stored[field] ? "has" : "lacks", field_name(field).text);
    return PILEUS_OK;
}

/* Every field is read, so that the ranks stay in step. Gives errno of the first failure. */
static int read_fields(const state_spread *spread, const char *path,
                       const checkpoint_index *index) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 ? errno : 0;
    int64_t offset = index->data_offset;
    for (int f = 0; f < index->count; f++) {
        const byte_range own = share_rows(spread, index->field[f]);
        if (cause == 0)
            cause = read_whole(descriptor, spread->values, own.bytes, offset + own.offset);
        spread_deal(spread, state_array_of(spread->storm, spread->state, index->field[f]));
        offset += field_bytes(spread->storm, index->field[f]);
    }
    if (descriptor >= 0)
        close(descriptor);
    return cause;
}

static pileus_status read_data(const checkpoint_subject *subject, const char *path,
                               const checkpoint_index *index, pileus_error *error) {
    state_spread spread;
    pileus_status status = create_bands(subject, &spread, error);
    const int cause = status == PILEUS_OK ? read_fields(&spread, path, index) : 0;
    spread_free(&spread);
    if (cause != 0)
        status = FAIL(error, cause == EIO ? PILEUS_ERROR_RESULT : PILEUS_ERROR_INPUT,
                      "rank %d cannot read %s: %s", subject->team->rank, path, strerror(cause));
    TRY(team_agree(subject->team, status, error));
    for (int f = 0; f < index->count; f++)
        if (field_digest(subject->team, subject->storm, subject->state, index->field[f]) !=
            index->digest[f])
            return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: %s has the wrong checksum",
                        path, field_name(index->field[f]).text);
    return PILEUS_OK;
}

static pileus_status restore_file(const checkpoint_subject *subject, const char *path,
                                  pileus_error *error) {
    const rank_team *team = subject->team;
    checkpoint_header header = {0};
    pileus_status status = team_agree(
        team,
        team->rank == 0 ? read_header_of_case(path, subject->storm->identity, &header, error)
                        : PILEUS_OK,
        error);
    MPI_Bcast(&header.index, (int)sizeof header.index, MPI_BYTE, 0, team->all);
    THEN(status, check_fields(subject, path, &header.index, error));
    THEN(status, read_data(subject, path, &header.index, error));
    if (status == PILEUS_OK) {
        subject->state->step = header.index.step;
        SWAP(run_stats, *subject->stats, header.stats);
    }
    header_free(&header);
    return status;
}

static void note_damage(pileus_error *damage, const pileus_error *error) {
    error_append(damage, "%s%s", damage->message[0] ? "; " : "", error->message);
}

static pileus_status refuse_if_damaged(const pileus_error *damage, pileus_error *error) {
    if (!damage->message[0])
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_INPUT,
                "%s. No checkpoint is whole: copy one back, or start again with --overwrite",
                damage->message);
}

pileus_status checkpoint_restore(const checkpoint_subject *subject, bool *found,
                                 pileus_error *error) {
    const rank_team *team = subject->team;
    const char *folder = subject->folder;
    pileus_error damage = {""};
    *found = false;
    for (int n = 0; n < COUNT_OF(NEWEST_FIRST); n++) {
        const run_path path = folder_path(folder, NEWEST_FIRST[n]);
        if (team_max(team, team->rank == 0 && folder_has(folder, NEWEST_FIRST[n])) == 0.0)
            continue;
        const pileus_status status = restore_file(subject, path.text, error);
        *found = status == PILEUS_OK;
        if (*found && damage.message[0])
            console_warning("%s; going on from %s", damage.message, path.text);
        if (*found && n > 0 && team->rank == 0) /* or the next one would push the good one out */
            rename(path.text, folder_path(folder, CHECKPOINT_NAME).text);
        if (status != PILEUS_ERROR_RESULT)
            return status;
        note_damage(&damage, error);
    }
    return refuse_if_damaged(&damage, error);
}

pileus_status checkpoint_check(const char *folder, const char *identity, int64_t *step,
                               pileus_error *error) {
    pileus_error damage = {""};
    *step = -1;
    for (int n = 0; n < COUNT_OF(NEWEST_FIRST); n++) {
        if (!folder_has(folder, NEWEST_FIRST[n]))
            continue;
        checkpoint_header header;
        const pileus_status status = read_header_of_case(folder_path(folder, NEWEST_FIRST[n]).text,
                                                         identity, &header, error);
        *step = status == PILEUS_OK ? header.index.step : -1;
        header_free(&header);
        if (status != PILEUS_ERROR_RESULT)
            return status;
        note_damage(&damage, error);
    }
    return refuse_if_damaged(&damage, error);
}

int64_t checkpoint_step(const char *folder) {
    int64_t step = -1;
    pileus_error ignored = {""};
    checkpoint_check(folder, NULL, &step, &ignored);
    return step;
}
