/* An axis of the ground, which the storm's grid moves over. Places on the ground are those that the
 * grid had at the start. Where the grid does not move along the axis, the ground has its cells.
 * Otherwise the ground's cells are even, and no wider than the grid's finest.
 *
 * Only a window of the ground around the grid is held, in a ring: cell g is in slot g mod `slots`.
 * A periodic axis has periodic ground, since the storm's images rain on it too. */
#ifndef GROUND_AXIS_H
#define GROUND_AXIS_H

#include "src/case/case.h"

typedef struct ground_axis {
    const case_axis *grid;
    double speed;           /* of the grid, in m/s */
    double origin, spacing; /* if it moves, face g is at origin + g spacing */
    int slots;
    bool slides; /* the window follows the grid, and leaves cells behind */
} ground_axis;

/* `count` cells from `first` on. */
typedef struct cell_span {
    int64_t first;
    int count;
} cell_span;

enum { NO_CELL = -1 };

/* The grid's cells over one of the ground's, which are two at most. */
typedef struct ground_link {
    int cell[2];
    float share[2]; /* of the ground cell's width */
    int middle;     /* the one over its middle */
} ground_link;

ground_axis ground_axis_of(const case_axis *grid, double speed);

/* In metres. */
double ground_face(const ground_axis *axis, int64_t cell);
double ground_width(const ground_axis *axis, int64_t cell);

static inline int ring_index(int64_t cell, int slots) {
    return (int)((cell % slots + slots) % slots);
}

/* The window's first cell at that time. The window covers the grid until it has moved one cell. */
int64_t ground_first(const ground_axis *axis, double seconds);

/* Gives each slot its link at that time, for the window from `first`. */
void ground_link_slots(const ground_axis *axis, int64_t first, double seconds, ground_link *links);

/* The ground's cells whose middles lie under those of the grid; each has at least one. */
cell_span ground_under(const ground_axis *axis, cell_span grid_cells, double seconds);

#endif
