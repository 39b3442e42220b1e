/* Draws a picture and reads it back as a reader would, by finding its frames. */
#ifndef TESTS_PLOT_IMAGE_H
#define TESTS_PLOT_IMAGE_H

#include "src/plot/colours.h"
#include "src/plot/plot.h"
#include "tests/support/program.h"

typedef struct pixel_box {
    int left, top, right, bottom;
} pixel_box;

typedef struct image {
    cairo_surface_t *surface;
    int width, height;
    pixel_box panel; /* the upper left one */
    pixel_box bar;   /* the next frame to its right, or zeros */
} image;

#define REQUEST(input, ...)                                                                        \
    ((plot_request){(const char *[]){input}, 1, "out.png", -1, -1.0, {__VA_ARGS__}})

/* The result holds until the next one. */
const image *draw(plot_request request);
const image *image_read(const char *path);

/* Checks that it is refused as bad input, naming the cause, and that the old picture is kept. */
void check_refused(plot_request request, const char *cause);

/* At those shares of a box's width and height, from its lower left corner. */
colour colour_in(const image *picture, pixel_box box, double across, double up);

/* Of the colour bar's band, counted from 0 at the bottom. */
colour band_colour(const image *picture, int band, int bands);

/* Whether a pixel within two of that place in the panel is close to the colour. */
bool has_colour_near(const image *picture, double across, double up, colour wanted);

uint64_t image_hash(const image *picture);

#endif
