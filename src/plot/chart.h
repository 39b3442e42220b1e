/* Panels of curves over one axis. */
#ifndef PLOT_CHART_H
#define PLOT_CHART_H

#include "src/plot/axes.h"
#include "src/plot/order.h"

/* A NaN breaks it. */
typedef struct curve {
    const double *x, *y;
    int count;
} curve;

typedef struct chart_panel {
    short_text name, unit;
    curve curves[MOST_NAMES]; /* one for each source; it may have no points */
} chart_panel;

typedef struct line_chart {
    plot_heading heading;
    const char *x_name, *x_unit;
    interval x_range, y_range; /* where one is empty, the curves decide */
    name_list sources;         /* for the key, which may be empty */
    int panel_count;
    chart_panel panels[MOST_NAMES];
} line_chart;

pileus_status chart_write(picture_file file, const line_chart *chart, pileus_error *error);

#endif
