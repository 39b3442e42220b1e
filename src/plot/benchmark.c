/* Charts of the JSON reports of the benchmarks, of tuning, and of `bench compare`. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/io/report_file.h"
#include "src/plot/bars.h"

static const interval PLAUSIBLE = {1e-12, 1e15}; /* of microseconds, or of a ratio */

typedef struct chart_maker {
    bar_chart *chart;
    const char *path, *label; /* the label is NULL for a lone report */
    const json_t *report;
    bool sizes_differ;
    pileus_error *error;
} chart_maker;

static pileus_status place_among(const chart_maker *m, short_text name, short_text *names,
                                 int *count, int most, int *place) {
    for (*place = 0; *place < *count; ++*place)
        if (strcmp(names[*place].text, name.text) == 0)
            return PILEUS_OK;
    if (*count == most)
        return FAIL(m->error, PILEUS_ERROR_INPUT,
                    "%s makes more than %d back ends or kernels in one chart", m->path, most);
    names[(*count)++] = name;
    return PILEUS_OK;
}

/* lu_factor becomes "LU factor". */
static short_text kernel_name(const char *kernel) {
    short_text name = text_of("%s", kernel);
    bool in_initials =
        strncmp(kernel, "lu_", strlen("lu_")) == 0 || strncmp(kernel, "wsm5", strlen("wsm5")) == 0;
    for (char *c = name.text; *c; c++) {
        in_initials = in_initials && *c != '_';
        *c = (char)(*c == '_'                       ? ' '
                    : in_initials || c == name.text ? toupper((unsigned char)*c)
                                                    : *c);
    }
    return name;
}

/* A simulated device's times must never pass for measurements. */
static pileus_status add_bar(const chart_maker *m, const json_t *row, short_text series,
                             chart_bar bar) {
    bar_chart *chart = m->chart;
    if (chart->count == MOST_BARS)
        return FAIL(m->error, PILEUS_ERROR_INPUT, "%s makes more than %d rows in one chart",
                    m->path, MOST_BARS);
    if (!(fmin(bar.value, bar.spread.low) > PLAUSIBLE.low &&
          fmax(bar.value, bar.spread.high) < PLAUSIBLE.high && bar.spread.low <= bar.spread.high))
        return FAIL(m->error, PILEUS_ERROR_INPUT,
                    "%s: the row of '%s' has %g, from %g to %g, which no benchmark gives", m->path,
                    report_string(row, "kernel"), bar.value, bar.spread.low, bar.spread.high);
    short_text group = kernel_name(report_string(row, "kernel"));
    if (m->sizes_differ)
        group = text_of("%s, size %.0f", group.text, report_number(row, "size"));
    series = text_of("%s%s%s%s", m->label ? m->label : "", m->label ? ": " : "", series.text,
                     json_is_true(json_object_get(row, "simulated")) ? " (simulated, not measured)"
                                                                     : "");
    TRY(place_among(m, group, chart->groups, &chart->group_count, MOST_BARS, &bar.group));
    TRY(place_among(m, series, chart->series.name, &chart->series.count, MOST_NAMES, &bar.series));
    chart->bars[chart->count++] = bar;
    return PILEUS_OK;
}

static short_text backend_name(const char *backend) {
    static const char *const NAMES[][2] = {{"cpu", "host"},
                                           {"cuda", "GPU"},
                                           {"cuda_transfers", "GPU with transfers"},
                                           {"cuda_call", "GPU, whole call"},
                                           {"cuda_copies", "copies alone"}};
    for (int n = 0; n < COUNT_OF(NAMES); n++)
        if (strcmp(backend, NAMES[n][0]) == 0)
            return text_of("%s", NAMES[n][1]);
    return text_of("%s", backend);
}

static pileus_status add_timing(const chart_maker *m, const json_t *row) {
    const json_t *steps = json_object_get(row, "step_us");
    const int count = (int)json_array_size(steps);
    double *times = NULL;
    TRY(ALLOCATE(times, count, m->error));
    for (int s = 0; s < count; s++)
        times[s] = json_number_value(json_array_get(steps, (size_t)s));
    sort_doubles(times, count);
    const chart_bar bar = {.value = quantile(times, count, 0.5),
                           .spread = {quantile(times, count, 0.25), quantile(times, count, 0.75)}};
    free(times);
    return add_bar(m, row, backend_name(report_string(row, "backend")), bar);
}

static pileus_status add_ratio(const chart_maker *m, const json_t *row) {
    const json_t *bounds = json_object_get(row, "interval");
    const double ratio = report_number(row, "ratio");
    const chart_bar bar = {
        .value = ratio,
        .spread = {json_number_value(json_array_get(bounds, 0)),
                   json_number_value(json_array_get(bounds, 1))},
        .remark =
            text_of("%s%s", number_text(ratio, 3).text,
                    json_is_true(json_object_get(row, "few_samples")) ? " (too few steps)" : "")};
    return add_bar(m, row,
                   text_of("A %s, B %s", backend_name(report_string(row, "backend")).text,
                           backend_name(report_string(row, "backend_b")).text),
                   bar);
}

static bool is_comparison(const json_t *report) {
    return json_object_get(report, "rows") != NULL;
}

