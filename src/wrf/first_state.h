/* A NetCDF file with some of a storm's carried fields, as docs/initial-state.md describes it. */
#ifndef WRF_FIRST_STATE_H
#define WRF_FIRST_STATE_H

#include "src/wrf/file.h"

typedef struct first_state {
    wrf_file file; /* at its last time */
    const storm_case *storm;
    field_table table;
    int variable[MOST_FIELDS]; /* of each field, or NO_VARIABLE */
} first_state;

/* Refuses a file that has none of the case's fields, or has one in other units or on another grid.
 * Close it whatever happens. */
pileus_status first_state_open(first_state *first, const char *path, const storm_case *storm,
                               pileus_error *error);
void first_state_close(first_state *first);

/* Says which variables are read, and which are not. */
void first_state_describe(const first_state *first, const messenger *messages);

/* A box of a field's points goes to values[z][y][x], with theta whole and winds over the ground.
 * Refuses a value that is missing or impossible. */
pileus_status first_state_read(const first_state *first, int field, column_box box, float *values,
                               pileus_error *error);

/* first_state_grid.c. Refuses a field with other sizes than the case's. */
pileus_status first_state_check_sizes(const first_state *first, int field, pileus_error *error);

/* Refuses any spacing or coordinate that the file states, and that is not the case's. */
pileus_status first_state_check_places(const first_state *first, pileus_error *error);

/* The same for the heights of the ground and of the levels, over a box of columns. */
pileus_status first_state_check_heights(const first_state *first, column_box box,
                                        pileus_error *error);

#endif
