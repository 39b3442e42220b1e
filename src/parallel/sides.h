/* What lies beyond the domain's sides: a periodic axis starts again, an open side repeats its last
 * point, and a wall is a mirror, which reverses the wind through it. */
#ifndef PARALLEL_SIDES_H
#define PARALLEL_SIDES_H

#include <limits.h>
#include <stdbool.h>

typedef enum side_kind { SIDE_WALL, SIDE_OPEN, SIDE_PERIODIC } side_kind;

typedef struct axis_sides {
    int cells;
    side_kind low, high;
} axis_sides;

typedef enum axis_zone { ZONE_BELOW, ZONE_INSIDE, ZONE_ABOVE, AXIS_ZONES } axis_zone;

/* Point x, from low up to high, is `sign` times the domain's point offset + step x. */
typedef struct side_rule {
    int low, high;
    int offset, step;
    float sign;
} side_rule;

/* On a periodic axis the last face is the first again, and so lies beyond. */
static inline int axis_points(axis_sides axis, bool faces) {
    return axis.cells + (faces && axis.high != SIDE_PERIODIC);
}

/* It reaches as far as the axis is long, or any distance if that has one cell. */
static inline side_rule side_rule_of(axis_sides axis, int zone, bool faces) {
    const int cells = axis.cells, points = axis_points(axis, faces);
    if (zone == ZONE_INSIDE)
        return (side_rule){0, points, 0, 1, 1.0f};
    const bool below = zone == ZONE_BELOW;
    if (cells == 1)
        return (side_rule){below ? -SHRT_MAX : points, below ? 0 : SHRT_MAX, 0, 0, 1.0f};
    const int low = below ? -cells : points, high = low + cells;
    switch (below ? axis.low : axis.high) {
    case SIDE_PERIODIC:
        return (side_rule){low, high, below ? cells : -cells, 1, 1.0f};
    case SIDE_OPEN:
        return (side_rule){low, high, below ? 0 : points - 1, 0, 1.0f};
    default:
        return (side_rule){low, high, (below ? 0 : 2 * cells) - !faces, -1, faces ? -1.0f : 1.0f};
    }
}

#endif
