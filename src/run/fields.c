/* The functions of pileus/storm.h for fields. They work on the host's copy of the state. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/parallel/exchange.h"
#include "src/run/run.h"

static const field_set *fields_of(const storm_run *run) {
    return &storm_model_state(run->model)->fields;
}

/* Over terrain the pressure has one more level, which is the solver's own. */
static int shown_levels(const field_table *table, int field) {
    return field == table->pressure ? table->domain.nz : field_levels(table, field);
}

static bool is_wind(int field) {
    return field == FIELD_U || field == FIELD_V || field == FIELD_W;
}

/* Of the state, or a diagnostic. The solver's guesses are its own. */
static int row_named(const field_table *table, const char *name) {
    const int field = field_named(table, name);
    return field < 0                          ? diagnostic_named(table, name)
           : field_is(table, field, IS_GUESS) ? -1
                                              : field;
}

const char *pileus_storm_field_name(const pileus_storm *storm, int index) {
    if (!storm)
        return NULL;
    const field_table *table = fields_of(storm)->table;
    FOR_EACH_FIELD (f, table, 0) {
        if (field_is(table, f, IS_GUESS))
            continue;
        if (index == 0)
            return table->row[f].name;
        index -= index > 0;
    }
    return NULL;
}

const char *pileus_storm_diagnostic_name(const pileus_storm *storm, int index) {
    if (!storm || index < 0)
        return NULL;
    const field_table *table = fields_of(storm)->table;
    for (int d = 0; d < DIAGNOSTICS; d++)
        if (has_diagnostic(table, d) && index-- == 0)
            return table->row[diagnostic_row(table, d)].name;
    return NULL;
}

static pileus_status check_writable(const field_info *row, pileus_error *error) {
    const char *reason = field_has(row, IS_BY_COLUMN) ? "belongs to the ground"
                         : field_has(row, IS_RATE)    ? "is a rate"
                         : field_has(row, IS_OUTPUT)  ? "is a diagnostic"
                                                      : NULL;
    return reason ? BAD_INPUT(error, "%s %s, and can only be read", row->name, reason) : PILEUS_OK;
}

pileus_storm_field pileus_storm_get_field(const pileus_storm *storm, const char *name) {
    const field_table *table = storm ? fields_of(storm)->table : NULL;
    const int f = table && name ? row_named(table, name) : -1;
    if (f < 0)
        return (pileus_storm_field){0};
    const field_info *row = &table->row[f];
    const column_box all = field_points(table, f),
                     own = field_box(table, f, fields_of(storm)->layout.box);
    return (pileus_storm_field){.name = row->name,
                                .units = row->units,
                                .description = row->description,
                                .nx = all.nx,
                                .ny = all.ny,
                                .nz = shown_levels(table, f),
                                .is_by_column = row->place == AT_COLUMNS,
                                .is_read_only = check_writable(row, NULL) != PILEUS_OK,
                                .own = {own.x, own.y, own.nx, own.ny}};
}

/* A field on its way between the callers' arrays and the state. */
typedef struct field_transfer {
    storm_run *run;
    const char *name; /* these three are as the caller gave them */
    float *values;
    size_t count;
    bool writes;

    int field, levels;
    column_box box;           /* of this rank's caller */
    column_box *asked, *held; /* each rank's points in its caller's array, and in the state */
} field_transfer;

static pileus_status take_arguments(field_transfer *t, const pileus_box *given,
                                    pileus_error *error) {
    const field_table *table = fields_of(t->run)->table;
    t->field = t->name ? row_named(table, t->name) : -1;
    if (t->field < 0) {
        error_set(error, "the storm has no field '%.100s'; it has", t->name ? t->name : "");
        for (int f = 0; pileus_storm_field_name(t->run, f); f++)
            error_append(error, "%s %s", f ? "," : "", pileus_storm_field_name(t->run, f));
        error_append(error, ", and the diagnostics that history_fields names");
        return PILEUS_ERROR_INPUT;
    }
    if (t->writes)
        TRY(check_writable(&table->row[t->field], error));
    const column_box all = field_points(table, t->field),
                     box = given ? (column_box){given->x, given->y, given->nx, given->ny} : all;
    if (box.x < 0 || box.y < 0 || box.nx < 0 || box.ny < 0 || box.nx > all.nx - box.x ||
        box.ny > all.ny - box.y)
        return BAD_INPUT(error,
                         "the box of %d x %d columns from (%d, %d) is not within the %d x %d of %s",
                         box.nx, box.ny, box.x, box.y, all.nx, all.ny, t->name);
    t->levels = shown_levels(table, t->field);
    t->box = box_columns(box) > 0 ? box : (column_box){0};
    const size_t count = box_columns(box) * (size_t)t->levels;
    if (t->count != count || (count > 0 && !t->values))
        return BAD_INPUT(error, "%d x %d x %d points of %s are %zu values, and the array has %zu",
                         box.nx, box.ny, t->levels, t->name, count, t->values ? t->count : 0);
    TRY(ALLOCATE(t->asked, t->run->team.size, error));
    return ALLOCATE(t->held, t->run->team.size, error);
}

