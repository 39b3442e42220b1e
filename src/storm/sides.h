/* What lies beyond the domain's sides: a periodic axis starts again, an open side repeats its last
 * point, and a wall is a mirror, which reverses the wind through it. */
#ifndef STORM_SIDES_H
#define STORM_SIDES_H

#include <math.h>

#include "src/case/case.h"

typedef enum axis_zone { ZONE_BELOW, ZONE_INSIDE, ZONE_ABOVE, AXIS_ZONES } axis_zone;

/* Point x, from low up to high, is `sign` times the domain's point offset + step x. */
typedef struct side_rule {
    int low, high;
    int offset, step;
    float sign;
} side_rule;

/* On a periodic axis the last face is the first again, and so lies beyond. */
static inline int axis_points(const case_axis *axis, bool faces) {
    return axis->cells + (faces && axis->high != SIDE_PERIODIC);
}

/* It reaches as far as the axis is long. */
static inline side_rule side_rule_of(const case_axis *axis, int zone, bool faces) {
    const int cells = axis->cells, points = axis_points(axis, faces);
    if (zone == ZONE_INSIDE)
        return (side_rule){0, points, 0, 1, 1.0f};
    const bool below = zone == ZONE_BELOW;
    const int low = below ? -cells : points, high = low + cells;
    switch (below ? axis->low : axis->high) {
    case SIDE_PERIODIC:
        return (side_rule){low, high, below ? cells : -cells, 1, 1.0f};
    case SIDE_OPEN:
        return (side_rule){low, high, below ? 0 : points - 1, 0, 1.0f};
    default:
        return (side_rule){low, high, (below ? 0 : 2 * cells) - !faces, -1, faces ? -1.0f : 1.0f};
    }
}

/* How far outside an open side the pressure is taken to be the base state's. Nearer, a storm's own
 * pressure would push the whole domain's wind along. Further, the mean pressure would swing more.
 */
static inline double relief_distance(const case_axis *axis) {
    return fmin(8.0 * axis->face[axis->cells], 1e6);
}

#endif
