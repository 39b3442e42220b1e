/* The two sweeps through a stage. The factors are read as one stream, rising and then falling. */
#ifndef BATCH_KERNEL_SWEEPS_H
#define BATCH_KERNEL_SWEEPS_H

#include "linalg/batch/kernel/terms.h"

/* A step's W and places. */
typedef struct step_rows {
    const pack *w;
    const uint8_t *place;
    int border;
} step_rows;

/* A panel of a lone front. */
typedef struct panel_rows {
    const pack *w;
    const uint8_t *live;
    int columns, rows, tiles; /* the rows below the triangle */
} panel_rows;

KERNEL_FN pack *slots_of(const solve_job *job) {
    return (pack *)job->work + job->index->n;
}

/* Sets f, in two parts that may be one array. `own` may be the stage's part of the workspace. */
static void assemble(const solve_job *job, const batch_stage *stage, pack *own, pack *border) {
    const batch_stage *stages = job->index->stages;
    const pack *b = (const pack *)job->work + stage->first, normaliser = pack_of(job->normaliser);
    for (int i = 0; i < stage->own; i++)
        own[i] = b[i] * normaliser;
    for (int i = 0; i < stage->border; i++)
        border[i] = ZERO;
    for (int c = stage->first_child; c != NO_STAGE; c = stages[c].next_sibling) {
        const int *place = job->index->place + stages[c].border_at;
        const pack *update = slots_of(job) + update_offset(&stages[c]);
        int i = 0;
        for (; i < stages[c].border && place[i] < stage->own; i++)
            own[place[i]] += update[i];
        for (; i < stages[c].border; i++)
            border[place[i] - stage->own] += update[i];
    }
}

static void fetch_border(const solve_job *job, const batch_stage *stage, pack *border) {
    const int *id = job->index->border + stage->border_at;
    for (int i = 0; i < stage->border; i++)
        border[i] = ((const pack *)job->work)[id[i]];
}

KERNEL_FN void forward_step(int columns, step_rows step, pack *places, int first,
                            const pack *inverse_pivot, pack *y) {
    pack f[PANEL];
    prefetch_packs(step.w, (int)triangle_entries(columns), BYTES_AHEAD);
    prefetch_packs(inverse_pivot + first, columns, BYTES_AHEAD);
    UNROLLED for (int j = 0; j < columns; j++) {
        f[j] = flushed(places[first + j]);
        const pack sum = j ? f[j] + row_term(j, step.w + triangle_entries(j), f) : f[j];
        y[first + j] = flushed(sum * inverse_pivot[first + j]);
    }
    const pack *w = step.w + triangle_entries(columns);
    for (int i = 0; i < step.border; i++, w += columns) {
        prefetch_packs(w, columns, BYTES_AHEAD);
        places[step.place[i]] += row_term(columns, w, f);
    }
}

static void forward_cluster(const solve_job *job, const batch_stage *stage) {
    const batch_group *group = job->group;
    const pack *inverse_pivot = group_array(group, group->parts.inverse_pivot) + stage->first;
    pack places[CLUSTER_PLACES], *y = (pack *)job->work + stage->first;
    step_rows rows = {group_array(group, group->parts.w[0]) + stage->value_at,
                      job->index->step_place + stage->row_at, 0};
    assemble(job, stage, places, places + stage->own);
    const batch_step *step = job->index->steps + stage->first_node;
    for (int first = 0; first < stage->own; step++) {
        const int columns = step->own;
        rows.border = step->border;
        WITH_CONSTANT_COLUMNS(columns, forward_step, rows, places, first, inverse_pivot, y)
        rows.w += entries_before(columns + rows.border, columns);
        rows.place += rows.border;
        first += columns;
    }
    memcpy(slots_of(job) + update_offset(stage), places + stage->own,
           (size_t)stage->border * sizeof(pack));
}

KERNEL_FN void backward_step(int columns, step_rows step, pack *places, int first, pack *x) {
    pack sums[PANEL] = {0};
    for (int i = step.border - 1; i >= 0; i--) {
        const pack *w = step.w + triangle_entries(columns) + i * columns;
        prefetch_packs(w, columns, -BYTES_AHEAD);
        add_row(columns, w, places[step.place[i]], sums);
    }
    prefetch_packs(step.w, (int)triangle_entries(columns), -BYTES_AHEAD);
    finish_columns(columns, step.w, sums, x + first, places + first);
    UNROLLED for (int j = first; j < first + columns; j++) {
        x[j] = places[j];
    }
}

static void backward_cluster(const solve_job *job, const batch_stage *stage) {
    pack places[CLUSTER_PLACES], *x = (pack *)job->work + stage->first;
    step_rows rows = {group_array(job->group, job->group->parts.w[1]) + stage[1].value_at,
                      job->index->step_place + stage[1].row_at, 0};
    fetch_border(job, stage, places + stage->own);
    const batch_step *step = job->index->steps + stage[1].first_node;
    for (int first = stage->own; first > 0;) {
        const int columns = (--step)->own;
        rows.border = step->border;
        rows.w -= entries_before(columns + rows.border, columns);
        rows.place -= rows.border;
        first -= columns;
        WITH_CONSTANT_COLUMNS(columns, backward_step, rows, places, first, x)
    }
}

