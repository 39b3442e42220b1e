#include "src/case/coarsening.h"

#include <math.h>

enum { MOST_DIRECT_COLUMNS = 1200 * 1200, MOST_COARSEST_COLUMNS = 160 * 160 };

/* Terrain iterates anyway, and needs no more iterations with a cycle, which costs less. */
enum { MOST_TERRAIN_COLUMNS = 32 * 32 };

/* Two cells merge unless together they are this much wider than their depth's target. */
static const double MOST_EXCESS = 1.42;

static double narrowest_cell(const case_axis *axis) {
    double narrowest = HUGE_VAL;
    for (int cell = 0; cell < axis->cells && axis->cells > 1; cell++)
        narrowest = fmin(narrowest, cell_width(axis, cell));
    return narrowest;
}

double target_width(const storm_case *storm, int depth) {
    return fmin(narrowest_cell(&storm->x), narrowest_cell(&storm->y)) * (1 << depth);
}

/* Wide cells wait for the narrow ones to catch up, so the cells become square, which the smoother
 * needs. */
int coarse_cells(const storm_case *storm, int axis, int depth, int *first) {
    const double *face = axis_of(storm, axis)->face;
    int cells = axis_of(storm, axis)->cells;
    for (int cell = 0; cell <= cells; cell++)
        first[cell] = cell;
    double widest = MOST_EXCESS * target_width(storm, 0);
    for (; depth > 0; depth--) {
        widest *= 2.0;
        int merged = 0;
        for (int cell = 0; cell < cells; cell++) {
            first[merged++] = first[cell];
            cell += cell + 1 < cells && face[first[cell + 2]] - face[first[cell]] <= widest;
        }
        first[merged] = first[cells];
        cells = merged;
    }
    return cells;
}

static int coarse_columns(const storm_case *storm, int depth) {
    int first[MOST_CELLS + 1];
    const int nx = coarse_cells(storm, 0, depth, first);
    return nx * coarse_cells(storm, 1, depth, first);
}

int usual_pressure_depth(const storm_case *storm) {
    const bool iterates = case_has_terrain(storm) && !case_is_two_dimensional(storm);
    if (coarse_columns(storm, 0) <= (iterates ? MOST_TERRAIN_COLUMNS : MOST_DIRECT_COLUMNS))
        return 0;
    const int most = iterates ? MOST_TERRAIN_COLUMNS : MOST_COARSEST_COLUMNS;
    int depth = 1;
    while (depth < MOST_PRESSURE_DEPTH && coarse_columns(storm, depth) > most)
        depth++;
    return depth;
}

int greatest_pressure_depth(const storm_case *storm) {
    int depth = 0;
    while (depth < MOST_PRESSURE_DEPTH && coarse_columns(storm, depth + 1) >= LEAST_CELLS)
        depth++;
    return depth;
}
