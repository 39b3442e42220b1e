/* The fields of the history, under WRF's names, and how each comes from the state. */
#ifndef HISTORY_VARIABLES_H
#define HISTORY_VARIABLES_H

#include "src/output/spread.h"
#include "src/storm/state.h"

enum { FROM_THE_CASE = -1, MOST_VARIABLES = MOST_FIELDS + 24 };

/* The grid's own variables may also lie on the edges of columns. */
enum { AT_X_EDGES = AT_COLUMNS + AT_X_FACES, AT_Y_EDGES = AT_COLUMNS + AT_Y_FACES };

typedef enum variable_form {
    AS_IT_IS,
    AS_GROUND_U,
    AS_GROUND_V,
    AS_THETA_LESS_300,
    AS_PRESSURE,
    AS_SURFACE_PRESSURE,
    AS_RATE,
    AS_MEAN_RATE,
    AS_BASE_PRESSURE,
    AS_BASE_THETA,
    AS_GEOPOTENTIAL,
    AS_GROUND_HEIGHT,
    AS_CORIOLIS,
    AS_ONE,
    AS_LATITUDE,
    AS_LONGITUDE
} variable_form;

typedef struct history_variable {
    char name[32];
    int place;  /* a field_place, or an edge */
    int source; /* a row of the fields' table, or FROM_THE_CASE */
    variable_form form;
    const char *units;
    char description[128];
} history_variable;

typedef struct variable_list {
    int count;
    history_variable variable[MOST_VARIABLES];
} variable_list;

/* The grid and the base state, with history_fields or else the usual fields of such a case. */
pileus_status variables_choose(const storm_case *storm, variable_list *list, pileus_error *error);

/* T_BASE. Over flat ground it is a profile, and no member of the list. */
extern const history_variable BASE_THETA_VARIABLE;

/* Whether it depends on the height of the ground under each column. */
bool variable_follows_terrain(const storm_case *storm, const history_variable *variable);

/* NULL unless the variable is the rate of one of the scheme's processes. */
const scheme_rate *variable_rate(const storm_case *storm, const history_variable *variable);

/* Along x, y and z. The one row of a two-dimensional case counts twice. */
int history_cells(const storm_case *storm, int axis);
int variable_points(const storm_case *storm, const history_variable *variable, int axis);
bool variable_is_staggered(const history_variable *variable, int axis);

/* Of a cell's middle or its low face, in metres. */
double history_position(const storm_case *storm, int axis, int index, bool face);

/* Its array is null if the variable is made from the case alone, or the case lacks the field. */
state_array variable_source(const storm_case *storm, const storm_state *state,
                            const history_variable *variable);

typedef struct variable_row {
    int x, y, z, count;
    const float *source; /* NULL stands for zeros */
    const storm_state *state;
} variable_row;

void variable_fill(const storm_case *storm, const history_variable *variable, variable_row row,
                   float *values);

#endif
