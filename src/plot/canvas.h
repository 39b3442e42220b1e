/* A page to draw on, in points with y downwards, and its way into a PNG or SVG file. */
#ifndef PLOT_CANVAS_H
#define PLOT_CANVAS_H

#include <cairo.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

enum { TEXT_BYTES = 512 };

typedef uint32_t colour; /* 0xRRGGBB */
enum { BLACK = 0x000000, WHITE = 0xffffff, GREY = 0x555555, PALE_GREY = 0xdddddd };

typedef struct canvas {
    cairo_t *cr;
    double pixels_per_point;
    bool is_draft; /* only the extent of the ink is wanted */
    bool ran_out_of_memory;
} canvas;

typedef struct point {
    double x, y;
} point;

typedef enum dash_style { SOLID, DASHED, DOTTED, DASH_DOTTED, DASH_STYLES } dash_style;

typedef struct pen {
    colour ink;
    double width;
    dash_style dash;
} pen;

/* The anchor is the share of the text's width before its place, and of a capital's height under it.
 */
typedef struct lettering {
    double size;
    point anchor;
    colour ink;
    bool bold, upwards;
} lettering;

#define SMALL_TYPE 8.0
#define LABEL_TYPE 9.0
#define TITLE_TYPE 10.5

void canvas_colour(canvas *page, colour ink);
void canvas_stroke(canvas *page, pen stroke); /* the current path */
void canvas_line(canvas *page, point from, point to, pen stroke);

/* Text has no markup. Control characters become spaces, and bytes that are not UTF-8 become '?'. */
void canvas_text(canvas *page, point at, lettering style, const char *text);
double canvas_text_width(canvas *page, lettering style, const char *text);

typedef struct picture_file {
    const char *path;
    double dpi; /* of a PNG, and of the shading within an SVG */
} picture_file;

bool has_extension(const char *path, const char *extension);

/* Refuses a path that does not end in .png or .svg, or that cannot be written. */
pileus_status picture_check(picture_file file, pileus_error *error);

/* The painter draws anywhere, and is called twice: the page is cut to fit what it drew at first. */
typedef void (*painter)(canvas *page, const void *subject);
pileus_status picture_write(picture_file file, painter paint, const void *subject,
                            pileus_error *error);

#endif
