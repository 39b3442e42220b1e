/* A test's settings, with its western, eastern, southern and northern sides. */
#ifndef TESTS_STORM_GRID_CASE_H
#define TESTS_STORM_GRID_CASE_H

#include "src/parallel/sides.h"

typedef struct grid_case {
    const char *sets;
    side_kind sides[4];
} grid_case;

#define WALL SIDE_WALL
#define OPEN SIDE_OPEN
#define LOOP SIDE_PERIODIC

#endif