/* Brings the host's copy up to date, which may move the ranks' boxes. A diagnostic is of what has
 * been written. */
static pileus_status open_transfer(field_transfer *t, const pileus_box *given,
                                   pileus_error *error) {
    storm_run *run = t->run;
    TRY(team_agree(&run->team, take_arguments(t, given, error), error));
    const bool diagnostics = field_is(fields_of(run)->table, t->field, IS_OUTPUT);
    const run_goal goal = {run_step(run), .fields = true, .diagnostics = diagnostics,
                           .keeps_changes_pending = !diagnostics};
    TRY(run_reach(run, goal, error));
    const column_box own = field_box(fields_of(run)->table, t->field, fields_of(run)->layout.box);
    team_gather(&run->team, &own, t->held, sizeof own);
    team_gather(&run->team, &t->box, t->asked, sizeof t->box);
    return PILEUS_OK;
}

/* Of arrays [z][y][x], of which this rank's covers `own`. */
static box_spread packed(const column_box *boxes, column_box own) {
    return (box_spread){boxes, own.nx, (ptrdiff_t)box_columns(own), false};
}

static pileus_status copy_out(const field_transfer *t, const column_box *boxes, float *values,
                              pileus_error *error) {
    const grid_array array = state_field(storm_model_state(t->run->model), t->field);
    const exchange_request request = {
        .from = {t->held, array.shape.stride_y, array.shape.stride_z, false},
        .to = packed(boxes, boxes[t->run->team.rank]),
        .levels = t->levels};
    return exchange_now(&t->run->team, request, array.at, values, error);
}

static pileus_status read_field(field_transfer *t, pileus_error *error) {
    const storm_state *state = storm_model_state(t->run->model);
    TRY(copy_out(t, t->asked, t->values, error));
    if (field_is(state->fields.table, t->field, IS_RATE))
        for (size_t at = 0; at < t->count; at++)
            t->values[at] *= state->rate_scale;
    return PILEUS_OK;
}

/* If all ranks give one box, each takes its own points from its own array. */
static pileus_status copy_in(const field_transfer *t, float *own, pileus_error *error) {
    const rank_team *team = &t->run->team;
    bool is_shared = true, overlaps = false;
    for (int r = 0; r < team->size; r++) {
        is_shared = is_shared && memcmp(&t->asked[r], &t->box, sizeof t->box) == 0;
        overlaps =
            overlaps || (r != team->rank && box_columns(box_overlap(t->asked[r], t->box)) > 0);
    }
    if (!is_shared && team_any(team, overlaps))
        return BAD_INPUT(error, "the ranks' boxes overlap; to write a field, all give the same "
                                "box, or each a box apart");
    for (int r = 0; r < team->size && is_shared; r++)
        t->asked[r] = box_overlap(t->box, t->held[r]);
    const column_box given = t->asked[team->rank];
    float *first = box_columns(given) > 0 ? t->values + given.x - t->box.x +
                                                (ptrdiff_t)(given.y - t->box.y) * t->box.nx
                                          : NULL;
    const exchange_request request = {.from = packed(t->asked, t->box),
                                      .to = packed(t->held, t->held[team->rank]),
                                      .levels = t->levels};
    return exchange_now(team, request, first, own, error);
}

/* No wind crosses a wall, and the last face of a periodic axis is the first. Along sloping
 * ground, w is free. */
static bool is_set_by_side(const storm_run *run, int field, const int *point) {
    const int along = field_axis(fields_of(run)->table, field);
    if (!is_wind(field) || (along == AXIS_Z && point[along] == 0 && case_has_terrain(&run->storm)))
        return false;
    const case_axis *axis = axis_of(&run->storm, along);
    return point[along] == 0 ? axis->low == SIDE_WALL
                             : point[along] == axis->cells && axis->high != SIDE_OPEN;
}

