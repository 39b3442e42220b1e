#include "src/output/history/variables.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "src/case/levels.h"
#include "src/wrf/read.h"

/* clang-format off */
static const history_variable OF_THE_GRID[] = {
    {"XLAT",     AT_COLUMNS, FROM_THE_CASE, AS_LATITUDE,      "degree_north", "latitude"},
    {"XLONG",    AT_COLUMNS, FROM_THE_CASE, AS_LONGITUDE,     "degree_east",  "longitude"},
    {"XLAT_U",   AT_X_EDGES, FROM_THE_CASE, AS_LATITUDE,      "degree_north", "latitude"},
    {"XLONG_U",  AT_X_EDGES, FROM_THE_CASE, AS_LONGITUDE,     "degree_east",  "longitude"},
    {"XLAT_V",   AT_Y_EDGES, FROM_THE_CASE, AS_LATITUDE,      "degree_north", "latitude"},
    {"XLONG_V",  AT_Y_EDGES, FROM_THE_CASE, AS_LONGITUDE,     "degree_east",  "longitude"},
    {"MAPFAC_M", AT_COLUMNS, FROM_THE_CASE, AS_ONE,           "",       "map scale factor"},
    {"MAPFAC_U", AT_X_EDGES, FROM_THE_CASE, AS_ONE,           "",       "map scale factor"},
    {"MAPFAC_V", AT_Y_EDGES, FROM_THE_CASE, AS_ONE,           "",       "map scale factor"},
    {"F",        AT_COLUMNS, FROM_THE_CASE, AS_CORIOLIS,      "s-1",    "Coriolis parameter"},
    {"HGT",      AT_COLUMNS, FROM_THE_CASE, AS_GROUND_HEIGHT, "m",      "terrain height"},
    {"PB",       AT_CELLS,   FROM_THE_CASE, AS_BASE_PRESSURE, "Pa",     "base-state pressure"},
    {"PHB",      AT_Z_FACES, FROM_THE_CASE, AS_GEOPOTENTIAL,  "m2 s-2", "base-state geopotential"},
    {"PH",       AT_Z_FACES, FROM_THE_CASE, AS_IT_IS,         "m2 s-2", "perturbation geopotential"},
};
const history_variable BASE_THETA_VARIABLE =
    {"T_BASE",   AT_CELLS,   FROM_THE_CASE, AS_BASE_THETA,    "K",      "base-state potential temperature less 300 K"};
/* clang-format on */

/* Those at the list's head, which history_fields cannot leave out. */
static int fixed_count(const storm_case *storm) {
    return COUNT_OF(OF_THE_GRID) + case_has_terrain(storm);
}

static bool variables_include(const variable_list *list, int source) {
    for (int v = 0; v < list->count; v++)
        if (list->variable[v].source == source)
            return true;
    return false;
}

static void add(variable_list *list, history_variable variable) {
    list->variable[list->count++] = variable;
}

static void add_field(variable_list *list, const field_table *table, int field) {
    const field_info *row = &table->row[field];
    const variable_form form = field_has(row, IS_RATE) ? AS_MEAN_RATE : AS_IT_IS;
    history_variable variable = {"", (int)row->place, field, form, row->units, ""};
    snprintf(variable.name, sizeof variable.name, "%s", row->wrf_name);
    snprintf(variable.description, sizeof variable.description, "%s%s", row->description,
             field_has(row, IS_SWATH)  ? " since the last frame"
             : field_has(row, IS_RATE) ? ", mean since the last frame"
                                       : "");
    add(list, variable);
}

/* Those with these traits that are not listed yet. */
static void add_fields(variable_list *list, const field_table *table, int traits) {
    FOR_EACH_FIELD (f, table, traits) {
        if (!variables_include(list, f))
            add_field(list, table, f);
    }
}

const scheme_rate *variable_rate(const storm_case *storm, const history_variable *variable) {
    const microphysics_scheme *scheme = storm->microphysics;
    for (int r = 0; scheme && r < scheme->rate_count; r++)
        if (strcmp(scheme->rates[r].field.wrf_name, variable->name) == 0)
            return &scheme->rates[r];
    return NULL;
}

/* A field needs a line here only if WRF has it in another form. WRF's tools expect QVAPOR even in
 * dry air, and RAINC beside RAINNC. */
