/* A framed panel with its ticks, titles, colour bar and key. */
#ifndef PLOT_AXES_H
#define PLOT_AXES_H

#include "src/plot/colours.h"

typedef struct plot_axis {
    interval range;
    tick_set ticks;
    const char *name, *unit; /* with no name, the ticks have no labels either */
    bool logarithmic, has_grid;
} plot_axis;

typedef struct plot_axes {
    point corner, size; /* the corner is the upper left */
    plot_axis x, y;
} plot_axes;

/* With as many ticks as suit that length on the page. */
plot_axis axis_over(interval range, double length, const char *name, const char *unit);

/* From the data's units to the page. */
point axes_place(const plot_axes *axes, point value);

/* The grid goes under the data, and the frame over them. Restore the page's state after a clip. */
void axes_draw_grid(canvas *page, const plot_axes *axes);
void axes_clip(canvas *page, const plot_axes *axes);
void axes_draw_frame(canvas *page, const plot_axes *axes);

/* Above the panel: a title, and under it a line with remarks at its two ends. */
typedef struct plot_heading {
    const char *title;
    short_text left, right;
} plot_heading;

void axes_draw_heading(canvas *page, const plot_axes *axes, const plot_heading *heading);
void axes_draw_colour_bar(canvas *page, const plot_axes *axes, const colour_scale *scale,
                          const char *name, const char *unit);

/* Entries run along a line below a panel, and wrap at its right edge. */
typedef struct plot_key {
    point next;
    double left, right;
} plot_key;

plot_key key_below(const plot_axes *axes);

/* Writes the text, and returns the left end of the room for its sample. */
point key_add(canvas *page, plot_key *key, double sample_width, const char *text);
void key_add_line(canvas *page, plot_key *key, pen stroke, const char *text);
void key_add_patch(canvas *page, plot_key *key, colour fill, const char *text);

#endif