static pileus_status check_value(const field_table *table, int field, const int *point, float value,
                                 pileus_error *error) {
    const char *rule = !isfinite(value)                                      ? "a finite number"
                       : field == FIELD_THETA && value <= 0.0f               ? "above 0 K"
                       : field_is(table, field, IS_POSITIVE) && value < 0.0f ? "0 or more"
                                                                             : NULL;
    return !rule ? PILEUS_OK
                 : BAD_INPUT(error,
                             "%s would be %g at the point x = %d, y = %d, z = %d; it must be %s",
                             table->row[field].name, (double)value, point[AXIS_X], point[AXIS_Y],
                             point[AXIS_Z], rule);
}

/* Checks the values that differ from the state's, and takes back those that a side sets. */
static pileus_status vet(const storm_run *run, int field, float *value, bool *differs,
                         pileus_error *error) {
    const field_set *fields = fields_of(run);
    const column_box box = field_box(fields->table, field, fields->layout.box);
    for (int k = 0; k < shown_levels(fields->table, field); k++)
        for (int j = 0; j < box.ny; j++)
            for (int i = 0; i < box.nx; i++, value++) {
                const float present = array_row(&fields->field[field], j, k)[i];
                const int point[] = {[AXIS_X] = box.x + i, [AXIS_Y] = box.y + j, [AXIS_Z] = k};
                if (*value == present && signbit(*value) == signbit(present))
                    continue;
                TRY(check_value(fields->table, field, point, *value, error));
                if (is_set_by_side(run, field, point))
                    *value = present;
                else
                    *differs = true;
            }
    return PILEUS_OK;
}

/* The array is cleared, since it also holds the host's marks of where the field was zero. In two
 * dimensions both rows of v are one in memory, so the first is written last. */
static void put(const field_set *fields, int field, const float *values) {
    const grid_array *array = &fields->field[field];
    const column_box box = field_box(fields->table, field, fields->layout.box);
    memset(array->at - array->shape.before, 0, array->shape.size * sizeof(float));
    for (int k = 0; k < shown_levels(fields->table, field); k++)
        for (int j = box.ny - 1; j >= 0; j--)
            memcpy(array_row(array, j, k), values + ((ptrdiff_t)k * box.ny + j) * box.nx,
                   (size_t)box.nx * sizeof(float));
}

pileus_status run_replace_field(storm_run *run, int field, float *values, pileus_error *error) {
    const field_set *fields = fields_of(run);
    bool differs = false;
    TRY(team_agree(&run->team, vet(run, field, values, &differs, error), error));
    if (team_any(&run->team, differs)) {
        put(fields, field, values);
        run->changes.is_pending = run->changes.is_unsaved = true;
        run->changes.has_wind = run->changes.has_wind || is_wind(field);
    }
    return PILEUS_OK;
}

static pileus_status write_field(field_transfer *t, pileus_error *error) {
    const rank_team *team = &t->run->team;
    const size_t count = box_columns(t->held[team->rank]) * (size_t)t->levels;
    AUTO_FREE float *own = NULL;
    TRY(team_agree(team, ALLOCATE_UNSET(own, count, error), error));
    TRY(copy_out(t, t->held, own, error));
    TRY(copy_in(t, own, error));
    return run_replace_field(t->run, t->field, own, error);
}

static pileus_status transfer(field_transfer *t, const char *function,
                              pileus_status copy(field_transfer *, pileus_error *),
                              const pileus_box *box, pileus_error *error) {
    TRY(call_begin(t->run, function, hash_argument(0, t->name), error));
    pileus_status status = open_transfer(t, box, &t->run->error);
    THEN(status, copy(t, &t->run->error));
    free(t->asked);
    free(t->held);
    return call_end(t->run, status, error);
}

pileus_status pileus_storm_read(pileus_storm *storm, const char *name, const pileus_box *box,
                                float *values, size_t count, pileus_error *error) {
    field_transfer t = {storm, name, values, .count = count};
    return transfer(&t, __func__, read_field, box, error);
}

pileus_status pileus_storm_write(pileus_storm *storm, const char *name, const pileus_box *box,
                                 const float *values, size_t count, pileus_error *error) {
    field_transfer t = {storm, name, (float *)values, .count = count, .writes = true};
    return transfer(&t, __func__, write_field, box, error);
}