static variable_list all_of(const storm_case *storm, bool on_request) {
    const field_table table = field_table_of(storm);
    variable_list all = {0}, *list = &all;
    for (int v = 0; v < COUNT_OF(OF_THE_GRID); v++)
        add(list, OF_THE_GRID[v]);
    if (case_has_terrain(storm))
        add(list, BASE_THETA_VARIABLE);
    /* clang-format off */
    add(list, (history_variable){"U", AT_X_FACES, FIELD_U, AS_GROUND_U, "m s-1", "x wind over the ground"});
    add(list, (history_variable){"V", AT_Y_FACES, FIELD_V, AS_GROUND_V, "m s-1", "y wind over the ground"});
    add_field(list, &table, FIELD_W);
    add(list, (history_variable){"T", AT_CELLS, FIELD_THETA, AS_THETA_LESS_300, "K", "potential temperature less 300 K"});
    add(list, (history_variable){"P", AT_CELLS, table.pressure, AS_PRESSURE, "Pa", "perturbation pressure"});
    add(list, (history_variable){"PSFC", AT_COLUMNS, table.pressure, AS_SURFACE_PRESSURE, "Pa", "surface pressure"});
    add_field(list, &table, FIELD_QV);
    if (storm->microphysics) {
        add_fields(list, &table, IS_CARRIED | IS_WATER);
        add_fields(list, &table, IS_NUMBER);
        add_field(list, &table, diagnostic_row(&table, RADAR_REFLECTIVITY));
        add_fields(list, &table, IS_TOTAL);
        add(list, (history_variable){"RAINC", AT_COLUMNS, FROM_THE_CASE, AS_IT_IS, "mm", "precipitation of a cumulus scheme"});
    }
    if (table.has[table.energy])
        add_field(list, &table, table.energy);
    if (table.has[table.heating] && on_request)
        add(list, (history_variable){"H_DIABATIC", AT_CELLS, table.heating, AS_RATE, "K s-1", "latent heating"});
    /* clang-format on */
    add_fields(list, &table, IS_SWATH);
    add_fields(list, &table, on_request ? 0 : IS_CARRIED);
    for (int d = 0; d < FLOW_DIAGNOSTICS && on_request; d++)
        add_field(list, &table, diagnostic_row(&table, d));
    return all;
}

static pileus_status refuse_name(const storm_case *storm, const char *name,
                                 const variable_list *known, pileus_error *error) {
    error_set(error, "history_fields names %s, which this case does not have; its fields are",
              name);
    for (int v = fixed_count(storm); v < known->count; v++)
        if (known->variable[v].form != AS_MEAN_RATE)
            error_append(error, "%s %s", v > fixed_count(storm) ? "," : "",
                         known->variable[v].name);
    error_append(error, ", the W_BUDGET");
    if (storm->microphysics && storm->microphysics->rate_count > 0)
        error_append(error, ", and the RATES of %s, which docs/schemes.md lists",
                     storm->microphysics->title);
    return PILEUS_ERROR_INPUT;
}

static bool is_in(const variable_list *list, const char *name) {
    for (int v = 0; v < list->count; v++)
        if (strcmp(list->variable[v].name, name) == 0)
            return true;
    return false;
}

pileus_status variables_choose(const storm_case *storm, variable_list *list, pileus_error *error) {
    const variable_list usual = *list = all_of(storm, false);
    if (storm->history_field_count == 0)
        return PILEUS_OK;
    *list = all_of(storm, true);
    const field_table table = field_table_of(storm);
    bool named[MOST_VARIABLES] = {false};
    for (int f = 0; f < storm->history_field_count; f++) {
        const char *entry = storm->history_fields[f];
        bool is_known = false;
        for (int v = 0; v < list->count; v++) {
            const history_variable *variable = &list->variable[v];
            const char *group =
                variable->source < 0 ? NULL : field_group(&table.row[variable->source]);
            if (strcmp(entry, "DEFAULT") == 0 ? is_in(&usual, variable->name)
                                              : history_entry_matches(entry, variable->name, group))
                named[v] = is_known = true;
        }
        if (!is_known)
            return refuse_name(storm, entry, list, error);
    }
    int kept = fixed_count(storm);
    for (int v = kept; v < list->count; v++)
        if (named[v])
            list->variable[kept++] = list->variable[v];
    list->count = kept;
    return PILEUS_OK;
}

int history_cells(const storm_case *storm, int axis) {
    return axis_of(storm, axis)->cells == 1 ? 2 : axis_of(storm, axis)->cells;
}

bool variable_is_staggered(const history_variable *variable, int axis) {
    return variable->place % AT_COLUMNS == AT_X_FACES + axis;
}

int variable_points(const storm_case *storm, const history_variable *variable, int axis) {
    if (axis == 2 && variable->place >= AT_COLUMNS)
        return 1;
    return history_cells(storm, axis) + variable_is_staggered(variable, axis);
}

double history_position(const storm_case *storm, int axis, int index, bool face) {
    const double *faces = axis_of(storm, axis)->face;
    if (axis_of(storm, axis)->cells == 1)
        return 0.5 * faces[1] * (index + (face ? 0.0 : 0.5));
    return face ? faces[index] : 0.5 * (faces[index] + faces[index + 1]);
}

