/* A map or a section, ready to be drawn: a shaded field with contours and wind over it. */
#ifndef PLOT_SCENE_H
#define PLOT_SCENE_H

#include "src/plot/cuts.h"
#include "src/plot/order.h"

enum { MOST_OUTLINES = 4 };

/* Contours at `count` multiples of `step`, which may be negative. */
typedef struct outline {
    float *values;
    double step;
    int count;
    pen stroke;
    const char *name, *unit;
} outline;

typedef struct plot_scene {
    const plot_order *order;
    const plot_field *field;
    plot_mesh mesh;
    plot_axes axes;
    plot_heading heading;
    float *values;
    interval range; /* of those that are shown */
    bool has_gaps;
    colour_scale scale;
    outline outlines[MOST_OUTLINES];
    int outline_count;
    float *wind[2]; /* or NULL */
    double arrow_scale;
} plot_scene;

/* Once the mesh is there: chooses what part of it to show, and the panel's shape. */
pileus_status scene_frame(plot_scene *scene, const char *x_name, const char *y_name,
                          pileus_error *error);

/* Takes over the values, which may be NULL. With a count of 0 there are a few round levels, none
 * weaker than `step`. An outline that would not show is left out. */
void scene_add_outline(plot_scene *scene, outline lines);

/* Another field, by whichever cut is not NULL. If the file lacks it, or it cannot be read, which
 * gets a notice, the result is NULL and the picture goes on without it. */
float *scene_read_overlay(const plot_scene *scene, const char *name, const map_cut *map,
                          const section_cut *section);

pileus_status scene_write(plot_scene *scene, pileus_error *error);
void scene_free(plot_scene *scene);

pileus_status draw_map(const plot_order *order, plot_field *field, pileus_error *error);
pileus_status draw_section(const plot_order *order, plot_field *field, pileus_error *error);

#endif
