/* A case and a state whose every value follows from its place, for testing files with no model. */
#ifndef TESTS_RUN_MADE_UP_H
#define TESTS_RUN_MADE_UP_H

#include "src/storm/state.h"

/* Of the last case that was made up. */
extern field_table made_up_table;

/* Steps of 20 s, a frame a minute, a moving frame and two tracers. It holds until the next call. */
storm_case *made_up_case(int nx, int ny, int nz);

/* Noise in the cells of some fields, and mostly zeros in others, as in a storm. */
float made_up_value(int field, int64_t step, int x, int y, int z);

enum { REFLECTIVITY = MOST_FIELDS };

/* With NaN between the rows. The reflectivity has the values of the field REFLECTIVITY. */
storm_state made_up_state(const storm_case *storm, const rank_team *team, column_box box,
                          int64_t step);
void made_up_free(storm_state *state);

/* How many of its values are not those of its step. */
long made_up_faults(const storm_state *state);

#endif
