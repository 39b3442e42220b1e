/* Time series of one run or several, a quantity to each panel. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/process/console.h"
#include "src/io/pending_file.h"
#include "src/plot/chart.h"
#include "src/plot/table.h"

enum { USUAL_PANELS = 6, LISTED_COLUMNS = 50 };

/* In order of interest. */
static const name_list USUAL_COLUMNS = {9,
                                        {{"w_max_ms"},
                                         {"w_min_ms"},
                                         {"rain_total_kg"},
                                         {"rain_max_mm"},
                                         {"thp_min_lowest_K"},
                                         {"cloud_top_m"},
                                         {"qr_max_kgkg"},
                                         {"thp_min_K"},
                                         {"u_max_ms"}}};

typedef struct series_job {
    const plot_order *order;
    int count;
    const char *paths[MOST_NAMES];
    time_table tables[MOST_NAMES];
    line_chart chart;
} series_job;

static bool is_history_file(const char *path) {
    return !is_table(path) && !path_is_folder(path);
}

/* It sets *count to that of the paths that are of the first one's run. */
static pileus_status survey_files(const plot_order *order, const char *const *paths, int *count,
                                  time_table *table, pileus_error *error) {
    frame_list frames = {0};
    pileus_status status = frames_add_run(&frames, paths, count, error);
    THEN(status, table_survey(table, &frames,
                              order->fields.count > 0 ? &order->fields : &USUAL_COLUMNS, error));
    frames_free(&frames);
    return status;
}

/* Its stats.csv; or its history, if there is no such file or it has none of what is asked for. */
static pileus_status load_folder(const plot_order *order, const char *folder, time_table *table,
                                 pileus_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/stats.csv", folder);
    if (access(path, F_OK) == 0) {
        TRY(table_read(table, path, error));
        bool serves = order->fields.count == 0;
        for (int f = 0; f < order->fields.count; f++)
            serves = serves || table_find(table, order->fields.name[f].text);
        if (serves)
            return PILEUS_OK;
        table_free(table);
        *table = (time_table){0};
    }
    return survey_files(order, &folder, &(int){1}, table, error);
}

/* History files that are named one after another are one run, until a time comes again. */
static pileus_status load_sources(series_job *job, pileus_error *error) {
    const plot_request *request = job->order->request;
    for (int first = 0, count = 1; first < request->input_count; first += count, count = 1) {
        const char *path = request->inputs[first];
        while (is_history_file(path) && first + count < request->input_count &&
               is_history_file(request->inputs[first + count]))
            count++;
        if (job->count == MOST_NAMES)
            return FAIL(error, PILEUS_ERROR_INPUT, "one chart holds at most %d runs", MOST_NAMES);
        time_table *table = &job->tables[job->count];
        job->paths[job->count++] = path;
        TRY(path_is_folder(path) ? load_folder(job->order, path, table, error)
            : is_table(path)
                ? table_read(table, path, error)
                : survey_files(job->order, request->inputs + first, &count, table, error));
    }
    return order_labels(job->order, job->paths, job->count, &job->chart.sources, error);
}

static interval column_range(const time_table *table, const char *key) {
    const table_column *column = table_find(table, key);
    interval range = interval_empty();
    for (int row = 0; column && row < table->rows; row++)
        range = interval_with(range, column->values[row]);
    return range;
}

/* How many sources have any value of it, and whether any of those is not zero. */
static int sources_with(const series_job *job, const char *key, bool *is_telling) {
    int count = 0;
    *is_telling = false;
    for (int s = 0; s < job->count; s++) {
        const interval range = column_range(&job->tables[s], key);
        count += range.low <= range.high;
        *is_telling = *is_telling || range.low < 0.0 || range.high > 0.0;
    }
    return count;
}

