#include "src/plot/mesh.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"

enum { SAMPLES = 2 }; /* along each side of a pixel, which smooths the bands' edges */
static const colour GROUND_COLOUR = 0x8a7a68, ARROW_COLOUR = 0x404040;

bracket bracket_of(const double *places, int count, double place) {
    int below = 0, above = count - 1;
    if (!(place > places[below]))
        return (bracket){below, below, 0.0};
    if (!(place < places[above]))
        return (bracket){above, above, 0.0};
    while (above - below > 1) {
        const int middle = below + (above - below) / 2;
        *(places[middle] <= place ? &below : &above) = middle;
    }
    return (bracket){below, above, (place - places[below]) / (places[above] - places[below])};
}

/* A gap takes up its own cell, and no more. */
static double mix(double below, double above, double share) {
    if (isnan(below) || isnan(above))
        return share < 0.5 ? below : above;
    return below + share * (above - below);
}

interval mesh_value_range(const plot_mesh *mesh, const float *values, const plot_axes *axes) {
    const int first = bracket_of(mesh->x, mesh->nx, axes->x.range.low).below,
              last = bracket_of(mesh->x, mesh->nx, axes->x.range.high).above;
    interval range = interval_empty();
    for (int j = 0; j < mesh->ny; j++)
        for (int i = first; i <= last; i++)
            if ((j == mesh->ny - 1 || mesh_point(mesh, i, j + 1).y > axes->y.range.low) &&
                (j == 0 || mesh_point(mesh, i, j - 1).y < axes->y.range.high))
                range = interval_with(range, values[mesh_index(mesh, i, j)]);
    return range;
}

typedef struct shader {
    const plot_axes *axes;
    const plot_mesh *mesh;
    const float *values;
    const colour_scale *scale;
    double pixels_per_point;
    int left, top, width, height; /* in pixels */
    double *column_y, *column_values;
    uint64_t *sums; /* down a column of pixels: red, green and blue, in 16 bits each */
} shader;

static void add_samples(const shader *s, double page_x) {
    const plot_mesh *mesh = s->mesh;
    const interval x = s->axes->x.range, y = s->axes->y.range;
    const bracket i =
        bracket_of(mesh->x, mesh->nx,
                   x.low + (x.high - x.low) * (page_x - s->axes->corner.x) / s->axes->size.x);
    for (int j = 0; j < mesh->ny; j++) {
        s->column_y[j] =
            mix(mesh_point(mesh, i.below, j).y, mesh_point(mesh, i.above, j).y, i.share);
        s->column_values[j] = mix(s->values[mesh_index(mesh, i.below, j)],
                                  s->values[mesh_index(mesh, i.above, j)], i.share);
    }
    const double ground =
        mesh->ground ? mix(mesh->ground[i.below], mesh->ground[i.above], i.share) : -HUGE_VAL;
    for (int sample = 0; sample < SAMPLES * s->height; sample++) {
        const double page_y = (s->top + (sample + 0.5) / SAMPLES) / s->pixels_per_point,
                     place = fmax(y.low, y.high - (y.high - y.low) * (page_y - s->axes->corner.y) /
                                                      s->axes->size.y);
        const bracket j = bracket_of(s->column_y, mesh->ny, place);
        const uint64_t c = place < ground
                               ? GROUND_COLOUR
                               : scale_colour(s->scale, mix(s->column_values[j.below],
                                                            s->column_values[j.above], j.share));
        s->sums[sample / SAMPLES] += (c & 0xff0000) << 16 | (c & 0xff00) << 8 | (c & 0xff);
    }
}

