/* The coarser grids on which multigrid finds the pressure. They follow from the case's x and y
 * alone, never from the ranks, which keeps the bits. Depth 0 is the case's own grid. */
#ifndef CASE_COARSENING_H
#define CASE_COARSENING_H

#include "src/case/case.h"

enum { MOST_PRESSURE_DEPTH = 12 };

/* The width that the cells of that depth aim at. */
double target_width(const storm_case *storm, int depth);

/* How many cells x or y has at that depth. Cell c is the case's cells from first[c] up to
 * first[c + 1], and `first` has room for as many as the case's axis has faces. */
int coarse_cells(const storm_case *storm, int axis, int depth, int *first);

/* The depth of a case that asks for none. It is 0 where the direct solver is faster. */
int usual_pressure_depth(const storm_case *storm);

/* The last depth that leaves LEAST_CELLS columns. */
int greatest_pressure_depth(const storm_case *storm);

#endif
