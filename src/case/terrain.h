/* The ground's heights, as an array with a value for each column, along x first. */
#ifndef CASE_TERRAIN_H
#define CASE_TERRAIN_H

#include "src/case/case.h"

static inline size_t column_count(const storm_case *storm) {
    return (size_t)storm->x.cells * (size_t)storm->y.cells;
}

/* The cell before or after one, with `step` -1 or 1. Beyond a side that is not periodic, the ground
 * stays level, so that is the cell itself. */
static inline int cell_beside(const case_axis *axis, int cell, int step) {
    const int next = cell + step;
    return next >= 0 && next < axis->cells ? next
           : axis->low == SIDE_PERIODIC    ? next - step * axis->cells
                                           : cell;
}

/* Passes of a 1-2-1 filter along x and y. */
pileus_status terrain_smooth(const storm_case *storm, float *height, int passes,
                             pileus_error *error);

/* Gives the terrain its `broad` and its `ripple_depth`, from its `height` and the axes. If all
 * heights are 0, it makes the ground flat instead. */
pileus_status terrain_split(storm_case *storm, pileus_error *error);

#endif
