/* The steps of a tile: up to TILE_GROUPS lanes of columns that lie side by side in memory.
 *
 * Fall-out touches neither the temperature nor the vapour, so it can come first, and the rest of a
 * sub-step is then one pass over the cells. That pass only reads clear, unsaturated air. */
#ifndef WSM5_STEP_H
#define WSM5_STEP_H

#include "physics/wsm5/fallout.h"
#include "physics/wsm5/fill.h"
#include "physics/wsm5/processes.h"

enum { TILE_GROUPS = LANE_WIDTH == 1 ? 1 : 128 / LANE_WIDTH };

typedef struct wsm5_tile {
    wsm5_column first;
    int groups;
    ptrdiff_t to_next; /* elements from here to the tile that is likely to follow */
} wsm5_tile;

/* What has landed in this step, in mm. */
typedef struct landed_water {
    lane all, frozen;
} landed_water;

typedef struct occupied_layers {
    layer_range rain, snow, ice;
} occupied_layers;

/* Negative values and -0 count too: the fall-out is what clears them. */
LANE_FN void note_if_occupied(layer_range *range, int k, lane q) {
    if (!lane_any_bits(lane_to_bits(q)))
        return;
    range->low = range->low < k ? range->low : k;
    range->high = k;
}

LANE_FN occupied_layers find_occupied_layers(const wsm5_column *column) {
    const layer_range none = {column->nz, -1};
    occupied_layers occupied = {none, none, none};
    for (int k = 0; k < column->nz; k++) {
        const lane qr = column_load(column, WSM5_QR, k), qs = column_load(column, WSM5_QS, k),
                   qi = column_load(column, WSM5_QI, k);
        if (!lane_any_bits(lane_to_bits(qr) | lane_to_bits(qs) | lane_to_bits(qi)))
            continue;
        note_if_occupied(&occupied.rain, k, qr);
        note_if_occupied(&occupied.snow, k, qs);
        note_if_occupied(&occupied.ice, k, qi);
    }
    return occupied;
}

LANE_FN void precipitate(const wsm5_column *column, landed_water *landed) {
    const occupied_layers occupied = find_occupied_layers(column);
    const lane rain = fall_out(column, WSM5_QR, occupied.rain);
    const lane snow = fall_out(column, WSM5_QS, occupied.snow);
    const lane frozen = snow + fall_out(column, WSM5_QI, occupied.ice);
    landed->all += rain + frozen;
    landed->frozen += frozen;
}

/* With sub-steps, the incoming temperature (0) and vapour (1) of each cell wait in the workspace,
 * after the fall-out's part. */
LANE_FN lane *incoming_state(const wsm5_tile *tile, int group, int k, int which) {
    const int slot = 2 * (k * tile->groups + group) + which;
    return column_work(&tile->first, slot, tile->first.nz + WSM5_WORK_MARGIN);
}

LANE_FN void keep_incoming_state(const wsm5_tile *tile) {
    for (int k = 0; k < tile->first.nz; k++)
        for (int group = 0; group < tile->groups; group++) {
            const wsm5_column column = column_beside(&tile->first, group);
            *incoming_state(tile, group, k, 0) = column_temperature(&column, k);
            *incoming_state(tile, group, k, 1) = column_load(&column, WSM5_QV, k);
        }
}

/* cp = cpd (1 - qv) + cpv qv, and Lv = Lv0 - (cl - cpv)(T - T0). */
LANE_FN void freeze_heat_constants(const wsm5_coefficients *co, wsm5_cell *c, lane t, lane qv) {
    c->inverse_cp = 1.0f / lane_fma(lane_max(qv, co->tiny), co->cp_per_vapour, co->cp_dry);
    c->lv = lane_fma(t - co->t_melt, co->lv_per_kelvin, co->l_vaporisation);
}

/* Returns false, and leaves *c unset, where no process could change anything. */
LANE_FN bool load_active_cell(const wsm5_tile *tile, int group, int k, wsm5_cell *c) {
    const wsm5_coefficients *co = &tile->first.call->co;
    const wsm5_column column = column_beside(&tile->first, group);
    const lane t = column_temperature(&column, k), p = column_load(&column, WSM5_PRESSURE, k);
    const lane qv = column_load(&column, WSM5_QV, k), qc = column_load(&column, WSM5_QC, k);
    const lane qr = column_load(&column, WSM5_QR, k), qi = column_load(&column, WSM5_QI, k);
    const lane qs = column_load(&column, WSM5_QS, k);
    if (!lane_any_bits(lane_to_bits(qc) | lane_to_bits(qr) | lane_to_bits(qi) | lane_to_bits(qs)) &&
        !lane_any(may_be_saturated_at_all(co, t, p, qv)))
        return false;
    c->t = t;
    c->p = p;
    c->rho = column_load(&column, WSM5_DENSITY, k);
    c->qv = qv;
    c->qc = lane_positive(qc);
    c->qr = qr;
    c->qi = qi;
    c->qs = qs;
    if (column.call->substeps > 1)
        freeze_heat_constants(co, c, *incoming_state(tile, group, k, 0),
                              *incoming_state(tile, group, k, 1));
    else
        freeze_heat_constants(co, c, t, qv);
    return true;
}

