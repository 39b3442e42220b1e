#include "src/fields/set.h"

#include <string.h>

#include "base/finite.h"
#include "src/parallel/exchange.h"

pileus_status field_set_create(field_set *set, executor *place, const field_table *table,
                               const field_layout *layout, int traits) {
    *set = (field_set){.table = table, .layout = *layout};
    FOR_EACH_FIELD (f, table, traits) {
        TRY(array_create(&set->field[f], place, shape_of(layout, &table->row[f]),
                         GPU_MEMORY_DEVICE));
    }
    return PILEUS_OK;
}

void field_set_free(field_set *set, executor *place) {
    for (int f = 0; f < MOST_FIELDS; f++)
        array_free(&set->field[f], place);
}

static pileus_status move_field(field_set *set, int field, executor *host, const rank_team *team,
                                const box_move *move, pileus_error *error) {
    const field_table *table = set->table;
    const field_info *row = &table->row[field];
    grid_array *old = &set->field[field], moved = *old;
    moved.shape = shape_of(&move->layout, row);
    if (move->is_in_place)
        moved.at += (ptrdiff_t)moved.shape.before - (ptrdiff_t)old->shape.before;
    else
        array_create(&moved, host, moved.shape, GPU_MEMORY_DEVICE);
    const exchange_request request = {
        .from = {move->from, old->shape.stride_y, old->shape.stride_z, false},
        .to = {move->to, moved.shape.stride_y, moved.shape.stride_z, false},
        .levels = row->place == AT_COLUMNS ? 1 : table->domain.nz,
        .is_in_place = move->is_in_place,
        .array = {{.place = row->place}},
        .x.cells = table->domain.nx,
        .y.cells = table->domain.ny};
    pileus_status status = team_agree(team, executor_finish(host, error), error);
    THEN(status, exchange_now(team, request, old->at, moved.at, error));
    if (!move->is_in_place)
        array_free(old, host);
    *old = moved;
    return status;
}

/* A field at a time, so that little more than one set is ever held. */
pileus_status field_set_move(field_set *set, executor *host, const rank_team *team, box_move move,
                             pileus_error *error) {
    set->layout = move.layout;
    for (int f = 0; f < set->table->count; f++)
        if (set->field[f].at)
            TRY(move_field(set, f, host, team, &move, error));
    return PILEUS_OK;
}

bool field_set_is_finite(const field_set *set, int field, int threads) {
    const column_box box = field_box(set->table, field, set->layout.box);
    const int levels = field_levels(set->table, field);
    int spoiled = 0;
#pragma omp parallel for num_threads(threads) reduction(| : spoiled)
    for (int j = 0; j < box.ny; j++)
        for (int k = 0; k < levels; k++)
            spoiled |= !row_is_finite(array_row(&set->field[field], j, k), box.nx, 1);
    return !spoiled;
}

/* Each value gives a different term, so a change of any single value changes the sum. */
uint64_t digest_floats(int64_t first, const float *values, size_t count) {
    uint64_t sum = 0;
    for (size_t at = 0; at < count; at++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[at], sizeof bits);
        uint64_t mixed = ((uint64_t)first + at + 1) * 0x9e3779b97f4a7c15U + bits;
        mixed = (mixed ^ (mixed >> 32)) * 0xbf58476d1ce4e5b9U;
        sum += mixed ^ (mixed >> 32);
    }
    return sum;
}

uint64_t field_digest(const rank_team *team, const field_set *set, int field) {
    const column_box box = field_box(set->table, field, set->layout.box);
    const int levels = field_levels(set->table, field);
    const int64_t width = field_points(set->table, field).nx;
    uint64_t sum = 0;
    for (int y = 0; y < box.ny; y++)
        for (int z = 0; z < levels; z++)
            sum += digest_floats(((int64_t)(box.y + y) * levels + z) * width + box.x,
                                 array_row(&set->field[field], y, z), (size_t)box.nx);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, team->all);
    return sum;
}
