/* The first pass over a tile, which is the only one that reads clear, unsaturated air.
 *
 * The scheme defines saturation_bound(), and EARLY_FALLERS, the number of species from rain on that
 * fall between this pass and the processes. */
#ifndef COMMON_SURVEY_H
#define COMMON_SURVEY_H

#include "physics/microphysics/common/column.h"
#include "physics/microphysics/common/saturation.h"
#include "physics/microphysics/common/species.h"

/* The first mark is for cells that may be saturated, or that hold anything which stays in place.
 * Each early faller has one of its own. */
enum { MARKS = 1 + EARLY_FALLERS };

LANE_FN int mark_of(int array) {
    const int mark = 1 + array - MP_QR;
    return mark >= 0 && mark < MARKS ? mark : 0;
}

/* A bit for each cell of a lane. On a GPU, whether any thread of the warp has the mark. */
typedef struct cell_marks {
    uint16_t lanes[MARKS];
} cell_marks;

/* Of a lane of columns. */
typedef struct occupied_layers {
    layer_range marked[MARKS];
    layer_range active;      /* where any process may act */
    const cell_marks *marks; /* on the host, by level */
} occupied_layers;

#if LANE_WIDTH == 1
#define lane_set_of(where) lane_any(where)
#define lane_set_nonzero(bits) lane_any_bits(bits)
#endif

/* Negative values and -0 count too, because the scheme clears them. */
LANE_FN cell_marks mark_cells(float *const *array, const saturation_law *law, ptrdiff_t at) {
    const lane t = lane_load(array[MP_THETA] + at) * lane_load(array[MP_EXNER] + at);
    const lane_mask saturated = may_be_saturated_at_all(law, t, lane_load(array[MP_PRESSURE] + at),
                                                        lane_load(array[MP_QV] + at));
    lane_bits held[MARKS];
    UNROLLED_FOR (int mark = 0; mark < MARKS; mark++)
        held[mark] = lane_to_bits(LANE(0.0f));
    UNROLLED_FOR (int a = MP_ROWS; a < MP_ROWS + CARRIED_ROWS; a++)
        held[mark_of(a)] |= lane_to_bits(lane_load(array[a] + at));
    cell_marks marks;
    UNROLLED_FOR (int mark = 0; mark < MARKS; mark++)
        marks.lanes[mark] = (uint16_t)lane_set_nonzero(held[mark]);
    marks.lanes[0] |= (uint16_t)lane_set_of(saturated);
    return marks;
}

LANE_FN bool has_any_mark(cell_marks marks) {
    unsigned any = 0;
    UNROLLED_FOR (int mark = 0; mark < MARKS; mark++)
        any |= marks.lanes[mark];
    return any != 0;
}

LANE_FN occupied_layers nothing_occupied(int nz) {
    occupied_layers found;
    UNROLLED_FOR (int mark = 0; mark < MARKS; mark++)
        found.marked[mark] = no_layers(nz);
    found.active = no_layers(nz);
    found.marks = NULL;
    return found;
}

/* Layers are visited from the ground up. */
LANE_FN void raise_range_if(layer_range *range, int k, bool wanted) {
    range->low = wanted ? LESSER(range->low, k) : range->low;
    range->high = wanted ? k : range->high;
}

LANE_FN void occupy_layer(occupied_layers *found, int k, cell_marks marks, int borrowed) {
    raise_range_if(&found->active, k, true);
    UNROLLED_FOR (int mark = 0; mark < MARKS; mark++)
        raise_range_if(&found->marked[mark], k, marks.lanes[mark] >> borrowed);
}

/* The lanes of workspace that survey_tile() needs. */
static inline size_t survey_lanes(int nz, int groups) {
    const size_t stored = LANE_WIDTH > 1 ? (size_t)nz * (size_t)groups : 0;
    return CEIL_DIV(stored * sizeof(cell_marks), sizeof(lane));
}

#if LANE_WIDTH == 1

LANE_FN void survey_tile(const mp_tile *tile, lane *work, occupied_layers *occupied) {
    const mp_column *column = &tile->first;
    (void)work;
    *occupied = nothing_occupied(column->nz);
    for (int k = 0; k < column->nz; k++) {
        const cell_marks marks = mark_cells(column->call->array, saturation_bound(column->call),
                                            column->lowest + k * column->stride_z);
        if (has_any_mark(marks))
            occupy_layer(occupied, k, marks, 0);
    }
}

#else

enum { PREFETCH_LEVELS = 2 };

/* The loop has no branch that depends on a load. Levels lie too far apart for the hardware to
 * prefetch them, so the loop does, and goes on into the next tile. */
LANE_FN void mark_tile(const mp_tile *tile, cell_marks *marks) {
    const mp_column first = tile->first;
    const int groups = tile->groups, last = (groups - 1) * LANE_WIDTH - tile->overlap;
    /* No store can change these copies, so they stay in registers. */
    const saturation_law law = *saturation_bound(first.call);
    float *array[MP_ROWS + CARRIED_ROWS];
    UNROLLED_FOR (int a = 0; a < COUNT_OF(array); a++)
        array[a] = first.call->array[a];
    for (int k = 0; k < first.nz; k++) {
        const ptrdiff_t level = first.lowest + k * first.stride_z;
        const ptrdiff_t ahead =
            PREFETCH_LEVELS * first.stride_z +
            (k + PREFETCH_LEVELS < first.nz ? 0 : tile->to_next - first.nz * first.stride_z);
        for (int group = 0; group < groups; group++) {
            const ptrdiff_t at = level + LESSER(group * LANE_WIDTH, last);
            if (group * LANE_WIDTH % CACHE_LINE_FLOATS == 0)
                prefetch_state(array, CARRIED_ROWS, at + ahead);
            marks[group * first.nz + k] = mark_cells(array, &law, at);
        }
    }
}

LANE_FN occupied_layers marked_layers(const mp_column *column, const cell_marks *marks) {
    occupied_layers found = nothing_occupied(column->nz);
    found.marks = marks;
    for (int k = 0; k < column->nz; k++) {
        if (!has_any_mark(marks[k]))
            continue;
        prefetch_air_mass(column->call->array,
                          column->lowest + k * column->stride_z + LANE_WIDTH - 1);
        occupy_layer(&found, k, marks[k], column->borrowed);
    }
    return found;
}

LANE_FN void survey_tile(const mp_tile *tile, lane *work, occupied_layers *occupied) {
    cell_marks *marks = (cell_marks *)work;
    mark_tile(tile, marks);
    for (int group = 0; group < TILE_GROUPS; group++) {
        const mp_column column = tile_column(tile, group);
        occupied[group] = group < tile->groups ? marked_layers(&column, marks + group * column.nz)
                                               : nothing_occupied(column.nz);
    }
}

#endif

#endif
