#include "src/output/spread.h"

#include <stdlib.h>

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

pileus_grid state_array_grid(const storm_case *storm, const storm_state *state, state_array array) {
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
    const pileus_grid in_state = state_array_grid(spread->storm, spread->state, array),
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
