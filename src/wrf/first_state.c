#include "src/wrf/first_state.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/case/levels.h"
#include "src/io/spans.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"

/* Past these, a value is of another quantity or in other units. */
static const double MOST_WIND = 300.0, MOST_WATER = 0.1, MOST_THETA_RATIO = 1.3;

static pileus_status find_variable(first_state *first, int field, pileus_error *error) {
    const field_info *row = &first->table.row[field];
    const int as_wrf = wrf_find(&first->file, row->wrf_name),
              as_own = wrf_find(&first->file, row->name);
    if (as_wrf != NO_VARIABLE && as_own != NO_VARIABLE)
        return BAD_INPUT(error, "%s has both %s and %s, which are one field; drop one of them",
                         first->file.path, row->wrf_name, row->name);
    first->variable[field] = as_wrf != NO_VARIABLE ? as_wrf : as_own;
    return PILEUS_OK;
}

/* A tracer may be in any units. */
static pileus_status check_units(const first_state *first, int field, pileus_error *error) {
    const wrf_variable variable = wrf_variable_of(&first->file, first->variable[field]);
    const char *wanted = first->table.row[field].units;
    char stated[sizeof(wrf_units)];
    wrf_text(&first->file, variable.id, "units", stated, sizeof stated);
    if (!wanted[0] || wrf_units_factor(stated, wanted) == 1.0)
        return PILEUS_OK;
    return BAD_INPUT(error, "%s: %s has the units '%s'; it must be in %s", first->file.path,
                     variable.name, stated, wanted);
}

static pileus_status refuse_lack_of_fields(const first_state *first, pileus_error *error) {
    error_set(error, "%s has none of the case's fields, which are", first->file.path);
    FOR_EACH_FIELD (f, &first->table, IS_CARRIED) {
        const field_info *row = &first->table.row[f];
        error_append(error, "%s %s or %s", f ? "," : "", row->wrf_name, row->name);
    }
    return PILEUS_ERROR_INPUT;
}

pileus_status first_state_open(first_state *first, const char *path, const storm_case *storm,
                               pileus_error *error) {
    *first = (first_state){.storm = storm, .table = field_table_of(storm)};
    for (int f = 0; f < MOST_FIELDS; f++)
        first->variable[f] = NO_VARIABLE;
    TRY(wrf_open_any(&first->file, path, error));
    first->file.time = first->file.times - 1;
    bool has_any = false;
    FOR_EACH_FIELD (f, &first->table, IS_CARRIED) {
        TRY(find_variable(first, f, error));
        if (first->variable[f] == NO_VARIABLE)
            continue;
        TRY(first_state_check_sizes(first, f, error));
        TRY(check_units(first, f, error));
        has_any = true;
    }
    return has_any ? first_state_check_places(first, error) : refuse_lack_of_fields(first, error);
}

void first_state_close(first_state *first) {
    wrf_close(&first->file);
}

/* Whether it fills the air, and is not one that every history has beside its fields. */
static bool might_be_a_field(const wrf_variable *variable) {
    int axes = 0;
    bool has_levels = false;
    for (int d = 0; d < variable->rank && variable->rank <= WRF_MAX_RANK; d++) {
        const wrf_axis axis = variable->dimension[d].axis;
        axes += axis >= DIM_LEVEL;
        has_levels = has_levels || axis == DIM_LEVEL || axis == DIM_FACE;
    }
    return axes > 1 && has_levels &&
           !word_is_listed(span_of(variable->name),
                           "p pb ph phb t_base height height_stag refl_10cm");
}

void first_state_describe(const first_state *first, const messenger *messages) {
    const wrf_file *file = &first->file;
    pileus_error used = {""}, unused = {""};
    for (int id = 0; id < file->variables; id++) {
        const wrf_variable variable = wrf_variable_of(file, id);
        bool is_used = false;
        for (int f = 0; f < first->table.count; f++)
            is_used = is_used || first->variable[f] == id;
        pileus_error *list = is_used ? &used : &unused;
        if (is_used || might_be_a_field(&variable))
            error_append(list, "%s%s", list->message[0] ? ", " : "", variable.name);
    }
    tell_info(messages, "The run starts with %s from %s%s", used.message,
              file->times > 1 ? formatted("the last of the %zu frames of ", file->times).text : "",
              file->path);
    if (unused.message[0])
        tell_notice(messages,
                    "these variables of %s are not read, as the case does not carry them: %s",
                    file->path, unused.message);
}

/* How a variable's values become a field's. */
typedef struct field_reading {
    const first_state *first;
    int field;
    wrf_variable variable;
    float offset;
    float quantum; /* of a packed variable, in which 0 may have become a little less */
} field_reading;

static pileus_status refuse_value(const field_reading *r, const int *point, float value,
                                  const char *why, pileus_error *error) {
    return BAD_INPUT(error, "%s: %s is %g at the point x = %d, y = %d, z = %d (counted from 0); %s",
                     r->first->file.path, r->variable.name, (double)value, point[AXIS_X],
                     point[AXIS_Y], point[AXIS_Z], why);
}

