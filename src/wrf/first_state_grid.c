/* Whether a file of first fields is on a case's grid. */
#include <math.h>
#include <strings.h>

#include "base/common.h"
#include "base/constants.h"
#include "base/memory.h"
#include "src/case/levels.h"
#include "src/wrf/field.h"
#include "src/wrf/first_state.h"

/* A place may be out by this share of its cell, and by as much as packing in 16 bits rounds it. */
static const double CELL_SHARE = 0.02, AXIS_SHARE = 2e-5;

/* The cells or the faces of one of the case's axes. */
typedef struct grid_line {
    int axis;
    bool is_faces;
    wrf_axis dimension;
    const char *name; /* the dimension's short one */
} grid_line;

static const grid_line LINES[AXES][2] = {
    {{AXIS_X, false, DIM_X, "x"}, {AXIS_X, true, DIM_X_FACE, "x_stag"}},
    {{AXIS_Y, false, DIM_Y, "y"}, {AXIS_Y, true, DIM_Y_FACE, "y_stag"}},
    {{AXIS_Z, false, DIM_LEVEL, "z"}, {AXIS_Z, true, DIM_FACE, "z_stag"}}};

static int points_of(const storm_case *storm, const grid_line *line) {
    return axis_of(storm, line->axis)->cells + line->is_faces;
}

static bool is_flat(const storm_case *storm, int axis) {
    return axis_of(storm, axis)->cells == 1;
}

/* NULL if it has none. */
static const wrf_dimension *dimension_along(const wrf_variable *variable, wrf_axis axis) {
    for (int d = 0; d < variable->rank && variable->rank <= WRF_MAX_RANK; d++)
        if (variable->dimension[d].axis == axis)
            return &variable->dimension[d];
    return NULL;
}

/* A two-dimensional case takes its own row, the two of its history, or none. */
static pileus_status check_length(const first_state *first, const wrf_variable *variable,
                                  const grid_line *line, pileus_error *error) {
    const wrf_dimension *dimension = dimension_along(variable, line->dimension);
    const size_t points = (size_t)points_of(first->storm, line);
    const bool flat = is_flat(first->storm, line->axis);
    if (!dimension && !flat)
        return BAD_INPUT(
            error, "%s: %s lacks the dimension %s (or %s), along which the case's grid has %zu %s",
            first->file.path, variable->name, wrf_axis_name(line->dimension), line->name, points,
            line->is_faces ? "faces" : "cells");
    if (!dimension || dimension->length == points ||
        (flat && dimension->length > 0 && dimension->length <= points + 1))
        return PILEUS_OK;
    return BAD_INPUT(error, "%s: %s has %zu points along %s, and the case's grid has %zu",
                     first->file.path, variable->name, dimension->length, dimension->name,
                     points + flat);
}

static bool is_numeric(const wrf_variable *variable) {
    return variable->type != NC_NAT && variable->type != NC_CHAR && variable->type < NC_STRING &&
           variable->rank <= WRF_MAX_RANK;
}

pileus_status first_state_check_sizes(const first_state *first, int field, pileus_error *error) {
    const wrf_variable variable = wrf_variable_of(&first->file, first->variable[field]);
    if (!is_numeric(&variable))
        return BAD_INPUT(error, "%s: %s is not a field of numbers", first->file.path,
                         variable.name);
    bool belongs[WRF_DIMS] = {false};
    for (int axis = 0; axis < AXES; axis++) {
        const grid_line *line = &LINES[axis][field_axis(&first->table, field) == axis];
        TRY(check_length(first, &variable, line, error));
        belongs[line->dimension] = true;
    }
    for (int d = 0; d < variable.rank; d++) {
        const wrf_dimension *dimension = &variable.dimension[d];
        const size_t length = dimension->axis == DIM_TIME ? first->file.times : 1;
        if (!belongs[dimension->axis] && dimension->length != length)
            return BAD_INPUT(
                error,
                "%s: %s has the dimension %s of length %zu, which does not belong to it "
                "in the case's grid; keep one index of that",
                first->file.path, variable.name, dimension->name, dimension->length);
        belongs[dimension->axis] = false;
    }
    return PILEUS_OK;
}

static double place_of(const storm_case *storm, const grid_line *line, int index) {
    const case_axis *axis = axis_of(storm, line->axis);
    return line->is_faces ? axis->face[index] : cell_middle(axis, index);
}

