#include "src/plot/bars.h"

#include <math.h>

static const double WIDTH = 300.0, ROW = 14.0, THICKNESS = 10.0, GROUP_GAP = 8.0;
static const pen WHISKER = {BLACK, 0.7, SOLID};

/* Bars serve until over a quarter of them would be too short to see. */
static bool needs_logarithm(const bar_chart *chart, interval range) {
    int slivers = 0;
    for (int b = 0; b < chart->count; b++)
        slivers += chart->bars[b].value < 0.005 * range.high;
    return chart->is_ratio ? range.high > 10.0 * range.low : 4 * slivers > chart->count;
}

static plot_axis value_axis(const bar_chart *chart) {
    interval range = chart->is_ratio ? (interval){1.0, 1.0} : interval_empty();
    for (const chart_bar *bar = chart->bars; bar < chart->bars + chart->count; bar++)
        range = interval_with(interval_with(interval_with(range, bar->value), bar->spread.low),
                              bar->spread.high);
    plot_axis axis = {.name = chart->name,
                      .unit = chart->unit,
                      .has_grid = true,
                      .logarithmic = needs_logarithm(chart, range)};
    if (axis.logarithmic) {
        axis.range = (interval){range.low / 1.6, range.high * 1.6};
        axis.ticks = ticks_logarithmic(axis.range);
        return axis;
    }
    const double margin = 0.05 * (range.high - range.low) + 0.01;
    axis.ticks = ticks_covering(chart->is_ratio
                                    ? (interval){fmax(range.low - margin, 0.0), range.high + margin}
                                    : (interval){0.0, range.high},
                                7);
    axis.range = (interval){axis.ticks.value[0], axis.ticks.value[axis.ticks.count - 1]};
    return axis;
}

static double page_x(const plot_axes *axes, double value) {
    return axes_place(axes, (point){value, 0.0}).x;
}

static void draw_bar(canvas *page, const plot_axes *axes, const bar_chart *chart,
                     const chart_bar *bar, double y) {
    const double end = page_x(axes, bar->value), low = page_x(axes, bar->spread.low),
                 high = page_x(axes, bar->spread.high);
    if (axes->x.logarithmic || chart->is_ratio)
        cairo_arc(page->cr, end, y, 3.5, 0.0, 2.0 * M_PI);
    else
        cairo_rectangle(page->cr, 0.0, y - 0.5 * THICKNESS, end, THICKNESS);
    canvas_colour(page, series_colour(bar->series));
    cairo_fill(page->cr);
    canvas_line(page, (point){low, y}, (point){high, y}, WHISKER);
    canvas_line(page, (point){low, y - 2.0}, (point){low, y + 2.0}, WHISKER);
    canvas_line(page, (point){high, y - 2.0}, (point){high, y + 2.0}, WHISKER);
    canvas_text(page, (point){WIDTH + 6.0, y},
                (lettering){.size = SMALL_TYPE, .anchor = {0.0, 0.5}}, bar->remark.text);
}

static void paint_bars(canvas *page, const void *subject) {
    const bar_chart *chart = subject;
    const plot_axes axes = {
        .size = {WIDTH, chart->count * ROW + (chart->group_count + 1) * GROUP_GAP},
        .x = value_axis(chart),
        .y = {.range = {0.0, 1.0}}};
    axes_draw_grid(page, &axes);
    if (chart->is_ratio)
        canvas_line(page, (point){page_x(&axes, 1.0), 0.0},
                    (point){page_x(&axes, 1.0), axes.size.y}, (pen){GREY, 0.9, DASHED});
    double y = GROUP_GAP;
    for (int group = 0; group < chart->group_count; group++) {
        const double top = y;
        for (const chart_bar *bar = chart->bars; bar < chart->bars + chart->count; bar++)
            if (bar->group == group) {
                draw_bar(page, &axes, chart, bar, y + 0.5 * ROW);
                y += ROW;
            }
        canvas_text(page, (point){-6.0, 0.5 * (top + y)},
                    (lettering){.size = LABEL_TYPE, .anchor = {1.0, 0.5}},
                    chart->groups[group].text);
        y += GROUP_GAP;
    }
    axes_draw_frame(page, &axes);
    axes_draw_heading(page, &axes, &chart->heading);
    plot_key key = key_below(&axes);
    for (int s = 0; s < chart->series.count; s++)
        key_add_patch(page, &key, series_colour(s), chart->series.name[s].text);
}

pileus_status bars_write(picture_file file, const bar_chart *chart, pileus_error *error) {
    return picture_write(file, paint_bars, chart, error);
}
