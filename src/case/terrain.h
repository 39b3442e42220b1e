/* The ground's heights, as an array with a value for each column, along x first. */
#ifndef CASE_TERRAIN_H
#define CASE_TERRAIN_H

#include "base/text.h"
#include "src/case/levels.h"

static inline size_t column_count(const storm_case *storm) {
    return (size_t)storm->x.cells * (size_t)storm->y.cells;
}

static inline case_column column_numbered(const storm_case *storm, size_t number) {
    const size_t nx = (size_t)storm->x.cells;
    return column_at(storm, (int)(number % nx), (int)(number / nx));
}

/* Its place, for a message. */
text_value column_name(const storm_case *storm, size_t number);

static inline bool wraps_around(const case_axis *axis) {
    return axis->cells > 1 && axis->low == SIDE_PERIODIC;
}

/* Passes of a 1-2-1 filter along x and y. */
pileus_status terrain_smooth(const storm_case *storm, float *height, int passes,
                             pileus_error *error);

/* Gives the terrain its `broad` and its `ripple_depth`, from its `height` and the axes. If all
 * heights are 0, it makes the ground flat instead. */
pileus_status terrain_split(storm_case *storm, pileus_error *error);

typedef struct terrain_extremes {
    size_t highest, steepest; /* the columns' numbers */
    double slope;             /* towards the next columns along x and y */
} terrain_extremes;

terrain_extremes terrain_survey(const storm_case *storm);
text_value terrain_summary(const storm_case *storm);

#endif