static bool is_misplaced(const case_axis *axis, int index, double metres) {
    return fabs(metres) > CELL_SHARE * cell_width(axis, LESSER(index, axis->cells - 1)) +
                              AXIS_SHARE * axis->face[axis->cells];
}

/* The places are in metres. Along x and y they may have any origin. The levels' are those over flat
 * ground, and count from z = 0 or from the sea. */
static pileus_status check_places(const first_state *first, const grid_line *line, const char *name,
                                  const float *places, pileus_error *error) {
    const case_axis *axis = axis_of(first->storm, line->axis);
    const double datum = first->storm->terrain.datum;
    double origin = (double)places[0] - place_of(first->storm, line, 0);
    if (line->axis == AXIS_Z)
        origin = fabs(origin - datum) < fabs(origin) ? datum : 0.0;
    for (int i = 0; i < points_of(first->storm, line); i++) {
        const double found = (double)places[i] - origin, wanted = place_of(first->storm, line, i);
        if (is_misplaced(axis, i, found - wanted))
            return BAD_INPUT(
                error,
                "%s is on another grid: by %s, %s %d along %s is at %s%.6g m, and the case "
                "has it at %.6g m; see to the case's %s",
                first->file.path, name, line->is_faces ? "face" : "cell", i,
                LINES[line->axis][0].name, line->axis == AXIS_Z ? "a height of " : "", found,
                wanted,
                (const char *[]){"spacing, dx", "spacing, dy", "levels and ztop"}[line->axis]);
    }
    return PILEUS_OK;
}

/* The variable's values along the line, at the start of its other axes. */
static pileus_status read_line(const first_state *first, const wrf_variable *variable,
                               const grid_line *line, float *values, pileus_error *error) {
    const int points = points_of(first->storm, line);
    const column_box box = {0, 0, line->axis == AXIS_X ? points : 1,
                            line->axis == AXIS_Y ? points : 1};
    return wrf_read_box(&first->file, variable, box, line->axis == AXIS_Z ? points : 1, values,
                        error);
}

/* Whether read_line() can read it. */
static bool runs_along(const first_state *first, const wrf_variable *variable,
                       const grid_line *line) {
    const wrf_dimension *own = dimension_along(variable, line->dimension);
    bool fits = is_numeric(variable) && own && own->length == (size_t)points_of(first->storm, line);
    for (int d = 0; fits && d < variable->rank; d++) {
        const wrf_dimension *other = &variable->dimension[d];
        fits = other == own || other->length == 1 || other->axis == DIM_TIME ||
               (line->axis == AXIS_Z && other->axis >= DIM_Y && !case_has_terrain(first->storm));
    }
    return fits;
}

static bool are_indices(const float *values, int count) {
    bool are = values[0] == 0.0f || values[0] == 1.0f;
    for (int i = 1; i < count; i++)
        are = are && values[i] == values[0] + (float)i;
    return are;
}

/* A coordinate with no units is in metres, unless it only counts the points. */
static pileus_status check_coordinate(const first_state *first, const wrf_variable *variable,
                                      const grid_line *line, bool *is_stated, pileus_error *error) {
    if (!runs_along(first, variable, line) ||
        !(strcasecmp(variable->name, line->name) == 0 ||
          strcasecmp(variable->name, wrf_axis_name(line->dimension)) == 0))
        return PILEUS_OK;
    char units[sizeof(wrf_units)];
    wrf_text(&first->file, variable->id, "units", units, sizeof units);
    const double metres = wrf_units_factor(units, "m");
    const int points = points_of(first->storm, line);
    AUTO_FREE float *places = NULL;
    TRY(ALLOCATE_UNSET(places, points, error));
    TRY(read_line(first, variable, line, places, error));
    if (isnan(metres) || (!units[0] && are_indices(places, points)))
        return PILEUS_OK;
    for (int i = 0; i < points; i++)
        places[i] *= (float)metres;
    *is_stated = true;
    return check_places(first, line, variable->name, places, error);
}

