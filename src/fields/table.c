#include "src/fields/table.h"

#include <string.h>

/* A row for a field that the case may not have. */
static int add_if(field_table *table, bool is_present, field_info row) {
    if (row.place == AT_COLUMNS)
        row.traits |= IS_BY_COLUMN;
    if (row.place == AT_CELLS && field_has(&row, IS_CARRIED))
        row.traits |= IS_SCALAR;
    table->row[table->count] = row;
    table->has[table->count] = is_present;
    return table->count++;
}

static int add(field_table *table, field_info row) {
    return add_if(table, true, row);
}

static void add_scheme(field_table *table, const storm_case *storm, int trait) {
    const microphysics_scheme *scheme = storm->microphysics ? storm->microphysics : scheme_at(0);
    for (int f = 0; f < scheme->field_count; f++) {
        field_info row = scheme->fields[f];
        row.traits |= IS_ALWAYS_LISTED;
        if (field_has(&row, trait))
            add_if(table, storm->microphysics, row);
    }
}

const char *field_group(const field_info *row) {
    return !field_has(row, IS_RATE) ? NULL : row->place == AT_Z_FACES ? "W_BUDGET" : "RATES";
}

static bool is_named(const storm_case *storm, const char *name, const char *group) {
    for (int f = 0; f < storm->history_field_count; f++)
        if (history_entry_matches(storm->history_fields[f], name, group))
            return true;
    return false;
}

/* Only if history_fields asks for it. Gives its row, or -1. */
static int add_rate(field_table *table, const storm_case *storm, const field_info *row) {
    return is_named(storm, row->wrf_name, field_group(row)) ? add(table, *row) : -1;
}

static void add_rates(field_table *table, const storm_case *storm) {
    /* clang-format off */
#define TERM(name, words) {name, name, "m s-2", "change of w by " words, AT_Z_FACES, IS_RATE, NULL}
    static const field_info TERMS[W_TERMS] = {
        [W_ADVECTION] = TERM("WB_ADV", "advection"),
        [W_BUOYANCY]  = TERM("WB_BUOY", "buoyancy"),
        [W_PRESSURE]  = TERM("WB_PGRAD", "the pressure gradient"),
        [W_MIXING]    = TERM("WB_MIX", "mixing"),
        [W_DAMPING]   = TERM("WB_DAMP", "damping"),
        [W_NUDGING]   = TERM("WB_NUDGE", "updraft nudging")};
    /* clang-format on */
    for (int r = 0; storm->microphysics && r < storm->microphysics->rate_count; r++)
        add_rate(table, storm, &storm->microphysics->rates[r].field);
    for (int term = 0; term < W_TERMS; term++)
        table->w_term[term] = add_rate(table, storm, &TERMS[term]);
}

/* After all the rows of the state. */
static void add_diagnostics(field_table *table, const storm_case *storm) {
    /* clang-format off */
#define DIAGNOSTIC(name, units, words) {name, name, units, words, AT_CELLS, IS_OUTPUT, NULL}
    static const field_info ROWS[DIAGNOSTICS] = {
        [X_VORTICITY]          = DIAGNOSTIC("XVORT", "s-1", "vorticity along x"),
        [Y_VORTICITY]          = DIAGNOSTIC("YVORT", "s-1", "vorticity along y"),
        [Z_VORTICITY]          = DIAGNOSTIC("ZVORT", "s-1", "vertical vorticity"),
        [AIR_BUOYANCY]         = DIAGNOSTIC("BUOYANCY", "m s-2", "buoyancy"),
        [VORTICITY_TILTING]    = DIAGNOSTIC("TILTING", "s-2", "tilting into vertical vorticity"),
        [VORTICITY_STRETCHING] = DIAGNOSTIC("STRETCHING", "s-2", "stretching of vertical vorticity"),
        [RADAR_REFLECTIVITY]   = DIAGNOSTIC("REFL_10CM", "dBZ", "radar reflectivity")};
    /* clang-format on */
    for (int d = 0; d < DIAGNOSTICS; d++) {
        const char *name = ROWS[d].wrf_name;
        table->row[diagnostic_row(table, d)] = ROWS[d];
        table->has[diagnostic_row(table, d)] =
            d == RADAR_REFLECTIVITY ? storm->microphysics && (storm->history_field_count == 0 ||
                                                              is_named(storm, name, "DEFAULT"))
                                    : is_named(storm, name, NULL);
    }
}

static void add_tracers(field_table *table, int count) {
    /* clang-format off */
#define TRACER(n) {"tracer" #n, "TRACER" #n, "", "passive tracer", AT_CELLS, CARRIED_AMOUNT | IS_SPARSE, NULL}
    static const field_info TRACERS[MOST_TRACERS] = {
        TRACER(1), TRACER(2),  TRACER(3),  TRACER(4),  TRACER(5),  TRACER(6),  TRACER(7),  TRACER(8),
        TRACER(9), TRACER(10), TRACER(11), TRACER(12), TRACER(13), TRACER(14), TRACER(15), TRACER(16)};
    /* clang-format on */
    table->first_tracer = table->count;
    for (int t = 0; t < count; t++)
        add(table, TRACERS[t]);
}

