#include "src/output/checkpoint/data.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/output/checkpoint/digest.h"
#include "src/output/spread.h"

/* One row along y, with all its levels. */
static int64_t row_bytes(const storm_case *storm, int field) {
    return (int64_t)sizeof(float) * field_points(storm, field).nx * field_levels(storm, field);
}

static int64_t field_bytes(const storm_case *storm, int field) {
    return row_bytes(storm, field) * field_points(storm, field).ny;
}

static int64_t ground_row_bytes(const storm_ground *ground) {
    return (int64_t)sizeof(float) * GROUND_PLANES * ground->x.slots;
}

int64_t checkpoint_bytes(const storm_case *storm, const storm_state *state) {
    int64_t bytes = ground_row_bytes(state->ground) * state->ground->y.slots;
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

static byte_range own_ground(const storm_ground *ground) {
    return (byte_range){ground->band.y * ground_row_bytes(ground),
                        ground_band_floats(ground) * sizeof(float)};
}

checkpoint_index data_index(const checkpoint_subject *subject) {
    const storm_state *state = subject->state;
    const storm_ground *ground = state->ground;
    checkpoint_index index = {
        .step = state->step,
        .data_bytes = checkpoint_bytes(subject->storm, state),
        .has_ground = true,
        .ground = {ground->kept.laid_at, ground->kept.left_rain, ground_digest(ground)}};
    for (int field = 0; field < STORM_FIELDS; field++)
        if (state->field[field]) {
            index.digest[index.count] = field_digest(subject->team, subject->storm, state, field);
            index.field[index.count++] = field;
        }
    return index;
}

pileus_status data_write(const checkpoint_subject *subject, const checkpoint_index *index,
                         shared_file *file, pileus_error *error) {
    const storm_ground *ground = subject->state->ground;
    int64_t offset = index->data_offset;
    state_spread spread;
    const pileus_status status = create_bands(subject, &spread, error);
    for (int f = 0; f < index->count && status == PILEUS_OK; f++) {
        const byte_range own = share_rows(&spread, index->field[f]);
        spread_collect(&spread, state_array_of(subject->storm, subject->state, index->field[f]));
        shared_write(file, spread.values, own.bytes, offset + own.offset);
        offset += field_bytes(subject->storm, index->field[f]);
    }
    spread_free(&spread);
    TRY(status);
    shared_write(file, ground->kept.values, own_ground(ground).bytes,
                 offset + own_ground(ground).offset);
    return PILEUS_OK;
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
    const storm_ground *ground = spread->state->ground;
    memset(ground->kept.values, 0, own_ground(ground).bytes);
    if (cause == 0 && index->has_ground)
        cause = read_whole(descriptor, ground->kept.values, own_ground(ground).bytes,
                           offset + own_ground(ground).offset);
    if (descriptor >= 0)
        close(descriptor);
    return cause;
}

static pileus_status check_digests(const checkpoint_subject *subject, const char *path,
                                   const checkpoint_index *index, pileus_error *error) {
    for (int f = 0; f < index->count; f++)
        if (field_digest(subject->team, subject->storm, subject->state, index->field[f]) !=
            index->digest[f])
            return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: %s has the wrong checksum",
                        path, field_name(index->field[f]).text);
    if (index->has_ground && ground_digest(subject->state->ground) != index->ground.digest)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: the ground has the wrong checksum",
                    path);
    return PILEUS_OK;
}

pileus_status data_read(const checkpoint_subject *subject, const checkpoint_index *index,
                        const char *path, pileus_error *error) {
    TRY(check_fields(subject, path, index, error));
    state_spread spread;
    pileus_status status = create_bands(subject, &spread, error);
    const int cause = status == PILEUS_OK ? read_fields(&spread, path, index) : 0;
    spread_free(&spread);
    if (cause != 0)
        status = FAIL(error, cause == EIO ? PILEUS_ERROR_RESULT : PILEUS_ERROR_INPUT,
                      "rank %d cannot read %s: %s", subject->team->rank, path, strerror(cause));
    TRY(team_agree(subject->team, status, error));
    ground_window *window = &subject->state->ground->kept;
    window->laid_at = index->has_ground ? index->ground.laid_at : -1.0;
    window->left_rain = index->ground.left_rain;
    return check_digests(subject, path, index, error);
}
