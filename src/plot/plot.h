/* Pictures of storms and of benchmarks. */
#ifndef PLOT_PLOT_H
#define PLOT_PLOT_H

#include <stdbool.h>

#include "base/status.h"

typedef enum plot_kind {
    PLOT_AUTO,
    PLOT_RADAR,
    PLOT_SECTION,
    PLOT_RAIN,
    PLOT_MAP,
    PLOT_SERIES,
    PLOT_BENCH
} plot_kind;

/* The options of `pileus plot` alone, as they were typed. NULL, or zero, where they were not. */
typedef struct plot_options {
    plot_kind kind;
    const char *field, *title, *labels;
    const char *height, *along, *at, *window, *range;
    int dpi;
    bool plain;
} plot_options;

typedef struct plot_request {
    const char *const *inputs;
    int input_count;
    const char *output;
    long time;      /* a frame's number, or -1 for the last */
    double minutes; /* or its time, if this is not negative */
    plot_options options;
} plot_request;

/* Chooses what the request leaves open, reads the inputs and writes the picture. */
pileus_status plot_draw(const plot_request *request, pileus_error *error);

#endif
