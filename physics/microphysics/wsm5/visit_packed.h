/* How the host goes through a tile's cells. Cloud is patchy, so the active ones are packed into
 * full lanes, advanced, and put back. */
#ifndef WSM5_VISIT_PACKED_H
#define WSM5_VISIT_PACKED_H

#include "physics/microphysics/wsm5/processes.h"
#include "physics/microphysics/wsm5/survey.h"

/* Enough to fill most lanes, and few enough to stay in the first cache beside a batch. */
enum { PACKED_CELLS = 256, MOST_SOURCES = 64 };

/* The rows of packed cells are numbered as the call's arrays. These two take the places of arrays
 * that no process reads. */
enum {
    PACKED_INCOMING_T = MP_THICKNESS,
    PACKED_INCOMING_QV = MP_REFLECTIVITY,
    PACKED_ROWS = MP_ROWS + WSM5_SPECIES
};

/* Where some of the packed cells came from. */
typedef struct cell_source {
    ptrdiff_t element;
    lane_set chosen;
} cell_source;

typedef struct packed_cells {
    _Alignas(sizeof(lane)) float row[PACKED_ROWS][PACKED_CELLS + LANE_WIDTH];
    cell_source source[MOST_SOURCES];
    int count, sources;
} packed_cells;

LANE_FN void pack_row(packed_cells *packed, int row, lane value, lane_int order) {
    lane_store(packed->row[row] + packed->count, lane_permute(value, order));
}

/* The fall-out has moved rain, ice and snow since the survey, but nothing else. */
LANE_FN void pack_active_cells(const mp_tile *tile, int group, int k, packed_cells *packed) {
    const mp_column column = tile_column(tile, group);
    const ptrdiff_t at = column.lowest + k * column.stride_z;
    const lane_set wet = lane_set_nonzero(lane_to_bits(column_load(&column, WSM5_QR, k)) |
                                          lane_to_bits(column_load(&column, WSM5_QI, k)) |
                                          lane_to_bits(column_load(&column, WSM5_QS, k)));
    const lane_set chosen =
        (wet | tile_marks(tile)[k * tile->groups + group].moist) & (ALL_LANES << column.borrowed);
    if (!chosen)
        return;
    const lane_int order = lane_packing(chosen);
#pragma GCC unroll 6
    for (int a = MP_THETA; a <= WSM5_QS; a++)
        pack_row(packed, a, column_load(&column, a, k), order);
    pack_row(packed, MP_DENSITY, column_load(&column, MP_DENSITY, k), order);
    pack_row(packed, MP_PRESSURE, column_load(&column, MP_PRESSURE, k), order);
    pack_row(packed, MP_EXNER, column_load(&column, MP_EXNER, k), order);
    if (column.call->substeps > 1) {
        pack_row(packed, PACKED_INCOMING_T, *incoming_state(tile, group, k, 0), order);
        pack_row(packed, PACKED_INCOMING_QV, *incoming_state(tile, group, k, 1), order);
    }
    packed->source[packed->sources++] = (cell_source){at, chosen};
    packed->count += __builtin_popcount(chosen);
}

LANE_FN void unpack_cells(const packed_cells *packed, float *const *array) {
    for (int s = 0, done = 0; s < packed->sources; s++) {
        const cell_source source = packed->source[s];
        const lane_int order = lane_unpacking(source.chosen);
#pragma GCC unroll 6
        for (int a = MP_THETA; a <= WSM5_QS; a++) {
            float *home = array[a] + source.element;
            const lane value = lane_permute(lane_load(packed->row[a] + done), order);
            lane_store(home, lane_select(lane_mask_of(source.chosen), value, lane_load(home)));
        }
        done += __builtin_popcount(source.chosen);
    }
}

LANE_FN lane *packed_lane(packed_cells *packed, int row, int first) {
    return (lane *)(packed->row[row] + first);
}

LANE_FN void load_cell(const microphysics_call *call, packed_cells *packed, int first,
                       wsm5_cell *c) {
    const lane t = *packed_lane(packed, MP_THETA, first) * *packed_lane(packed, MP_EXNER, first);
    const lane qv = *packed_lane(packed, MP_QV, first);
    c->t = t;
    c->qv = qv;
    c->p = *packed_lane(packed, MP_PRESSURE, first);
    c->rho = *packed_lane(packed, MP_DENSITY, first);
    c->qc = lane_positive(*packed_lane(packed, WSM5_QC, first));
    c->qr = *packed_lane(packed, WSM5_QR, first);
    c->qi = *packed_lane(packed, WSM5_QI, first);
    c->qs = *packed_lane(packed, WSM5_QS, first);
    if (call->substeps > 1)
        freeze_heat_constants(coefficients_of(call), c,
                              *packed_lane(packed, PACKED_INCOMING_T, first),
                              *packed_lane(packed, PACKED_INCOMING_QV, first));
    else
        freeze_heat_constants(coefficients_of(call), c, t, qv);
}

LANE_FN void store_amount(lane *home, lane amount) {
    *home = lane_keeping_nan(amount, *home);
}

LANE_FN void store_cell(packed_cells *packed, int first, const wsm5_cell *c) {
    lane *theta = packed_lane(packed, MP_THETA, first), *qv = packed_lane(packed, MP_QV, first);
    *theta = final_theta(c, *theta, *packed_lane(packed, MP_EXNER, first));
    *qv = final_vapour(c, *qv);
    store_amount(packed_lane(packed, WSM5_QC, first), c->qc);
    store_amount(packed_lane(packed, WSM5_QR, first), c->qr);
    store_amount(packed_lane(packed, WSM5_QI, first), c->qi);
    store_amount(packed_lane(packed, WSM5_QS, first), c->qs);
}

/* Copies of the last cell fill the last lane. */
LANE_FN void advance_packed(const microphysics_call *call, packed_cells *packed) {
    wsm5_cell cells[BATCH_CELLS];
    for (int row = 0; row < PACKED_ROWS; row++)
        if (call->substeps > 1 || (row != PACKED_INCOMING_T && row != PACKED_INCOMING_QV))
            lane_store(packed->row[row] + packed->count, LANE(packed->row[row][packed->count - 1]));
    for (int first = 0; first < packed->count; first += BATCH_CELLS * LANE_WIDTH) {
        cell_list batch;
        batch.count = LESSER(CEIL_DIV(packed->count - first, LANE_WIDTH), BATCH_CELLS);
        for (int i = 0; i < batch.count; i++)
            load_cell(call, packed, first + i * LANE_WIDTH, batch.cell[i] = &cells[i]);
        advance_cells(coefficients_of(call), &batch, call->conserve);
        for (int i = 0; i < batch.count; i++)
            store_cell(packed, first + i * LANE_WIDTH, &cells[i]);
    }
}

LANE_FN void transform_water(const mp_tile *tile, const occupied_layers *occupied) {
    layer_range levels = {tile->first.nz, -1};
    for (int group = 0; group < tile->groups; group++)
        levels = range_covering(levels, occupied[group].active);
    packed_cells packed;
    for (int k = levels.low, group = 0; k <= levels.high;) {
        packed.count = packed.sources = 0;
        do {
            if (k >= occupied[group].active.low && k <= occupied[group].active.high)
                pack_active_cells(tile, group, k, &packed);
            if (++group == tile->groups) {
                group = 0;
                k++;
            }
        } while (packed.count <= PACKED_CELLS - LANE_WIDTH && packed.sources < MOST_SOURCES &&
                 k <= levels.high);
        if (packed.count == 0)
            return;
        advance_packed(tile->first.call, &packed);
        unpack_cells(&packed, tile->first.call->array);
    }
}

#endif
