/* How the host goes through a tile's cells. Cloud is patchy, so the active ones are packed into
 * full lanes, advanced, and put back. If the call has rates, each lane is instead taken whole, so
 * that its processes can add to them in place. */
#ifndef COMMON_VISIT_PACKED_H
#define COMMON_VISIT_PACKED_H

#include "base/lane_pack.h"
#include "physics/microphysics/common/batch.h"
#include "physics/microphysics/common/cell_view.h"
#include "physics/microphysics/common/rates.h"
#include "physics/microphysics/common/survey.h"

enum { MOST_SOURCES = 64, PACKED_ROWS = FIRST_KEPT + KEPT_ROWS };

/* Where some of the packed cells came from. */
typedef struct cell_source {
    ptrdiff_t element;
    lane_set chosen, packed; /* the cells to advance, and those that were packed */
    int group, k;
} cell_source;

typedef struct packed_cells {
    _Alignas(sizeof(lane)) float row[PACKED_ROWS][PACKED_PITCH];
    cell_source source[MOST_SOURCES];
    int count, sources;
} packed_cells;

LANE_FN bool row_is_packed(const microphysics_call *call, int row) {
    return row < FIRST_KEPT ? row != MP_THICKNESS && row != MP_REFLECTIVITY : reads_kept_rows(call);
}

/* The early fallers have moved since the survey, but nothing else has. */
LANE_FN lane_set active_cells(const mp_column *column, int k, cell_marks marks) {
    lane_bits held = {0};
    UNROLLED_FOR (int a = MP_QR; a < MP_QR + EARLY_FALLERS; a++)
        held |= lane_to_bits(column_load(column, a, k));
    return (lane_set_nonzero(held) | marks.lanes[0]) & (ALL_LANES << column->borrowed);
}

LANE_FN void pack_cells(const mp_tile *tile, int group, int k, cell_marks marks,
                        packed_cells *packed) {
    const mp_column column = tile_column(tile, group);
    const lane_set chosen = active_cells(&column, k, marks);
    if (!chosen)
        return;
    const cell_source source = {column.lowest + k * column.stride_z, chosen,
                                WANTS_RATES(column.has_rates) ? ALL_LANES : chosen, group, k};
    const lane_int order = lane_packing(source.packed);
    const int first = packed->count;
    UNROLLED_FOR (int row = 0; row < PACKED_ROWS; row++) {
        if (!row_is_packed(column.call, row))
            continue;
        const lane value =
            row < FIRST_KEPT ? column_load(&column, row, k) : *kept_lane(tile, group, k, row);
        lane_store(packed->row[row] + first, lane_permute(value, order));
    }
    packed->source[packed->sources++] = source;
    packed->count += __builtin_popcount(source.packed);
}

LANE_FN void unpack_cells(const mp_tile *tile, const packed_cells *packed) {
    float *const *array = tile->first.call->array;
    for (int s = 0, done = 0; s < packed->sources; s++) {
        const cell_source source = packed->source[s];
        const lane_int order = lane_unpacking(source.packed);
        const lane_mask chosen = lane_mask_of(source.chosen);
        float *kept = (float *)kept_lane(tile, source.group, source.k, FIRST_KEPT);
        UNROLLED_FOR (int row = MP_THETA; row < FIRST_KEPT + WRITES_KEPT_ROWS * KEPT_ROWS; row++) {
            float *home = row < FIRST_KEPT ? array[row] + source.element
                                           : kept + (row - FIRST_KEPT) * LANE_WIDTH;
            const lane value = lane_permute(lane_load(packed->row[row] + done), order);
            lane_store(home, lane_select(chosen, value, lane_load(home)));
        }
        done += __builtin_popcount(source.packed);
    }
}

LANE_FN void place_cell(const mp_tile *tile, const packed_cells *packed, int index, mp_cell *c) {
    c->place.is_wanted = false;
    if (WANTS_RATES(tile->first.has_rates))
        c->place = (rate_place){tile->first.call, packed->source[index].element,
                                packed->source[index].chosen, true};
}

/* Copies of the last cell fill the last lane. */
LANE_FN void advance_packed(const mp_tile *tile, packed_cells *packed) {
    const microphysics_call *call = tile->first.call;
    mp_cell cells[BATCH_CELLS];
    UNROLLED_FOR (int row = 0; row < PACKED_ROWS; row++)
        if (row_is_packed(call, row))
            lane_store(packed->row[row] + packed->count, LANE(packed->row[row][packed->count - 1]));
    for (int first = 0; first < packed->count; first += BATCH_CELLS * LANE_WIDTH) {
        float *first_row = &packed->row[0][0] + first;
        cell_list batch;
        batch.count = LESSER(CEIL_DIV(packed->count - first, LANE_WIDTH), BATCH_CELLS);
        for (int i = 0; i < batch.count; i++) {
            place_cell(tile, packed, first / LANE_WIDTH + i, &cells[i]);
            load_cell(call, (cell_view){first_row + i * LANE_WIDTH}, batch.cell[i] = &cells[i]);
        }
        advance_cells(call, &batch);
        for (int i = 0; i < batch.count; i++)
            store_cell((cell_view){first_row + i * LANE_WIDTH}, &cells[i]);
    }
}

LANE_FN void transform_water(const mp_tile *tile, const occupied_layers *occupied) {
    layer_range levels = no_layers(tile->first.nz);
    for (int group = 0; group < tile->groups; group++)
        levels = range_covering(levels, occupied[group].active);
    packed_cells packed;
    for (int k = levels.low, group = 0; k <= levels.high;) {
        packed.count = packed.sources = 0;
        do {
            if (k >= occupied[group].active.low && k <= occupied[group].active.high)
                pack_cells(tile, group, k, occupied[group].marks[k], &packed);
            if (++group == tile->groups) {
                group = 0;
                k++;
            }
        } while (packed.count <= PACKED_CELLS - LANE_WIDTH && packed.sources < MOST_SOURCES &&
                 k <= levels.high);
        if (packed.count == 0)
            return;
        advance_packed(tile, &packed);
        unpack_cells(tile, &packed);
    }
}

#endif
