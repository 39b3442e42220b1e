#include "src/plot/chart.h"

#include <math.h>
#include <stddef.h>

#include "base/common.h"

static const point ONE_PANEL = {360.0, 200.0}, WIDE_PANEL = {360.0, 115.0},
                   NARROW_PANEL = {200.0, 115.0}, SPACING = {40.0, 28.0};

static pen curve_pen(int source) {
    return (pen){series_colour(source), 1.3, (dash_style)(source % DASH_STYLES)};
}

static plot_axis axis_covering(interval range, const char *name, const char *unit) {
    const tick_set ticks = ticks_covering(range, 6);
    return (plot_axis){
        {ticks.value[0], ticks.value[ticks.count - 1]}, ticks, name, unit, .has_grid = true};
}

static interval x_range_of(const line_chart *chart) {
    if (!interval_is_empty(chart->x_range))
        return chart->x_range;
    interval range = interval_empty();
    for (const chart_panel *panel = chart->panels; panel < chart->panels + chart->panel_count;
         panel++)
        for (const curve *line = panel->curves; line < panel->curves + MOST_NAMES; line++)
            for (int p = 0; p < line->count; p++)
                range = interval_with(range, line->x[p]);
    return range.high - range.low > 1e-9 * fabs(range.high)
               ? range
               : axis_covering(range, NULL, NULL).range;
}

static plot_axis y_axis_of(const line_chart *chart, const chart_panel *panel,
                           const plot_axes *axes) {
    interval range = interval_empty();
    for (const curve *line = panel->curves; line < panel->curves + MOST_NAMES; line++)
        for (int p = 0; p < line->count; p++)
            if (line->x[p] >= axes->x.range.low && line->x[p] <= axes->x.range.high)
                range = interval_with(range, line->y[p]);
    if (interval_is_empty(chart->y_range))
        return axis_covering(range, panel->name.text, panel->unit.text);
    plot_axis axis = axis_over(chart->y_range, axes->size.y, panel->name.text, panel->unit.text);
    axis.has_grid = true;
    return axis;
}

/* A point with no neighbours is a dot. */
static void draw_curve(canvas *page, const plot_axes *axes, const curve *line, pen stroke) {
    for (int p = 0; p < line->count; p++) {
        if (isnan(line->y[p]))
            continue;
        const point at = axes_place(axes, (point){line->x[p], line->y[p]});
        const bool starts = p == 0 || isnan(line->y[p - 1]),
                   ends = p == line->count - 1 || isnan(line->y[p + 1]);
        if (starts)
            cairo_new_sub_path(page->cr);
        if (starts && ends)
            cairo_arc(page->cr, at.x, at.y, 0.5 * stroke.width + 0.5, 0.0, 2.0 * M_PI);
        else
            cairo_line_to(page->cr, at.x, at.y);
    }
    canvas_stroke(page, stroke);
}

/* Among several panels, each has a letter and its name above it. */
static void draw_panel(canvas *page, const line_chart *chart, int index, plot_axes axes) {
    const chart_panel *panel = &chart->panels[index];
    axes.y = y_axis_of(chart, panel, &axes);
    plot_heading heading = chart->heading;
    if (chart->panel_count > 1) {
        heading = (plot_heading){
            .left = text_of("(%c) %s", 'a' + index,
                            tick_title(&axes.y.ticks, axes.y.name, axes.y.unit).text)};
        axes.y.name = NULL;
    }
    axes_draw_grid(page, &axes);
    axes_clip(page, &axes);
    for (int source = MOST_NAMES - 1; source >= 0; source--)
        draw_curve(page, &axes, &panel->curves[source], curve_pen(source));
    cairo_restore(page->cr);
    axes_draw_frame(page, &axes);
    axes_draw_heading(page, &axes, &heading);
}

static void paint_chart(canvas *page, const void *subject) {
    const line_chart *chart = subject;
    const int count = chart->panel_count, columns = count > 3 ? 2 : 1,
              rows = CEIL_DIV(count, columns);
    const point size = count == 1 ? ONE_PANEL : columns == 1 ? WIDE_PANEL : NARROW_PANEL;
    plot_axes axes = {.size = size, .x = axis_over(x_range_of(chart), size.x, NULL, chart->x_unit)};
    axes.x.has_grid = true;
    for (int p = 0; p < count; p++) {
        const int row = p / columns;
        axes.corner = (point){p % columns * (size.x + SPACING.x), row * (size.y + SPACING.y)};
        axes.x.name = p + columns >= count ? chart->x_name : NULL;
        draw_panel(page, chart, p, axes);
    }
    const plot_axes whole = {.size = {columns * (size.x + SPACING.x) - SPACING.x,
                                      rows * (size.y + SPACING.y) - SPACING.y}};
    if (count > 1)
        axes_draw_heading(page, &(plot_axes){.corner = {0.0, -18.0}, .size = whole.size},
                          &chart->heading);
    plot_key key = key_below(&whole);
    for (int source = 0; source < chart->sources.count; source++)
        key_add_line(page, &key, curve_pen(source), chart->sources.name[source].text);
}

pileus_status chart_write(picture_file file, const line_chart *chart, pileus_error *error) {
    return picture_write(file, paint_chart, chart, error);
}
