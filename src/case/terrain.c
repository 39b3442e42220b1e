#include "src/case/terrain.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/case/levels.h"

enum { BROADENING_PASSES = 8 };

/* Ripples fade within this share of the lid's height, or so many of their own heights. */
static const double RIPPLE_SHARE = 0.25, RIPPLE_HEIGHTS = 6.0;

static float filtered(float before, float own, float after) {
    return 0.25f * (before + after) + 0.5f * own;
}

pileus_status terrain_smooth(const storm_case *storm, float *height, int passes,
                             pileus_error *error) {
    const int nx = storm->x.cells, ny = storm->y.cells;
    AUTO_FREE float *halfway = NULL;
    TRY(ALLOCATE_UNSET(halfway, column_count(storm), error));
    for (int pass = 0; pass < passes; pass++) {
        for (int j = 0; j < ny; j++) {
            const float *row = height + (size_t)j * (size_t)nx;
            float *out = halfway + (size_t)j * (size_t)nx;
            for (int i = 1; i < nx - 1; i++)
                out[i] = filtered(row[i - 1], row[i], row[i + 1]);
            for (int i = 0; i < nx; i += GREATER(nx - 1, 1))
                out[i] = filtered(row[cell_inside(&storm->x, i - 1)], row[i],
                                  row[cell_inside(&storm->x, i + 1)]);
        }
        for (int j = 0; j < ny; j++) {
            const float *south = halfway + (size_t)cell_inside(&storm->y, j - 1) * (size_t)nx,
                        *north = halfway + (size_t)cell_inside(&storm->y, j + 1) * (size_t)nx,
                        *row = halfway + (size_t)j * (size_t)nx;
            float *out = height + (size_t)j * (size_t)nx;
            for (int i = 0; i < nx; i++)
                out[i] = filtered(south[i], row[i], north[i]);
        }
    }
    return PILEUS_OK;
}

pileus_status terrain_split(storm_case *storm, pileus_error *error) {
    case_terrain *terrain = &storm->terrain;
    const size_t count = column_count(storm);
    size_t first_raised = 0;
    while (first_raised < count && terrain->height[first_raised] == 0.0f)
        first_raised++;
    if (first_raised == count) {
        *terrain = (case_terrain){0};
        return PILEUS_OK;
    }
    TRY(ALLOCATE_UNSET_IN(&storm->pool, terrain->broad, count, error));
    memcpy(terrain->broad, terrain->height, count * sizeof *terrain->broad);
    TRY(terrain_smooth(storm, terrain->broad, BROADENING_PASSES, error));
    float ripple = 0.0f;
    for (size_t c = 0; c < count; c++)
        ripple = GREATER(ripple, fabsf(terrain->height[c] - terrain->broad[c]));
    const double lid = storm->z.face[storm->z.cells];
    terrain->ripple_depth = fmin(fmax(RIPPLE_SHARE * lid, RIPPLE_HEIGHTS * (double)ripple), lid);
    return PILEUS_OK;
}

text_value column_name(const storm_case *storm, size_t number) {
    const int i = (int)(number % (size_t)storm->x.cells),
              j = (int)(number / (size_t)storm->x.cells);
    return formatted("x = %.6g km, y = %.6g km (i = %d, j = %d, counted from 0)",
                     1e-3 * cell_middle(&storm->x, i), 1e-3 * cell_middle(&storm->y, j), i, j);
}

/* Towards the next column along an axis, in whose direction the heights are `stride` apart. */
static double slope_from(const float *height, const case_axis *axis, int cell, ptrdiff_t stride) {
    const int next = cell_inside(axis, cell + 1);
    return (height[(next - cell) * stride] - *height) /
           (0.5 * (cell_width(axis, cell) + cell_width(axis, next)));
}

terrain_extremes terrain_survey(const storm_case *storm) {
    const float *height = storm->terrain.height;
    terrain_extremes most = {0};
    double greatest_square = 0.0;
    size_t at = 0;
    for (int j = 0; j < storm->y.cells; j++)
        for (int i = 0; i < storm->x.cells; i++, at++) {
            const double x = slope_from(height + at, &storm->x, i, 1),
                         y = slope_from(height + at, &storm->y, j, storm->x.cells);
            if (x * x + y * y > greatest_square) {
                greatest_square = x * x + y * y;
                most.steepest = at;
            }
            most.highest = height[at] > height[most.highest] ? at : most.highest;
        }
    most.slope = sqrt(greatest_square);
    return most;
}

text_value terrain_summary(const storm_case *storm) {
    const terrain_extremes most = terrain_survey(storm);
    const double datum = storm->terrain.datum, top = storm->terrain.height[most.highest];
    return formatted("up to %.4g m above z = 0%s, with slopes up to %.2g", top,
                     datum == 0.0 ? "" : formatted(", or %.4g m above the sea", top + datum).text,
                     most.slope);
}