static bool has_vapour(const storm_case *storm) {
    bool any = storm->microphysics || storm->dynamics.surface.vapour_flux != 0.0f;
    for (int k = 0; k < storm->z.cells; k++)
        any = any || storm->level[k].qv > 0.0;
    return any;
}

static int numerical_traits(const field_table *table, const storm_case *storm, int field) {
    const int filtered = storm->filter.factor > 0.0 ? IS_FILTERED : 0;
    if (!field_is(table, field, IS_POSITIVE))
        return filtered;
    const amount_kind kind = field >= table->first_tracer        ? OF_TRACERS
                             : field == table->energy            ? OF_ENERGY
                             : field_is(table, field, IS_NUMBER) ? OF_NUMBERS
                                                                 : OF_WATER;
    const int monotonic = IS_MONOTONIC | (kind == OF_TRACERS ? KEEPS_RANGE : 0);
    return (storm->filter.spares[kind] ? 0 : filtered) |
           (storm->advects_monotonically[kind] ? monotonic : 0);
}

/* Checkpoints hold the fields in this order. */
field_table field_table_of(const storm_case *storm) {
    field_table table = {.domain = {storm->x.cells, storm->y.cells, storm->z.cells}}, *t = &table;
    const bool has_energy = storm->dynamics.mixing.scheme == MIXING_ENERGY;
    /* clang-format off */
#define ROW(...) (field_info){__VA_ARGS__, .standard_name = NULL}
#define SWATH(...) (field_info){.place = AT_COLUMNS, .traits = IS_SWATH, .name = __VA_ARGS__}
    add(t, ROW("u", "U", "m s-1", "x wind relative to the grid", AT_X_FACES, IS_CARRIED));
    add(t, ROW("v", "V", "m s-1", "y wind relative to the grid", AT_Y_FACES, IS_CARRIED));
    add(t, ROW("w", "W", "m s-1", "vertical wind", AT_Z_FACES, IS_CARRIED));
    add(t, ROW("theta", "T", "K", "potential temperature", AT_CELLS, IS_CARRIED));
    add_if(t, has_vapour(storm), ROW("qv", "QVAPOR", "kg kg-1", "water vapour mixing ratio", AT_CELLS, CARRIED_AMOUNT | IS_WATER | IS_ALWAYS_LISTED));
    add_scheme(t, storm, IS_CARRIED);
    t->energy = add_if(t, has_energy, ROW("energy", "TKE", "m2 s-2", "turbulent kinetic energy", AT_CELLS, CARRIED_AMOUNT));
    add_tracers(t, storm->tracer_count);
    FOR_EACH_FIELD (f, t, IS_CARRIED) {
        t->row[f].traits |= numerical_traits(t, storm, f);
    }

    /* Over terrain its level nz, which no cell has, holds its rise across the ground. */
    const field_place pressure_place = case_has_terrain(storm) ? AT_Z_FACES : AT_CELLS;
    t->pressure = add(t, ROW("pressure", "P", "m2 s-2", "perturbation pressure over density", pressure_place, 0));
    static const char *const GUESS[GUESSES] = {"pressure_change_1", "pressure_change_2", "pressure_change_3"};
    for (int stage = 0; stage < GUESSES && case_has_terrain(storm); stage++)
        add(t, ROW(GUESS[stage], GUESS[stage], "m2 s-2", "a stage's last change of the pressure", AT_Z_FACES, IS_GUESS));
    t->heating = add_if(t, storm->microphysics, ROW("heating", "H_DIABATIC", "K", "latent heating in the last step", AT_CELLS, 0));
    add_rates(t, storm);

    t->first_column = t->count;
    add_scheme(t, storm, IS_TOTAL);
    t->updraft_swath = add(t, SWATH("updraft_swath", "W_UP_MAX", "m s-1", "greatest updraft", .standard_name = "upward_air_velocity"));
    t->helicity_swath = add(t, SWATH("helicity_swath", "UP_HELI_MAX", "m2 s-2", "greatest updraft helicity"));
    t->wind_swath = add(t, SWATH("wind_swath", "WSPD10MAX", "m s-1", "greatest lowest-level wind", .standard_name = "wind_speed"));
    /* clang-format on */
    add_diagnostics(t, storm);
    return table;
}

field_table field_table_of_scheme(const microphysics_scheme *scheme, domain_size domain) {
    field_table table = {.domain = domain};
    for (int a = 0; a < array_count(scheme); a++)
        add_if(&table, array_is_required(scheme, a) || array_is_surface(scheme, a),
               *array_field(scheme, a));
    return table;
}

int field_named(const field_table *table, const char *name) {
    FOR_EACH_FIELD (f, table, 0) {
        if (strcmp(table->row[f].name, name) == 0)
            return f;
    }
    return -1;
}

int diagnostic_named(const field_table *table, const char *name) {
    for (int d = 0; d < DIAGNOSTICS; d++)
        if (has_diagnostic(table, d) &&
            strcmp(table->row[diagnostic_row(table, d)].name, name) == 0)
            return diagnostic_row(table, d);
    return -1;
}

int diagnostic_count(const field_table *table) {
    int count = 0;
    for (int d = 0; d < DIAGNOSTICS; d++)
        count += has_diagnostic(table, d);
    return count;
}

int field_count(const field_table *table, int traits) {
    int count = 0;
    FOR_EACH_FIELD (f, table, traits) {
        count++;
    }
    return count;
}
