/* The table of a run's fields. Allocation, halos, moves, buoyancy, the water budget, statistics,
 * history and checkpoints all loop over it, and go by each row's traits. */
#ifndef FIELDS_TABLE_H
#define FIELDS_TABLE_H

#include "base/field.h"
#include "base/grid.h"
#include "physics/dynamics/call.h"
#include "src/case/case.h"

/* A diagnostic follows from the state of one moment. It is a flow_diagnostic, or this. */
enum { RADAR_REFLECTIVITY = FLOW_DIAGNOSTICS, DIAGNOSTICS };

enum {
    MOST_FIELDS =
        19 + MOST_TRACERS + MOST_SCHEME_FIELDS + MOST_SCHEME_RATES + W_TERMS + DIAGNOSTICS,
    MOST_COLUMN_FIELDS = 8
};

/* The table adds these traits, which follow from the others. */
enum { IS_SCALAR = LAST_TRAIT << 1, IS_BY_COLUMN = LAST_TRAIT << 2 };

/* Vapour and the scheme's water have this. They get columns in stats.csv even in a dry case. */
enum { IS_ALWAYS_LISTED = LAST_TRAIT << 3 };

/* These follow from the case's keys. A monotonic tracer also stays in its range while it mixes. */
enum {
    IS_MONOTONIC = LAST_TRAIT << 8,
    KEEPS_RANGE = LAST_TRAIT << 9,
    IS_FILTERED = LAST_TRAIT << 10
};

/* Over terrain, each stage's change of the pressure in the last step is its first guess in the
 * next. These rows follow the pressure's, and users are not shown them. */
enum { IS_GUESS = LAST_TRAIT << 11, GUESSES = 3 };

/* A storm's first rows. Velocities are relative to the grid, and theta is dry and whole. */
enum { FIELD_U, FIELD_V, FIELD_W, FIELD_THETA, FIELD_QV };

typedef struct domain_size {
    int nx, ny, nz;
} domain_size;

/* A row stays in the table even where the case has no such field, because the statistics and the
 * ground keep a place for it. For that, a dry case has the rows of the default scheme. */
typedef struct field_table {
    domain_size domain;
    int count; /* of the state's rows. The diagnostics follow them, with IS_OUTPUT */
    field_info row[MOST_FIELDS];
    bool has[MOST_FIELDS];

    /* The other rows that a storm's equations name. */
    int energy, first_tracer, pressure, heating;
    int updraft_swath, helicity_swath, wind_swath;
    int w_term[W_TERMS]; /* -1 for one that is not wanted */
    int first_column;    /* the rows from here on are by column: the totals, and then the swaths */
} field_table;

field_table field_table_of(const storm_case *storm);

/* For a scheme alone. Its rows are the arrays of the scheme's call, and it has those that a step
 * needs. */
field_table field_table_of_scheme(const microphysics_scheme *scheme, domain_size domain);

/* Gives -1 if the case has no such field. */
int field_named(const field_table *table, const char *name);

/* The same among the diagnostics. */
int diagnostic_named(const field_table *table, const char *name);

int diagnostic_count(const field_table *table);

/* The word of history_fields for all the rates of that one's kind. NULL for any other field. */
const char *field_group(const field_info *row);

static inline int diagnostic_row(const field_table *table, int diagnostic) {
    return table->count + diagnostic;
}

/* A case has those that its history shows. */
static inline bool has_diagnostic(const field_table *table, int diagnostic) {
    return table->has[diagnostic_row(table, diagnostic)];
}

/* Of the fields that the case has, and that have all those traits. */
int field_count(const field_table *table, int traits);

static inline int field_next(const field_table *table, int traits, int field) {
    while (field < table->count && !(table->has[field] && field_has(&table->row[field], traits)))
        field++;
    return field;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): f is a name to declare. */
#define FOR_EACH_FIELD(f, table, traits)                                                           \
    for (int f = field_next(table, traits, 0); f < (table)->count;                                 \
         f = field_next(table, traits, f + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool field_is(const field_table *table, int field, int traits) {
    return field_has(&table->row[field], traits);
}

static inline int wind_field(int axis) {
    return axis == AXIS_X ? FIELD_U : axis == AXIS_Y ? FIELD_V : FIELD_W;
}

/* The axis along which a field lies on faces, or CENTRES. */
static inline int field_axis(const field_table *table, int field) {
    const field_place place = table->row[field].place;
    return place == AT_X_FACES   ? AXIS_X
           : place == AT_Y_FACES ? AXIS_Y
           : place == AT_Z_FACES ? AXIS_Z
                                 : CENTRES;
}

/* With those that the case lacks. */
static inline int column_fields(const field_table *table) {
    return table->count - table->first_column;
}

static inline int field_levels(const field_table *table, int field) {
    const field_place place = table->row[field].place;
    return place == AT_COLUMNS ? 1 : table->domain.nz + (place == AT_Z_FACES);
}

/* The points of a field that `box` holds. The domain's last faces go with the cells before them,
 * even on a periodic axis, where they equal the first. */
static inline column_box field_box(const field_table *table, int field, column_box box) {
    const field_place place = table->row[field].place;
    box.nx += place == AT_X_FACES && box.nx > 0 && box.x + box.nx == table->domain.nx;
    box.ny += place == AT_Y_FACES && box.ny > 0 && box.y + box.ny == table->domain.ny;
    return box;
}

/* All the domain's points of a field. */
static inline column_box field_points(const field_table *table, int field) {
    return field_box(table, field, (column_box){0, 0, table->domain.nx, table->domain.ny});
}

static inline double domain_cells(domain_size size) {
    return (double)size.nx * size.ny * size.nz;
}

#endif