/* An unchanged cell keeps its bits, as if it had been skipped: theta Pi/Pi need not be theta. */
LANE_FN void store_cell(const wsm5_call *call, const wsm5_cell *c) {
    const ptrdiff_t at = c->element;
    const lane theta = lane_load(call->array[WSM5_THETA] + at);
    const lane exner = lane_load(call->array[WSM5_EXNER] + at);
    const lane qv = lane_load(call->array[WSM5_QV] + at);
    lane_store(call->array[WSM5_THETA] + at,
               lane_select(lane_eq(c->t, theta * exner), theta, c->t / exner));
    lane_store(call->array[WSM5_QV] + at, lane_select(lane_eq(c->qv, qv), qv, c->qv));
    lane_store(call->array[WSM5_QC] + at, c->qc);
    lane_store(call->array[WSM5_QR] + at, c->qr);
    lane_store(call->array[WSM5_QI] + at, c->qi);
    lane_store(call->array[WSM5_QS] + at, c->qs);
}

/* Levels lie too far apart for the hardware to see a stream. Asks for what this pass will read two
 * levels up, and for what the next tile's fall-out will read at this level. */
LANE_FN void prefetch_cells(const wsm5_tile *tile, ptrdiff_t at) {
    float *const *array = tile->first.call->array;
    const ptrdiff_t above = at + 2 * tile->first.stride_z, next = at + tile->to_next;
    lane_prefetch(array[WSM5_THETA], above);
    lane_prefetch(array[WSM5_EXNER], above);
    lane_prefetch(array[WSM5_PRESSURE], above);
    lane_prefetch(array[WSM5_QV], above);
    lane_prefetch(array[WSM5_QC], above);
    lane_prefetch(array[WSM5_QR], next);
    lane_prefetch(array[WSM5_QI], next);
    lane_prefetch(array[WSM5_QS], next);
}

/* Where this tile has cloud the next one probably does, and its fall-out will read these too. */
LANE_FN void prefetch_for_fall_out(const wsm5_tile *tile, ptrdiff_t at) {
    float *const *array = tile->first.call->array;
    lane_prefetch(array[WSM5_DENSITY], at + tile->to_next);
    lane_prefetch(array[WSM5_THICKNESS], at + tile->to_next);
    lane_prefetch(array[WSM5_THETA], at + tile->to_next);
    lane_prefetch(array[WSM5_EXNER], at + tile->to_next);
}

/* Gathers the active cells, level by level, into batches. */
LANE_FN void transform_water(const wsm5_tile *tile) {
    const wsm5_coefficients *co = &tile->first.call->co;
    const wsm5_column *first = &tile->first;
    wsm5_cell cells[BATCH_CELLS];
    for (int k = 0, group = 0; k < first->nz;) {
        cell_list active;
        active.count = 0;
        do {
            wsm5_cell *c = &cells[BATCH_CELLS > 1 ? active.count : 0];
            c->element = first->lowest + k * first->stride_z + (ptrdiff_t)group * LANE_WIDTH;
            if (group * LANE_WIDTH % 16 == 0) /* once a cache line */
                prefetch_cells(tile, c->element);
            list_if(&active, c, load_active_cell(tile, group, k, c));
            if (++group == tile->groups) {
                group = 0;
                k++;
            }
        } while (active.count < BATCH_CELLS && k < first->nz);
        if (active.count == 0)
            return;
        advance_cells(co, &active, first->call->conserve);
        FOR_EACH_CELL (c, active) {
            store_cell(first->call, c);
            prefetch_for_fall_out(tile, c->element);
        }
    }
}

LANE_FN void store_surface(const wsm5_column *column, int array, lane value) {
    if (column->call->array[array])
        lane_store(column->call->array[array] + column->surface, value);
}

LANE_FN void add_to_surface(const wsm5_column *column, int array, lane value) {
    if (column->call->array[array])
        store_surface(column, array,
                      lane_load(column->call->array[array] + column->surface) + value);
}

LANE_FN void record_precipitation(const wsm5_column *column, const landed_water *landed) {
    add_to_surface(column, WSM5_PRECIPITATION, landed->all);
    add_to_surface(column, WSM5_SNOWFALL, landed->frozen);
    store_surface(column, WSM5_STEP_PRECIPITATION, landed->all);
    store_surface(column, WSM5_STEP_SNOWFALL, landed->frozen);
    store_surface(column, WSM5_FROZEN_FRACTION, landed->frozen / (landed->all + 1e-12f));
}

LANE_FN void step_tile(const wsm5_tile *tile) {
    const wsm5_call *call = tile->first.call;
    landed_water landed[TILE_GROUPS];
    for (int group = 0; group < tile->groups; group++) {
        const wsm5_column column = column_beside(&tile->first, group);
        landed[group].all = landed[group].frozen = LANE(0.0f);
        if (call->conserve)
            fill_negative_water(&column);
    }
    if (call->substeps > 1)
        keep_incoming_state(tile);
    for (int substep = 0; substep < call->substeps; substep++) {
        for (int group = 0; group < tile->groups; group++) {
            const wsm5_column column = column_beside(&tile->first, group);
            precipitate(&column, &landed[group]);
        }
        transform_water(tile);
    }
    for (int group = 0; group < tile->groups; group++) {
        const wsm5_column column = column_beside(&tile->first, group);
        record_precipitation(&column, &landed[group]);
    }
}

#endif
