/* Marching squares. Each crossing of a cell's side is linked to the next, with the higher values
 * always on the same hand, so that a contour is one path and its dashes run on. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "src/plot/mesh.h"

/* Side 2p runs from point p to its neighbour along x, and side 2p + 1 to that along y. */
typedef struct crossing {
    unsigned int next : 31; /* the side after this, plus 1; or 0 */
    unsigned int has_previous : 1;
} crossing;

typedef struct tracer {
    cairo_t *cr;
    const plot_axes *axes;
    const plot_mesh *mesh;
    const float *values;
    double level;
    crossing *crossings;
} tracer;

static void link_cell(const tracer *t, size_t at) {
    const size_t nx = (size_t)t->mesh->nx;
    const size_t corners[4] = {at, at + 1, at + 1 + nx, at + nx},
                 sides[4] = {2 * at, 2 * (at + 1) + 1, 2 * (at + nx), 2 * at + 1};
    bool high[4];
    for (int c = 0; c < 4; c++) {
        if (isnan(t->values[corners[c]]))
            return;
        high[c] = t->values[corners[c]] >= t->level;
    }
    for (int in = 0; in < 4; in++) {
        if (!high[in] || high[(in + 1) % 4])
            continue;
        int out = (in + 1) % 4;
        while (!high[(out + 1) % 4])
            out = (out + 1) % 4;
        t->crossings[sides[in]].next = (sides[out] + 1) & 0x7fffffff;
        t->crossings[sides[out]].has_previous = true;
    }
}

static point place_on_side(const tracer *t, size_t side) {
    const int i = (int)(side / 2 % (size_t)t->mesh->nx), j = (int)(side / 2 / (size_t)t->mesh->nx),
              along_y = (int)(side % 2);
    const point from = mesh_point(t->mesh, i, j),
                to = mesh_point(t->mesh, i + !along_y, j + along_y);
    const double first = t->values[side / 2],
                 second = t->values[mesh_index(t->mesh, i + !along_y, j + along_y)],
                 share = (t->level - first) / (second - first);
    return axes_place(t->axes,
                      (point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)});
}

static void follow(const tracer *t, size_t first) {
    cairo_new_sub_path(t->cr);
    for (size_t side = first;;) {
        const point at = place_on_side(t, side);
        cairo_line_to(t->cr, at.x, at.y);
        const size_t next = t->crossings[side].next;
        t->crossings[side].next = 0;
        if (next == first + 1)
            cairo_close_path(t->cr);
        if (next == 0 || next == first + 1)
            return;
        side = next - 1;
    }
}

void mesh_trace(canvas *page, const plot_axes *axes, const plot_mesh *mesh, const float *values,
                double level) {
    const size_t sides = 2 * mesh_index(mesh, 0, mesh->ny);
    tracer t = {page->cr, axes, mesh, values, level, NULL};
    if (ALLOCATE(t.crossings, sides, NULL) != PILEUS_OK) {
        page->ran_out_of_memory = true;
        return;
    }
    for (int j = 0; j + 1 < mesh->ny; j++)
        for (int i = 0; i + 1 < mesh->nx; i++)
            link_cell(&t, mesh_index(mesh, i, j));
    for (int loops = 0; loops <= 1; loops++) /* the lines with ends come first */
        for (size_t side = 0; side < sides; side++)
            if (t.crossings[side].next && (loops || !t.crossings[side].has_previous))
                follow(&t, side);
    free(t.crossings);
}
