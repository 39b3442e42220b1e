/* What follows a checkpoint's header, and its checksums. All of it is collective. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/output/checkpoint/parts.h"
#include "src/output/spread.h"

/* Each value gives a different term, so a change of any single value changes the sum. */
static uint64_t digest_term(uint64_t place, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t mixed = (place + 1) * 0x9e3779b97f4a7c15U + bits;
    mixed = (mixed ^ (mixed >> 32)) * 0xbf58476d1ce4e5b9U;
    return mixed ^ (mixed >> 32);
}

uint64_t field_digest(const rank_team *team, const field_set *fields, int field) {
    const column_box box = field_box(fields->table, field, fields->layout.box);
    const int levels = field_levels(fields->table, field);
    const int64_t width = field_points(fields->table, field).nx;
    uint64_t sum = 0;
    for (int y = 0; y < box.ny; y++)
        for (int z = 0; z < levels; z++) {
            const float *row = array_row(&fields->field[field], y, z);
            const int64_t first = ((int64_t)(box.y + y) * levels + z) * width + box.x;
            for (int x = 0; x < box.nx; x++)
                sum += digest_term((uint64_t)(first + x), row[x]);
        }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, team->all);
    return sum;
}

static uint64_t ground_digest(const storm_ground *ground) {
    const uint64_t first =
        (uint64_t)ground->band.y * (uint64_t)ground->planes * (uint64_t)ground->x.slots;
    uint64_t sum = 0;
    for (size_t at = 0; at < ground_band_floats(ground); at++)
        sum += digest_term(first + at, ground->kept.values[at]);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, ground->team->all);
    return sum;
}

/* One row along y, with all its levels. */
static int64_t row_bytes(const field_table *table, int field) {
    return (int64_t)sizeof(float) * field_points(table, field).nx * field_levels(table, field);
}

static int64_t field_bytes(const field_table *table, int field) {
    return row_bytes(table, field) * field_points(table, field).ny;
}

static int64_t ground_row_bytes(const storm_ground *ground) {
    return (int64_t)sizeof(float) * ground->planes * ground->x.slots;
}

int64_t checkpoint_bytes(const storm_state *state) {
    int64_t bytes = ground_row_bytes(state->ground) * state->ground->y.slots;
    FOR_EACH_FIELD (f, state->fields.table, 0) {
        bytes += field_bytes(state->fields.table, f);
    }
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
    const column_box all = field_points(spread->state->fields.table, field);
    const int ranks = spread->team->size;
    for (int64_t rank = 0; rank < ranks; rank++) {
        const int first = (int)(all.ny * rank / ranks), end = (int)(all.ny * (rank + 1) / ranks);
        spread->filed[rank] = (column_box){0, first, all.nx, end - first};
    }
    const column_box own = spread->filed[spread->team->rank];
    const int64_t row = row_bytes(spread->state->fields.table, field);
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
        .data_bytes = checkpoint_bytes(state),
        .has_ground = true,
        .ground = {ground->kept.laid_at, ground->kept.left_rain, ground_digest(ground)}};
    FOR_EACH_FIELD (f, state->fields.table, 0) {
        snprintf(index.name[index.count], sizeof *index.name, "%s",
                 state->fields.table->row[f].name);
        index.digest[index.count++] = field_digest(subject->team, &state->fields, f);
    }
    return index;
}

pileus_status data_write(const checkpoint_subject *subject, const checkpoint_index *index,
                         shared_file *file, pileus_error *error) {
    const storm_ground *ground = subject->state->ground;
    int64_t offset = index->data_offset;
    state_spread spread;
    pileus_status status = create_bands(subject, &spread, error);
    for (int f = 0; f < index->count && status == PILEUS_OK; f++) {
        const int field = field_named(subject->state->fields.table, index->name[f]);
        const byte_range own = share_rows(&spread, field);
        status = spread_collect(&spread, state_array_of(subject->state, field), error);
        shared_write(file, spread.values, own.bytes, offset + own.offset);
        offset += field_bytes(subject->state->fields.table, field);
    }
    spread_free(&spread);
    TRY(status);
    shared_write(file, ground->kept.values, own_ground(ground).bytes,
                 offset + own_ground(ground).offset);
    return PILEUS_OK;
}

static pileus_status check_fields(const field_table *table, const char *path,
                                  const checkpoint_index *index, pileus_error *error) {
    bool is_stored[MOST_FIELDS] = {false};
    for (int f = 0; f < index->count; f++) {
        const int field = field_named(table, index->name[f]);
        if (field < 0)
            return FAIL(error, PILEUS_ERROR_INPUT, "%s has the field %s, unlike this case", path,
                        index->name[f]);
        is_stored[field] = true;
    }
    FOR_EACH_FIELD (f, table, 0) {
        if (!is_stored[f])
            return FAIL(error, PILEUS_ERROR_INPUT, "%s lacks the field %s, unlike this case", path,
                        table->row[f].name);
    }
    return PILEUS_OK;
}

/* It goes on after a failure to read, so that the ranks stay in step. */
static pileus_status read_fields(const state_spread *spread, const char *path,
                                 const checkpoint_index *index, pileus_error *error) {
    const storm_state *state = spread->state;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 ? errno : 0;
    int64_t offset = index->data_offset;
    pileus_status status = PILEUS_OK;
    for (int f = 0; f < index->count; f++) {
        const int field = field_named(state->fields.table, index->name[f]);
        const byte_range own = share_rows(spread, field);
        if (cause == 0)
            cause = read_whole(descriptor, spread->values, own.bytes, offset + own.offset);
        THEN(status, spread_deal(spread, state_array_of(state, field), error));
        offset += field_bytes(state->fields.table, field);
    }
    const byte_range own = own_ground(state->ground);
    memset(state->ground->kept.values, 0, own.bytes);
    if (cause == 0 && index->has_ground)
        cause = read_whole(descriptor, state->ground->kept.values, own.bytes, offset + own.offset);
    if (descriptor >= 0)
        close(descriptor);
    return cause == 0
               ? status
               : FAIL(error, cause == EIO ? PILEUS_ERROR_RESULT : PILEUS_ERROR_INPUT,
                      "rank %d cannot read %s: %s", spread->team->rank, path, strerror(cause));
}

static pileus_status check_digests(const checkpoint_subject *subject, const char *path,
                                   const checkpoint_index *index, pileus_error *error) {
    const field_set *fields = &subject->state->fields;
    for (int f = 0; f < index->count; f++)
        if (field_digest(subject->team, fields, field_named(fields->table, index->name[f])) !=
            index->digest[f])
            return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: %s has the wrong checksum",
                        path, index->name[f]);
    if (index->has_ground && ground_digest(subject->state->ground) != index->ground.digest)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: the ground has the wrong checksum",
                    path);
    return PILEUS_OK;
}

pileus_status data_read(const checkpoint_subject *subject, const checkpoint_index *index,
                        const char *path, pileus_error *error) {
    TRY(check_fields(subject->state->fields.table, path, index, error));
    state_spread spread;
    pileus_status status = create_bands(subject, &spread, error);
    THEN(status, read_fields(&spread, path, index, error));
    spread_free(&spread);
    TRY(team_agree(subject->team, status, error));
    ground_window *window = &subject->state->ground->kept;
    window->laid_at = index->has_ground ? index->ground.laid_at : -1.0;
    window->left_rain = index->ground.left_rain;
    return check_digests(subject, path, index, error);
}
