/* The greatest value of a plane, and where it is. */
#ifndef STORM_PEAK_H
#define STORM_PEAK_H

#include <math.h>

#include "src/fields/layout.h"

typedef struct plane_peak {
    float value;
    int cell[AXES];
} plane_peak;

/* A tie goes to the first cell in the order of the rows, so the result is the same for any split.
 */
static inline plane_peak higher_peak(plane_peak a, plane_peak b) {
    const int axis = a.cell[AXIS_Y] == b.cell[AXIS_Y] ? AXIS_X : AXIS_Y;
    return b.value > a.value || (b.value == a.value && b.cell[axis] < a.cell[axis]) ? b : a;
}

/* In the rank's box. `levels` gives the level of each value, and from a GPU that has gone
 * wrong may hold anything. NaN counts as infinite. */
static inline plane_peak peak_of(const field_layout *layout, const float *values,
                                 const float *levels) {
    const column_box box = layout->box;
    plane_peak peak = {.value = -INFINITY};
    for (int j = 0; j < box.ny; j++)
        for (int i = 0; i < box.nx; i++) {
            const ptrdiff_t at = i + j * layout->columns.stride_y;
            const float value = isnan(values[at]) ? INFINITY : values[at];
            if (value > peak.value)
                peak = (plane_peak){value,
                                    {box.x + i, box.y + j,
                                     (int)fmaxf(fminf(levels[at], (float)layout->levels), 0.0f)}};
        }
    return peak;
}

#endif
