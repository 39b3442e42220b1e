/* Values on a map or a section, and their shading, contours and arrows. */
#ifndef PLOT_MESH_H
#define PLOT_MESH_H

#include <stddef.h>

#include "src/plot/axes.h"

/* Value (i, j) of a layer is at i + j nx. It may be NaN. Places are in km, and rise with i and j.
 */
typedef struct plot_mesh {
    int nx, ny;
    double *x;
    double *y;                 /* one for each row; or, if there is a ground, one for each value */
    double *ground;            /* NULL on a map */
    interval x_range, y_range; /* out to the cells' edges */
} plot_mesh;

static inline size_t mesh_index(const plot_mesh *mesh, int i, int j) {
    return (size_t)i + (size_t)j * (size_t)mesh->nx;
}

static inline point mesh_point(const plot_mesh *mesh, int i, int j) {
    return (point){mesh->x[i], mesh->y[mesh->ground ? mesh_index(mesh, i, j) : (size_t)j]};
}

/* Where a place lies among rising ones. Beyond their ends it is the nearest. */
typedef struct bracket {
    int below, above;
    double share; /* of the way between the two */
} bracket;

bracket bracket_of(const double *places, int count, double place);

/* Of the values that bear on what the panel shows. */
interval mesh_value_range(const plot_mesh *mesh, const float *values, const plot_axes *axes);

/* Interpolated linearly between the points, and then put in bands. The ground is filled in. */
void mesh_shade(canvas *page, const plot_axes *axes, const plot_mesh *mesh, const float *values,
                const colour_scale *scale);

/* Adds the contour to the current path, in unbroken lines. */
void mesh_trace(canvas *page, const plot_axes *axes, const plot_mesh *mesh, const float *values,
                double level);

/* On a map, evenly spaced on the page. `scale` is an arrow's length for each unit of speed. */
#define ARROW_SPACING 16.0
void mesh_draw_arrows(canvas *page, const plot_axes *axes, const plot_mesh *mesh,
                      float *const wind[2], double scale);
void draw_arrow(canvas *page, point middle, point extent);

#endif
