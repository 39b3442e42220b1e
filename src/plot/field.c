#include "src/plot/field.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/plot/recipes.h"
#include "src/wrf/field.h"

/* Smaller tiles cost a call for each level of each. A worked-out echo holds 50 bytes a cell. */
enum { LEAST_TILE_COLUMNS = 1 << 14, MOST_ECHO_CELLS = 1 << 22 };

/* A restart file's current values end in _2. */
static int find_variable(const wrf_file *file, const char *name) {
    const short_text restart_name = text_of("%s_2", name);
    int found = wrf_find(file, name), count = 0;
    nc_inq_nvars(file->nc, &count);
    for (int id = 0; id < count && found == NO_VARIABLE; id++) {
        char stored[NC_MAX_NAME + 1] = "";
        nc_inq_varname(file->nc, id, stored);
        if (strcasecmp(stored, name) == 0 || strcasecmp(stored, restart_name.text) == 0)
            found = id;
    }
    return found;
}

static bool is_key(const field_recipe *recipe, const char *key) {
    return strcmp(recipe->key, key) == 0;
}

/* The terms that the field cannot do without and the file lacks, or "". */
static short_text missing_terms(const wrf_file *file, const field_recipe *recipe) {
    short_text missing = {""};
    for (int t = 0; t < COUNT_OF(recipe->terms) && recipe->terms[t]; t++) {
        if (find_variable(file, recipe->terms[t]) == NO_VARIABLE)
            missing =
                text_of("%s%s%s", missing.text, missing.text[0] ? " or " : "", recipe->terms[t]);
        else if (recipe->any_term_will_do)
            return (short_text){""};
    }
    return missing;
}

/* The first kind that the file has, or NULL. */
static const char *find_precipitation(const wrf_file *file) {
    static const char *const KINDS[] = {"QRAIN", "QSNOW", "QGRAUP"};
    for (int k = 0; k < COUNT_OF(KINDS); k++)
        if (wrf_find(file, KINDS[k]) != NO_VARIABLE)
            return KINDS[k];
    return NULL;
}

bool field_exists(const plot_frame *frame, const char *name) {
    const field_recipe recipe = recipe_for(name);
    return !missing_terms(&frame->file, &recipe).text[0] ||
           (is_key(&recipe, "REFL_10CM") && find_precipitation(&frame->file));
}

static pileus_status refuse_missing(const wrf_file *file, const field_recipe *recipe,
                                    pileus_error *error) {
    enum { MOST_LISTED = 40 };
    error_set(error, "%s has no %s", file->path, missing_terms(file, recipe).text);
    if (is_key(recipe, "REFL_10CM"))
        error_append(error, ", nor QRAIN or QSNOW to work it out from");
    else if (recipe->terms[0] != recipe->key)
        error_append(error, ", for the field %s", recipe->key);
    int count = 0, listed = 0;
    nc_inq_nvars(file->nc, &count);
    for (int rank = 4; rank >= 2; rank--) /* those with levels first */
        for (int id = 0; id < count; id++) {
            const wrf_variable variable = wrf_variable_of(file, id);
            if (variable.rank == rank && variable.type != NC_CHAR && listed++ < MOST_LISTED)
                error_append(error, "%s %s", listed > 1 ? "," : "; --field may name",
                             variable.name);
        }
    if (listed > MOST_LISTED)
        error_append(error, " and %d more", listed - MOST_LISTED);
    for (int r = 0, sums = 0; r < RECIPE_COUNT && listed > 0; r++)
        if (RECIPES[r].terms[0] && !missing_terms(file, &RECIPES[r]).text[0])
            error_append(error, "%s %s", sums++ ? "," : "; or the derived", RECIPES[r].key);
    return PILEUS_ERROR_INPUT;
}

static bool has_levels(const grid_variable *variable) {
    return variable->has[DIM_LEVEL] || variable->has[DIM_FACE];
}

/* One that is absent adds nothing. */
static pileus_status add_term(plot_field *field, const char *name, double weight,
                              pileus_error *error) {
    const wrf_file *file = &field->frame->file;
    const int id = find_variable(file, name);
    if (id == NO_VARIABLE)
        return PILEUS_OK;
    field_term *term = &field->terms[field->term_count++];
    term->weight = weight;
    TRY(variable_open(&term->variable, file, id, error));
    field->levels = has_levels(&term->variable) ? file->size.nz : field->levels;
    return PILEUS_OK;
}

/* WRF's descriptions are often all in capitals. */
static void name_from_file(plot_field *field) {
    const grid_variable *variable = &field->terms[0].variable;
    const wrf_units units = wrf_units_of(variable->file, &variable->stored);
    const short_text unit = units.usual && !isnan(units.factor) /* the values are converted */
                                ? text_of("%s", units.usual)
                                : attribute_text(variable->file, variable->stored.id, "units");
    short_text name = attribute_text(variable->file, variable->stored.id, "description");
    if (!strpbrk(name.text, "abcdefghijklmnopqrstuvwxyz"))
        for (char *c = name.text; *c; c++)
            *c = (char)tolower((unsigned char)*c);
    name.text[0] = (char)toupper((unsigned char)name.text[0]);
    field->name =
        name.text[0] && strlen(name.text) <= 44 ? name : text_of("%s", variable->stored.name);
    field->unit = unit_text(strcmp(unit.text, "-") == 0 ? "" : unit.text);
}