KERNEL_FN panel_rows panel_at(const batch_group *group, const batch_stage *stage, int side,
                              int first) {
    const int order = stage->own + stage->border, columns = LESSER(PANEL, stage->own - first);
    const int rows = order - first - columns;
    return (panel_rows){
        group_array(group, group->parts.w[side]) + stage->value_at + entries_before(order, first),
        (const uint8_t *)group->block + group->parts.live[side] + tile_offset(stage, first),
        columns, rows, CEIL_DIV(rows, PANEL)};
}

/* Bytes from a tile to what is read BYTES_AHEAD later, in the direction `way`, past dead tiles. */
KERNEL_FN ptrdiff_t distance_ahead(int columns, const panel_rows *panel, int tile, int way) {
    const ptrdiff_t tile_bytes = (ptrdiff_t)sizeof(pack) * PANEL * columns;
    ptrdiff_t bytes = BYTES_AHEAD, live = 0;
    if (MOST_TILES_AHEAD * tile_bytes >= BYTES_AHEAD)
        for (int t = tile + way; t >= 0 && t < panel->tiles && live < BYTES_AHEAD; t += way) {
            live += panel->live[t] ? tile_bytes : 0;
            bytes += panel->live[t] ? 0 : tile_bytes;
        }
    return way * bytes;
}

KERNEL_FN void forward_panel(int columns, const panel_rows *panel, const pack *own, pack *out) {
    pack f[PANEL];
    prefetch_packs(panel->w, (int)triangle_entries(columns), BYTES_AHEAD);
    UNROLLED for (int j = 0; j < columns; j++) {
        f[j] = own[j];
        out[j] += row_term(j, panel->w + triangle_entries(j), f);
    }
    for (int t = 0; t < panel->tiles; t++) {
        if (!panel->live[t])
            continue;
        const int row = columns + t * PANEL, rows = panel->rows - t * PANEL;
        const pack *w = panel->w + row_offset(columns, row);
        const ptrdiff_t ahead = distance_ahead(columns, panel, t, 1);
        if (LANES == 1 && rows >= PANEL)
            forward_tile(columns, w, PANEL, f, out + row, ahead);
        else
            forward_tile(columns, w, LESSER(PANEL, rows), f, out + row, ahead);
    }
}

static void forward_front(const solve_job *job, const batch_stage *stage) {
    const batch_group *group = job->group;
    const pack *inverse_pivot = group_array(group, group->parts.inverse_pivot) + stage->first;
    pack *f = (pack *)job->work + stage->first, *out = slots_of(job) + stage->slot_at;
    assemble(job, stage, f, out + stage->own);
    for (int i = 0; i < stage->own; i++)
        out[i] = f[i] = flushed(f[i]);
    for (int first = 0; first < stage->own; first += PANEL) {
        const panel_rows panel = panel_at(group, stage, 0, first);
        WITH_CONSTANT_COLUMNS(panel.columns, forward_panel, &panel, f + first, out + first)
    }
    for (int i = 0; i < stage->own; i++)
        out[i] = flushed(out[i] * inverse_pivot[i]);
}

KERNEL_FN void backward_panel(int columns, const panel_rows *panel, const pack *z, pack *x) {
    pack sums[PANEL] = {0};
    for (int t = panel->tiles - 1; t >= 0; t--) {
        const int row = columns + t * PANEL, rows = LESSER(PANEL, panel->rows - t * PANEL);
        if (panel->live[t])
            backward_tile(columns, panel->w + row_offset(columns, row), rows, z + row, sums,
                          distance_ahead(columns, panel, t, -1));
    }
    prefetch_packs(panel->w, (int)triangle_entries(columns), -BYTES_AHEAD);
    finish_columns(columns, panel->w, sums, z, x);
}

static void backward_front(const solve_job *job, const batch_stage *stage) {
    pack *x = (pack *)job->work + stage->first, *z = slots_of(job) + stage->slot_at;
    fetch_border(job, stage, z + stage->own);
    for (int first = (stage->own - 1) / PANEL * PANEL; first >= 0; first -= PANEL) {
        const panel_rows panel = panel_at(job->group, stage, 1, first);
        WITH_CONSTANT_COLUMNS(panel.columns, backward_panel, &panel, z + first, x + first)
    }
}

static void forward(void *job, int s) {
    const batch_stage *stage = &((const solve_job *)job)->index->stages[s];
    (stage->is_cluster ? forward_cluster : forward_front)(job, stage);
}

static void backward(void *job, int s) {
    const batch_stage *stage = &((const solve_job *)job)->index->stages[s];
    (stage->is_cluster ? backward_cluster : backward_front)(job, stage);
}

#endif
