#include "src/run/spread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/parallel/overlaps.h"

static pileus_status allocate(state_spread *spread, size_t floats, pileus_error *error) {
    const int ranks = spread->team->size;
    TRY(ALLOCATE(spread->held, ranks, error));
    TRY(ALLOCATE(spread->points, ranks, error));
    TRY(ALLOCATE(spread->filed, ranks, error));
    spread->requests = memory_allocate(2 * (size_t)ranks, sizeof(MPI_Request), error);
    return spread->requests ? ALLOCATE_UNSET(spread->values, floats, error) : PILEUS_ERROR_MEMORY;
}

pileus_status spread_create(state_spread *spread, size_t floats, pileus_error *error) {
    TRY(team_agree(spread->team, allocate(spread, floats, error), error));
    team_gather(spread->team, &spread->state->box, spread->held, sizeof(column_box));
    return PILEUS_OK;
}

void spread_free(state_spread *spread) {
    free(spread->held);
    free(spread->points);
    free(spread->filed);
    free(spread->requests);
    free(spread->values);
}

static pileus_grid held_grid(const storm_case *storm, const storm_state *state, state_array array) {
    const column_box box = field_box(storm, array.field, state->box);
    return (pileus_grid){.nx = box.nx,
                         .ny = box.ny,
                         .nz = array.levels,
                         .stride_x = 1,
                         .stride_y = field_is_by_column(array.field) ? state->surface_stride_y
                                                                     : state->stride_y,
                         .stride_z = state->stride_z};
}

static void copy(const state_spread *spread, state_array array, bool collects) {
    for (int rank = 0; rank < spread->team->size; rank++)
        spread->points[rank] = field_box(spread->storm, array.field, spread->held[rank]);
    const column_box box = spread->filed[spread->team->rank];
    const pileus_grid in_state = held_grid(spread->storm, spread->state, array),
                      in_file = {.nx = box.nx,
                                 .ny = box.ny,
                                 .nz = array.levels,
                                 .stride_x = 1,
                                 .stride_y = (ptrdiff_t)box.nx * array.levels,
                                 .stride_z = box.nx};
    const spread_field held = {spread->points, &in_state, array.values},
                       filed = {spread->filed, &in_file, spread->values};
    overlaps_copy(spread->team, collects ? filed : held, collects ? held : filed, false,
                  spread->requests);
}

void spread_collect(const state_spread *spread, state_array array) {
    copy(spread, array, true);
}

void spread_deal(const state_spread *spread, state_array array) {
    copy(spread, array, false);
}

state_array state_array_of(const storm_case *storm, const storm_state *state, int field) {
    return (state_array){field, field_levels(storm, field), state->field[field]};
}

column_box field_points(const storm_case *storm, int field) {
    return field_box(storm, field, (column_box){0, 0, storm->x.cells, storm->y.cells});
}

field_label field_name(int field) {
    static const char *const NAMES[STORM_FIELDS] = {[FIELD_U] = "u",
                                                    [FIELD_V] = "v",
                                                    [FIELD_W] = "w",
                                                    [FIELD_THETA] = "theta",
                                                    [FIELD_QV] = "qv",
                                                    [FIELD_QC] = "qc",
                                                    [FIELD_QR] = "qr",
                                                    [FIELD_QI] = "qi",
                                                    [FIELD_QS] = "qs",
                                                    [FIELD_ENERGY] = "energy",
                                                    [FIELD_PRESSURE] = "pressure",
                                                    [FIELD_HEATING] = "heating",
                                                    [FIELD_RAIN] = "rain",
                                                    [FIELD_SNOW] = "snow",
                                                    [FIELD_UPDRAFT_SWATH] = "updraft_swath",
                                                    [FIELD_HELICITY_SWATH] = "helicity_swath",
                                                    [FIELD_WIND_SWATH] = "wind_swath"};
    field_label label;
    if (NAMES[field])
        snprintf(label.text, sizeof label.text, "%s", NAMES[field]);
    else
        snprintf(label.text, sizeof label.text, "tracer%d", field - FIELD_TRACER + 1);
    return label;
}

/* One to one in the bits, so that a change of any single value changes the sum. */
static uint64_t digest_term(uint64_t place, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t mixed = (place + 1) * 0x9e3779b97f4a7c15U + bits;
    mixed = (mixed ^ (mixed >> 32)) * 0xbf58476d1ce4e5b9U;
    return mixed ^ (mixed >> 32);
}

uint64_t field_digest(const rank_team *team, const storm_case *storm, const storm_state *state,
                      int field) {
    const state_array array = state_array_of(storm, state, field);
    const pileus_grid grid = held_grid(storm, state, array);
    const int64_t width = field_points(storm, field).nx;
    uint64_t sum = 0;
    for (int y = 0; y < grid.ny; y++)
        for (int z = 0; z < grid.nz; z++) {
            const int64_t first =
                ((int64_t)(state->box.y + y) * grid.nz + z) * width + state->box.x;
            for (int x = 0; x < grid.nx; x++)
                sum += digest_term((uint64_t)(first + x), array.values[grid_cell(&grid, x, y, z)]);
        }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, team->all);
    return sum;
}