static pileus_status check_spacing(const first_state *first, int axis, pileus_error *error) {
    const char *name = axis == AXIS_X ? "DX" : "DY";
    const double wanted = axis_of(first->storm, axis)->step;
    const double stated = wrf_number(&first->file, NC_GLOBAL, name, wanted);
    if (fabs(stated - wanted) <= 1e-4 * wanted)
        return PILEUS_OK;
    return BAD_INPUT(
        error, "%s is on another grid: its attribute %s is %g m, and the case's spacing is %g m",
        first->file.path, name, stated, wanted);
}

pileus_status first_state_check_places(const first_state *first, pileus_error *error) {
    for (int axis = 0; axis < AXES; axis++) {
        if (is_flat(first->storm, axis))
            continue;
        bool is_stated = false;
        for (int id = 0; id < first->file.variables; id++) {
            const wrf_variable variable = wrf_variable_of(&first->file, id);
            TRY(check_coordinate(first, &variable, &LINES[axis][0], &is_stated, error));
            TRY(check_coordinate(first, &variable, &LINES[axis][1], &is_stated, error));
        }
        if (!is_stated && axis != AXIS_Z)
            TRY(check_spacing(first, axis, error));
    }
    return PILEUS_OK;
}

/* A variable that gives the heights of each column's lowest faces above the sea. */
typedef struct height_source {
    wrf_variable variable;
    int faces;
    double metres; /* in one of its units */
} height_source;

/* It has no faces if the file lacks it, or has it on another grid. */
static height_source find_heights(const first_state *first, const char *name,
                                  bool is_geopotential) {
    const int id = wrf_find(&first->file, name);
    if (id == NO_VARIABLE)
        return (height_source){0};
    const wrf_variable variable = wrf_variable_of(&first->file, id);
    char units[sizeof(wrf_units)];
    wrf_text(&first->file, id, "units", units, sizeof units);
    const double metres = is_geopotential ? 1.0 / GRAVITY_D : wrf_units_factor(units, "m");
    bool belongs[WRF_DIMS] = {[DIM_TIME] = true}, fits = is_numeric(&variable) && !isnan(metres);
    for (int axis = 0; axis < AXES; axis++) {
        const grid_line *line = &LINES[axis][axis == AXIS_Z];
        if (axis == AXIS_Z ? is_geopotential : dimension_along(&variable, line->dimension) != NULL)
            belongs[line->dimension] = check_length(first, &variable, line, NULL) == PILEUS_OK;
    }
    fits = fits && belongs[DIM_FACE] == is_geopotential;
    for (int d = 0; fits && d < variable.rank; d++) {
        fits = belongs[variable.dimension[d].axis] || variable.dimension[d].length == 1;
        belongs[variable.dimension[d].axis] = false;
    }
    const int faces = is_geopotential ? first->storm->z.cells + 1 : 1;
    return (height_source){variable, fits ? faces : 0, metres};
}

static pileus_status check_heights(const first_state *first, height_source source, column_box box,
                                   pileus_error *error) {
    const storm_case *storm = first->storm;
    if (source.faces == 0)
        return PILEUS_OK;
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE_UNSET(values, box_columns(box) * (size_t)source.faces, error));
    TRY(wrf_read_box(&first->file, &source.variable, box, source.faces, values, error));
    const float *value = values;
    for (int k = 0; k < source.faces; k++)
        for (int j = box.y; j < box.y + box.ny; j++)
            for (int i = box.x; i < box.x + box.nx; i++) {
                const double found = source.metres * (double)*value++,
                             wanted = storm->terrain.datum + face_height(column_at(storm, i, j), k);
                if (is_misplaced(&storm->z, k, found - wanted))
                    return BAD_INPUT(
                        error,
                        "%s is on another grid: by %s, %s is at a height of %.6g m, and the case "
                        "has it at %.6g m, in the column x = %d, y = %d (counted from 0); %s",
                        first->file.path, source.variable.name,
                        k == 0 ? "the ground" : formatted("face %d along z", k).text, found, wanted,
                        i, j,
                        k == 0 ? "give the case the same terrain_file or hill as the file had"
                               : "see to the case's levels and ztop");
            }
    return PILEUS_OK;
}

/* A dataset of the Python package has the ground as `terrain`. */
pileus_status first_state_check_heights(const first_state *first, column_box box,
                                        pileus_error *error) {
    TRY(check_heights(first, find_heights(first, "HGT", false), box, error));
    TRY(check_heights(first, find_heights(first, "terrain", false), box, error));
    return check_heights(first, find_heights(first, "PHB", true), box, error);
}