static const json_t *rows_of(const json_t *report) {
    return json_object_get(report, is_comparison(report) ? "rows" : "results");
}

static pileus_status add_report(const chart_maker *m) {
    const json_t *rows = rows_of(m->report);
    if (is_comparison(m->report) != m->chart->is_ratio)
        return FAIL(m->error, PILEUS_ERROR_INPUT,
                    "%s cannot share a chart with the first input: only one is from bench compare",
                    m->path);
    if (!m->chart->is_ratio)
        TRY(report_check_results(m->path, m->report, m->error));
    if (json_array_size(rows) == 0)
        return FAIL(m->error, PILEUS_ERROR_INPUT,
                    "%s has no rows: the reports that it compared had nothing in common", m->path);
    for (size_t r = 0; r < json_array_size(rows); r++)
        TRY(m->chart->is_ratio ? add_ratio(m, json_array_get(rows, r))
                               : add_timing(m, json_array_get(rows, r)));
    return PILEUS_OK;
}

typedef struct time_unit {
    const char *name;
    double microseconds;
} time_unit;

static time_unit unit_for(double microseconds) {
    return microseconds >= 1e6   ? (time_unit){"s", 1e6}
           : microseconds >= 1e3 ? (time_unit){"ms", 1e3}
                                 : (time_unit){"µs", 1.0};
}

/* Writes out each time, with its speed against the first of its group, and scales the axis. */
static void finish_timings(bar_chart *chart) {
    double longest = 0.0;
    for (chart_bar *bar = chart->bars; bar < chart->bars + chart->count; bar++) {
        const chart_bar *first = chart->bars;
        while (first->group != bar->group)
            first++;
        const time_unit own = unit_for(bar->value);
        bar->remark =
            text_of("%s %s", number_text(bar->value / own.microseconds, 3).text, own.name);
        if (first != bar)
            bar->remark = text_of("%s, %s× the speed", bar->remark.text,
                                  number_text(first->value / bar->value, 3).text);
        longest = fmax(longest, bar->value);
    }
    const time_unit unit = unit_for(longest);
    for (chart_bar *bar = chart->bars; bar < chart->bars + chart->count; bar++) {
        bar->value /= unit.microseconds;
        bar->spread =
            (interval){bar->spread.low / unit.microseconds, bar->spread.high / unit.microseconds};
    }
    chart->name = "Median time, with quartiles";
    chart->unit = unit.name;
}

static short_text describe_report(const json_t *report, bool sizes_differ) {
    const json_t *rank = json_array_get(json_object_get(report, "ranks"), 0),
                 *row = json_array_get(rows_of(report), 0);
    const char *cpu = report_string(rank, "cpu"), *device = report_string(rank, "name");
    const short_text hardware = strcmp(cpu, device) == 0 || !cpu[0]
                                    ? text_of("%s", device)
                                    : text_of("%s; %s", cpu, device);
    const bool has_size = !sizes_differ && report_number(row, "size") > 0.0;
    const bool is_solver = strncmp(report_string(row, "kernel"), "lu_", strlen("lu_")) == 0;
    return !has_size ? hardware
                     : text_of("%.0f %s%s%s", report_number(row, "size"),
                               is_solver ? "unknowns" : "cells", hardware.text[0] ? "; " : "",
                               hardware.text);
}

static pileus_status make_chart(const plot_order *order, json_t **reports, bar_chart *chart,
                                pileus_error *error) {
    const plot_request *request = order->request;
    name_list labels;
    TRY(order_labels(order, request->inputs, request->input_count, &labels, error));
    chart_maker maker = {.chart = chart, .error = error};
    for (int i = 0; i < labels.count; i++) {
        TRY(report_load(request->inputs[i], &reports[i], error));
        for (size_t r = 0; r < json_array_size(rows_of(reports[i])); r++)
            maker.sizes_differ |= report_number(json_array_get(rows_of(reports[i]), r), "size") !=
                                  report_number(json_array_get(rows_of(reports[0]), 0), "size");
    }
    chart->is_ratio = is_comparison(reports[0]);
    chart->name = "B's time over A's, with its 95% interval";
    chart->unit = "";
    for (int i = 0; i < labels.count; i++) {
        maker.path = request->inputs[i];
        maker.label = labels.count > 1 || order->labels.count > 0 ? labels.name[i].text : NULL;
        maker.report = reports[i];
        TRY(add_report(&maker));
    }
    if (!chart->is_ratio)
        finish_timings(chart);
    chart->heading =
        (plot_heading){.title = order->title,
                       .left = chart->is_ratio     ? text_of("Left of 1, B is faster")
                               : labels.count == 1 ? describe_report(reports[0], maker.sizes_differ)
                                                   : (short_text){""}};
    return PILEUS_OK;
}

pileus_status draw_benchmark(const plot_order *order, pileus_error *error) {
    json_t *reports[MOST_NAMES] = {NULL};
    bar_chart *chart = NULL;
    TRY(ALLOCATE(chart, 1, error));
    pileus_status status = make_chart(order, reports, chart, error);
    THEN(status, bars_write(order->file, chart, error));
    for (int i = 0; i < MOST_NAMES; i++)
        json_decref(reports[i]);
    free(chart);
    return status;
}