state_array variable_source(const storm_case *storm, const storm_state *state,
                            const history_variable *variable) {
    const int levels = variable_points(storm, variable, 2);
    if (variable->source >= 0)
        return (state_array){variable->source, levels, state_field(state, variable->source)};
    return (state_array){FIELD_THETA, levels, {.at = NULL}};
}

/* The plane is laid on the globe as a small equidistant map around the domain's middle. */
static double degrees_at(const storm_case *storm, const history_variable *variable, int x, int y) {
    const int axis = variable->form == AS_LATITUDE;
    const double middle = 0.5 * history_position(storm, axis, history_cells(storm, axis), true);
    const double place =
        history_position(storm, axis, axis ? y : x, variable_is_staggered(variable, axis));
    const double degrees = (place - middle) / EARTH_RADIUS_D * (180.0 / M_PI);
    if (axis == 1)
        return fmax(fmin(storm->latitude + degrees, 90.0), -90.0);
    return remainder(storm->longitude + degrees / cos(storm->latitude * (M_PI / 180.0)), 360.0);
}

typedef struct linear_map {
    double scale, offset;
} linear_map;

static linear_map map_of(case_column column, variable_form form, variable_row row) {
    const storm_case *storm = column.storm;
    const int z = row.z;
    /* clang-format off */
    switch (form) {
    case AS_GROUND_U:         return (linear_map){1.0, (double)row.state->frame.velocity[0]};
    case AS_GROUND_V:         return (linear_map){1.0, (double)row.state->frame.velocity[1]};
    case AS_THETA_LESS_300:   return (linear_map){1.0, -(double)WRF_BASE_THETA};
    case AS_PRESSURE:         return (linear_map){air_in_cell(column, z).density, 0.0};
    case AS_SURFACE_PRESSURE: return (linear_map){air_in_cell(column, 0).density, air_at_face(column, 0).pressure};
    case AS_RATE:             return (linear_map){1.0 / row.state->pace.seconds, 0.0};
    case AS_MEAN_RATE:        return (linear_map){(double)row.state->rate_scale, 0.0};
    case AS_BASE_PRESSURE:    return (linear_map){0.0, air_in_cell(column, z).pressure};
    case AS_BASE_THETA:       return (linear_map){0.0, (double)((float)air_in_cell(column, z).theta - WRF_BASE_THETA)};
    case AS_GEOPOTENTIAL:     return (linear_map){0.0, (double)GRAVITY * (storm->terrain.datum + face_height(column, z))};
    case AS_GROUND_HEIGHT:    return (linear_map){0.0, storm->terrain.datum + face_height(column, 0)};
    case AS_CORIOLIS:         return (linear_map){0.0, (double)storm->dynamics.coriolis};
    case AS_ONE:              return (linear_map){0.0, 1.0};
    default:                  return (linear_map){1.0, 0.0};
    }
    /* clang-format on */
}

bool variable_follows_terrain(const storm_case *storm, const history_variable *variable) {
    const variable_form form = variable->form;
    return case_has_terrain(storm) &&
           (form == AS_PRESSURE || form == AS_SURFACE_PRESSURE || form == AS_BASE_PRESSURE ||
            form == AS_BASE_THETA || form == AS_GEOPOTENTIAL || form == AS_GROUND_HEIGHT);
}

static void fill_by_column(const storm_case *storm, variable_form form, variable_row row,
                           float *values) {
    const int y = storm->y.cells == 1 ? 0 : row.y;
    for (int i = 0; i < row.count; i++) {
        const int held = storm->x.cells == 1 ? 0 : i;
        const linear_map map = map_of(column_at(storm, row.x + held, y), form, row);
        values[i] = (row.source ? (float)map.scale * row.source[held] : 0.0f) + (float)map.offset;
    }
}

void variable_fill(const storm_case *storm, const history_variable *variable, variable_row row,
                   float *values) {
    const linear_map map = map_of(column_at(storm, 0, 0), variable->form, row);
    const float scale = (float)map.scale, offset = (float)map.offset;
    if (variable->form == AS_LATITUDE || variable->form == AS_LONGITUDE)
        for (int i = 0; i < row.count; i++)
            values[i] = (float)degrees_at(storm, variable, row.x + i, row.y);
    else if (variable_follows_terrain(storm, variable))
        fill_by_column(storm, variable->form, row, values);
    else if (!row.source)
        for (int i = 0; i < row.count; i++)
            values[i] = offset;
    else
        for (int i = 0; i < row.count; i++)
            values[i] = scale * row.source[storm->x.cells == 1 ? 0 : i] + offset;
}
