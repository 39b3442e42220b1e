/* Moves a field between the ranks' parts of the storm and the boxes in which they handle a file. */
#ifndef OUTPUT_SPREAD_H
#define OUTPUT_SPREAD_H

#include "src/storm/state.h"

/* The lowest `levels` of an array that is staggered as `field` is. */
typedef struct state_array {
    int field, levels;
    grid_array array;
} state_array;

typedef struct state_spread {
    const rank_team *team;
    const storm_state *state;
    column_box *held, *points; /* each rank's columns; and their points of the field in hand */
    column_box *filed;         /* each rank's points in the file, which the caller sets */
    float *values;             /* this rank's filed points, in the order y, z, x */
} state_spread;

/* Collective. The caller sets the first two members. `floats` is the most that this rank's box will
 * hold. Free it whatever happens. */
pileus_status spread_create(state_spread *spread, size_t floats, pileus_error *error);
void spread_free(state_spread *spread);

/* Collective: from the state to spread->values, and back. */
pileus_status spread_collect(const state_spread *spread, state_array from, pileus_error *error);
pileus_status spread_deal(const state_spread *spread, state_array to, pileus_error *error);

static inline state_array state_array_of(const storm_state *state, int field) {
    return (state_array){field, field_levels(state->fields.table, field),
                         state->fields.field[field]};
}

#endif
