/* What follows a checkpoint's header, and its checksums. All of it is collective. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "src/output/checkpoint/parts.h"
#include "src/output/spread.h"

static uint64_t ground_digest(const storm_ground *ground) {
    const int64_t first = (int64_t)ground->band.y * ground->planes * ground->x.slots;
    uint64_t sum = digest_floats(first, ground->kept.values, ground_band_floats(ground));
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

static pileus_status create_bands(state_spread *spread, pileus_error *error) {
    const domain_size size = spread->state->fields.table->domain;
    const size_t rows = (size_t)CEIL_DIV(size.ny + 1, spread->team->size);
    return spread_create(spread, rows * (size_t)(size.nx + 1) * (size_t)(size.nz + 1), error);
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

checkpoint_index data_index(const rank_team *team, const storm_state *state) {
    const storm_ground *ground = state->ground;
    checkpoint_index index = {
        .step = state->step,
        .data_bytes = checkpoint_bytes(state),
        .has_ground = true,
        .pace = state->pace,
        .rates = state->rates,
        .ground = {ground->kept.laid_at, ground->kept.left_rain, ground_digest(ground)}};
    FOR_EACH_FIELD (f, state->fields.table, 0) {
        snprintf(index.name[index.count], sizeof *index.name, "%s",
                 state->fields.table->row[f].name);
        index.digest[index.count++] = field_digest(team, &state->fields, f);
    }
    return index;
}

pileus_status data_write(const rank_team *team, const storm_state *state,
                         const checkpoint_index *index, shared_file *file, pileus_error *error) {
    const storm_ground *ground = state->ground;
    int64_t offset = index->data_offset;
    AUTO(spread_free) state_spread spread = {.team = team, .state = state};
    TRY(create_bands(&spread, error));
    for (int f = 0; f < index->count; f++) {
        const int field = field_named(state->fields.table, index->name[f]);
        const byte_range own = share_rows(&spread, field);
        TRY(spread_collect(&spread, state_array_of(state, field), error));
        shared_write(file, spread.values, own.bytes, offset + own.offset);
        offset += field_bytes(state->fields.table, field);
    }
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
            return BAD_INPUT(error, "%s has the field %s, unlike this case", path, index->name[f]);
        is_stored[field] = true;
    }
    FOR_EACH_FIELD (f, table, 0) {
        if (!is_stored[f])
            return BAD_INPUT(error, "%s lacks the field %s, unlike this case", path,
                             table->row[f].name);
    }
    return PILEUS_OK;
}

/* It goes on after a failure to read, so that the ranks stay in step. */
static pileus_status read_fields(const state_spread *spread, const char *path,
                                 const checkpoint_index *index, pileus_error *error) {
    const storm_state *state = spread->state;
    AUTO(close_descriptor) const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 ? errno : 0;
    int64_t offset = index->data_offset;
    for (int f = 0; f < index->count; f++) {
        const int field = field_named(state->fields.table, index->name[f]);
        const byte_range own = share_rows(spread, field);
        if (cause == 0)
            cause = read_whole(descriptor, spread->values, own.bytes, offset + own.offset);
        TRY(spread_deal(spread, state_array_of(state, field), error));
        offset += field_bytes(state->fields.table, field);
    }
    const byte_range own = own_ground(state->ground);
    memset(state->ground->kept.values, 0, own.bytes);
    if (cause == 0 && index->has_ground)
        cause = read_whole(descriptor, state->ground->kept.values, own.bytes, offset + own.offset);
    return cause == 0
               ? PILEUS_OK
               : FAIL(error, cause == EIO ? PILEUS_ERROR_RESULT : PILEUS_ERROR_INPUT,
                      "rank %d cannot read %s: %s", spread->team->rank, path, strerror(cause));
}

static pileus_status check_digests(const rank_team *team, const storm_state *state,
                                   const char *path, const checkpoint_index *index,
                                   pileus_error *error) {
    const field_set *fields = &state->fields;
    for (int f = 0; f < index->count; f++)
        if (field_digest(team, fields, field_named(fields->table, index->name[f])) !=
            index->digest[f])
            return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: %s has the wrong checksum",
                        path, index->name[f]);
    if (index->has_ground && ground_digest(state->ground) != index->ground.digest)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: the ground has the wrong checksum",
                    path);
    return PILEUS_OK;
}

pileus_status data_read(const rank_team *team, const storm_state *state,
                        const checkpoint_index *index, const char *path, pileus_error *error) {
    TRY(check_fields(state->fields.table, path, index, error));
    AUTO(spread_free) state_spread spread = {.team = team, .state = state};
    TRY(create_bands(&spread, error));
    TRY(team_agree(team, read_fields(&spread, path, index, error), error));
    ground_window *window = &state->ground->kept;
    window->laid_at = index->has_ground ? index->ground.laid_at : -1.0;
    window->left_rain = index->ground.left_rain;
    return check_digests(team, state, path, index, error);
}