static pileus_status check_theta(const field_reading *r, const int *point, float value,
                                 pileus_error *error) {
    const case_column column = column_at(r->first->storm, point[AXIS_X], point[AXIS_Y]);
    const double usual = air_in_cell(column, point[AXIS_Z]).theta;
    const double ratio = (double)(value + r->offset) / usual;
    if (ratio <= MOST_THETA_RATIO && ratio * MOST_THETA_RATIO >= 1.0)
        return PILEUS_OK;
    return refuse_value(r, point, value,
                        formatted("it must be the %s, which the sounding has at %.1f K there",
                                  r->offset == 0.0f ? "whole potential temperature"
                                                    : "potential temperature less 300 K",
                                  usual - (double)r->offset)
                            .text,
                        error);
}

static pileus_status convert(const field_reading *r, const int *point, float *value,
                             pileus_error *error) {
    const field_table *table = &r->first->table;
    if (r->field == FIELD_THETA)
        TRY(check_theta(r, point, *value, error));
    if (field_axis(table, r->field) != CENTRES && fabs((double)*value) > MOST_WIND)
        return refuse_value(r, point, *value, "no wind is that strong in m s-1", error);
    if (field_is(table, r->field, IS_WATER) && (double)*value > MOST_WATER)
        return refuse_value(r, point, *value, "it must be in kg kg-1, and this looks like g kg-1",
                            error);
    if (field_is(table, r->field, IS_POSITIVE) && *value < -r->quantum)
        return refuse_value(r, point, *value, "it must not be negative", error);
    if (field_is(table, r->field, IS_POSITIVE) && *value <= 0.5f * r->quantum)
        *value = 0.0f;
    *value += r->offset;
    return PILEUS_OK;
}

/* The history of a two-dimensional case repeats its one row, which may lie along x or y. */
static pileus_status read_equal_rows(const field_reading *r, column_box box, float *values,
                                     pileus_error *error) {
    const bool is_along_x = r->first->storm->y.cells == 1;
    const wrf_axis across = is_along_x ? DIM_Y : DIM_X,
                   faces = is_along_x ? DIM_Y_FACE : DIM_X_FACE;
    const int levels = field_levels(&r->first->table, r->field);
    int rows = 1;
    for (int d = 0; d < r->variable.rank; d++)
        if (r->variable.dimension[d].axis == across || r->variable.dimension[d].axis == faces)
            rows = (int)r->variable.dimension[d].length;
    const column_box held =
        is_along_x ? (column_box){box.x, 0, box.nx, rows} : (column_box){0, box.y, rows, box.ny};
    const ptrdiff_t along = is_along_x ? 1 : rows, apart = is_along_x ? box.nx : 1;
    AUTO_FREE float *all = NULL;
    TRY(ALLOCATE_UNSET(all, (size_t)levels * box_columns(held), error));
    TRY(wrf_read_box(&r->first->file, &r->variable, held, levels, all, error));
    for (int k = 0; k < levels; k++)
        for (int j = 0; j < box.ny; j++)
            for (int i = 0; i < box.nx; i++) {
                const float *first =
                    all + (size_t)k * box_columns(held) + (is_along_x ? i : j) * along;
                for (int row = 1; row < rows; row++)
                    if (first[row * apart] != *first)
                        return refuse_value(
                            r,
                            (int[]){is_along_x ? box.x + i : row, is_along_x ? row : box.y + j, k},
                            first[row * apart],
                            "the case is two-dimensional, so it must be the same in every row",
                            error);
                *values++ = *first;
            }
    return PILEUS_OK;
}

pileus_status first_state_read(const first_state *first, int field, column_box box, float *values,
                               pileus_error *error) {
    field_reading r = {first, field,
                       .variable = wrf_variable_of(&first->file, first->variable[field])};
    const int levels = field_levels(&first->table, field);
    if (field == FIELD_THETA && strcmp(r.variable.name, first->table.row[field].wrf_name) == 0)
        r.offset = WRF_BASE_THETA;
    if (r.variable.type != NC_FLOAT && r.variable.type != NC_DOUBLE)
        r.quantum = (float)fabs(wrf_number(&first->file, r.variable.id, "scale_factor", 0.0));
    if (box_columns(box) == 0)
        return PILEUS_OK;
    TRY(case_is_two_dimensional(first->storm)
            ? read_equal_rows(&r, box, values, error)
            : wrf_read_box(&first->file, &r.variable, box, levels, values, error));
    for (int k = 0; k < levels; k++)
        for (int j = 0; j < box.ny; j++)
            for (int i = 0; i < box.nx; i++)
                TRY(convert(&r, (int[]){box.x + i, box.y + j, k}, values++, error));
    return PILEUS_OK;
}
