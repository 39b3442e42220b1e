/* The grids of the pressure's multigrid, from the case's own at depth 0 to the one that is solved
 * directly. They follow from the case alone. */
#ifndef PRESSURE_GRIDS_H
#define PRESSURE_GRIDS_H

#include "base/grid.h"
#include "src/case/coarsening.h"

typedef struct pressure_grid {
    case_axis x, y;
    int modes; /* the gravest so many; smoothing on the finer grids has solved the others */
} pressure_grid;

static inline bool grid_is_closed(const pressure_grid *grid) {
    return grid->x.low != SIDE_OPEN && grid->x.high != SIDE_OPEN && grid->y.low != SIDE_OPEN &&
           grid->y.high != SIDE_OPEN;
}

typedef struct pressure_grids {
    int depth;
    pressure_grid at[MOST_PRESSURE_DEPTH + 1];

    /* With more ranks than this, only a few collectors work on the last grids. Otherwise a
     * mode's holder would spend longer on its messages than on its solve. It changes no result. */
    int most_gathered;
    memory_pool pool;
} pressure_grids;

/* Free them whatever happens. */
pileus_status pressure_grids_create(pressure_grids *grids, const storm_case *storm,
                                    pileus_error *error);
void pressure_grids_free(pressure_grids *grids);

/* Of one grid, without making it. */
typedef struct pressure_size {
    int nx, ny, modes;
} pressure_size;
pressure_size pressure_grid_size(const storm_case *storm, int depth);

/* A coarse cell goes with its first column. So a box of columns may have none. */
column_box box_at_depth(const pressure_grids *grids, int depth, column_box columns);

/* Of the vertical operator: rho / dz at the face below a layer, or 0 at the ground and the lid. */
double vertical_conductance(const storm_case *storm, int face);

#endif