static void add_panel(series_job *job, const char *key) {
    chart_panel *panel = &job->chart.panels[job->chart.panel_count++];
    for (int s = job->count - 1; s >= 0; s--) {
        const time_table *table = &job->tables[s];
        const table_column *column = table_find(table, key);
        const interval range = column_range(table, key);
        if (!column || range.low > range.high)
            continue;
        panel->name = column->name;
        panel->unit = column->unit;
        panel->curves[s] = (curve){table->columns[0].values, column->values, table->rows};
    }
}

static pileus_status refuse_column(const series_job *job, const char *key, pileus_error *error) {
    const time_table *table = &job->tables[0];
    error_set(error, "%s has no values of %s%s", job->paths[0], key,
              job->count > 1 ? ", nor has any other input" : "");
    if (!is_table(job->paths[0]))
        error_append(error, "; --field takes either columns of stats.csv, such as w_max_ms, or "
                            "variables, such as QRAIN, but not some of each");
    for (int c = 1; c < LESSER(table->column_count, LISTED_COLUMNS) && is_table(job->paths[0]); c++)
        error_append(error, "%s %s", c > 1 ? "," : "; its columns are", table->columns[c].key.text);
    return PILEUS_ERROR_INPUT;
}

static pileus_status add_asked_panels(series_job *job, pileus_error *error) {
    for (int f = 0; f < job->order->fields.count; f++) {
        const char *key = job->order->fields.name[f].text;
        bool is_telling = false;
        const int sources = sources_with(job, key, &is_telling);
        if (sources == 0)
            return refuse_column(job, key, error);
        if (sources < job->count)
            console_notice("only %d of the %d inputs have %s", sources, job->count, key);
        add_panel(job, key);
    }
    return PILEUS_OK;
}

/* The usual quantities that all the sources have; failing any, the first table's own. */
static pileus_status add_usual_panels(series_job *job, pileus_error *error) {
    line_chart *chart = &job->chart;
    const time_table *first = &job->tables[0];
    bool is_telling = false;
    for (int c = 0; c < USUAL_COLUMNS.count && chart->panel_count < USUAL_PANELS; c++)
        if (sources_with(job, USUAL_COLUMNS.name[c].text, &is_telling) == job->count && is_telling)
            add_panel(job, USUAL_COLUMNS.name[c].text);
    if (chart->panel_count > 0)
        return PILEUS_OK;
    for (int c = 1; c < first->column_count && chart->panel_count < USUAL_PANELS; c++)
        if (sources_with(job, first->columns[c].key.text, &is_telling) > 0)
            add_panel(job, first->columns[c].key.text);
    return chart->panel_count > 0 ? PILEUS_OK : refuse_column(job, "the usual quantities", error);
}

/* Runs of over ten hours are counted in hours. */
static const char *choose_time_unit(series_job *job) {
    double latest = 0.0;
    for (const time_table *table = job->tables; table < job->tables + job->count; table++)
        latest = fmax(latest, table->columns[0].values[table->rows - 1]);
    if (latest <= 600.0)
        return "min";
    for (const time_table *table = job->tables; table < job->tables + job->count; table++)
        for (int row = 0; row < table->rows; row++)
            table->columns[0].values[row] /= 60.0;
    return "h";
}

static pileus_status draw_tables(series_job *job, pileus_error *error) {
    const plot_order *order = job->order;
    TRY(load_sources(job, error));
    TRY(order->fields.count > 0 ? add_asked_panels(job, error) : add_usual_panels(job, error));
    if (!interval_is_empty(order->range) && job->chart.panel_count > 1)
        return FAIL(error, PILEUS_ERROR_INPUT, "--range is for one quantity; name it with --field");
    job->chart.heading.title = order->title;
    job->chart.x_name = "Time";
    job->chart.x_unit = choose_time_unit(job);
    job->chart.y_range = order->range;
    return chart_write(order->file, &job->chart, error);
}

pileus_status draw_series(const plot_order *order, pileus_error *error) {
    series_job job = {.order = order};
    const pileus_status status = draw_tables(&job, error);
    for (int s = 0; s < job.count; s++)
        table_free(&job.tables[s]);
    return status;
}
