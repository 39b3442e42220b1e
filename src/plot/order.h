/* A request whose options have been checked, and the pictures that can be ordered with it. */
#ifndef PLOT_ORDER_H
#define PLOT_ORDER_H

#include "src/plot/canvas.h"
#include "src/plot/plot.h"
#include "src/plot/ticks.h"

enum { MOST_NAMES = 12 };

typedef struct name_list {
    int count;
    short_text name[MOST_NAMES];
} name_list;

typedef struct plot_order {
    const plot_request *request;
    picture_file file;
    plot_kind kind; /* PLOT_AUTO only where a history file's contents must decide */
    const char *title;
    name_list fields, labels;
    double height, at;         /* in km; NaN if not given */
    int along;                 /* ALONG_X or ALONG_Y; or -1 */
    interval window[2], range; /* empty if not given */
    bool plain;
} plot_order;

pileus_status order_make(const plot_request *request, plot_order *order, pileus_error *error);

/* Whether the path names a table of statistics. */
bool is_table(const char *path);

/* For `count` sources: the order's labels, or as much of each path as tells it from the others. */
pileus_status order_labels(const plot_order *order, const char *const *paths, int count,
                           name_list *labels, pileus_error *error);

pileus_status draw_series(const plot_order *order, pileus_error *error);
pileus_status draw_benchmark(const plot_order *order, pileus_error *error);

#endif
