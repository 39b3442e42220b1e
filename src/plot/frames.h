/* The times in a set of history files, and one of them opened with its coordinates. */
#ifndef PLOT_FRAMES_H
#define PLOT_FRAMES_H

#include <stdint.h>

#include "src/plot/ticks.h"
#include "src/wrf/file.h"

typedef struct frame_place {
    char *path;
    size_t index;   /* within its file */
    double minutes; /* from the simulation's start; NaN if the file does not say */
    char date[24];  /* empty for an idealised case */
    uint64_t grid;  /* a hash of its size, spacing and start, which tells some runs apart */
    bool is_of_another_case; /* than the list's */
} frame_place;

typedef struct frame_list {
    frame_place *frames;
    int count;
    char *settings; /* the first PILEUS_CASE among the files, or NULL */
} frame_list;

/* Adds those of a file, or of a folder's wrfout_d01_*. Free the list whatever happens. */
pileus_status frames_add(frame_list *list, const char *path, pileus_error *error);

/* The same for the first of `count` paths, and for as many more as can be of the same run: on its
 * grid, of its case, and at other times. It sets *count to their number. */
pileus_status frames_add_run(frame_list *list, const char *const *paths, int *count,
                             pileus_error *error);
void frames_free(frame_list *list);

/* The one at `minutes`; or, if that is negative, number `time`, where -1 is the last. */
pileus_status frames_choose(const frame_list *list, long time, double minutes,
                            const frame_place **chosen, pileus_error *error);

enum { ALONG_X, ALONG_Y };

typedef struct frame_axis {
    int cells;
    double *face, *middle; /* in km */
} frame_axis;

typedef struct plot_frame {
    wrf_file file;
    frame_axis axis[2];
    short_text time; /* as a caption */
    bool is_ground;  /* see ground.h */
} plot_frame;

/* Close it whatever happens. */
pileus_status frame_open(plot_frame *frame, const frame_place *place, pileus_error *error);
void frame_close(plot_frame *frame);

/* A two-dimensional case, which WRF runs two cells wide. */
static inline bool frame_is_two_dimensional(const plot_frame *frame) {
    return frame->axis[ALONG_X].cells <= 2 || frame->axis[ALONG_Y].cells <= 2;
}

static inline int frame_long_axis(const plot_frame *frame) {
    return frame->axis[ALONG_X].cells <= 2 && frame->axis[ALONG_Y].cells > 2 ? ALONG_Y : ALONG_X;
}

/* Whether it has a flat earth and no real date. */
bool file_is_idealised(const wrf_file *file);
bool file_is_ground(const wrf_file *file);

/* A text attribute of a variable or of NC_GLOBAL, without blanks at its end; "" if it is absent. */
short_text attribute_text(const wrf_file *file, int variable, const char *name);

#endif
