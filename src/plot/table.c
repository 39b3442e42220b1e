#include "src/plot/table.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

typedef struct word_pair {
    const char *key, *meaning;
} word_pair;

static const word_pair UNITS[] = {
    {"ms", "m s⁻¹"}, {"K", "K"},    {"kg", "kg"},      {"kgkg", "kg kg⁻¹"}, {"mm", "mm"},
    {"m", "m"},      {"km", "km"},  {"s", "s"},        {"min", "min"},      {"dbz", "dBZ"},
    {"km2", "km²"},  {"s1", "s⁻¹"}, {"m2s2", "m² s⁻²"}};

static const word_pair NAMES[] = {{"w_max", "Strongest updraft"},
                                  {"w_min", "Strongest downdraft"},
                                  {"u_max", "Greatest u"},
                                  {"u_min", "Least u"},
                                  {"v_max", "Greatest v"},
                                  {"v_min", "Least v"},
                                  {"thp_min", "Coldest θ′"},
                                  {"thp_max", "Warmest θ′"},
                                  {"thp_min_lowest", "Coldest θ′ on the lowest level"},
                                  {"rain_total", "Rain on the ground"},
                                  {"rain_mean", "Mean accumulated rain"},
                                  {"rain_max", "Greatest accumulated rain"},
                                  {"cloud_top", "Cloud top"},
                                  {"uh_max", "Greatest updraft helicity"},
                                  {"zvort_max_lowest", "Greatest vorticity on the lowest level"},
                                  {"cold_pool_area", "Area of the cold pool"},
                                  {"cold_pool_depth_mean", "Mean depth of the cold pool"},
                                  {"cold_pool_depth_max", "Greatest depth of the cold pool"},
                                  {"refl_max", "Greatest reflectivity"},
                                  {"qv_mass", "Mass of vapour"},
                                  {"qc_mass", "Mass of cloud water"},
                                  {"qr_mass", "Mass of rain water"},
                                  {"qi_mass", "Mass of cloud ice"},
                                  {"qs_mass", "Mass of snow"},
                                  {"qg_mass", "Mass of graupel or hail"},
                                  {"qc_max", "Most cloud water"},
                                  {"qr_max", "Most rain water"},
                                  {"qi_max", "Most cloud ice"},
                                  {"qs_max", "Most snow"},
                                  {"qg_max", "Most graupel or hail"}};

static const char *look_up(const word_pair *pairs, int count, const char *key) {
    for (int p = 0; p < count; p++)
        if (strcasecmp(pairs[p].key, key) == 0)
            return pairs[p].meaning;
    return NULL;
}

static table_column describe(const char *key) {
    const char *last = strrchr(key, '_'),
               *unit = last ? look_up(UNITS, COUNT_OF(UNITS), last + 1) : NULL;
    const short_text stem = text_of("%.*s", (int)(unit ? (size_t)(last - key) : strlen(key)), key);
    const char *name = look_up(NAMES, COUNT_OF(NAMES), stem.text);
    return (table_column){text_of("%s", key), name ? text_of("%s", name) : stem,
                          text_of("%s", unit ? unit : ""), NULL};
}

pileus_status table_add_column(time_table *table, const char *key, pileus_error *error) {
    if (!table->columns)
        TRY(ALLOCATE(table->columns, MOST_COLUMNS, error));
    table->columns[table->column_count++] = describe(key);
    return PILEUS_OK;
}

pileus_status table_add_row(time_table *table, pileus_error *error) {
    const bool grows = table->rows == table->room;
    const size_t room = grows ? 2 * (size_t)table->room + 64 : (size_t)table->room;
    for (table_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        double *values = !grows           ? column->values
                         : room < INT_MAX ? realloc(column->values, room * sizeof *values)
                                          : NULL;
        if (!values)
            return FAIL(error, PILEUS_ERROR_MEMORY, "out of memory for a table of %zu rows", room);
        column->values = values;
        values[table->rows] = NAN;
    }
    table->room = (int)room;
    table->rows++;
    return PILEUS_OK;
}

const table_column *table_find(const time_table *table, const char *key) {
    for (int c = 1; c < table->column_count; c++)
        if (strcasecmp(table->columns[c].key.text, key) == 0)
            return &table->columns[c];
    return NULL;
}

void table_free(time_table *table) {
    for (int c = 0; c < table->column_count; c++)
        free(table->columns[c].values);
    free(table->columns);
}