static void fill_image(const shader *s, cairo_surface_t *image) {
    uint32_t *pixels = (uint32_t *)(void *)cairo_image_surface_get_data(image);
    const ptrdiff_t stride = cairo_image_surface_get_stride(image) / (ptrdiff_t)sizeof *pixels;
    for (int x = 0; x < s->width; x++) {
        for (int sample = 0; sample < SAMPLES; sample++)
            add_samples(s, (s->left + x + (sample + 0.5) / SAMPLES) / s->pixels_per_point);
        for (int y = 0; y < s->height; y++) {
            const uint64_t mean = s->sums[y] / (SAMPLES * SAMPLES);
            pixels[x + y * stride] =
                (uint32_t)((mean >> 16 & 0xff0000) | (mean >> 8 & 0xff00) | (mean & 0xff));
            s->sums[y] = 0;
        }
    }
    cairo_surface_mark_dirty(image);
}

/* As an image even in SVG, whose size then does not grow with the grid's. */
void mesh_shade(canvas *page, const plot_axes *axes, const plot_mesh *mesh, const float *values,
                const colour_scale *scale) {
    const double density = page->pixels_per_point;
    shader s = {.axes = axes,
                .mesh = mesh,
                .values = values,
                .scale = scale,
                .pixels_per_point = density,
                .left = (int)floor(axes->corner.x * density),
                .top = (int)floor(axes->corner.y * density),
                .width = (int)(axes->size.x * density) + 2,
                .height = (int)(axes->size.y * density) + 2};
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, s.width, s.height);
    if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS &&
        ALLOCATE(s.column_y, mesh->ny, NULL) == PILEUS_OK &&
        ALLOCATE(s.column_values, mesh->ny, NULL) == PILEUS_OK &&
        ALLOCATE(s.sums, s.height, NULL) == PILEUS_OK) {
        fill_image(&s, image);
        cairo_save(page->cr);
        cairo_scale(page->cr, 1.0 / density, 1.0 / density);
        cairo_set_source_surface(page->cr, image, s.left, s.top);
        cairo_pattern_set_filter(cairo_get_source(page->cr), CAIRO_FILTER_NEAREST);
        cairo_paint(page->cr);
        cairo_restore(page->cr);
    } else {
        page->ran_out_of_memory = true;
    }
    cairo_surface_destroy(image);
    free(s.column_y);
    free(s.column_values);
    free(s.sums);
}

void draw_arrow(canvas *page, point middle, point extent) {
    const double length = hypot(extent.x, extent.y), head = fmin(3.4, 0.6 * length);
    if (!(length > 0.5))
        return;
    cairo_save(page->cr);
    cairo_translate(page->cr, middle.x, middle.y);
    cairo_rotate(page->cr, atan2(extent.y, extent.x));
    canvas_line(page, (point){-0.5 * length, 0.0}, (point){0.5 * (length - head), 0.0},
                (pen){ARROW_COLOUR, 0.45, SOLID});
    cairo_move_to(page->cr, 0.5 * length, 0.0);
    cairo_rel_line_to(page->cr, -head, 0.33 * head);
    cairo_rel_line_to(page->cr, 0.0, -0.66 * head);
    cairo_fill(page->cr);
    cairo_restore(page->cr);
}

static double value_between(const plot_mesh *mesh, const float *values, bracket i, bracket j) {
    const float *below = values + mesh_index(mesh, 0, j.below),
                *above = values + mesh_index(mesh, 0, j.above);
    return mix(mix(below[i.below], below[i.above], i.share),
               mix(above[i.below], above[i.above], i.share), j.share);
}

void mesh_draw_arrows(canvas *page, const plot_axes *axes, const plot_mesh *mesh,
                      float *const wind[2], double scale) {
    const interval x = axes->x.range, y = axes->y.range;
    const int columns = (int)(axes->size.x / ARROW_SPACING),
              rows = (int)(axes->size.y / ARROW_SPACING);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            const point at = {x.low + (x.high - x.low) * (column + 0.5) / columns,
                              y.low + (y.high - y.low) * (row + 0.5) / rows};
            const bracket i = bracket_of(mesh->x, mesh->nx, at.x),
                          j = bracket_of(mesh->y, mesh->ny, at.y);
            draw_arrow(page, axes_place(axes, at),
                       (point){scale * value_between(mesh, wind[0], i, j),
                               -scale * value_between(mesh, wind[1], i, j)});
        }
}
