/* A chart of measurements with their spreads, in groups down the page. */
#ifndef PLOT_BARS_H
#define PLOT_BARS_H

#include "src/plot/axes.h"
#include "src/plot/order.h"

enum { MOST_BARS = 200 };

typedef struct chart_bar {
    int group, series;
    double value; /* positive, as the spread is */
    interval spread;
    short_text remark;
} chart_bar;

typedef struct bar_chart {
    plot_heading heading;
    const char *name, *unit;
    bool is_ratio; /* the bars then start from 1 */
    int count, group_count;
    chart_bar bars[MOST_BARS];
    short_text groups[MOST_BARS];
    name_list series;
} bar_chart;

/* Values that span orders of magnitude are drawn as points on a logarithmic axis. */
pileus_status bars_write(picture_file file, const bar_chart *chart, pileus_error *error);

#endif
