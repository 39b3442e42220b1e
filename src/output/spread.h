/* Moves a field between the ranks' parts of the storm and the boxes in which they handle a file. */
#ifndef OUTPUT_SPREAD_H
#define OUTPUT_SPREAD_H

#include "src/storm/state.h"

/* The lowest `levels` of one of the state's arrays, which is laid out as `field` is. */
typedef struct state_array {
    int field, levels;
    float *values;
} state_array;

typedef struct state_spread {
    const rank_team *team;
    const storm_case *storm;
    const storm_state *state;
    column_box *held, *points; /* each rank's columns; and their points of the field in hand */
    column_box *filed;         /* each rank's points in the file, which the caller sets */
    MPI_Request *requests;
    float *values; /* this rank's filed points, in the order y, z, x */
} state_spread;

/* Collective. `floats` is the most that this rank's box will hold. Free it whatever happens. */
pileus_status spread_create(state_spread *spread, size_t floats, pileus_error *error);
void spread_free(state_spread *spread);

/* Collective: from the state to spread->values, and back. */
void spread_collect(const state_spread *spread, state_array array);
void spread_deal(const state_spread *spread, state_array array);

state_array state_array_of(const storm_case *storm, const storm_state *state, int field);

/* Where this rank's points lie in the array. */
pileus_grid state_array_grid(const storm_case *storm, const storm_state *state, state_array array);

/* All the domain's points of a field. */
column_box field_points(const storm_case *storm, int field);

#endif
