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
static byte_range share_rows(const state_spread *spread, const field_table *table, int field) {
    const column_box all = field_points(table, field);
    const int ranks = spread->team->size;
    for (int64_t rank = 0; rank < ranks; rank++) {
        const int first = (int)(all.ny * rank / ranks), end = (int)(all.ny * (rank + 1) / ranks);
        spread->filed[rank] = (column_box){0, first, all.nx, end - first};
    }
    const column_box own = spread->filed[spread->team->rank];
    const int64_t row = row_bytes(table, field);
    return (byte_range){own.y * row, (size_t)(own.ny * row)};
}

static byte_range own_ground(const storm_ground *ground) {
    return (byte_range){ground->band.y * ground_row_bytes(ground),
                        ground_band_floats(ground) * sizeof(float)};
}

checkpoint_index data_index(const rank_team *team, const storm_state *state) {
    const storm_ground *ground = state->ground;
    checkpoint_index index = {.step = state->step,
                              .data_bytes = checkpoint_bytes(state),
                              .pace = state->pace,
                              .rates = state->rates,
                              .frame = state->frame,
                              .tracker = state->tracker,
                              .ground = {ground->kept.laid_at,
                                         ground->kept.left_rain,
                                         ground_digest(ground),
                                         {ground->x.moves, ground->y.moves}}};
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
        const byte_range own = share_rows(&spread, state->fields.table, field);
        TRY(spread_collect(&spread, state_array_of(state, field), error));
        shared_write(file, spread.values, own.bytes, offset + own.offset);
        offset += field_bytes(state->fields.table, field);
    }
    shared_write(file, ground->kept.values, own_ground(ground).bytes,
                 offset + own_ground(ground).offset);
    return PILEUS_OK;
}

/* A * in history_fields may match rates that the release which stored the run did not have. */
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
        if (!is_stored[f] && !field_is(table, f, IS_RATE))
            return BAD_INPUT(error, "%s lacks the field %s, unlike this case", path,
                             table->row[f].name);
    }
    return PILEUS_OK;
}

/* After a failure to read it goes on, so that the ranks stay in step. */
typedef struct data_reader {
    stored_data data;
    state_spread spread;
    int descriptor, cause;
    int64_t offset;      /* of the part in hand */
    const char *damaged; /* the first part with a wrong checksum */
} data_reader;

static void read_part(data_reader *reader, byte_range own, float *values, const char *name,
                      uint64_t digest) {
    if (reader->cause == 0)
        reader->cause =
            read_whole(reader->descriptor, values, own.bytes, reader->offset + own.offset);
    uint64_t sum =
        digest_floats(own.offset / (int64_t)sizeof(float), values, own.bytes / sizeof(float));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, reader->spread.team->all);
    if (sum != digest && !reader->damaged)
        reader->damaged = name;
}

/* The last species of the same phase that falls, which is snow for graupel. */
static int heir_of(const field_table *table, const field_info *species) {
    int heir = -1;
    FOR_EACH_FIELD (f, table, IS_LOAD) {
        heir = field_is(table, f, IS_FROZEN) == field_has(species, IS_FROZEN) ? f : heir;
    }
    return field_has(species, IS_LOAD) ? heir : -1;
}

/* Adds the spread's values to a field that has been read before. */
static pileus_status add_to(const state_spread *spread, int field, size_t count,
                            pileus_error *error) {
    AUTO_FREE float *more = NULL;
    TRY(team_agree(spread->team, ALLOCATE_UNSET(more, count, error), error));
    memcpy(more, spread->values, count * sizeof *more);
    TRY(spread_collect(spread, state_array_of(spread->state, field), error));
    for (size_t at = 0; at < count; at++)
        spread->values[at] += more[at];
    return spread_deal(spread, state_array_of(spread->state, field), error);
}

static pileus_status read_field(data_reader *reader, int place, pileus_error *error) {
    const state_spread *spread = &reader->spread;
    const field_table *stored = reader->data.table, *table = spread->state->fields.table;
    const char *name = reader->data.index->name[place];
    const int there = field_named(stored, name), here = field_named(table, name),
              heir = heir_of(table, &stored->row[there]);
    const byte_range own = share_rows(spread, stored, there);
    read_part(reader, own, spread->values, name, reader->data.index->digest[place]);
    reader->offset += field_bytes(stored, there);
    if (here >= 0)
        return spread_deal(spread, state_array_of(spread->state, here), error);
    return heir >= 0 ? add_to(spread, heir, own.bytes / sizeof(float), error) : PILEUS_OK;
}

static pileus_status read_ground(data_reader *reader, pileus_error *error) {
    const checkpoint_index *index = reader->data.index;
    storm_ground *ground = reader->spread.state->ground;
    const plane_map map =
        ground_plane_map(ground, reader->data.table, reader->spread.state->fields.table);
    const size_t slots = (size_t)ground->x.slots, row = slots * (size_t)map.stored_planes;
    AUTO_FREE float *band = NULL;
    TRY(team_agree(ground->team, ALLOCATE(band, row * (size_t)ground->band.ny, error), error));
    const byte_range own = {ground->band.y * (int64_t)(row * sizeof(float)),
                            (size_t)ground->band.ny * row * sizeof(float)};
    if (index_has_ground(index))
        read_part(reader, own, band, "the ground", index->ground.digest);
    memset(ground->kept.values, 0, ground_band_floats(ground) * sizeof(float));
    for (int y = 0; y < ground->band.ny; y++)
        for (int plane = 0; plane < ground->planes; plane++)
            if (map.source[plane] >= 0)
                memcpy(ground->kept.values + ground_row(ground, ground->band.y + y, plane),
                       band + (size_t)y * row + (size_t)map.source[plane] * slots,
                       slots * sizeof(float));
    ground->kept.laid_at = index_has_ground(index) ? index->ground.laid_at : -1.0;
    ground->kept.left_rain = index->ground.left_rain;
    return PILEUS_OK;
}

static pileus_status judge(const data_reader *reader, pileus_error *error) {
    const rank_team *team = reader->spread.team;
    const int cause = reader->cause;
    TRY(team_agree(team,
                   cause == 0 ? PILEUS_OK
                              : FAIL(error, cause == EIO ? PILEUS_ERROR_RESULT : PILEUS_ERROR_INPUT,
                                     "rank %d cannot read %s: %s", team->rank, reader->data.path,
                                     strerror(cause)),
                   error));
    return reader->damaged
               ? FAIL(error, PILEUS_ERROR_RESULT, "%s is damaged: %s has the wrong checksum",
                      reader->data.path, reader->damaged)
               : PILEUS_OK;
}

pileus_status data_read(const rank_team *team, const storm_state *state, stored_data data,
                        pileus_error *error) {
    TRY(check_fields(data.table, data.path, data.index, error));
    AUTO(spread_free) state_spread spread = {.team = team, .state = state};
    TRY(create_bands(&spread, error));
    TRY(team_agree(team, ground_reshape(state->ground, data.index->ground.moves, error), error));
    AUTO(close_descriptor) const int descriptor = open(data.path, O_RDONLY | O_CLOEXEC);
    data_reader reader = {
        data, spread, descriptor, descriptor < 0 ? errno : 0, data.index->data_offset, NULL};
    for (int f = 0; f < data.index->count; f++)
        TRY(read_field(&reader, f, error));
    TRY(read_ground(&reader, error));
    return judge(&reader, error);
}