/* The undisturbed theta: T_BASE, or else the median of the four corner columns. */
static pileus_status find_base(plot_field *field, pileus_error *error) {
    const wrf_file *file = &field->frame->file;
    const int id = file_is_idealised(file) ? wrf_find(file, "T_BASE") : NO_VARIABLE;
    grid_variable given = {0}, *source = id == NO_VARIABLE ? &field->terms[0].variable : &given;
    if (id != NO_VARIABLE)
        TRY(variable_open(&given, file, id, error));
    float *corners = NULL;
    TRY(ALLOCATE(field->base, field->levels, error));
    TRY(ALLOCATE(corners, 4 * field->levels, error));
    pileus_status status = PILEUS_OK;
    for (int c = 0; c < 4; c++) {
        const column_box corner = {c % 2 * (file->size.nx - 1), c / 2 * (file->size.ny - 1), 1, 1};
        for (int k = 0; k < field->levels; k++)
            THEN(status, variable_add_level(source, corner, k, 1.0, &corners[4 * k + c], error));
    }
    for (int k = 0; k < field->levels; k++) {
        const float *at = &corners[4 * k];
        field->base[k] = median((double[]){at[0], at[1], at[2], at[3]}, 4);
    }
    free(corners);
    return status;
}

/* WRF leaves REFL_10CM at zero unless it is asked for it, whereas clear air has -35 dBZ. */
static pileus_status find_echo(plot_field *field, pileus_error *error) {
    const wrf_file *file = &field->frame->file;
    float aloft = 0.0f;
    if (field->term_count > 0)
        TRY(field_read_level(field, (column_box){0, 0, 1, 1}, field->levels - 1, &aloft, error));
    if (aloft != 0.0f || !find_precipitation(file))
        return PILEUS_OK;
    TRY(add_term(field, find_precipitation(file), 0.0, error));
    field->is_worked_out = true; /* the term serves only to choose the tiles */
    return echo_open(&field->echo, file, error);
}

pileus_status field_open(plot_field *field, const plot_frame *frame, const char *name,
                         pileus_error *error) {
    const field_recipe recipe = recipe_for(name);
    *field = (plot_field){.frame = frame,
                          .colours = recipe.colours,
                          .is_mapped_by_greatest = recipe.is_mapped_by_greatest,
                          .levels = 1,
                          .offset = recipe.offset};
    if (!field_exists(frame, name))
        return refuse_missing(&frame->file, &recipe, error);
    for (int t = 0; t < COUNT_OF(recipe.terms) && recipe.terms[t]; t++) {
        const double bucket = wrf_number(&frame->file, NC_GLOBAL, "BUCKET_MM", 0.0);
        TRY(add_term(field, recipe.terms[t], recipe.factor, error));
        if (recipe.colours == PALETTE_RAIN && bucket > 0.0 &&
            strcmp(recipe.terms[t], "RAINSH") != 0)
            TRY(add_term(field, text_of("I_%s", recipe.terms[t]).text, bucket, error));
    }
    if (!recipe.name) {
        name_from_file(field);
        return PILEUS_OK;
    }
    field->name = text_of("%s", recipe.name);
    field->unit = unit_text(recipe.unit);
    return is_key(&recipe, "THETA_PERT")  ? find_base(field, error)
           : is_key(&recipe, "REFL_10CM") ? find_echo(field, error)
                                          : PILEUS_OK;
}

void field_close(plot_field *field) {
    for (int t = 0; t < field->term_count; t++)
        variable_close(&field->terms[t].variable);
    if (field->is_worked_out)
        echo_close(&field->echo);
    free(field->base);
    *field = (plot_field){0};
}

void field_keep_faces(plot_field *field) {
    field->keeps_faces = field->terms[0].variable.has[DIM_FACE];
    field->levels += field->keeps_faces;
}

bool field_next_tile(const plot_field *field, column_box *tile) {
    const domain_size size = field->frame->file.size;
    column_box usual = variable_chunk(&field->terms[0].variable);
    while (box_columns(usual) < LEAST_TILE_COLUMNS && (usual.nx < size.nx || usual.ny < size.ny))
        *(usual.nx < size.nx ? &usual.nx : &usual.ny) *= 2;
    if (field->is_worked_out)
        usual.ny = LESSER(usual.ny, GREATER(MOST_ECHO_CELLS / usual.nx / size.nz, 1));
    const bool ends_row = tile->x + tile->nx == size.nx;
    const column_box next = {ends_row ? 0 : tile->x + tile->nx,
                             ends_row ? tile->y + tile->ny : tile->y, usual.nx, usual.ny};
    *tile = box_overlap(next, (column_box){0, 0, size.nx, size.ny});
    return box_columns(*tile) > 0;
}

pileus_status field_read_level(plot_field *field, column_box box, int level, float *values,
                               pileus_error *error) {
    if (field->is_worked_out)
        return echo_read_level(&field->echo, box, level, values, error);
    const float start = (float)(field->offset - (field->base ? field->base[level] : 0.0));
    for (size_t c = 0; c < box_columns(box); c++)
        values[c] = start;
    for (field_term *term = field->terms; term < field->terms + field->term_count; term++) {
        const int faces = term->variable.has[DIM_FACE] && !field->keeps_faces ? 2 : 1;
        for (int f = 0; f < faces; f++)
            TRY(variable_add_level(&term->variable, box, level + f, term->weight / faces, values,
                                   error));
    }
    return PILEUS_OK;
}
