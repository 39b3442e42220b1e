/* A table of statistics from history files, with a row for each frame. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/cli/process/console.h"
#include "src/plot/cuts.h"
#include "src/plot/table.h"

typedef enum summary { GREATEST_VALUE, LEAST_VALUE, MEAN_VALUE, TOTAL_VALUE } summary;

typedef struct survey {
    const char *key, *field;
    map_kind down_columns;
    summary across;
    double factor; /* from the field's unit to the column's */
} survey;

#define GREATEST_OF(key, field, factor)                                                            \
    { key, field, MAP_GREATEST, GREATEST_VALUE, factor }

static const survey SURVEYS[] = {
    GREATEST_OF("w_max_ms", "W", 1.0),
    {"w_min_ms", "W", MAP_LEAST, LEAST_VALUE, 1.0},
    GREATEST_OF("thp_max_K", "THETA_PERT", 1.0),
    {"thp_min_K", "THETA_PERT", MAP_LEAST, LEAST_VALUE, 1.0},
    {"thp_min_lowest_K", "THETA_PERT", MAP_LOWEST, LEAST_VALUE, 1.0},
    GREATEST_OF("rain_max_mm", "RAIN", 1.0),
    {"rain_mean_mm", "RAIN", MAP_LOWEST, MEAN_VALUE, 1.0},
    {"rain_total_kg", "RAIN", MAP_LOWEST, TOTAL_VALUE, 1e6}, /* a mm on a square km */
    GREATEST_OF("refl_max_dbz", "REFL_10CM", 1.0),
    GREATEST_OF("qc_max_kgkg", "QCLOUD", 1e-3),
    GREATEST_OF("qr_max_kgkg", "QRAIN", 1e-3),
    GREATEST_OF("qi_max_kgkg", "QICE", 1e-3),
    GREATEST_OF("qs_max_kgkg", "QSNOW", 1e-3),
    GREATEST_OF("qg_max_kgkg", "QGRAUP", 1e-3),
};

static survey survey_for(const char *key) {
    for (int s = 0; s < COUNT_OF(SURVEYS); s++)
        if (strcasecmp(SURVEYS[s].key, key) == 0)
            return SURVEYS[s];
    return (survey)GREATEST_OF(NULL, key, 1.0);
}

static double summarise(const plot_frame *frame, const float *map, summary across) {
    const frame_axis *x = &frame->axis[ALONG_X], *y = &frame->axis[ALONG_Y];
    interval range = {NAN, NAN};
    double total = 0.0, area = 0.0;
    for (int j = 0; j < y->cells; j++)
        for (int i = 0; i < x->cells; i++, map++) {
            const double cell = (x->face[i + 1] - x->face[i]) * (y->face[j + 1] - y->face[j]);
            range = interval_with(range, *map);
            total += isnan(*map) ? 0.0 : cell * *map;
            area += isnan(*map) ? 0.0 : cell;
        }
    const double results[] = {[GREATEST_VALUE] = range.high,
                              [LEAST_VALUE] = range.low,
                              [MEAN_VALUE] = total / area,
                              [TOTAL_VALUE] = total};
    return results[across];
}

static pileus_status survey_column(const plot_frame *frame, table_column *column, int row,
                                   pileus_error *error) {
    const survey how = survey_for(column->key.text);
    const bool needs_base =
        how.key && strcmp(how.field, "THETA_PERT") == 0; /* a real case has none */
    if (!field_exists(frame, how.field) || (needs_base && !file_is_idealised(&frame->file)))
        return PILEUS_OK;
    plot_field field;
    float *map = NULL;
    pileus_status status = field_open(&field, frame, how.field, error);
    field_keep_faces(&field); /* as a run's own statistics do */
    THEN(status, cut_map(&field, (map_cut){.kind = how.down_columns}, &map, error));
    if (status == PILEUS_OK)
        column->values[row] = how.factor * summarise(frame, map, how.across);
    if (!how.key) {
        column->name = text_of("%s, maximum", field.name.text);
        column->unit = field.unit;
    }
    field_close(&field);
    free(map);
    return status;
}

static pileus_status survey_frame(time_table *table, const frame_place *place,
                                  pileus_error *error) {
    if (isnan(place->minutes))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s has neither Times nor XTIME, which a time series needs", place->path);
    const double *minutes = table->columns[0].values;
    if (table->rows > 0 && place->minutes < minutes[table->rows - 1])
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s goes back from %g to %g minutes; name one run's files in order, and each "
                    "other run by its folder",
                    place->path, minutes[table->rows - 1], place->minutes);
    TRY(table_add_row(table, error));
    table->columns[0].values[table->rows - 1] = place->minutes;
    plot_frame frame;
    pileus_status status = frame_open(&frame, place, error);
    for (int c = 1; c < table->column_count; c++)
        THEN(status, survey_column(&frame, &table->columns[c], table->rows - 1, error));
    frame_close(&frame);
    return status;
}

pileus_status table_survey(time_table *table, const frame_list *frames, const name_list *wanted,
                           pileus_error *error) {
    *table = (time_table){0};
    TRY(table_add_column(table, "time_min", error));
    for (int n = 0; n < wanted->count; n++)
        TRY(table_add_column(table, wanted->name[n].text, error));
    tell_progress(console_messenger(), "frames", 0, frames->count);
    for (int f = 0; f < frames->count; f++) {
        TRY(survey_frame(table, &frames->frames[f], error));
        tell_progress(console_messenger(), "frames", f + 1, frames->count);
    }
    return PILEUS_OK;
}
